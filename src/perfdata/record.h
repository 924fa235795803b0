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

/* Fills `out` from the `size` bytes of one whole record: its header, its event and its time. */
struct hl_error *hl_record_parse(const struct hl_recording *recording, const void *bytes, size_t size,
				 struct hl_record *out) HL_MUST_USE;

struct hl_source {
	/* Sets `*out` to the next record in time order, or to NULL if there is none now. It lasts until
	 * the next call. A live source returns NULL with `ended` clear to say "nothing yet". */
	struct hl_error *(*next)(struct hl_source *source, const struct hl_record **out);
	struct hl_recording *recording;
	bool ended;
};
