#include "stream/batch.h"

static struct hl_error *gather(struct hl_batch *batch, struct hl_source *source,
			       const struct hl_record **record, uint32_t *count)
{
	for (uint32_t done = 0;;) {
		const struct hl_plain_layout layout = batch->layout;
		const uint8_t *bytes = (*record)->bytes;
		size_t alike = source->take_alike ? source->take_alike(source, HL_BATCH_SIZE - done - 1) : 0;
		for (size_t i = 0; i <= alike; i++)
			batch->samples[done++] = hl_plain_decode(&layout, bytes + i * layout.size);
		*count = done;
		*record = NULL;
		if (done < HL_BATCH_SIZE)
			HL_TRY(source->next(source, record));
		if (!hl_batch_accepts(batch, *record))
			return NULL;
	}
}

static struct hl_error *locate(struct hl_batch *batch, struct hl_resolver *resolver, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		const struct hl_plain_sample *sample = &batch->samples[i];
		struct hl_thread *thread = hl_resolver_enter(resolver, sample->event, sample->pid,
							     sample->tid, sample->misc, sample->time);
		HL_TRY_ALLOC(thread && (thread->comm || hl_tasks_comm(&resolver->machine->tasks, thread)));
		uint8_t cpu_mode = sample->misc & PERF_RECORD_MISC_CPUMODE_MASK;
		struct hl_location at =
			hl_resolver_locate(resolver, cpu_mode, (struct hl_addr){ sample->ip });
		batch->threads[i] = thread;
		batch->places[i] = (struct hl_frame){ at.offset, at.image, cpu_mode };
	}
	return HL_TAKE(resolver->error);
}

struct hl_error *hl_batch_fill(struct hl_batch *batch, struct hl_source *source, struct hl_resolver *resolver,
			       const struct hl_record **record)
{
	uint32_t count;
	HL_TRY(gather(batch, source, record, &count));
	HL_TRY(locate(batch, resolver, count));
	HL_TRY(batch->numberer.number(batch->numberer.context, resolver->frames, batch->places, count,
				      batch->leaves));
	batch->count = count;
	batch->taken = 0;
	batch->sample.branches.hardware_index = UINT64_MAX;
	batch->hit.sample = &batch->sample;
	batch->hit.leaf_is_merged = true;
	return NULL;
}
