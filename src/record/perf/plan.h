/* Turns the user's choices into the attributes of every event to open.
 *
 * Beside the events that sample there are up to two that only report. The *tracker* reports mappings and
 * tasks into a small ring that wakes us for every record, so that a file can be taken hold of before its
 * process is gone. Switches and deferred call chains are too many for that, so they have their own event,
 * which shares the samples' ring. The recording shows neither: their records belong to its first event. */
#pragma once

#include "record/sampler.h"

enum hl_event_role { HL_ROLE_SAMPLES, HL_ROLE_TRACKER, HL_ROLE_BULK_REPORTS };

struct hl_planned_event {
	enum hl_event_role role;
	struct perf_event_attr attr;
	struct hl_event *event; /* whom its records belong to */
	struct hl_event_wishes wishes;
	size_t leader; /* an index in the plan; its own if it follows no other */
	const char *filter;
	struct hl_cpus cpus; /* the only ones that can count it; empty for all */
};

/* Zero-initialised is empty. */
struct hl_plan {
	HL_VEC(struct hl_planned_event) events;
	const struct hl_event *waiting; /* or NULL */
};

/* Adds the events to the setup's recording too. */
struct hl_error *hl_plan_make(const struct hl_sampler_setup *setup, struct hl_plan *out) HL_MUST_USE;
/* Gives the recording's events the attributes that the kernel accepted in the end. */
void hl_plan_publish(const struct hl_plan *plan);
/* A guess at how fast one busy CPU fills its ring, in bytes a second. */
uint64_t hl_plan_data_rate(const struct hl_plan *plan);
void hl_plan_deinit(struct hl_plan *plan);
