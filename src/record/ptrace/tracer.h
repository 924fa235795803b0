/* The threads under ptrace, and what the parts of the sampler share. Times are on CLOCK_MONOTONIC. */
#pragma once

#include "base/clock.h"
#include "record/ptrace/output.h"
#include "record/thread_state.h"

struct hl_traced_process {
	pid_t pid;
	size_t thread_count;
	struct hl_known_mappings mappings;
};

enum hl_wait_phase {
	HL_WAIT_NONE,
	HL_WAIT_SETTLED,   /* blocked, and as far as we know undisturbed */
	HL_WAIT_STOPPING,  /* interrupted, so that we can read its stack */
	HL_WAIT_RETURNING, /* on its way back into the same wait */
};

struct hl_wait {
	enum hl_wait_phase phase;
	uint64_t began;		      /* when it was first seen */
	struct hl_thread_times times; /* the thread's, when it last settled or stopped */
	struct hl_addr sp, pc;
	uint64_t unwritten_ns;
	unsigned retakes; /* of the snapshot, one after another */
	bool has_snapshot;
	struct hl_thread_snapshot snapshot;
};

struct hl_tracee {
	pid_t tid;
	struct hl_traced_process *process;
	bool has_execed; /* until then, a command is still our own code */
	bool is_interrupted;
	struct hl_restart restart;

	struct hl_thread_stat stat; /* at its last sample */
	uint64_t sampled_run_ns;    /* its CPU time that samples account for */
	uint64_t last_look, last_active;
	struct hl_wait wait;
};

struct hl_tracer {
	struct hl_sampler_setup setup;
	struct hl_ptrace_output output;
	HL_MAP(struct hl_tracee *) tracees;
	HL_MAP(struct hl_traced_process *) processes;
	struct hl_thread_snapshot snapshot; /* of a running thread */
	uint64_t tick_count;
	bool is_sampling, is_leaving;
};

static inline uint64_t hl_tracer_now(void)
{
	return hl_clock_ns(CLOCK_MONOTONIC);
}

/* tracer.c: attaching, stops and letting go. */

struct hl_error *hl_tracer_attach(struct hl_tracer *tracer) HL_MUST_USE;
/* Deals with threads that have stopped or ended. `*is_done` is false if more may be waiting. */
struct hl_error *hl_tracer_reap(struct hl_tracer *tracer, bool *is_done) HL_MUST_USE;
void hl_tracee_interrupt(struct hl_tracee *tracee);
/* Detaches from every thread, whatever else fails. */
struct hl_error *hl_tracer_leave(struct hl_tracer *tracer) HL_MUST_USE;
void hl_tracer_deinit(struct hl_tracer *tracer);

/* tick.c: whom to stop, and what a stop is worth. */

/* CPU time from before this does not count. */
void hl_tracee_begin_accounting(struct hl_tracee *tracee);
struct hl_error *hl_tracer_tick(struct hl_tracer *tracer) HL_MUST_USE;
/* The thread has stopped, after we interrupted it. */
struct hl_error *hl_tracee_sample(struct hl_tracer *tracer, struct hl_tracee *tracee) HL_MUST_USE;
struct hl_error *hl_tracee_end_wait(struct hl_tracer *tracer, struct hl_tracee *tracee) HL_MUST_USE;
/* The thread has stopped: the latest time at which its present system call can have begun. */
uint64_t hl_tracee_call_began(const struct hl_tracee *tracee, uint64_t now);
