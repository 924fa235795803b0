#include "annotate/passes.h"

/* Empty for a tally of another section. */
static struct hl_stack stack_of(const struct hl_passes *passes, size_t index)
{
	const struct hl_tally *tally = &passes->profile->tallies.items[index];
	if (hl_section_column(passes->section, tally->event) == HL_NO_ID)
		return (struct hl_stack){ 0 };
	return hl_profile_stack(passes->profile, tally->stack);
}

struct hl_error *hl_passes_index(struct hl_passes *passes, const struct hl_profile *profile,
				 const struct hl_section *section, size_t frame_count)
{
	if (passes->starts)
		return NULL;
	passes->profile = profile;
	passes->section = section;
	HL_AUTO_FREE size_t *starts = calloc(frame_count + 1, sizeof *starts);
	HL_TRY_ALLOC(starts);
	for (size_t index = 0; index < profile->tallies.count; index++) {
		struct hl_stack stack = stack_of(passes, index);
		for (uint32_t i = 0; i < stack.depth; i++)
			starts[stack.frames[i]]++;
	}
	/* Each is now made its frame's end, and moves down to the start as the frame's part is filled. */
	for (size_t frame = 1; frame <= frame_count; frame++)
		starts[frame] += starts[frame - 1];

	HL_AUTO_FREE uint32_t *tallies = calloc(starts[frame_count] + 1, sizeof *tallies);
	HL_TRY_ALLOC(tallies && (passes->added_in = calloc(profile->tallies.count + 1, sizeof(uint64_t))));
	for (size_t index = 0; index < profile->tallies.count; index++) {
		struct hl_stack stack = stack_of(passes, index);
		for (uint32_t i = 0; i < stack.depth; i++)
			tallies[--starts[stack.frames[i]]] = (uint32_t)index;
	}
	passes->tallies = HL_TAKE(tallies);
	passes->starts = HL_TAKE(starts);
	return NULL;
}

void hl_passes_deinit(struct hl_passes *passes)
{
	free(passes->starts);
	free(passes->tallies);
	free(passes->added_in);
}

void hl_passes_begin_sum(struct hl_passes *passes)
{
	passes->sum++;
}

void hl_passes_add(struct hl_passes *passes, hl_frame_id frame, struct hl_weight *columns)
{
	for (size_t i = passes->starts[frame]; i < passes->starts[frame + 1]; i++) {
		uint32_t index = passes->tallies[i];
		if (passes->added_in[index] == passes->sum)
			continue;
		passes->added_in[index] = passes->sum;
		const struct hl_tally *tally = &passes->profile->tallies.items[index];
		hl_weight_add(&columns[hl_section_column(passes->section, tally->event)], tally->weight);
	}
}
