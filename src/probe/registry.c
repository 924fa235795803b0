#include "probe/registry.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "record/events/tracefs.h"

static const char own_prefix[] = "hotline_";

static const char *list_name(bool is_kernel)
{
	return is_kernel ? "kprobe_events" : "uprobe_events";
}

/* Never O_TRUNC, which would delete every probe on the machine. */
static struct hl_error *open_list(const struct hl_probe_registry *registry, bool is_kernel, int flags,
				  int *fd)
{
	HL_AUTO_FREE char *path = hl_format("%s/%s", registry->tracefs, list_name(is_kernel));
	HL_TRY_ALLOC(path);
	*fd = open(path, flags | O_CLOEXEC);
	if (*fd >= 0)
		return NULL;
	if (errno == ENOENT)
		return hl_error_new(HL_UNSUPPORTED, "this kernel was built without %s",
				    is_kernel ? "kprobes (CONFIG_KPROBE_EVENTS)"
					      : "uprobes (CONFIG_UPROBE_EVENTS)");
	return hl_error_os(errno, "probes need root, though -D, -F, -L and -V do not: cannot open %s", path);
}

/* "p:GROUP/NAME PLACE ARGUMENTS", where a return probe begins with "r" and maybe a number. */
static bool parse_line(char *line, struct hl_defined_probe *probe)
{
	probe->is_return = line[0] == 'r';
	strsep(&line, ":");
	probe->group = strsep(&line, "/");
	probe->name = strsep(&line, " ");
	probe->place = strsep(&line, " ");
	probe->arguments = line ? line : "";
	return probe->place;
}

static struct hl_error *read_list(struct hl_probe_registry *registry, bool is_kernel)
{
	HL_AUTO_CLOSE int fd = -1;
	HL_OWNED(hl_error) *error = open_list(registry, is_kernel, O_RDONLY, &fd);
	if (error)
		return error->code == HL_UNSUPPORTED ? NULL : HL_TAKE(error);
	HL_AUTO_OUT struct hl_out contents = { 0 };
	HL_TRY(hl_read_fd(fd, &contents));
	char *rest = hl_out_string(&contents) ? hl_arena_strdup(&registry->arena, contents.data) : NULL;
	HL_TRY_ALLOC(rest);
	for (char *line; (line = strsep(&rest, "\n"));) {
		struct hl_defined_probe probe = { .is_kernel = is_kernel };
		if (parse_line(line, &probe))
			HL_TRY_ALLOC(hl_vec_push(&registry->probes, probe));
	}
	return NULL;
}

/* A process ID is used again, but not with the same start time. The group is "" if there is no such process.
 */
static struct hl_probe_group group_of_process(const char *pid)
{
	enum { WORDS_FROM_STATE_TO_START = 19 };
	struct hl_probe_group group = { "" };
	HL_CLEANUP(hl_arena_deinit) struct hl_arena arena = { 0 };
	const char *status = hl_folder_text(&arena, "/proc/%s/stat", pid);
	const char *word = status ? strrchr(status, ')') : NULL;
	if (!word || hl_starts_with(word, ") Z"))
		return group;
	for (int i = 0; word && i <= WORDS_FROM_STATE_TO_START; i++)
		word = strchr(word + 1, ' ');
	if (word)
		snprintf(group.text, sizeof group.text, "%s%.*s_%.*s", own_prefix, (int)strcspn(status, " "),
			 status, (int)strcspn(word + 1, " "), word + 1);
	return group;
}

struct hl_probe_group hl_probe_own_group(void)
{
	return group_of_process("self");
}

static bool is_left_behind(const struct hl_defined_probe *probe)
{
	char pid[16];
	int length = 0;
	sscanf(probe->group, "hotline_%15[0-9]_%*[0-9]%n", pid, &length);
	return length && !probe->group[length] && !hl_equal(group_of_process(pid).text, probe->group);
}

/* A run in another PID namespace looks dead from here, but the kernel refuses to remove an event in use. */
static bool remove_if_left_behind(const struct hl_probe_registry *registry,
				  const struct hl_defined_probe *probe)
{
	if (!is_left_behind(probe))
		return false;
	HL_OWNED(hl_error) *error =
		hl_probe_registry_remove(registry, probe->is_kernel, probe->group, probe->name);
	return !error;
}

struct hl_error *hl_probe_registry_open(struct hl_probe_registry **out)
{
	HL_OWNED(hl_probe_registry) *registry = calloc(1, sizeof *registry);
	HL_TRY_ALLOC(registry);
	HL_TRY(hl_tracefs_find(&registry->tracefs));
	HL_TRY(read_list(registry, true));
	HL_TRY(read_list(registry, false));
	hl_vec_keep_if(probe, &registry->probes, !remove_if_left_behind(registry, probe));
	*out = HL_TAKE(registry);
	return NULL;
}

void hl_probe_registry_destroy(struct hl_probe_registry *registry)
{
	if (!registry)
		return;
	free(registry->tracefs);
	hl_vec_deinit(&registry->probes);
	hl_arena_deinit(&registry->arena);
	free(registry);
}

struct hl_error *hl_probe_registry_reserve(const struct hl_probe_registry *registry,
					   struct hl_probe_plan *plan)
{
	hl_vec_foreach (probe, &registry->probes) {
		HL_AUTO_FREE char *key = hl_format("%s:%s", probe->group, probe->name);
		HL_TRY_ALLOC(key && hl_intern_string(&plan->taken, key));
	}
	return NULL;
}

struct hl_error *hl_probe_registry_remove(const struct hl_probe_registry *registry, bool is_kernel,
					  const char *group, const char *name)
{
	HL_AUTO_CLOSE int fd = -1;
	HL_TRY(open_list(registry, is_kernel, O_WRONLY | O_APPEND, &fd));
	HL_AUTO_FREE char *line = hl_format("-:%s/%s\n", group, name);
	HL_TRY_ALLOC(line);
	int os_error = hl_write_all(fd, line, strlen(line));
	if (os_error == EBUSY)
		return hl_error_os(os_error, "%s:%s is being recorded, so it cannot be removed", group, name);
	return os_error && os_error != ENOENT ? hl_error_os(os_error, "cannot remove %s:%s", group, name)
					      : NULL;
}

/* Each entry of error_log is "[TIME] WHO: error: WHY", and then a line that quotes the command. */
static struct hl_error *explain_refusal(const struct hl_probe_registry *registry, const char *line,
					int os_error)
{
	HL_CLEANUP(hl_arena_deinit) struct hl_arena arena = { 0 };
	const char *log = hl_folder_text(&arena, "%s/error_log", registry->tracefs), *why = NULL;
	for (const char *at = log; at && (at = strstr(at, "error: ")); at++)
		why = at + strlen("error: ");
	int length = (int)strcspn(line, "\n");
	if (why && memmem(why, strlen(why), line, strcspn(line, " ")))
		return hl_error_new(HL_UNSUPPORTED, "the kernel refused '%.*s': %.*s", length, line,
				    (int)strcspn(why, "\n"), why);
	return hl_error_os(os_error, "the kernel refused '%.*s'", length, line);
}

/* perf names its probes as we do, and a definition has no room for its author. So ours get the sticky bit on
 * their event's folder, where it has no other effect and lasts just as long as the event. NULL if the folder
 * cannot be seen. */
static char *find_folder(const struct hl_probe_registry *registry, const char *group, const char *name,
			 struct stat *status)
{
	HL_AUTO_FREE char *path = hl_format("%s/events/%s/%s", registry->tracefs, group, name);
	return path && stat(path, status) == 0 ? HL_TAKE(path) : NULL;
}

static void mark_as_ours(const struct hl_probe_registry *registry, const struct hl_probe_plan *plan)
{
	hl_vec_foreach (event, &plan->events) {
		struct stat status;
		HL_AUTO_FREE char *folder = find_folder(registry, event->group, event->name, &status);
		if (!folder || chmod(folder, (status.st_mode & ALLPERMS) | S_ISVTX) != 0)
			hl_warn(plan->target->notifier,
				"%s:%s cannot be marked as ours, so -d will need its full name", event->group,
				event->name);
	}
}

bool hl_probe_is_ours(const struct hl_probe_registry *registry, const struct hl_defined_probe *probe)
{
	struct stat status;
	HL_AUTO_FREE char *folder = find_folder(registry, probe->group, probe->name, &status);
	return folder && status.st_mode & S_ISVTX;
}

/* Adds to `defined` the events that now exist. */
static struct hl_error *define_points(const struct hl_probe_registry *registry,
				      const struct hl_probe_plan *plan, const char *group, size_t *defined)
{
	const struct hl_probe_target *target = plan->target;
	HL_AUTO_CLOSE int list = -1, program = -1;
	HL_TRY(open_list(registry, target->kind != HL_PROBE_PROGRAM, O_WRONLY | O_APPEND, &list));
	/* The kernel's syntax has no quoting, so it is led to such a file through a descriptor. */
	HL_AUTO_FREE char *detour = NULL;
	if (target->kind == HL_PROBE_PROGRAM && strpbrk(target->name, " \t\n\v\f\r#\xa0")) {
		HL_TRY(hl_open_regular(target->name, NULL, &program));
		HL_TRY_ALLOC(detour = hl_format("/proc/self/fd/%d", program));
	}
	hl_vec_foreach (point, &plan->points) {
		HL_AUTO_OUT struct hl_out line = { 0 };
		hl_probe_write_definition(&line, plan, point, group, detour);
		HL_TRY_ALLOC(hl_out_string(&line));
		if (strchr(line.data, '\n'))
			return hl_error_new(HL_CORRUPT, "a symbol of %s has a line break in it",
					    target->name);
		hl_out_char(&line, '\n');
		HL_TRY_ALLOC(hl_out_string(&line));
		int os_error = hl_write_all(list, line.data, line.size);
		if (os_error)
			return explain_refusal(registry, line.data, os_error);
		*defined = HL_MAX(*defined, point->event + 1);
	}
	return NULL;
}

struct hl_error *hl_probe_registry_add(const struct hl_probe_registry *registry,
				       const struct hl_probe_plan *plan, const char *group)
{
	if (plan->target->is_foreign)
		return hl_error_new(HL_UNSUPPORTED,
				    "%s is not the build that is running, so its addresses are wrong here",
				    hl_image_info(plan->target->image)->path);
	size_t defined = 0;
	struct hl_error *error = define_points(registry, plan, group, &defined);
	for (size_t i = 0; error && i < defined; i++) {
		const struct hl_probe_event *event = &plan->events.items[i];
		hl_warn_error(plan->target->notifier,
			      hl_probe_registry_remove(registry, plan->target->kind != HL_PROBE_PROGRAM,
						       group ?: event->group, event->name));
	}
	if (!error && !group)
		mark_as_ours(registry, plan);
	return error;
}

bool hl_probe_is_named(const struct hl_defined_probe *probe, const char *pattern)
{
	HL_AUTO_FREE char *full_name = hl_format("%s:%s", probe->group, probe->name);
	return fnmatch(pattern, probe->name, 0) == 0 || (full_name && fnmatch(pattern, full_name, 0) == 0);
}

bool hl_probe_is_spelt_out(const struct hl_defined_probe *probe, const char *pattern)
{
	size_t length = strlen(probe->group);
	return hl_starts_with(pattern, probe->group) && pattern[length] == ':' &&
	       hl_equal(pattern + length + 1, probe->name);
}
