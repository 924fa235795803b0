/* Each CPU's buffer was copied out in time order, so a file is a row of sorted runs. We scan a chunk to find
 * its runs, and then merge the runs in place: no record is copied, and none has a key of its own. Records
 * that take effect at once simply have the time 0. */
#include "perfdata/reader.h"

#include <inttypes.h>

#include "base/file.h"
#include "perfdata/features.h"
#include "perfdata/framing.h"
#include "perfdata/order.h"
#include "perfdata/read/layout.h"
#include "perfdata/read/tool_records.h"

/* By a run's turn its bytes have left the cache, and the CPU does not foresee several runs read in turn. */
enum { PREFETCH_DISTANCE = 512 };

/* Records that lie side by side in one chunk, in time order. */
struct run {
	struct hl_chunk *chunk;
	uint32_t at, end;
	uint64_t position; /* in the input: of the chunk, or of the compressed record that held the run */
	bool was_compressed;
};

struct hl_reader {
	struct hl_source source;
	const struct hl_notifier *notifier;
	struct hl_layout layout;
	struct hl_tool_records tool_records;
	struct hl_chunks chunks;
	struct hl_order *order;

	/* Scanning. */
	size_t part;
	struct hl_feed plain, expanded;
	struct hl_feed *feed; /* the one of those two to scan next */
	uint64_t position;    /* of the plain record that was scanned last, or is to be next */
	uint64_t earlier_parts_size, total_size;
	uint64_t orphans; /* samples that belong to no event */
	bool has_kernel_records, is_timed, is_damaged;

	/* Merging. */
	struct run *run;  /* that `record` came from */
	uint64_t horizon; /* its records before this time come next */
	struct hl_record record;
};

static inline uint64_t key_of(const struct hl_reader *reader, const struct hl_record *record)
{
	return reader->is_timed && record->time != UINT64_MAX ? record->time : 0;
}

static const struct hl_part *current_part(const struct hl_reader *reader)
{
	return &reader->layout.parts.items[reader->part];
}

static bool is_scanning(const struct hl_reader *reader)
{
	return reader->part < reader->layout.parts.count;
}

static void begin_part(struct hl_reader *reader)
{
	const struct hl_part *part = current_part(reader);
	reader->plain = (struct hl_feed){ .chunks = &reader->chunks,
					  .fd = part->fd,
					  .is_seekable = part->is_seekable,
					  .offset = part->start,
					  .end = part->end };
	reader->expanded = (struct hl_feed){ .chunks = &reader->chunks, .fd = -1 };
	reader->feed = &reader->plain;
}

/* Takes `damage` over. A file gets one such warning, since the first damage causes the rest. */
static void report_damage(struct hl_reader *reader, const char *path, uint64_t position,
			  struct hl_error *damage)
{
	if (!reader->is_damaged)
		hl_warn(reader->notifier,
			"%s is damaged at byte %" PRIu64 " (%#" PRIx64 "): %s; using all that comes before",
			path, position, position, damage->message);
	reader->is_damaged = true;
	hl_error_destroy(damage);
}

static struct hl_error *end_part(struct hl_reader *reader)
{
	hl_feed_deinit(&reader->plain);
	hl_feed_deinit(&reader->expanded);
	reader->earlier_parts_size += current_part(reader)->file_size;
	reader->part++;
	if (is_scanning(reader)) {
		begin_part(reader);
		return NULL;
	}
	if (reader->layout.damage)
		report_damage(reader, reader->layout.parts.items[0].path, reader->layout.damage_position,
			      HL_TAKE(reader->layout.damage));
	if (reader->orphans)
		hl_warn(reader->notifier,
			"%" PRIu64 " samples belong to none of the recording's events, and are skipped",
			reader->orphans);
	return hl_order_release_all(reader->order);
}

/* Why the part has ended too early, or NULL. */
static const char *why_incomplete(const struct hl_reader *reader)
{
	const struct hl_part *part = current_part(reader);
	const struct hl_recording *recording = reader->source.recording;
	bool never_finished =
		!reader->part && !recording->is_pipe &&
		(!recording->data_size || (recording->hotline_version && !reader->layout.has_features));
	if (part->end != UINT64_MAX && reader->plain.offset < part->end)
		return "the file is cut short";
	if (never_finished)
		return "its recorder did not finish it";
	if (hl_feed_available(&reader->plain) || hl_feed_available(&reader->expanded))
		return "the last record is cut short";
	return NULL;
}

static struct hl_error *fill(struct hl_reader *reader)
{
	bool grew = false;
	HL_TRY(hl_feed_fill(reader->feed, &grew));
	if (grew) {
		hl_progress(reader->notifier, "reading", reader->earlier_parts_size + reader->plain.offset,
			    reader->total_size);
		return NULL;
	}
	if (reader->feed == &reader->expanded) {
		reader->feed = &reader->plain;
		return NULL;
	}
	const char *reason = why_incomplete(reader);
	return reason ? hl_error_new(HL_CORRUPT, "%s", reason) : end_part(reader);
}

/* Queues the feed's bytes from `start` up to where it now is. */
static struct hl_error *queue_run(struct hl_reader *reader, uint32_t start, uint64_t first, uint64_t last)
{
	const struct hl_feed *feed = reader->feed;
	if (start == feed->at)
		return NULL;
	struct run *run = malloc(sizeof *run);
	HL_TRY_ALLOC(run);
	*run = (struct run){ .chunk = feed->chunk,
			     .at = start,
			     .end = feed->at,
			     .was_compressed = feed == &reader->expanded };
	run->position = run->was_compressed ? reader->position : hl_feed_position(feed) - feed->at;
	if (!hl_order_push_run(reader->order, first, last, run)) {
		free(run);
		return hl_error_nomem();
	}
	run->chunk->users++;
	return NULL;
}

/* The size of the next record if it is all there, or 0. A size that is too small is left to the parser. */
static inline size_t whole_record_size(const struct hl_feed *feed, bool big_endian)
{
	size_t available = hl_feed_available(feed);
	if (available < HL_RECORD_HEADER_SIZE)
		return 0;
	size_t size = hl_record_size_at(feed->chunk->bytes + feed->at, big_endian);
	return size > available ? 0 : HL_MAX(size, 1);
}

/* Counts the samples like `first` that follow it, for as long as their times neither fall nor reach
 * `horizon`. `first` and `most` more must fit in memory. `*last` gets the time of the last. */
static size_t count_alike(const struct hl_reader *reader, const struct hl_record *first, size_t most,
			  uint64_t horizon, uint64_t *last)
{
	const struct hl_recording *recording = reader->source.recording;
	const bool order = HL_HOST_BIG_ENDIAN;
	size_t size = first->size, time_place = hl_sample_head(first->event->attr.sample_type);
	size_t id_place = hl_sample_id_place(recording->events.items[0]->attr.sample_type);
	if (first->type != PERF_RECORD_SAMPLE || !key_of(reader, first) || first->big_endian != order ||
	    id_place + HL_FIELD_SIZE > size)
		return 0;
	uint64_t id = hl_load_u64(first->bytes + id_place, order), time = first->time;
	size_t count = 0;
	for (const uint8_t *at = first->bytes + size; count < most; count++, at += size) {
		uint64_t next_time = hl_load_u64(at + time_place, order);
		if (hl_load_u32(at, order) != PERF_RECORD_SAMPLE || hl_record_size_at(at, order) != size ||
		    (id_place && hl_load_u64(at + id_place, order) != id) || next_time < time ||
		    next_time >= horizon)
			break;
		time = next_time;
	}
	*last = time;
	return count;
}

/* Whether a record of the same size follows, in the `left` bytes from the start of this one. */
static inline bool has_twin(const struct hl_record *record, size_t left)
{
	return left >= 2 * (size_t)record->size &&
	       hl_record_size_at(record->bytes + record->size, record->big_endian) == record->size;
}

/* Queues kernel records for as long as their times do not fall. */
static struct hl_error *scan_run(struct hl_reader *reader, const struct hl_record *first)
{
	const struct hl_recording *recording = reader->source.recording;
	struct hl_feed *feed = reader->feed;
	if (!reader->has_kernel_records) {
		reader->has_kernel_records = true;
		/* Mappings without times cannot be sorted in among the samples. */
		reader->is_timed = recording->events.items[0]->attr.sample_id_all;
	}
	uint32_t start = feed->at;
	uint64_t last = key_of(reader, first);
	feed->at += first->size;
	for (size_t size; (size = whole_record_size(feed, recording->big_endian));
	     feed->at += (uint32_t)size) {
		struct hl_record record;
		struct hl_error *error =
			hl_record_parse_inline(recording, feed->chunk->bytes + feed->at, size, &record);
		if (HL_UNLIKELY(error || !record.event || key_of(reader, &record) < last)) {
			hl_error_destroy(error); /* the next scan meets it again */
			break;
		}
		last = key_of(reader, &record);
		size_t left = hl_feed_available(feed);
		if (has_twin(&record, left))
			feed->at += (uint32_t)(size * count_alike(reader, &record, left / size - 1,
								  UINT64_MAX, &last));
	}
	return queue_run(reader, start, key_of(reader, first), last);
}

static struct hl_error *begin_expanding(struct hl_reader *reader, const struct hl_record *record)
{
	if (reader->feed == &reader->expanded)
		return hl_error_new(HL_CORRUPT, "a compressed record holds another");
	struct hl_cursor c = hl_record_body(record);
	struct hl_cursor piece =
		hl_read_part(&c, record->type == HL_RECORD_COMPRESSED2 ? hl_read_u64(&c) : c.left);
	HL_TRY(hl_record_check(record, &c));
	reader->feed = &reader->expanded;
	return hl_feed_give(reader->feed, (struct hl_bytes){ piece.at, piece.left });
}

static struct hl_error *scan_tool_record(struct hl_reader *reader, const struct hl_record *record)
{
	uint32_t start = reader->feed->at;
	reader->feed->at += record->size;
	HL_TRY(queue_run(reader, start, 0, 0));
	if (record->type == HL_RECORD_COMPRESSED || record->type == HL_RECORD_COMPRESSED2)
		return begin_expanding(reader, record);
	/* A round says nothing about the other files of a directory. */
	if (record->type == HL_RECORD_FINISHED_ROUND && reader->layout.parts.count == 1)
		return hl_order_end_round(reader->order);
	return hl_tool_record_apply(&reader->tool_records, record, reader->feed);
}

static struct hl_error *scan_step(struct hl_reader *reader)
{
	const struct hl_recording *recording = reader->source.recording;
	struct hl_feed *feed = reader->feed;
	if (feed == &reader->plain)
		reader->position = hl_feed_position(feed);
	if (!whole_record_size(feed, recording->big_endian))
		return fill(reader);

	const uint8_t *bytes = feed->chunk->bytes + feed->at;
	size_t size = hl_record_size_at(bytes, recording->big_endian);
	struct hl_record record;
	HL_OWNED(hl_error) *error = hl_record_parse(recording, bytes, size, &record);
	if (!error)
		return record.event ? scan_run(reader, &record) : scan_tool_record(reader, &record);
	if (error->code != HL_NOT_FOUND)
		return HL_TAKE(error);
	reader->orphans++;
	feed->at += (uint32_t)size;
	return NULL;
}

/* Damage ends a part, and is an error only if not even an event has been read. */
static struct hl_error *scan(struct hl_reader *reader)
{
	struct hl_error *error = scan_step(reader);
	if (HL_LIKELY(!error) || !is_scanning(reader))
		return error;
	const char *path = current_part(reader)->path;
	if (error->code != HL_CORRUPT || !reader->source.recording->events.count)
		return hl_error_wrap(error, "%s: at byte %" PRIu64, path, reader->position);
	report_damage(reader, path, reader->position, error);
	return end_part(reader);
}

/* Makes the run's first record the reader's current one. */
HL_ALWAYS_INLINE struct hl_error *load_record(struct hl_reader *reader, const struct run *run)
{
	const struct hl_recording *recording = reader->source.recording;
	if (HL_UNLIKELY(!run->chunk->bytes))
		HL_TRY(hl_chunk_reload(&reader->chunks, run->chunk));
	const uint8_t *bytes = run->chunk->bytes + run->at;
	size_t left = run->end - run->at;
	__builtin_prefetch(bytes + HL_MIN(left, PREFETCH_DISTANCE));
	if (HL_UNLIKELY(left < HL_RECORD_HEADER_SIZE ||
			hl_record_size_at(bytes, recording->big_endian) > left))
		return hl_error_new(HL_CORRUPT, "the recording changed while it was being read");
	HL_TRY(hl_record_parse_inline(recording, bytes, hl_record_size_at(bytes, recording->big_endian),
				      &reader->record));
	reader->record.position = run->position + (run->was_compressed ? 0 : run->at);
	return NULL;
}

static void drop_oldest_run(struct hl_reader *reader)
{
	struct run *run = (struct run *)hl_order_pop(reader->order);
	hl_chunk_release(&reader->chunks, run->chunk);
	free(run);
}

/* `oldest` is what the order now offers. */
static HL_NEVER_INLINE struct hl_error *change_run(struct hl_reader *reader, const void *oldest,
						   const struct hl_record **out)
{
	for (; !oldest && is_scanning(reader); oldest = hl_order_peek(reader->order))
		HL_TRY(scan(reader));
	if (!oldest) {
		reader->source.ended = true;
		hl_progress(reader->notifier, NULL, 0, 0);
		return NULL;
	}
	HL_TRY(load_record(reader, oldest));
	reader->run = (struct run *)oldest;
	reader->horizon = hl_order_horizon(reader->order);
	*out = &reader->record;
	return NULL;
}

static struct hl_error *next_record(struct hl_source *source, const struct hl_record **out)
{
	struct hl_reader *reader = (struct hl_reader *)source;
	struct run *run = HL_TAKE(reader->run);
	*out = NULL;
	if (!run || (run->at += reader->record.size) >= run->end) {
		if (run)
			drop_oldest_run(reader);
		return change_run(reader, hl_order_peek(reader->order), out);
	}
	HL_TRY(load_record(reader, run));
	uint64_t key = key_of(reader, &reader->record);
	const void *oldest = HL_LIKELY(key < reader->horizon) ? run : hl_order_delay(reader->order, key);
	if (oldest != run)
		return change_run(reader, oldest, out);
	reader->run = run;
	*out = &reader->record;
	return NULL;
}

static size_t take_alike(struct hl_source *source, size_t most)
{
	struct hl_reader *reader = (struct hl_reader *)source;
	const struct hl_record *record = &reader->record;
	struct run *run = reader->run;
	uint32_t left = run->end - run->at;
	if (record->time >= reader->horizon || !has_twin(record, left))
		return 0;
	uint64_t last;
	size_t count =
		count_alike(reader, record, HL_MIN(most, left / record->size - 1), reader->horizon, &last);
	run->at += (uint32_t)count * record->size;
	return count;
}

/* Scans the records that describe the recording, which come before the kernel's. */
static struct hl_error *scan_preamble(struct hl_reader *reader)
{
	struct hl_recording *recording = reader->source.recording;
	struct hl_layout *layout = &reader->layout;
	while (is_scanning(reader) && !reader->has_kernel_records)
		HL_TRY(scan(reader));
	if (!recording->events.count)
		return hl_error_new(HL_CORRUPT, "%s ends before it describes any event",
				    layout->parts.items[0].path);
	HL_TRY(hl_features_describe_events(recording));
	/* In our files the table only repeats the notes, which can tell two files of one path apart. */
	if (recording->hotline_version)
		return NULL;
	struct hl_error *error =
		hl_build_id_entries_apply(recording, recording->features[HL_FEATURE_BUILD_ID]);
	if (error && error->code == HL_NOMEM)
		return error;
	hl_warn_error(reader->notifier, hl_error_wrap(error, "%s", layout->parts.items[0].path));
	return NULL;
}

struct hl_error *hl_reader_open_fd(const char *path, int fd, const struct hl_notifier *notifier,
				   struct hl_reader **out)
{
	HL_OWNED(hl_reader) *reader = calloc(1, sizeof *reader);
	HL_TRY_ALLOC(reader);
	reader->source.next = next_record;
	reader->source.take_alike = take_alike;
	reader->notifier = notifier;
	HL_TRY(hl_recording_create(&reader->source.recording));
	HL_TRY(hl_order_create(&reader->order));
	reader->tool_records =
		(struct hl_tool_records){ .recording = reader->source.recording, .notifier = notifier };

	HL_TRY(hl_layout_open(path, fd, reader->source.recording, &reader->layout));
	hl_vec_foreach (part, &reader->layout.parts)
		reader->total_size += part->file_size;
	begin_part(reader);
	HL_TRY(scan_preamble(reader));
	*out = HL_TAKE(reader);
	return NULL;
}

struct hl_error *hl_reader_open(const char *path, const struct hl_notifier *notifier, struct hl_reader **out)
{
	HL_AUTO_CLOSE int fd = -1;
	HL_TRY(hl_open_input(path, &fd));
	return hl_reader_open_fd(path, fd, notifier, out);
}

void hl_reader_destroy(struct hl_reader *reader)
{
	if (!reader)
		return;
	if (reader->order) {
		hl_error_destroy(hl_order_release_all(reader->order));
		while (hl_order_peek(reader->order))
			drop_oldest_run(reader);
	}
	hl_feed_deinit(&reader->plain);
	hl_feed_deinit(&reader->expanded);
	hl_order_destroy(reader->order);
	hl_chunks_deinit(&reader->chunks);
	hl_tool_records_deinit(&reader->tool_records);
	hl_layout_deinit(&reader->layout);
	hl_recording_destroy(reader->source.recording);
	free(reader);
}

struct hl_source *hl_reader_source(struct hl_reader *reader)
{
	return &reader->source;
}
