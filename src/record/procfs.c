#include "record/procfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <mntent.h>
#include <stdio.h>

#include "base/file.h"
#include "base/text.h"

struct hl_proc_path hl_proc_path(pid_t tid, const char *format, ...)
{
	struct hl_proc_path path;
	int used = snprintf(path.text, sizeof path.text, "/proc/%d/", tid);
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(path.text + used, sizeof path.text - (size_t)used, format, arguments);
	va_end(arguments);
	return path;
}

static struct hl_error *list_numbers(const char *path, struct hl_pids *out)
{
	DIR *folder = opendir(path);
	if (!folder)
		return errno == EMFILE || errno == ENOMEM ? hl_error_os(errno, "%s", path) : NULL;
	bool fits = true;
	for (struct dirent *entry; fits && (entry = readdir(folder));) {
		uint64_t number;
		if (hl_parse_unsigned(entry->d_name, 10, &number))
			fits = hl_vec_push(&out->ids, (pid_t)number);
	}
	closedir(folder);
	HL_TRY_ALLOC(fits);
	return NULL;
}

struct hl_error *hl_proc_processes(struct hl_pids *out)
{
	return list_numbers("/proc", out);
}

struct hl_error *hl_proc_threads(pid_t pid, struct hl_pids *out)
{
	return list_numbers(hl_proc_path(pid, "task").text, out);
}

/* What follows `label`, or "" if this kernel has no such line. */
static const char *field(const char *status, const char *label)
{
	const char *found = strstr(status, label);
	return found ? found + strlen(label) : "";
}

static long last_number(const char *line)
{
	const char *tab = memrchr(line, '\t', strcspn(line, "\n"));
	return strtol(tab ? tab : line, NULL, 10);
}

/* The status file escapes a name's backslashes and line ends. */
static void unescape_name(const char *line, struct hl_proc_status *out)
{
	for (size_t size = 0; *line && *line != '\n' && size < sizeof out->name - 1; line++) {
		bool is_escaped = *line == '\\' && line[1];
		line += is_escaped;
		out->name[size++] = is_escaped && *line == 'n' ? '\n' : *line;
	}
}

/* The tracer needs this to let threads go when memory has run out. So only a list of hundreds of groups is
 * read onto the heap. */
bool hl_proc_status(pid_t tid, struct hl_proc_status *out)
{
	char start[8 << 10];
	HL_AUTO_CLOSE int fd = open(hl_proc_path(tid, "status").text, O_RDONLY | O_CLOEXEC);
	ssize_t size = fd < 0 ? -1 : hl_read_up_to(fd, 0, start, sizeof start - 1);
	if (size <= 0)
		return false;
	start[size] = '\0';
	HL_AUTO_FREE char *whole = NULL;
	if (size == sizeof start - 1)
		hl_error_destroy(hl_read_text_file(hl_proc_path(tid, "status").text, &whole));
	const char *status = whole ?: start;
	*out = (struct hl_proc_status){
		.state = *field(status, "\nState:\t"),
		.pid = (pid_t)last_number(field(status, "\nTgid:")),
		.parent_pid = (pid_t)last_number(field(status, "\nPPid:")),
		.own_pid = (pid_t)last_number(field(status, "\nNStgid:")),
		.uid = (uid_t)strtol(field(status, "\nUid:"), NULL, 10),
		.tracer_pid = (pid_t)last_number(field(status, "\nTracerPid:")),
		.caught_signals = strtoull(field(status, "\nSigCgt:"), NULL, 16),
		.file_uid = (uid_t)last_number(field(status, "\nUid:")),
		.thread_count = last_number(field(status, "\nThreads:")),
	};
	if (!out->own_pid)
		out->own_pid = out->pid;
	unescape_name(field(status, "Name:\t"), out);
	return true;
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
