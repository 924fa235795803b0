/* How long a function's calls take, from a probe on its entry and one on its return. */
#pragma once

#include "base/map.h"
#include "probe/temporary.h"
#include "stream/hit.h"

enum { HL_LATENCY_BUCKETS = 64 };

struct hl_function_latency {
	const char *name;
	uint64_t calls, returns; /* a return counts only if its call was seen */
	uint64_t total_ns, shortest_ns, longest_ns;
	uint64_t buckets[HL_LATENCY_BUCKETS]; /* number N is from 2^N ns up to twice that */
};

/* Zero-initialised is empty. */
struct hl_latency {
	HL_VEC(struct hl_function_latency) functions;

	/* private */
	HL_VEC(struct hl_latency_event) events;
	HL_MAP(uint64_t) started; /* the time of each call that has not returned */
	uint64_t popped_by_return;
};

void hl_latency_deinit(struct hl_latency *latency);

/* Adds the two probes that measure what `spec` names. */
struct hl_error *hl_latency_plan(struct hl_probe_plan *plan, const struct hl_probe_spec *spec) HL_MUST_USE;
/* For probes whose plan has nothing else. They must outlive `latency`. */
struct hl_error *hl_latency_init(struct hl_latency *latency, const struct hl_temporary_probes *probes)
	HL_MUST_USE;
struct hl_error *hl_latency_add(struct hl_latency *latency, const struct hl_hit *hit) HL_MUST_USE;
