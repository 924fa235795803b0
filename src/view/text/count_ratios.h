/* The ratio that `stat` shows beside a count: against the time, or against a related event. */
#pragma once

#include "record/counting/counts.h"

struct hl_ratio {
	double value;
	const char *unit; /* NULL if there is no ratio */
	int decimals;
	bool is_percent;
};

/* Whether the event counts nanoseconds of CPU time, which are shown as milliseconds. */
bool hl_is_clock_event(const struct hl_selected_event *event);
struct hl_ratio hl_ratio_of(const struct hl_summary *summary, const struct hl_event_summary *event);
