#include "record/queue.h"

#include "perfdata/order.h"
#include "perfdata/sample.h"

enum { BLOCK_SIZE = 256 << 10 };

struct entry {
	struct hl_record record;
	uint8_t bytes[];
};

/* The entries of one round. A record is out by the end of the round after its own, so two pools take turns,
 * and keep their blocks: once warm, a round neither allocates nor faults pages in. */
struct pool {
	HL_VEC(uint8_t *) blocks;
	size_t block_index, used;
};

struct hl_queue {
	struct hl_source source;
	struct hl_queue_watcher watcher;
	struct hl_order *order;
	struct hl_decoder *decoder;
	struct pool pools[2], *pool;
	size_t held;
	bool had_last_round;
};

static struct hl_error *next(struct hl_source *source, const struct hl_record **out)
{
	struct hl_queue *queue = (struct hl_queue *)source;
	*out = hl_order_pop(queue->order);
	queue->held -= *out != NULL;
	source->ended = !*out && queue->had_last_round;
	return NULL;
}

struct hl_error *hl_queue_create(struct hl_recording *recording, struct hl_queue_watcher watcher,
				 struct hl_queue **out)
{
	HL_OWNED(hl_queue) *queue = calloc(1, sizeof *queue);
	HL_TRY_ALLOC(queue);
	queue->source = (struct hl_source){ .next = next, .recording = recording };
	queue->watcher = watcher;
	queue->pool = queue->pools;
	HL_TRY(hl_order_create(&queue->order));
	HL_TRY(hl_decoder_create(&queue->decoder));
	*out = HL_TAKE(queue);
	return NULL;
}

void hl_queue_destroy(struct hl_queue *queue)
{
	if (!queue)
		return;
	for (size_t i = 0; i < HL_COUNT_OF(queue->pools); i++) {
		hl_vec_foreach (block, &queue->pools[i].blocks)
			free(*block);
		hl_vec_deinit(&queue->pools[i].blocks);
	}
	hl_decoder_destroy(queue->decoder);
	hl_order_destroy(queue->order);
	free(queue);
}

static struct entry *new_entry(struct pool *pool, size_t record_size)
{
	size_t size = HL_ALIGN_UP(sizeof(struct entry) + record_size, sizeof(uint64_t));
	if (pool->used + size > BLOCK_SIZE) {
		pool->block_index++;
		pool->used = 0;
	}
	if (pool->block_index == pool->blocks.count) {
		uint8_t *block = malloc(BLOCK_SIZE);
		if (!block || !hl_vec_push(&pool->blocks, block)) {
			free(block);
			return NULL;
		}
	}
	pool->used += size;
	return (struct entry *)(pool->blocks.items[pool->block_index] + pool->used - size);
}

/* The part of a stack dump that the kernel made room for but did not fill. It is most of a sample. */
struct gap {
	size_t dump_at, start, size;
};

static struct hl_error *find_gap(struct hl_queue *queue, const struct hl_record *record, struct gap *out)
{
	*out = (struct gap){ .start = record->size };
	if (record->type != PERF_RECORD_SAMPLE || !(record->event->attr.sample_type & PERF_SAMPLE_STACK_USER))
		return NULL;
	struct hl_sample sample;
	HL_TRY(hl_decode_sample(queue->decoder, record, &sample));
	if (!sample.stack.size)
		return NULL;
	uint64_t room = hl_load_u64(sample.stack.data - sizeof room, record->big_endian);
	size_t kept = (size_t)HL_MIN(room, HL_ALIGN_UP(sample.stack.size, sizeof(uint64_t)));
	out->dump_at = (size_t)(sample.stack.data - record->bytes);
	out->start = out->dump_at + kept;
	out->size = (size_t)room - kept;
	return NULL;
}

static void copy_without_gap(struct entry *entry, const struct hl_record *record, struct gap gap)
{
	entry->record = *record;
	entry->record.bytes = entry->bytes;
	entry->record.size -= (uint32_t)gap.size;
	memcpy(entry->bytes, record->bytes, gap.start);
	memcpy(entry->bytes + gap.start, record->bytes + gap.start + gap.size,
	       entry->record.size - gap.start);
	if (!gap.size)
		return;
	((struct perf_event_header *)entry->bytes)->size = (uint16_t)entry->record.size;
	((uint64_t *)(entry->bytes + gap.dump_at))[-1] = gap.start - gap.dump_at;
}

static struct hl_error *push_one(struct hl_queue *queue, const uint8_t *bytes, size_t size)
{
	struct hl_record record;
	HL_TRY(hl_record_parse(queue->source.recording, bytes, size, &record));
	struct gap gap;
	HL_TRY(find_gap(queue, &record, &gap));
	struct entry *entry = new_entry(queue->pool, size - gap.size);
	HL_TRY_ALLOC(entry);
	copy_without_gap(entry, &record, gap);
	HL_TRY_ALLOC(hl_order_push(queue->order, record.time, &entry->record));
	queue->held++;
	if (queue->watcher.see)
		queue->watcher.see(queue->watcher.context, &entry->record, entry->bytes);
	return NULL;
}

struct hl_error *hl_queue_push(struct hl_queue *queue, struct hl_bytes records)
{
	struct hl_cursor cursor = hl_cursor_over(records.data, records.size, HL_HOST_BIG_ENDIAN);
	while (cursor.left) {
		struct hl_cursor header = cursor;
		hl_read_bytes(&header, offsetof(struct perf_event_header, size));
		uint16_t size = hl_read_u16(&header);
		const uint8_t *bytes = hl_read_bytes(&cursor, size);
		if (!bytes || size < sizeof(struct perf_event_header))
			return hl_error_new(HL_CORRUPT, "a live record has the impossible size %u", size);
		HL_TRY(push_one(queue, bytes, size));
	}
	return NULL;
}

struct hl_error *hl_queue_push_built(struct hl_queue *queue, struct hl_out *records)
{
	HL_TRY(hl_out_flush(records));
	HL_TRY(hl_queue_push(queue, (struct hl_bytes){ (const uint8_t *)records->data, records->size }));
	records->size = 0;
	return NULL;
}

struct hl_error *hl_queue_end_round(struct hl_queue *queue, bool is_last)
{
	queue->pool = &queue->pools[queue->pool == queue->pools];
	queue->pool->block_index = queue->pool->used = 0;
	queue->had_last_round = is_last;
	return is_last ? hl_order_release_all(queue->order) : hl_order_end_round(queue->order);
}

bool hl_queue_holds_records(const struct hl_queue *queue)
{
	return queue->held;
}

struct hl_source *hl_queue_source(struct hl_queue *queue)
{
	return &queue->source;
}
