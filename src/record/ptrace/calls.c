/* To the kernel, a stop is much like a signal. It restarts most calls by itself, but two kinds show:
 *
 * - epoll_wait() and a few others fail with EINTR. We change that to the kernel's own code for "restart
 *   unless a handler runs", and end the call when its original time-out is over.
 * - A long transfer returns the count so far. We restart it for the rest, and add up the counts.
 *
 * A traced thread is also woken by signals that it ignores, such as SIGCHLD, so those need the same. */
#include "record/ptrace/calls.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>

#include "base/clock.h"
#include "record/procfs.h"
#include "record/ptrace/cpu.h"
#include "record/ptrace/detour.h"
#include "record/ptrace/transfers.h"
#include "record/thread_state.h"

enum {
	/* The kernel's own results, which a program never sees. */
	RESTART_UNLESS_HANDLED = 514,
	FIRST_RESTART_CODE = 512,
	LAST_RESTART_CODE = 516,

	CLOSE_32_BIT = 6,
	MAX_TIMEOUT_SECONDS = 1 << 30,
};

struct timed_call {
	long number;
	int timeout_argument;
	bool is_in_ms; /* or else it points to a timespec */
	long result_when_over;
};

static const struct timed_call timed_calls[] = {
#ifdef SYS_epoll_wait
	{ SYS_epoll_wait, 3, true, 0 },
#endif
	{ SYS_epoll_pwait, 3, true, 0 },       { SYS_epoll_pwait2, 3, false, 0 },
	{ SYS_io_getevents, 4, false, 0 },     { SYS_rt_sigtimedwait, 2, false, -EAGAIN },
#ifdef SYS_semtimedop
	{ SYS_semtimedop, 3, false, -EAGAIN },
#endif
};

static const struct timed_call *as_timed(const struct hl_call *call)
{
	for (size_t i = 0; !call->is_32_bit && i < HL_COUNT_OF(timed_calls); i++) {
		if (timed_calls[i].number == call->number)
			return &timed_calls[i];
	}
	return NULL;
}

/* 0 if the call has no time-out that we know of. */
static uint64_t deadline_of(pid_t tid, const struct hl_call *call, uint64_t began)
{
	const struct timed_call *timed = as_timed(call);
	if (!timed)
		return 0;
	uint64_t argument = call->arguments[timed->timeout_argument];
	if (timed->is_in_ms)
		return (int)argument < 0 ? 0 : began + (uint32_t)argument * HL_NS_PER_MS;
	struct timespec timeout;
	if (hl_thread_read(tid, (struct hl_addr){ argument }, &timeout, sizeof timeout) != sizeof timeout ||
	    (uint64_t)timeout.tv_sec > MAX_TIMEOUT_SECONDS)
		return 0;
	return began + hl_timespec_ns(timeout);
}

static bool was_cut_short(pid_t tid, const struct hl_call *call)
{
	struct hl_call rest;
	return hl_transfer_rest(tid, call, &rest);
}

static bool is_broken(pid_t tid, const struct hl_call *call)
{
	/* close() has given up its descriptor even when it fails. */
	if (call->number < 0 || call->number == (call->is_32_bit ? CLOSE_32_BIT : SYS_close))
		return false;
	return call->result == -EINTR || was_cut_short(tid, call);
}

/* Gives the thread the program's own call back. */
static void restore(struct hl_restart *restart, pid_t tid)
{
	hl_cpu_set_call(tid, &restart->broken);
	hl_detour_remove(tid, restart->detour);
	restart->detour = 0;
}

/* This also undoes the kernel's winding back, if it has got that far. */
static void disarm(struct hl_restart *restart, pid_t tid)
{
	if (restart->phase == HL_RESTART_ARMED)
		restore(restart, tid);
	restart->phase = HL_RESTART_NONE;
}

/* Sets `restart->broken` to the thread's call, less any restart that it has yet to begin. */
static bool find_broken_call(struct hl_restart *restart, pid_t tid)
{
	disarm(restart, tid);
	if (hl_cpu_get_call(tid, &restart->broken) && is_broken(tid, &restart->broken))
		return true;
	restart->deadline = 0;
	return false;
}

static void arm_transfer(struct hl_restart *restart, pid_t tid, bool may_follow)
{
	struct hl_call rest;
	if (!hl_transfer_rest(tid, &restart->broken, &rest))
		return;
	restart->detour = hl_detour_place(tid, &restart->broken, &rest);
	if (!restart->detour && !may_follow)
		return;
	restart->rest_pc = rest.pc;
	restart->phase = HL_RESTART_ARMED;
	rest.result = -RESTART_UNLESS_HANDLED;
	hl_cpu_set_call(tid, &rest);
}

static void arm_wait(struct hl_restart *restart, pid_t tid, uint64_t began, uint64_t now)
{
	struct hl_call call = restart->broken;
	if (!restart->deadline)
		restart->deadline = deadline_of(tid, &call, began);

	const struct timed_call *timed = as_timed(&call);
	if (timed && restart->deadline && now >= restart->deadline) {
		call.result = timed->result_when_over;
		restart->deadline = 0;
	} else {
		call.result = -RESTART_UNLESS_HANDLED;
		if (restart->deadline)
			restart->phase = HL_RESTART_ARMED;
	}
	hl_cpu_set_call(tid, &call);
}

static void arm(struct hl_restart *restart, pid_t tid, uint64_t began, uint64_t now, bool may_follow)
{
	if (restart->broken.result > 0)
		arm_transfer(restart, tid, may_follow);
	else
		arm_wait(restart, tid, began, now);
}

void hl_restart_if_broken(struct hl_restart *restart, pid_t tid, uint64_t began, uint64_t now,
			  bool may_follow)
{
	if (find_broken_call(restart, tid))
		arm(restart, tid, began, now, may_follow);
}

void hl_restart_at_signal(struct hl_restart *restart, pid_t tid, int signal, uint64_t began, uint64_t now,
			  bool may_follow)
{
	struct hl_proc_status status;
	if (!find_broken_call(restart, tid) || !hl_proc_status(tid, &status))
		return;
	if (status.caught_signals >> (signal - 1) & 1)
		restart->deadline = 0;
	else
		arm(restart, tid, began, now, may_follow);
}

void hl_restart_at_job_stop(struct hl_restart *restart, pid_t tid)
{
	/* With no number, later stops will not take the call for one that they broke. */
	if (find_broken_call(restart, tid)) {
		restart->broken.number = -1;
		hl_cpu_set_call(tid, &restart->broken);
	}
	restart->deadline = 0;
}

bool hl_restart_at_call(struct hl_restart *restart, pid_t tid)
{
	bool is_entry = restart->phase == HL_RESTART_ARMED;
	restart->phase = is_entry ? HL_RESTART_ENTERED : HL_RESTART_NONE;
	struct hl_call call;
	if (is_entry || !hl_cpu_get_call(tid, &call))
		return false;

	bool was_interrupted = call.result == -EINTR ||
			       (-call.result >= FIRST_RESTART_CODE && -call.result <= LAST_RESTART_CODE);
	if (restart->broken.result <= 0) {
		restart->deadline = was_interrupted ? restart->deadline : 0;
		return was_interrupted;
	}
	/* The program sees one transfer. An error after some bytes is left for its next call to meet. */
	restart->broken.result += HL_MAX(call.result, 0);
	restore(restart, tid);
	return (was_interrupted || call.result > 0) && was_cut_short(tid, &restart->broken);
}
