/* Every hit on its own, for what shows time. Unlike a profile, it grows with the number of samples. */
#pragma once

#include "stream/hit.h"

struct hl_moment {
	uint64_t time; /* in nanoseconds */
	uint64_t period;
	uint64_t samples;
	uint32_t tally; /* where the profile counted it */
	uint32_t cpu;
};

/* Zero-initialised is empty. */
struct hl_timeline {
	HL_VEC(struct hl_moment) moments;
	bool lacks_times; /* some hit had none */
	/* Keep the times as recorded. Otherwise they count from 0, a wait has the time when it began, and as
	 * different recordings' clocks have nothing in common, each input begins where the one before it
	 * ended. */
	bool keeps_clock;

	/* private */
	size_t input_start;
	uint64_t input_end; /* on its own clock; after its last moment's time if that is a wait */
	uint64_t duration;
};

struct hl_error *hl_timeline_add(struct hl_timeline *timeline, const struct hl_hit *hit, uint32_t tally)
	HL_MUST_USE;
/* Puts the input's moments in order of time. */
void hl_timeline_end_input(struct hl_timeline *timeline);
void hl_timeline_deinit(struct hl_timeline *timeline);
