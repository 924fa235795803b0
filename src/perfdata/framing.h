/* Finding a record's event and time. It is inline for the reader, which does it twice for each record; others
 * call hl_record_parse(). */
#pragma once

#include <inttypes.h>

#include "perfdata/record.h"

enum { HL_FIELD_SIZE = sizeof(uint64_t) };

static inline size_t hl_word_if(uint64_t sample_type, uint64_t field)
{
	return sample_type & field ? HL_FIELD_SIZE : 0;
}

/* The trailer's fields after its time. */
static inline size_t hl_trailer_tail(uint64_t type)
{
	return hl_word_if(type, PERF_SAMPLE_ID) + hl_word_if(type, PERF_SAMPLE_STREAM_ID) +
	       hl_word_if(type, PERF_SAMPLE_CPU) + hl_word_if(type, PERF_SAMPLE_IDENTIFIER);
}

/* A sample's bytes before its time. */
static inline size_t hl_sample_head(uint64_t type)
{
	return HL_RECORD_HEADER_SIZE + hl_word_if(type, PERF_SAMPLE_IDENTIFIER) +
	       hl_word_if(type, PERF_SAMPLE_IP) + hl_word_if(type, PERF_SAMPLE_TID);
}

/* These give 0 where the record is too short, which decoding it then reports. */
static inline uint64_t hl_word_at(const struct hl_record *record, size_t offset)
{
	return offset + HL_FIELD_SIZE <= record->size
		       ? hl_load_u64(record->bytes + offset, record->big_endian)
		       : 0;
}

static inline uint64_t hl_word_before_end(const struct hl_record *record, size_t distance)
{
	return distance + HL_RECORD_HEADER_SIZE <= record->size ? hl_word_at(record, record->size - distance)
								: 0;
}

/* 0 if samples have no id. */
static inline size_t hl_sample_id_place(uint64_t type)
{
	if (type & PERF_SAMPLE_IDENTIFIER)
		return HL_RECORD_HEADER_SIZE;
	return type & PERF_SAMPLE_ID ? hl_sample_head(type) + hl_word_if(type, PERF_SAMPLE_TIME) +
					       hl_word_if(type, PERF_SAMPLE_ADDR)
				     : 0;
}

/* All events of a recording keep the id in the same place, so any one's attribute finds it. */
static inline uint64_t hl_record_id(const struct hl_record *record, const struct perf_event_attr *attr)
{
	uint64_t type = attr->sample_type;
	if (!(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
		return 0;
	if (record->type == PERF_RECORD_SAMPLE)
		return hl_word_at(record, hl_sample_id_place(type));
	if (!attr->sample_id_all)
		return 0;
	return hl_word_before_end(record,
				  type & PERF_SAMPLE_IDENTIFIER ? HL_FIELD_SIZE : hl_trailer_tail(type));
}

static inline uint64_t hl_record_time(const struct hl_record *record, const struct perf_event_attr *attr)
{
	if (!(attr->sample_type & PERF_SAMPLE_TIME))
		return 0;
	if (HL_LIKELY(record->type == PERF_RECORD_SAMPLE))
		return hl_word_at(record, hl_sample_head(attr->sample_type));
	return attr->sample_id_all
		       ? hl_word_before_end(record, hl_trailer_tail(attr->sample_type) + HL_FIELD_SIZE)
		       : 0;
}

HL_ALWAYS_INLINE struct hl_error *hl_record_parse_inline(const struct hl_recording *recording,
							 const void *bytes, size_t size,
							 struct hl_record *out)
{
	if (HL_UNLIKELY(size < HL_RECORD_HEADER_SIZE))
		return hl_error_new(HL_CORRUPT, "a record cannot be %zu bytes long", size);
	struct hl_cursor header = hl_cursor_over(bytes, HL_RECORD_HEADER_SIZE, recording->big_endian);
	*out = (struct hl_record){ .bytes = bytes,
				   .size = (uint32_t)size,
				   .big_endian = recording->big_endian };
	out->type = hl_read_u32(&header);
	out->misc = hl_read_u16(&header);
	if (HL_UNLIKELY(out->type >= HL_RECORD_FIRST_TOOL_TYPE))
		return NULL;
	if (HL_UNLIKELY(!recording->events.count))
		return hl_error_new(HL_CORRUPT, "a record comes before any event is described");

	const struct hl_event *event = recording->events.items[0];
	uint64_t id = recording->events.count > 1 ? hl_record_id(out, &event->attr) : 0;
	if (id) {
		struct hl_event **owner = hl_map_find(&recording->events_by_id, id);
		if (HL_LIKELY(owner))
			event = *owner;
		else if (out->type == PERF_RECORD_SAMPLE)
			return hl_error_new(HL_NOT_FOUND, "no event has the id %" PRIu64, id);
	}
	out->event = event;
	out->time = hl_record_time(out, &event->attr);
	return NULL;
}
