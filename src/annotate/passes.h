/* Which stacks pass through each frame, so that totalling a few frames costs only their own stacks. */
#pragma once

#include "profile/section.h"

/* Zero-initialised is empty. */
struct hl_passes {
	const struct hl_profile *profile;
	const struct hl_section *section;
	size_t *starts;	    /* by frame: where its tallies begin; one more gives the end */
	uint32_t *tallies;  /* indexes into the profile's */
	uint64_t *added_in; /* by tally: the last sum that took it */
	uint64_t sum;
};

/* Does nothing if it was done before. */
struct hl_error *hl_passes_index(struct hl_passes *passes, const struct hl_profile *profile,
				 const struct hl_section *section, size_t frame_count) HL_MUST_USE;
void hl_passes_deinit(struct hl_passes *passes);

/* Within one sum a stack is added once, however many of the frames it holds. */
void hl_passes_begin_sum(struct hl_passes *passes);
void hl_passes_add(struct hl_passes *passes, hl_frame_id frame, struct hl_weight *columns);
