/* What `stat` measures: the counts of one span of time, and their mean and spread over several runs. */
#pragma once

#include "record/events/selection.h"

/* As the kernel gives it. Where events share a counter, each runs for only a part of its enabled time. */
struct hl_reading {
	uint64_t value, enabled_ns, running_ns;
};

struct hl_count {
	const struct hl_selected_event *event;
	struct hl_reading reading; /* summed over threads and CPUs */
	bool is_supported;
	bool is_user_only; /* narrowed, since this user may not watch the kernel */
};

/* Zero-initialised is empty. */
struct hl_counts {
	HL_VEC(struct hl_count) events; /* in the selection's order */
	uint64_t elapsed_ns;
	uint64_t user_ns, system_ns; /* of a command that has ended */
};

/* Zero-initialised has no values. */
struct hl_mean {
	uint64_t count;
	double value, squared_deviations;
};

/* The standard error of the mean; 0 for fewer than two values. */
double hl_mean_error(const struct hl_mean *mean);

struct hl_event_summary {
	struct hl_count count; /* with the readings of all runs added up */
	struct hl_mean mean;   /* in the event's unit, of the runs in which it was counted */
};

/* Zero-initialised is empty. */
struct hl_summary {
	HL_VEC(struct hl_event_summary) events;
	struct hl_mean elapsed_ns;
	uint64_t user_ns, system_ns; /* of the last run */
};

void hl_summary_deinit(struct hl_summary *summary);
/* With `scales`, a count is extrapolated to all the time for which its event was enabled. */
struct hl_error *hl_summary_add(struct hl_summary *summary, const struct hl_counts *counts, bool scales)
	HL_MUST_USE;
