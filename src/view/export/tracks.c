#include "view/export/tracks.h"

static int compare_tracks(const void *left, const void *right)
{
	const struct hl_track *a = left;
	const struct hl_track *b = right;
	if (a->measure != b->measure)
		return HL_COMPARE(a->measure, b->measure);
	return a->period != b->period ? HL_COMPARE(b->period, a->period) : HL_COMPARE(a->thread, b->thread);
}

struct hl_error *hl_export_tracks(const struct hl_export *export, struct hl_tracks *tracks)
{
	HL_AUTO_MAP HL_MAP(size_t) positions = { 0 }; /* counted from 1 */
	hl_vec_foreach (moment, &export->timeline.moments) {
		const struct hl_export_stack *stack = &export->stacks.items[moment->tally];
		size_t *position = hl_map_insert(&positions, hl_pair_key(stack->measure, stack->thread));
		HL_TRY_ALLOC(position);
		if (!*position) {
			HL_TRY_ALLOC(hl_vec_push(&tracks->list,
						 (struct hl_track){ stack->measure, stack->thread }));
			*position = tracks->list.count;
		}
		struct hl_track *track = &tracks->list.items[*position - 1];
		track->period += moment->period;
		HL_TRY_ALLOC(hl_vec_push(&track->moments, moment));
	}
	hl_vec_sort(&tracks->list, compare_tracks);
	return NULL;
}

void hl_tracks_deinit(struct hl_tracks *tracks)
{
	hl_vec_foreach (track, &tracks->list)
		hl_vec_deinit(&track->moments);
	hl_vec_deinit(&tracks->list);
}

void hl_track_name(const struct hl_export *export, const struct hl_track *track, struct hl_out *out)
{
	hl_export_thread_name(export, track->thread, out);
	if (export->measures.count > 1)
		hl_out_printf(out, " (%s)", export->measures.items[track->measure].name);
}
