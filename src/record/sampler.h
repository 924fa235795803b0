/* A sampler makes the records of a live run. There are two: the kernel's perf events, and ptrace for where
 * those are refused. session.c chooses one and drives it. */
#pragma once

#include "base/notify.h"
#include "record/child.h"
#include "record/events/selection.h"
#include "record/queue.h"
#include "record/sampling.h"
#include "record/target.h"

/* All of it outlives the sampler. Creating one adds its events to `recording`, and attaches to the target
 * but takes no samples yet. It describes the tasks that already run (describe.h). */
struct hl_sampler_setup {
	const struct hl_kernel *kernel;
	const struct hl_sampling *sampling;
	struct hl_selection *selection; /* empty for the default event */
	struct hl_target *target;
	struct hl_child *child; /* or NULL; it is started after the sampler is created */
	bool is_delayed;	/* a command's samples begin with enable(), not with its exec */
	size_t file_limit;	/* how many descriptors may be open */
	struct hl_recording *recording;
	struct hl_queue *queue;
	const struct hl_notifier *notifier;
};

struct hl_sampler {
	/* Starts the sampling. Unless `is_delayed`, it is called just before the child starts. */
	struct hl_error *(*enable)(struct hl_sampler *sampler);
	/* Pushes the records that are due. It may first wait for them, until `wake_fd` is readable or for
	 * `timeout_ms`. SIGCHLD is blocked and makes `wake_fd` readable, but the session consumes it between
	 * calls: so look for stopped tasks before waiting. */
	struct hl_error *(*collect)(struct hl_sampler *sampler, int wake_fd, int timeout_ms);
	/* Stops the sampling, pushes the last records, and lets go of the tasks. */
	struct hl_error *(*finish)(struct hl_sampler *sampler);
	/* Also lets go of the tasks, if finish() was not reached. */
	void (*destroy)(struct hl_sampler *sampler);
	/* Whether collect(), which has been put off for `waited_ns`, can be put off a little longer. */
	bool (*can_wait)(const struct hl_sampler *sampler, uint64_t waited_ns);

	struct hl_source *source; /* a stage that follows the queue, or NULL */
	bool has_ended;		  /* every task that it watched is gone */
	bool reaps_child;	  /* until finish(), nobody else may wait for the child */
};

struct hl_error *hl_perf_sampler_create(const struct hl_sampler_setup *setup, struct hl_sampler **out)
	HL_MUST_USE;
struct hl_error *hl_ptrace_sampler_create(const struct hl_sampler_setup *setup, struct hl_sampler **out)
	HL_MUST_USE;
