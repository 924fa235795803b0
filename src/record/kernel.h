/* The perf_event system calls, behind an interface that tests can replace. What open() returns is always
 * a real descriptor, which the caller maps, reads, polls and closes as usual. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "perfdata/abi.h"

/* Whose event it is: the arguments of perf_event_open() that follow the attribute. */
struct hl_event_place {
	pid_t task;   /* a thread, 0 for this one, -1 for all; or a cgroup's descriptor */
	int cpu;      /* -1 for any */
	int group_fd; /* -1 for none */
	bool is_cgroup;
};

/* Both return minus errno on failure. */
struct hl_kernel {
	int (*open)(const struct hl_kernel *kernel, const struct perf_event_attr *attr,
		    const struct hl_event_place *place);
	int (*control)(const struct hl_kernel *kernel, int fd, unsigned long request, uintptr_t argument);
};

extern const struct hl_kernel hl_linux;

/* Opens an event, taking from `attr` the features that this kernel is too old for, and lowering
 * `precise_ip` if `most_precise`. Returns a descriptor, or minus errno with `attr` as it was. */
int hl_kernel_open(const struct hl_kernel *kernel, struct perf_event_attr *attr, bool most_precise,
		   const struct hl_event_place *place);

/* Tries an event on this thread and closes it again. Returns 0 or an errno value. */
int hl_kernel_try(const struct hl_kernel *kernel, struct perf_event_attr attr);

enum hl_kernel_access {
	HL_ACCESS_NONE, /* perf_event_open() is refused altogether */
	HL_ACCESS_USER, /* events must exclude the kernel */
	HL_ACCESS_KERNEL,
};

/* What this process may count. `*os_error` says why it is no more. */
enum hl_kernel_access hl_kernel_access(const struct hl_kernel *kernel, int *os_error);

/* A number in /proc/sys/kernel, such as "perf_event_paranoid". */
long hl_kernel_setting(const char *name, long if_unknown);

/* Raises this process's limit on open files as far as it may, and returns it. Start any command first, so
 * that it does not inherit the change. */
size_t hl_raise_file_limit(void);
