#include "record/target.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <mntent.h>
#include <pwd.h>
#include <stdio.h>

#include "base/file.h"
#include "base/map.h"
#include "base/text.h"

enum { MAX_CPUS = 8192 }; /* the most that Linux can be built for */

static bool parse_cpu(const char **text, unsigned long *cpu)
{
	char *end;
	bool is_number = isdigit((unsigned char)**text);
	*cpu = strtoul(*text, &end, 10);
	*text = end;
	return is_number && *cpu < MAX_CPUS;
}

struct hl_error *hl_cpus_parse(const char *text, struct hl_cpus *out)
{
	bool is_listed[MAX_CPUS] = { 0 };
	const char *at = text;
	do {
		unsigned long first;
		bool is_valid = parse_cpu(&at, &first);
		unsigned long last = first;
		if (is_valid && *at == '-') {
			at++;
			is_valid = parse_cpu(&at, &last) && last >= first;
		}
		if (!is_valid || (*at && *at != ','))
			return hl_error_new(HL_USAGE, "'%s' is not a list of CPUs, such as 0-3,8", text);
		memset(is_listed + first, true, last - first + 1);
	} while (*at++);

	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		HL_TRY_ALLOC(!is_listed[cpu] || hl_vec_push(&out->numbers, cpu));
	return NULL;
}

bool hl_cpus_contain(const struct hl_cpus *cpus, int cpu)
{
	hl_vec_foreach (number, &cpus->numbers) {
		if (*number == cpu)
			return true;
	}
	return false;
}

static struct hl_error *online_cpus(struct hl_cpus *out)
{
	HL_AUTO_FREE char *text = NULL;
	HL_OWNED(hl_error) *no_sysfs = hl_read_text_file("/sys/devices/system/cpu/online", &text);
	if (no_sysfs)
		HL_TRY_ALLOC(text = hl_format("0-%ld", sysconf(_SC_NPROCESSORS_ONLN) - 1));
	return hl_cpus_parse(text, out);
}

static struct hl_error *choose_cpus(const char *list, struct hl_target *out)
{
	HL_TRY(online_cpus(&out->online));
	HL_TRY(list ? hl_cpus_parse(list, &out->cpus) : online_cpus(&out->cpus));
	hl_vec_foreach (cpu, &out->cpus.numbers) {
		if (!hl_cpus_contain(&out->online, *cpu))
			return hl_error_new(HL_NOT_FOUND, "CPU %d is not online", *cpu);
	}
	return NULL;
}

static struct hl_error *add_once(struct hl_pids *pids, pid_t id)
{
	hl_vec_foreach (known, &pids->ids) {
		if (*known == id)
			return NULL;
	}
	HL_TRY_ALLOC(hl_vec_push(&pids->ids, id));
	return NULL;
}

static struct hl_error *add_task(struct hl_target *target, const char *word)
{
	const char *noun = target->is_whole_processes ? "process" : "thread";
	uint64_t id;
	if (!hl_parse_unsigned(word, 10, &id) || id > INT_MAX)
		return hl_error_new(HL_USAGE, "'%s' is not a %s ID", word, noun);
	struct hl_proc_status status;
	if (!hl_proc_status((pid_t)id, &status))
		return hl_error_new(HL_NOT_FOUND, "there is no %s %s", noun, word);
	HL_TRY(add_once(&target->processes, status.pid));
	return target->is_whole_processes ? NULL : add_once(&target->tasks, (pid_t)id);
}

struct hl_error *hl_cgroup_root(char **path)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	if (!mounts)
		return hl_error_os(errno, "/proc/self/mounts");
	char best[PATH_MAX] = "";
	char line[2 * PATH_MAX];
	for (struct mntent entry; getmntent_r(mounts, &entry, line, sizeof line);) {
		/* The controller is in the unified hierarchy unless an old one has claimed it. */
		if ((hl_equal(entry.mnt_type, "cgroup") && hasmntopt(&entry, "perf_event")) ||
		    (hl_equal(entry.mnt_type, "cgroup2") && !*best))
			snprintf(best, sizeof best, "%s", entry.mnt_dir);
	}
	endmntent(mounts);
	if (!*best)
		return hl_error_new(HL_NOT_FOUND, "no cgroup file system is mounted");
	HL_TRY_ALLOC(*path = strdup(best));
	return NULL;
}

static struct hl_error *add_cgroup(struct hl_target *target, const char *name)
{
	HL_AUTO_FREE char *root = NULL;
	HL_TRY(hl_cgroup_root(&root));
	HL_AUTO_FREE char *path = hl_starts_with(name, root) ? strdup(name) : hl_format("%s/%s", root, name);
	HL_TRY_ALLOC(path && hl_vec_reserve(&target->tasks.ids, target->tasks.ids.count + 1));
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		return hl_error_os(errno, "the cgroup %s", path);
	return add_once(&target->tasks, fd);
}

static struct hl_error *add_each(struct hl_target *target, const char *list,
				 struct hl_error *(*add)(struct hl_target *target, const char *word))
{
	HL_AUTO_FREE char *words = strdup(list);
	HL_TRY_ALLOC(words);
	bool is_empty = true;
	for (char *rest, *word = strtok_r(words, ", \n", &rest); word; word = strtok_r(NULL, ", \n", &rest)) {
		HL_TRY(add(target, word));
		is_empty = false;
	}
	return is_empty ? hl_error_new(HL_USAGE, "the list of what to watch is empty") : NULL;
}

static struct hl_error *add_user(struct hl_target *target, const char *user)
{
	uint64_t uid;
	if (!hl_parse_unsigned(user, 10, &uid)) {
		const struct passwd *account = getpwnam(user);
		if (!account)
			return hl_error_new(HL_NOT_FOUND, "there is no user '%s'", user);
		uid = account->pw_uid;
	}
	HL_AUTO_VEC struct hl_pids all = { 0 };
	HL_TRY(hl_proc_processes(&all));
	hl_vec_foreach (pid, &all.ids) {
		struct hl_proc_status status;
		if (*pid != getpid() && hl_proc_status(*pid, &status) && status.uid == uid)
			HL_TRY_ALLOC(hl_vec_push(&target->processes.ids, *pid));
	}
	if (!target->processes.ids.count)
		return hl_error_new(HL_NOT_FOUND, "the user '%s' has no processes", user);
	return NULL;
}

struct hl_error *hl_target_find_new_threads(struct hl_target *target)
{
	if (!target->is_whole_processes)
		return NULL;
	HL_AUTO_MAP HL_MAP(bool) known = { 0 };
	hl_vec_foreach (tid, &target->tasks.ids)
		HL_TRY_ALLOC(hl_map_insert(&known, (uint64_t)*tid));
	HL_AUTO_VEC struct hl_pids threads = { 0 };
	hl_vec_foreach (pid, &target->processes.ids)
		HL_TRY(hl_proc_threads(*pid, &threads));
	hl_vec_foreach (tid, &threads.ids)
		HL_TRY_ALLOC(hl_map_find(&known, (uint64_t)*tid) || hl_vec_push(&target->tasks.ids, *tid));
	return NULL;
}

static struct hl_error *choose_tasks(const struct hl_target_spec *spec, struct hl_target *out)
{
	out->kind = HL_TARGET_TASKS;
	out->is_whole_processes = !spec->tids;
	out->skips_forbidden = spec->user;
	HL_TRY(spec->user ? add_user(out, spec->user)
			  : add_each(out, spec->tids ? spec->tids : spec->pids, add_task));
	return hl_target_find_new_threads(out);
}

struct hl_error *hl_target_resolve(const struct hl_target_spec *spec, pid_t command, struct hl_target *out)
{
	if (!!spec->pids + !!spec->tids + !!spec->user + !!spec->cgroups > 1)
		return hl_error_new(HL_USAGE, "give only one of -p, -t, -u and -G");
	HL_TRY(choose_cpus(spec->cpus, out));
	if (spec->pids || spec->tids || spec->user)
		return choose_tasks(spec, out);
	if (spec->cgroups) {
		out->kind = HL_TARGET_CGROUPS;
		return add_each(out, spec->cgroups, add_cgroup);
	}
	if (spec->all_cpus || spec->cpus || !command) {
		out->kind = HL_TARGET_CPUS;
		return add_once(&out->tasks, -1);
	}
	out->kind = HL_TARGET_COMMAND;
	HL_TRY(add_once(&out->processes, command));
	return add_once(&out->tasks, command);
}

bool hl_target_has_ended(struct hl_target *target)
{
	const struct hl_pids *awaited = target->is_whole_processes ? &target->processes : &target->tasks;
	for (; target->ended_count < awaited->ids.count; target->ended_count++) {
		struct hl_proc_status status;
		if (hl_proc_status(awaited->ids.items[target->ended_count], &status) &&
		    (status.state != 'Z' || (target->is_whole_processes && status.thread_count > 1)))
			return false;
	}
	return true;
}

void hl_target_deinit(struct hl_target *target)
{
	if (target->kind == HL_TARGET_CGROUPS) {
		hl_vec_foreach (fd, &target->tasks.ids)
			close(*fd);
	}
	hl_vec_deinit(&target->cpus.numbers);
	hl_vec_deinit(&target->online.numbers);
	hl_vec_deinit(&target->tasks.ids);
	hl_vec_deinit(&target->processes.ids);
}
