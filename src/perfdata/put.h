/* Appending the format's integers, strings and record headers: the reverse of a cursor. */
#pragma once

#include "base/cursor.h"
#include "base/out.h"
#include "perfdata/abi.h"

struct hl_put {
	struct hl_out *out; /* to memory */
	bool big_endian;
};

#define HL_DEFINE_PUT(bits)                                                                    \
	static inline void hl_put_u##bits(struct hl_put put, uint##bits##_t value)             \
	{                                                                                      \
		uint##bits##_t raw = put.big_endian ? htobe##bits(value) : htole##bits(value); \
		hl_out_bytes(put.out, &raw, sizeof raw);                                       \
	}
HL_DEFINE_PUT(16)
HL_DEFINE_PUT(32)
HL_DEFINE_PUT(64)

/* With its NUL. */
static inline void hl_put_string(struct hl_put put, const char *text)
{
	hl_out_bytes(put.out, text, strlen(text) + 1);
}

/* Adds zeros until what was written since `start` is a multiple of 8 bytes. */
static inline void hl_put_padding(struct hl_put put, size_t start)
{
	hl_out_repeat(put.out, 0, (long)((start - put.out->size) % sizeof(uint64_t)));
}

/* Returns where the record starts, for hl_end_record(). */
static inline size_t hl_begin_record(struct hl_put put, uint32_t type, uint16_t misc)
{
	size_t start = put.out->size;
	hl_put_u32(put, type);
	hl_put_u16(put, misc);
	hl_put_u16(put, 0);
	return start;
}

/* Sets the record's size. One that is too long for that is taken back, and the result is false. */
static inline bool hl_end_record(struct hl_put put, size_t start)
{
	size_t size = put.out->size - start;
	if (size > UINT16_MAX) {
		put.out->size = start;
		return false;
	}
	uint16_t raw = put.big_endian ? htobe16((uint16_t)size) : htole16((uint16_t)size);
	if (!put.out->os_error)
		memcpy(put.out->data + start + HL_RECORD_HEADER_SIZE - sizeof raw, &raw, sizeof raw);
	return true;
}
