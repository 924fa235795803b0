#include "perfdata/writer.h"

#include <errno.h>
#include <zstd.h>

#include "base/file.h"
#include "base/mishap.h"
#include "perfdata/attr.h"
#include "perfdata/notes.h"
#include "perfdata/preamble.h"

enum {
	BATCH_SIZE = 256 << 10, /* also a round, so a reader holds about twice this */
	PIECE_SIZE = HL_RECORD_MAX_SIZE - HL_RECORD_HEADER_SIZE,
};

struct hl_writer {
	const struct hl_recording *recording;
	struct hl_writer_options options;
	struct hl_written_facts facts;
	struct hl_event *events; /* the recording's, with their attributes as written */
	size_t files_noted;

	struct hl_out batch, compressed;
	ZSTD_CCtx *zstd;
	uint64_t data_offset, size, uncompressed_size;
	int os_error;
};

static struct hl_put put_to(const struct hl_writer *writer, struct hl_out *out)
{
	return (struct hl_put){ out, writer->recording->big_endian };
}

static struct hl_error *status(const struct hl_writer *writer)
{
	int os_error = writer->os_error ? writer->os_error : writer->batch.os_error;
	if (HL_LIKELY(!os_error))
		return NULL;
	return os_error == ENOMEM
		       ? hl_error_nomem()
		       : hl_error_os(os_error, "writing %s", writer->options.name ?: "the recording");
}

static void patch_header(struct hl_writer *writer, off_t offset, uint64_t value)
{
	uint64_t stored = writer->recording->big_endian ? htobe64(value) : htole64(value);
	for (size_t done = 0; done < sizeof stored;) {
		ssize_t written = TEMP_FAILURE_RETRY(pwrite(writer->options.fd, (char *)&stored + done,
							    sizeof stored - done, offset + (off_t)done));
		if (written < 0) {
			writer->os_error = writer->os_error ?: errno;
			return;
		}
		done += (size_t)written;
	}
}

static void write_out(struct hl_writer *writer, const struct hl_out *bytes)
{
	if (!writer->os_error)
		writer->os_error = bytes->os_error ?: hl_mishap_errno();
	if (!writer->os_error)
		writer->os_error = hl_write_all(writer->options.fd, bytes->data, bytes->size);
	if (!writer->os_error)
		writer->size += bytes->size;
}

/* After a failed write, keeps those of `records` that reached the file whole. */
static void keep_whole_records(struct hl_writer *writer, const struct hl_out *records)
{
	off_t reached = lseek(writer->options.fd, 0, SEEK_CUR);
	size_t written = reached > (off_t)writer->size ? (size_t)((uint64_t)reached - writer->size) : 0;
	struct hl_cursor c =
		hl_cursor_over(records->data, HL_MIN(written, records->size), writer->recording->big_endian);
	while (c.left >= HL_RECORD_HEADER_SIZE) {
		uint16_t size = hl_record_size_at(c.at, c.big_endian);
		writer->size += hl_read_bytes(&c, size) ? size : 0;
	}
	if (ftruncate(writer->options.fd, (off_t)writer->size) != 0)
		return; /* the header leaves the rest out all the same */
}

static void write_records(struct hl_writer *writer, struct hl_out *records)
{
	write_out(writer, records);
	if (!writer->options.is_pipe) {
		if (writer->os_error)
			keep_whole_records(writer, records);
		patch_header(writer, HL_DATA_SIZE_OFFSET, writer->size - writer->data_offset);
	}
	records->size = 0;
}

static void compress_slice(struct hl_writer *writer, const char *bytes, size_t size)
{
	struct hl_put put = put_to(writer, &writer->compressed);
	ZSTD_inBuffer input = { .src = bytes, .size = size };
	for (size_t unflushed = 1; unflushed;) {
		size_t start = hl_begin_record(put, HL_RECORD_COMPRESSED, 0);
		ZSTD_outBuffer piece = { .dst = hl_out_claim(put.out, PIECE_SIZE), .size = PIECE_SIZE };
		if (!piece.dst || ZSTD_isError(unflushed = ZSTD_compressStream2(writer->zstd, &piece, &input,
										ZSTD_e_flush))) {
			writer->os_error = ENOMEM;
			return;
		}
		put.out->size -= PIECE_SIZE - piece.pos;
		hl_end_record(put, start);
	}
}

static void write_batch(struct hl_writer *writer)
{
	struct hl_out *records = &writer->batch;
	if (!records->size || records->os_error || writer->os_error)
		return;
	writer->uncompressed_size += records->size;
	if (writer->zstd) {
		/* perf expands each compressed record into a buffer of a size that we have promised. */
		for (size_t done = 0; done < records->size; done += BATCH_SIZE)
			compress_slice(writer, records->data + done,
				       HL_MIN(records->size - done, BATCH_SIZE));
		records->size = 0;
		records = &writer->compressed;
	}
	struct hl_put put = put_to(writer, records);
	hl_end_record(put, hl_begin_record(put, HL_RECORD_FINISHED_ROUND, 0));
	write_records(writer, records);
}

static inline void note_new_files(struct hl_writer *writer)
{
	while (HL_UNLIKELY(writer->files_noted < writer->recording->files.count)) {
		const struct hl_recorded_file *file = &writer->recording->files.items[writer->files_noted++];
		hl_note_file(put_to(writer, &writer->batch), file);
		hl_build_id_entry_encode(put_to(writer, &writer->batch), HL_RECORD_HEADER_BUILD_ID, file);
	}
}

static struct hl_error *adapt_events(struct hl_writer *writer)
{
	const struct hl_recording *recording = writer->recording;
	HL_TRY_ALLOC(writer->facts.events = writer->events =
			     calloc(recording->events.count, sizeof *writer->events));
	hl_vec_foreach (original, &recording->events) {
		struct hl_event *event = &writer->events[(*original)->index];
		*event = **original;
		if (writer->options.adapt)
			writer->options.adapt(writer->options.context, &event->attr);
		writer->facts.attr_size = HL_MAX(writer->facts.attr_size, hl_attr_needed_size(event));
	}
	return NULL;
}

static struct hl_error *prepare_compression(struct hl_writer *writer, int level)
{
	if (level < 1 || level > ZSTD_maxCLevel())
		return hl_error_new(HL_USAGE, "the compression level must be from 1 to %d", ZSTD_maxCLevel());
	HL_TRY_ALLOC(writer->zstd = ZSTD_createCCtx());
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, level);
	writer->facts.compression_level = level;
	writer->facts.largest_expansion = 2 * BATCH_SIZE;
	return NULL;
}

struct hl_error *hl_writer_create(const struct hl_recording *recording,
				  const struct hl_writer_options *options, struct hl_writer **out)
{
	HL_OWNED(hl_writer) *writer = calloc(1, sizeof *writer);
	HL_TRY_ALLOC(writer);
	writer->recording = recording;
	writer->options = *options;
	HL_TRY(adapt_events(writer));
	if (options->compression_level)
		HL_TRY(prepare_compression(writer, options->compression_level));

	struct hl_put put = put_to(writer, &writer->batch);
	if (!options->is_pipe) {
		hl_put_file_header(put, recording, &writer->facts);
		write_out(writer, put.out);
		HL_TRY(status(writer));
		writer->data_offset = writer->size;
		put.out->size = 0;
	}
	hl_put_preamble(put, recording, &writer->facts, options->is_pipe);
	note_new_files(writer);
	write_records(writer, put.out);
	HL_TRY(status(writer));
	*out = HL_TAKE(writer);
	return NULL;
}

void hl_writer_destroy(struct hl_writer *writer)
{
	if (!writer)
		return;
	hl_out_deinit(&writer->batch);
	hl_out_deinit(&writer->compressed);
	ZSTD_freeCCtx(writer->zstd);
	free(writer->events);
	free(writer);
}

struct hl_encoder hl_writer_encoder(struct hl_writer *writer, const struct hl_event *event)
{
	note_new_files(writer);
	return (struct hl_encoder){ &writer->batch, &writer->events[event->index],
				    writer->recording->big_endian };
}

void hl_writer_saw_sample(struct hl_writer *writer, uint64_t time)
{
	struct hl_written_facts *facts = &writer->facts;
	facts->first_sample_time = facts->last_sample_time ? HL_MIN(facts->first_sample_time, time) : time;
	facts->last_sample_time = HL_MAX(facts->last_sample_time, time);
}

struct hl_error *hl_writer_commit(struct hl_writer *writer)
{
	if (writer->batch.size >= BATCH_SIZE)
		write_batch(writer);
	if (HL_UNLIKELY(writer->os_error))
		writer->batch.size = 0;
	return status(writer);
}

struct hl_error *hl_writer_copy(struct hl_writer *writer, const struct hl_record *record)
{
	note_new_files(writer);
	hl_out_bytes(&writer->batch, record->bytes, record->size);
	return hl_writer_commit(writer);
}

struct hl_error *hl_writer_checkpoint(struct hl_writer *writer)
{
	note_new_files(writer);
	write_batch(writer);
	return status(writer);
}

struct hl_error *hl_writer_finish(struct hl_writer *writer)
{
	HL_TRY(hl_writer_checkpoint(writer));
	if (writer->options.is_pipe)
		return NULL;
	uint64_t data_size = writer->size - writer->data_offset;
	writer->facts.compression_ratio = (uint32_t)((writer->uncompressed_size + data_size / 2) / data_size);
	uint64_t bitmap = hl_put_features(put_to(writer, &writer->batch), writer->recording, &writer->facts,
					  writer->size);
	write_out(writer, &writer->batch);
	writer->batch.size = 0;
	if (!writer->os_error)
		patch_header(writer, HL_BITMAP_OFFSET, bitmap);
	return status(writer);
}

uint64_t hl_writer_size(const struct hl_writer *writer)
{
	return writer->size + writer->batch.size;
}
