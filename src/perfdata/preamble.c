#include "perfdata/preamble.h"

#include <errno.h>

#include "perfdata/attr.h"
#include "perfdata/notes.h"

enum {
	SECTION_SIZE = 2 * sizeof(uint64_t),
	/* perf 6.1 stops at a later one in a pipe. */
	LAST_WRITTEN_FEATURE = HL_FEATURE_PMU_CAPS,
};

static void put_place(struct hl_put put, uint64_t offset, uint64_t size)
{
	hl_put_u64(put, offset);
	hl_put_u64(put, size);
}

void hl_put_file_header(struct hl_put put, const struct hl_recording *recording,
			const struct hl_written_facts *written)
{
	uint64_t stride = written->attr_size + SECTION_SIZE;
	uint64_t attrs_offset = HL_FILE_HEADER_SIZE;
	hl_vec_foreach (event, &recording->events)
		attrs_offset += (*event)->ids.count * sizeof(uint64_t);
	uint64_t attrs_size = recording->events.count * stride;

	hl_put_u64(put, HL_FILE_MAGIC);
	hl_put_u64(put, HL_FILE_HEADER_SIZE);
	hl_put_u64(put, stride);
	put_place(put, attrs_offset, attrs_size);
	put_place(put, attrs_offset + attrs_size, 0);
	put_place(put, 0, 0);
	hl_out_repeat(put.out, 0, HL_FILE_HEADER_SIZE - HL_BITMAP_OFFSET);

	hl_vec_foreach (event, &recording->events) {
		hl_vec_foreach (id, &(*event)->ids)
			hl_put_u64(put, *id);
	}
	uint64_t ids_offset = HL_FILE_HEADER_SIZE;
	hl_vec_foreach (event, &recording->events) {
		uint64_t ids_size = (*event)->ids.count * sizeof(uint64_t);
		hl_attr_encode(&written->events[(*event)->index], written->attr_size, put.big_endian,
			       put.out);
		put_place(put, ids_offset, ids_size);
		ids_offset += ids_size;
	}
}

static void put_attr_record(struct hl_put put, const struct hl_event *event,
			    const struct hl_written_facts *written)
{
	size_t room = (HL_RECORD_MAX_SIZE - HL_RECORD_HEADER_SIZE - written->attr_size) / sizeof(uint64_t);
	size_t start = hl_begin_record(put, HL_RECORD_HEADER_ATTR, 0);
	hl_attr_encode(&written->events[event->index], written->attr_size, put.big_endian, put.out);
	for (size_t i = 0; i < HL_MIN(event->ids.count, room); i++)
		hl_put_u64(put, event->ids.items[i]);
	hl_end_record(put, start);
	if (event->ids.count > room)
		hl_note_ids(put, event, room);
}

static void put_name_record(struct hl_put put, const struct hl_event *event)
{
	size_t start = hl_begin_record(put, HL_RECORD_EVENT_UPDATE, 0);
	hl_put_u64(put, HL_EVENT_UPDATE_NAME);
	hl_put_u64(put, event->ids.items[0]);
	hl_put_string(put, event->name);
	hl_put_padding(put, start);
	hl_end_record(put, start);
}

static void put_tracing_record(struct hl_put put, struct hl_bytes data)
{
	size_t start = hl_begin_record(put, HL_RECORD_HEADER_TRACING_DATA, 0);
	hl_put_u32(put, (uint32_t)HL_ALIGN_UP(data.size, 8));
	hl_put_padding(put, start);
	hl_end_record(put, start);
	hl_out_bytes(put.out, data.data, data.size);
	hl_put_padding(put, start);
}

/* False if the section is too long for a record. */
static bool put_feature_record(struct hl_put put, enum hl_feature feature, struct hl_bytes section)
{
	size_t start = hl_begin_record(put, HL_RECORD_HEADER_FEATURE, 0);
	hl_put_u64(put, feature);
	hl_out_bytes(put.out, section.data, section.size);
	hl_put_padding(put, start);
	return hl_end_record(put, start);
}

/* In a file, perf would take feature records for a second header, so there they are notes. */
static void put_early_feature(struct hl_put put, const struct hl_recording *recording,
			      const struct hl_written_facts *written, enum hl_feature feature, bool is_pipe)
{
	HL_AUTO_OUT struct hl_out encoded = { 0 };
	bool is_present =
		feature != HL_FEATURE_BUILD_ID && hl_feature_encode(recording, written, feature, &encoded);
	if (encoded.os_error)
		put.out->os_error = ENOMEM;
	if (!is_present)
		return;
	struct hl_bytes section = { (const uint8_t *)encoded.data, encoded.size };
	if (is_pipe && feature == HL_FEATURE_TRACING_DATA)
		put_tracing_record(put, section);
	else if (!is_pipe || !put_feature_record(put, feature, section))
		hl_note_feature(put, feature, section);
}

void hl_put_preamble(struct hl_put put, const struct hl_recording *recording,
		     const struct hl_written_facts *written, bool is_pipe)
{
	if (is_pipe) {
		hl_put_u64(put, HL_FILE_MAGIC);
		hl_put_u64(put, HL_PIPE_HEADER_SIZE);
		hl_vec_foreach (event, &recording->events)
			put_attr_record(put, *event, written);
	}
	hl_note_version(put);
	for (int feature = HL_FEATURE_TRACING_DATA; feature <= LAST_WRITTEN_FEATURE; feature++)
		put_early_feature(put, recording, written, (enum hl_feature)feature, is_pipe);
	hl_vec_foreach (event, &recording->events) {
		if ((*event)->ids.count)
			put_name_record(put, *event);
		if ((*event)->is_waiting)
			hl_note_waiting_event(put, *event);
	}
}

uint64_t hl_put_features(struct hl_put put, const struct hl_recording *recording,
			 const struct hl_written_facts *written, uint64_t offset)
{
	HL_AUTO_OUT struct hl_out sections = { 0 };
	size_t sizes[LAST_WRITTEN_FEATURE];
	size_t count = 0;
	uint64_t bitmap = 0;
	for (int feature = HL_FEATURE_TRACING_DATA; feature <= LAST_WRITTEN_FEATURE; feature++) {
		size_t start = sections.size;
		if (hl_feature_encode(recording, written, (enum hl_feature)feature, &sections)) {
			bitmap |= UINT64_C(1) << feature;
			sizes[count++] = sections.size - start;
		}
	}
	offset += count * SECTION_SIZE;
	for (size_t i = 0; i < count; offset += sizes[i++])
		put_place(put, offset, sizes[i]);
	hl_out_bytes(put.out, sections.data, sections.size);
	if (sections.os_error)
		put.out->os_error = ENOMEM;
	return bitmap;
}
