/* One framed record, and the interface of everything that yields them: files, ring buffers, ptrace. */
#pragma once

#include "perfdata/recording.h"

struct hl_record {
	const uint8_t *bytes; /* from the header on, in the writer's byte order, maybe unaligned */
	uint32_t size;
	uint32_t type;
	uint16_t misc;
	bool big_endian;
	uint64_t time;		      /* 0 if it has none */
	uint64_t position;	      /* byte offset in the input, for messages */
	const struct hl_event *event; /* never NULL for a type that the kernel writes */
};

/* Fills `out` from the `size` bytes of one whole record: its header, its event and its time. Fails with
 * HL_NOT_FOUND for a sample whose id belongs to no event. */
struct hl_error *hl_record_parse(const struct hl_recording *recording, const void *bytes, size_t size,
				 struct hl_record *out) HL_MUST_USE;

/* The size that the header at `bytes` gives. */
static inline uint16_t hl_record_size_at(const uint8_t *bytes, bool big_endian)
{
	return hl_load_u16(bytes + HL_RECORD_HEADER_SIZE - sizeof(uint16_t), big_endian);
}

/* All that follows the header. */
static inline struct hl_cursor hl_record_body(const struct hl_record *record)
{
	return hl_cursor_over(record->bytes + HL_RECORD_HEADER_SIZE, record->size - HL_RECORD_HEADER_SIZE,
			      record->big_endian);
}

/* The bytes that end an event's records other than samples. */
size_t hl_trailer_size(const struct perf_event_attr *attr);
/* As perf spells it, less the "PERF_RECORD_"; NULL for a type that we do not know. */
const char *hl_record_type_name(uint32_t type);
/* An error if `c` ran off the end of `record`. */
struct hl_error *hl_record_check(const struct hl_record *record, const struct hl_cursor *c) HL_MUST_USE;

struct hl_source {
	/* Sets `*out` to the next record in time order, or to NULL if there is none now. It lasts until
	 * the next call. A live source returns NULL with `ended` clear to say "nothing yet". */
	struct hl_error *(*next)(struct hl_source *source, const struct hl_record **out);
	struct hl_recording *recording;
	bool ended;
	/* Optional, after next() has given a sample. Takes up to `most` more that come next, are of its event
	 * and size, and lie directly after its bytes. Returns how many. */
	size_t (*take_alike)(struct hl_source *source, size_t most);
};
