/* Writes what the ptrace sampler sees as the records that the kernel's perf events would have given. */
#pragma once

#include "record/ptrace/cpu.h"
#include "record/sampler.h"

struct hl_ptrace_output {
	const struct hl_sampler_setup *setup;
	struct hl_event *running, *waiting; /* `waiting` is NULL without --off-cpu */
	uint64_t interval_ns;
	struct hl_out records; /* on their way to the queue */
	struct hl_out scratch;
};

/* A thread's registers and stack at one stop. Zero-initialised is empty. */
struct hl_thread_snapshot {
	struct hl_sampled_regs regs;
	struct hl_out stack;
};

struct hl_known_mapping {
	uint64_t start, end, page_offset, inode;
};

/* The mappings of one process that are in the recording. Zero-initialised is none. */
struct hl_known_mappings {
	HL_VEC(struct hl_known_mapping) sorted;
	uint64_t next_look; /* reading them can take long, so it is rationed */
	bool may_have_changed;
};

/* Adds the events to the recording, or refuses what only the kernel could sample. */
struct hl_error *hl_output_init(struct hl_ptrace_output *output, const struct hl_sampler_setup *setup)
	HL_MUST_USE;
void hl_output_deinit(struct hl_ptrace_output *output);
/* Pushes what was written to the queue. */
struct hl_error *hl_output_flush(struct hl_ptrace_output *output) HL_MUST_USE;

/* Describes a process that was already running. */
struct hl_error *hl_output_process(struct hl_ptrace_output *output, pid_t pid) HL_MUST_USE;
/* `type` is PERF_RECORD_FORK or PERF_RECORD_EXIT. */
void hl_output_task(struct hl_ptrace_output *output, uint32_t type, pid_t pid, pid_t tid, pid_t parent);
void hl_output_name(struct hl_ptrace_output *output, pid_t pid, pid_t tid, const char *name, bool is_exec);
/* Writes the mappings that are new, if there may be any. `pc` is about to be sampled. */
struct hl_error *hl_output_mappings(struct hl_ptrace_output *output, pid_t pid, pid_t tid, struct hl_addr pc,
				    struct hl_known_mappings *known) HL_MUST_USE;

/* Fills in the stack, for the registers that `snapshot` holds. */
struct hl_error *hl_output_copy_stack(struct hl_ptrace_output *output, pid_t tid,
				      struct hl_thread_snapshot *snapshot) HL_MUST_USE;
struct hl_error *hl_output_sample(struct hl_ptrace_output *output, const struct hl_event *event, pid_t pid,
				  pid_t tid, const struct hl_thread_snapshot *snapshot, uint64_t period)
	HL_MUST_USE;
