/* What a living thread is doing, read quickly enough to ask a thousand times a second. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/address.h"

struct hl_thread_stat {
	char name[64];
	char state; /* 'R', 'S', 'Z'... */
	uint64_t page_faults;
	uint64_t mapped_size; /* of its process */
};

struct hl_thread_times {
	uint64_t run_ns; /* exact unless the thread is on a CPU, when it is as of the last tick */
	uint64_t turns;	 /* how often it was given a CPU */
};

/* These are false if the thread is gone. */
bool hl_thread_stat(pid_t pid, pid_t tid, struct hl_thread_stat *out);
bool hl_thread_times(pid_t pid, pid_t tid, struct hl_thread_times *out);
/* Also false if it is not blocked. */
bool hl_thread_blocked_at(pid_t pid, pid_t tid, struct hl_addr *sp, struct hl_addr *pc);

/* Copies memory up to the first page that cannot be read, and returns the number of bytes. */
size_t hl_thread_read(pid_t tid, struct hl_addr start, void *buffer, size_t size);
