#include "stream/stream.h"

#include <inttypes.h>

#include "stream/batch.h"
#include "stream/deferred.h"
#include "stream/stacks.h"

/* On LOST_SAMPLES: a BPF filter dropped them on purpose. */
enum { MISC_LOST_SAMPLES_BPF = 1 << 15 };

/* A recorder that can read an event's own count of losses writes that too, for the same samples. */
struct losses {
	uint64_t in_rings, by_own_count, in_hardware;
};

struct hl_stream {
	struct hl_source *source;
	struct hl_stream_options options;
	bool ended;

	struct hl_decoder *decoder;
	struct hl_deferred deferred;
	struct hl_machine *machine;
	struct hl_stacks stacks;
	struct hl_resolver resolver;
	struct hl_batch batch;
	const struct hl_record *after_batch; /* read, but not yet taken; or NULL */

	HL_MAP(uint64_t) counter_values; /* the latest, by counter */
	struct losses losses;
	uint64_t throttles;

	struct hl_sample sample;
	struct hl_hit hit;
	HL_VEC(struct hl_hit) counter_hits;
	struct hl_item item;
};

struct hl_error *hl_stream_create(struct hl_source *source, const struct hl_stream_options *options,
				  struct hl_stream **out)
{
	HL_OWNED(hl_stream) *stream = calloc(1, sizeof *stream);
	HL_TRY_ALLOC(stream);
	stream->source = source;
	stream->options = *options;
	HL_TRY(hl_decoder_create(&stream->decoder));
	HL_TRY(hl_machine_create(source->recording, options->images, options->live.first_use,
				 options->live.context, &stream->machine));
	stream->machine->found_jitdump = options->live.found_jitdump;
	HL_TRY(hl_resolver_init(&stream->resolver, stream->machine, options->frames));
	stream->stacks = (struct hl_stacks){ &stream->options, source->recording, &stream->resolver };
	*out = HL_TAKE(stream);
	return NULL;
}

void hl_stream_destroy(struct hl_stream *stream)
{
	if (!stream)
		return;
	hl_decoder_destroy(stream->decoder);
	hl_deferred_deinit(&stream->deferred);
	hl_stacks_deinit(&stream->stacks);
	hl_resolver_deinit(&stream->resolver);
	hl_machine_destroy(stream->machine);
	hl_map_deinit(&stream->counter_values);
	hl_vec_deinit(&stream->counter_hits);
	free(stream);
}

static inline struct hl_thread *enter_thread(struct hl_stream *stream, const struct hl_sample *sample)
{
	return hl_resolver_enter(&stream->resolver, sample->event, sample->pid, sample->tid, sample->misc,
				 sample->time);
}

/* Each counter in a sample is a hit of its own, weighing as much as it has grown. */
static struct hl_error *split_by_counter(struct hl_stream *stream, const struct hl_thread *thread)
{
	const struct hl_sample *sample = &stream->sample;
	bool has_ids = sample->event->attr.read_format & PERF_FORMAT_ID;
	stream->counter_hits.count = 0;
	for (uint32_t i = 0; i < (has_ids ? sample->counters.count : 1); i++) {
		const struct hl_counter *counter = &sample->counters.items[i];
		struct hl_hit hit = stream->hit;
		if (has_ids &&
		    !(hit.event = hl_recording_event_by_id(stream->source->recording, counter->id)))
			continue;
		/* An inherited counter has one ID, but a value in each thread. */
		uint64_t key = has_ids ? counter->id : hl_pair_key(hit.event->index, sample->cpu);
		key = hl_hash_u64(key) + (hit.event->attr.inherit ? thread->serial : 0);
		uint64_t *latest = hl_map_insert(&stream->counter_values, key);
		HL_TRY_ALLOC(latest);
		hit.period = counter->value - *latest;
		*latest = counter->value;
		HL_TRY_ALLOC(!hit.period || hl_vec_push(&stream->counter_hits, hit));
	}
	stream->item.hits = stream->counter_hits.items;
	stream->item.hit_count = (uint32_t)stream->counter_hits.count;
	return NULL;
}

static struct hl_error *place_hit(struct hl_stream *stream, struct hl_hit *hit)
{
	bool has_stack = !stream->options.skip_stacks &&
			 (hit->event->attr.sample_type & (HL_SAMPLE_ANY_CHAIN | PERF_SAMPLE_STACK_USER));
	if (has_stack)
		HL_TRY(hl_stacks_complete(&stream->stacks, &stream->sample, hit));
	if (stream->options.skip_frames) {
		hl_resolver_visit(&stream->resolver, hit);
	} else {
		hl_resolve_leaf(&stream->resolver, hit);
		if (has_stack)
			hl_resolve_stack(&stream->resolver, stream->options.max_stack, hit);
	}
	return HL_TAKE(stream->resolver.error);
}

static struct hl_error *resolve_sample(struct hl_stream *stream, const struct hl_record *record)
{
	struct hl_sample *sample = &stream->sample;
	struct hl_thread *thread = enter_thread(stream, sample);
	HL_TRY_ALLOC(thread && (thread->comm || hl_tasks_comm(&stream->machine->tasks, thread)));
	uint64_t sample_type = sample->event->attr.sample_type;
	const char **cgroup = sample_type & PERF_SAMPLE_CGROUP
				      ? hl_map_find(&stream->machine->cgroups, sample->cgroup)
				      : NULL;

	struct hl_hit *hit = &stream->hit;
	*hit = (struct hl_hit){
		.sample = sample,
		.event = sample->event,
		.period = sample->period,
		.comm = thread->comm,
		.cgroup = cgroup ? *cgroup : NULL,
		.first_comm = thread->first_comm,
	};
	HL_TRY(place_hit(stream, hit));

	stream->item = (struct hl_item){ record, sample, hit, 1 };
	return sample->counters.count ? split_by_counter(stream, thread) : NULL;
}

static struct hl_error *count_losses(struct hl_stream *stream, const struct hl_record *record)
{
	struct hl_lost_record lost;
	HL_TRY(hl_decode_lost(record, &lost));
	if (record->type == PERF_RECORD_LOST)
		stream->losses.in_rings += lost.count;
	else if (record->misc & MISC_LOST_SAMPLES_BPF)
		return NULL;
	else if (record->event->attr.read_format & PERF_FORMAT_LOST)
		stream->losses.by_own_count += lost.count;
	else
		stream->losses.in_hardware += lost.count;
	return NULL;
}

static struct hl_error *end_thread(struct hl_stream *stream, const struct hl_record *record)
{
	struct hl_task_record task;
	HL_TRY(hl_decode_task(record, &task));
	hl_deferred_give_up_thread(&stream->deferred, task.tid);
	hl_lbr_forget_thread(&stream->stacks.lbr, task.tid);
	return NULL;
}

/* These two set `item.record` if the record makes an item now. */

static struct hl_error *take_other(struct hl_stream *stream, const struct hl_record *record)
{
	if (record->type == HL_RECORD_CALLCHAIN_DEFERRED && !stream->options.keep_deferred_apart) {
		struct hl_deferred_chain chain;
		HL_TRY(hl_decode_deferred_chain(stream->decoder, record, &chain));
		return hl_deferred_arrive(&stream->deferred, &chain);
	}
	if (record->type == PERF_RECORD_LOST || record->type == PERF_RECORD_LOST_SAMPLES)
		HL_TRY(count_losses(stream, record));
	else if (record->type == PERF_RECORD_EXIT)
		HL_TRY(end_thread(stream, record));
	stream->throttles += record->type == PERF_RECORD_THROTTLE;
	HL_TRY(hl_machine_apply(stream->machine, record));
	stream->item = (struct hl_item){ .record = record };
	return NULL;
}

static struct hl_error *take_sample(struct hl_stream *stream, const struct hl_record *record, bool was_held)
{
	struct hl_sample *sample = &stream->sample;
	HL_TRY(hl_decode_sample(stream->decoder, record, sample));
	if (HL_UNLIKELY(was_held))
		HL_TRY(hl_deferred_merge(&stream->deferred, sample));
	else if (HL_UNLIKELY(sample->chain_is_deferred || sample->ip_is_deferred) &&
		 !stream->options.keep_deferred_apart)
		return hl_deferred_hold(&stream->deferred, record, sample->tid);
	return resolve_sample(stream, record);
}

static struct hl_error *end_input(struct hl_stream *stream)
{
	stream->ended = true;
	HL_TRY(hl_catalog_update(stream->machine->catalog));
	return hl_deferred_give_up_all(&stream->deferred);
}

static struct hl_error *survive_damage(struct hl_stream *stream, const struct hl_record *record,
				       struct hl_error *error)
{
	if (error->code != HL_CORRUPT)
		return error;
	if (!stream->ended)
		hl_warn(stream->options.notifier,
			"damaged record at byte offset %" PRIu64 ": %s; using what came before it",
			record->position, error->message);
	hl_error_destroy(error);
	stream->source->ended = true; /* whoever waits on a live one would wait for ever */
	return end_input(stream);
}

static inline void take_from_batch(struct hl_stream *stream, const struct hl_item **out)
{
	hl_batch_take(&stream->batch);
	*out = &stream->item;
}

static struct hl_error *begin_batch(struct hl_stream *stream, const struct hl_record *first,
				    const struct hl_item **out)
{
	stream->after_batch = first;
	HL_TRY(hl_batch_fill(&stream->batch, stream->source, &stream->resolver, &stream->after_batch));
	stream->item = (struct hl_item){ NULL, &stream->batch.sample, &stream->batch.hit, 1 };
	take_from_batch(stream, out);
	return NULL;
}

static HL_NEVER_INLINE struct hl_error *take_records(struct hl_stream *stream, const struct hl_item **out)
{
	*out = NULL;
	for (stream->item.record = NULL; !stream->item.record;) {
		const struct hl_record *record = NULL;
		bool was_held = stream->deferred.released.first;
		if (HL_UNLIKELY(was_held))
			record = hl_deferred_take(&stream->deferred);
		else if (HL_UNLIKELY(stream->after_batch))
			record = HL_TAKE(stream->after_batch);
		else if (HL_LIKELY(!stream->ended))
			HL_TRY(stream->source->next(stream->source, &record));

		if (HL_UNLIKELY(!record)) {
			if (stream->ended || !stream->source->ended)
				return NULL;
			HL_TRY(end_input(stream));
			continue;
		}
		if (stream->batch.numberer.number && !was_held && hl_batch_accepts(&stream->batch, record))
			return begin_batch(stream, record, out);
		struct hl_error *error = record->type == PERF_RECORD_SAMPLE
						 ? take_sample(stream, record, was_held)
						 : take_other(stream, record);
		if (HL_UNLIKELY(error))
			HL_TRY(survive_damage(stream, record, error));
	}
	*out = &stream->item;
	return NULL;
}

struct hl_error *hl_stream_next(struct hl_stream *stream, const struct hl_item **out)
{
	if (stream->batch.taken == stream->batch.count)
		return take_records(stream, out);
	take_from_batch(stream, out);
	return NULL;
}

void hl_stream_merge_leaves(struct hl_stream *stream, struct hl_frame_numberer numberer)
{
	stream->batch.numberer = numberer;
}

struct hl_recording *hl_stream_recording(const struct hl_stream *stream)
{
	return stream->source->recording;
}

struct hl_stream_totals hl_stream_totals(const struct hl_stream *stream)
{
	const struct losses *losses = &stream->losses;
	return (struct hl_stream_totals){
		.lost_samples = HL_MAX(losses->in_rings, losses->by_own_count) + losses->in_hardware,
		.throttles = stream->throttles,
	};
}

const struct hl_machine *hl_stream_machine(const struct hl_stream *stream)
{
	return stream->machine;
}

hl_frame_id hl_stream_frame(struct hl_stream *stream, const struct hl_sample *sample, uint8_t cpu_mode,
			    struct hl_addr address)
{
	if (!enter_thread(stream, sample))
		return HL_NO_ID;
	hl_frame_id frame = hl_resolve_address(&stream->resolver, cpu_mode, address);
	if (frame != HL_NO_ID && !hl_frames_get(stream->options.frames, frame).image) {
		uint8_t other =
			cpu_mode == PERF_RECORD_MISC_USER ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
		if (hl_machine_mapping(stream->machine, stream->resolver.process, other, address))
			frame = hl_resolve_address(&stream->resolver, other, address);
	}
	hl_error_destroy(HL_TAKE(stream->resolver.error));
	return frame;
}

struct hl_error *hl_stream_deferred_stack(struct hl_stream *stream, const struct hl_record *record,
					  uint64_t *cookie, struct hl_stack *out)
{
	struct hl_deferred_chain deferred;
	HL_TRY(hl_decode_deferred_chain(stream->decoder, record, &deferred));
	struct hl_sample owner = {
		.event = record->event, .pid = deferred.pid, .tid = deferred.tid, .time = record->time
	};
	HL_TRY_ALLOC(enter_thread(stream, &owner));
	*cookie = deferred.cookie;
	*out = hl_resolve_chain(&stream->resolver, deferred.chain, stream->options.max_stack);
	return HL_TAKE(stream->resolver.error);
}

const char *hl_stream_comm(struct hl_stream *stream, uint32_t pid, uint32_t tid)
{
	struct hl_thread *thread = hl_tasks_thread(&stream->machine->tasks, pid, tid);
	return thread ? hl_tasks_comm(&stream->machine->tasks, thread) : NULL;
}
