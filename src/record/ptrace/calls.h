/* Hides our stops from the system calls that they interrupt. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum { HL_CALL_ARGUMENTS = 6 };

/* A stopped thread's registers, as far as they concern the system call that it is leaving. */
struct hl_call {
	long number; /* negative if it is in none */
	long result;
	uint64_t arguments[HL_CALL_ARGUMENTS];
	uint64_t pc;
	bool is_32_bit;
};

/* One thread's call that we have restarted, and follow to its end. Zero-initialised is none. */
struct hl_restart {
	enum { HL_RESTART_NONE, HL_RESTART_ARMED, HL_RESTART_ENTERED } phase;
	struct hl_call broken; /* as the stop left it */
	uint64_t deadline;     /* when its time-out would have come, or 0 */
	uint64_t detour;       /* see detour.h; 0 if it has none */
	uint64_t rest_pc;      /* where the restarted call returns to */
};

/* The program's own address for a thread that is at `pc`. */
static inline uint64_t hl_restart_own_pc(const struct hl_restart *restart, uint64_t pc)
{
	return restart->detour && pc == restart->rest_pc ? restart->broken.pc : pc;
}

/* For a stop that the program would not have had. `began` is no earlier than the call's start. A thread that
 * is about to be let go cannot be followed, so `may_follow` is false for it. */
void hl_restart_if_broken(struct hl_restart *restart, pid_t tid, uint64_t began, uint64_t now,
			  bool may_follow);
/* For a stop at which a signal is delivered. The program may be due an interrupted call after all. */
void hl_restart_at_signal(struct hl_restart *restart, pid_t tid, int signal, uint64_t began, uint64_t now,
			  bool may_follow);
/* For a stop by job control, which breaks calls in any program. */
void hl_restart_at_job_stop(struct hl_restart *restart, pid_t tid);
/* For a stop at the entry or exit of a followed call. Returns whether the call was broken again, in which
 * case the thread needs another interrupt: a restart can be arranged only at that kind of stop. */
bool hl_restart_at_call(struct hl_restart *restart, pid_t tid);

/* A restart begins the time-out anew, so it is we who must end the call on time. */
static inline bool hl_restart_is_overdue(const struct hl_restart *restart, uint64_t now)
{
	return restart->phase == HL_RESTART_ENTERED && restart->deadline && now >= restart->deadline;
}
