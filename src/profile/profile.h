/* Counts hits by (event, the dimensions asked for, stack). Counting sees only integers; names come
 * later, once per distinct stack. Memory follows the number of distinct keys, not of samples. */
#pragma once

#include "stream/hit.h"

enum hl_dimension {
	HL_BY_COMM = 1 << 0,
	HL_BY_PID = 1 << 1,
	HL_BY_TID = 1 << 2,
	HL_BY_CPU = 1 << 3,
	HL_BY_CGROUP = 1 << 4,
	HL_BY_HOST = 1 << 5,
	HL_BY_TRACE = 1 << 6,
};

struct hl_weight {
	uint64_t samples, period;
};

static inline void hl_weight_add(struct hl_weight *total, struct hl_weight more)
{
	total->samples += more.samples;
	total->period += more.period;
}

/* Events of the same name in different recordings are one. */
struct hl_profile_event {
	const char *name;
	struct perf_event_attr attr;
	uint32_t leader;     /* an index into the profile's events */
	uint32_t group_size; /* as in struct hl_event */
	const char *group_name;
	bool is_waiting;
	bool has_stacks;	  /* some hit had a chain */
	struct hl_weight total;	  /* of its tallies */
	struct hl_weight dropped; /* by filters */
};

/* What many tallies share. Dimensions that were not asked for are zero. Equal strings are equal pointers. */
struct hl_origin {
	uint32_t pid, tid, cpu;
	enum hl_stack_end stack_end;
	const char *comm, *cgroup, *host, *trace;
};

struct hl_tally {
	const struct hl_origin *origin;
	uint32_t event;
	uint32_t stack; /* for hl_profile_stack() */
	struct hl_weight weight;
};

struct hl_profile {
	HL_VEC(struct hl_profile_event) events;
	HL_VEC(struct hl_tally) tallies; /* in the order first seen */
	uint64_t lost_samples;
	unsigned dimensions;
	struct hl_interner stacks;
	struct hl_profile_counter *counter; /* private */
};

/* `dimensions` is a set of enum hl_dimension. */
struct hl_error *hl_profile_create(unsigned dimensions, struct hl_profile **out) HL_MUST_USE;
void hl_profile_destroy(struct hl_profile *profile);
HL_DEFINE_OWNED(hl_profile)

/* Each input's hits come between these two calls, made while its stream lives. Afterwards the profile
 * borrows nothing from it. Tallies may be read at any time, but only the end gives threads their late
 * names, so that two tallies can then have equal keys. */
void hl_profile_begin_input(struct hl_profile *profile, const struct hl_recording *recording);
struct hl_error *hl_profile_end_input(struct hl_profile *profile, uint64_t lost_samples) HL_MUST_USE;

/* After the last input, frees what only counting needs. */
void hl_profile_seal(struct hl_profile *profile);

/* `tally`, which may be NULL, receives the index of the tally that the hit went to. */
struct hl_error *hl_profile_add(struct hl_profile *profile, const struct hl_hit *hit, uint32_t *tally)
	HL_MUST_USE;
/* Counts a hit that a filter turned away. */
struct hl_error *hl_profile_drop(struct hl_profile *profile, const struct hl_hit *hit) HL_MUST_USE;

/* Never empty: frame 0 is the sampled address, and is all there is for a hit without a chain. */
static inline struct hl_stack hl_profile_stack(const struct hl_profile *profile, uint32_t stack)
{
	return (struct hl_stack){ hl_interner_key(&profile->stacks, stack),
				  (uint32_t)(hl_interner_key_size(&profile->stacks, stack) /
					     sizeof(hl_frame_id)) };
}
