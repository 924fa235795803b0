/* One run of `stat`: starts any command, counts until the end, and reports at intervals on the way. */
#pragma once

#include "record/counting/counters.h"
#include "record/ending.h"

struct hl_counting_options {
	struct hl_counter_options counters;
	struct hl_target_spec target;
	char *const *command;		      /* NULL-ended; may be empty */
	uint64_t interval_ns;		      /* 0 for one report, at the end */
	uint64_t interval_limit, duration_ns; /* each ends the run, unless it is 0 */

	/* Given what was counted since its previous call, and the time since the start. */
	struct hl_error *(*report)(void *context, const struct hl_counts *counts, uint64_t time_ns);
	void *context;
};

/* `*was_interrupted` says that a signal to us ended the run. */
struct hl_error *hl_counting_run(const struct hl_counting_options *options, struct hl_ending *ending,
				 bool *was_interrupted) HL_MUST_USE;
