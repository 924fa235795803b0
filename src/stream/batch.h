/* Plain samples, resolved a hundred at a time. One by one, each would wait for its own cache misses; in a
 * tight loop they wait together. Set `numberer`; the rest starts as zeros. */
#pragma once

#include "perfdata/plain.h"
#include "stream/resolver.h"

enum { HL_BATCH_SIZE = 128 };

struct hl_batch {
	struct hl_frame_numberer numberer;
	struct hl_plain_layout layout; /* of the latest sample's event */
	uint32_t count, taken;
	struct hl_plain_sample samples[HL_BATCH_SIZE];
	const struct hl_thread *threads[HL_BATCH_SIZE];
	struct hl_frame places[HL_BATCH_SIZE];
	hl_frame_id leaves[HL_BATCH_SIZE];

	struct hl_sample sample;
	struct hl_hit hit;
};

static inline bool hl_batch_accepts(struct hl_batch *batch, const struct hl_record *record)
{
	if (!record || record->type != PERF_RECORD_SAMPLE)
		return false;
	if (record->event != batch->layout.event)
		batch->layout = hl_plain_layout_of(record->event, record->big_endian);
	return record->size == batch->layout.size;
}

/* Replaces the batch with `*record`, which it accepts, and the plain samples that follow in `source`. Leaves
 * in `*record` the one that came after them, if it has been read, or else NULL. */
struct hl_error *hl_batch_fill(struct hl_batch *batch, struct hl_source *source, struct hl_resolver *resolver,
			       const struct hl_record **record) HL_MUST_USE;

/* Makes `sample` and `hit` the next one's. */
static inline void hl_batch_take(struct hl_batch *batch)
{
	uint32_t index = batch->taken++;
	const struct hl_plain_sample *plain = &batch->samples[index];
	struct hl_sample *sample = &batch->sample;
	struct hl_hit *hit = &batch->hit;
	hit->event = sample->event = plain->event;
	hit->period = sample->period = plain->period;
	sample->ip = plain->ip;
	sample->time = plain->time;
	sample->pid = plain->pid;
	sample->tid = plain->tid;
	sample->cpu = plain->cpu;
	sample->misc = plain->misc;
	hit->comm = batch->threads[index]->comm;
	hit->first_comm = batch->threads[index]->first_comm;
	hit->leaf = batch->leaves[index];
	hit->sampled_offset = batch->places[index].offset;
}
