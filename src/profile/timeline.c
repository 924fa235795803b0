#include "profile/timeline.h"

struct hl_error *hl_timeline_add(struct hl_timeline *timeline, const struct hl_hit *hit, uint32_t tally)
{
	timeline->lacks_times |= !(hit->sample->event->attr.sample_type & PERF_SAMPLE_TIME);
	struct hl_moment moment = { hit->sample->time, hit->period, 1 + hit->repeats, tally,
				    hit->sample->cpu };
	timeline->input_end = HL_MAX(timeline->input_end, moment.time);
	/* A wait is recorded when it ends. */
	if (hit->event->is_waiting && !timeline->keeps_clock)
		moment.time -= HL_MIN(moment.period, moment.time);
	HL_TRY_ALLOC(hl_vec_push(&timeline->moments, moment));
	return NULL;
}

static int compare_times(const void *left, const void *right)
{
	const struct hl_moment *a = left;
	const struct hl_moment *b = right;
	return a->time != b->time ? HL_COMPARE(a->time, b->time) : HL_COMPARE(a->tally, b->tally);
}

static bool is_in_order(const struct hl_moment *moments, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		if (moments[i].time < moments[i - 1].time)
			return false;
	}
	return true;
}

void hl_timeline_end_input(struct hl_timeline *timeline)
{
	size_t count = timeline->moments.count - timeline->input_start;
	if (!count)
		return;
	struct hl_moment *moments = timeline->moments.items + timeline->input_start;
	timeline->input_start += count;
	if (!is_in_order(moments, count))
		qsort(moments, count, sizeof *moments, compare_times);
	if (timeline->keeps_clock)
		return;
	uint64_t first_time = moments[0].time;
	for (size_t i = 0; i < count; i++)
		moments[i].time += timeline->duration - first_time;
	timeline->duration += timeline->input_end - first_time;
	timeline->input_end = 0;
}

void hl_timeline_deinit(struct hl_timeline *timeline)
{
	hl_vec_deinit(&timeline->moments);
}
