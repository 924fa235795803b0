/* Small questions to /proc. A process can end at any moment, so none of them fails for that. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"
#include "base/vec.h"

struct hl_pids {
	HL_VEC(pid_t) ids;
};

/* These append. */
struct hl_error *hl_proc_processes(struct hl_pids *out) HL_MUST_USE;
struct hl_error *hl_proc_threads(pid_t pid, struct hl_pids *out) HL_MUST_USE;

struct hl_proc_status {
	char name[64];
	char state; /* 'R', 'S', 'Z'... */
	pid_t pid, parent_pid;
	pid_t own_pid; /* as the process sees it, in a container */
	uid_t uid;     /* the real one */
	uid_t file_uid;
	pid_t tracer_pid;
	uint64_t caught_signals; /* bit 0 is signal 1 */
	long thread_count;
};

/* False if there is no such thread. */
bool hl_proc_status(pid_t tid, struct hl_proc_status *out);

struct hl_proc_path {
	char text[96];
};

/* "/proc/TID/" and then a short name. */
struct hl_proc_path hl_proc_path(pid_t tid, const char *format, ...) HL_PRINTF(2, 3);

/* The folder where the cgroup hierarchy that perf events use is mounted. The caller frees `*path`. */
struct hl_error *hl_cgroup_root(char **path) HL_MUST_USE;
