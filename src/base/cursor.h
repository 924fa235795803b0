/* All binary input is read through this cursor. Failure sticks: a read past the end gives zero and
 * sets `overrun`, so a parser reads a record's fields and tests once. */
#pragma once

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/compiler.h"

#define HL_HOST_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

/* Borrowed bytes. */
struct hl_bytes {
	const uint8_t *data;
	size_t size;
};

struct hl_cursor {
	const uint8_t *at;
	size_t left;
	bool big_endian, overrun;
};

static inline struct hl_cursor hl_cursor_over(const void *data, size_t size, bool big_endian)
{
	return (struct hl_cursor){ .at = data, .left = size, .big_endian = big_endian };
}

static inline void hl_cursor_fail(struct hl_cursor *c)
{
	c->overrun = true;
	c->left = 0;
}

/* Steps over `size` bytes and returns where they start, or NULL if they are not all there. */
static inline const uint8_t *hl_read_bytes(struct hl_cursor *c, uint64_t size)
{
	if (HL_UNLIKELY(size > c->left)) {
		hl_cursor_fail(c);
		return NULL;
	}
	const uint8_t *start = c->at;
	if (size)
		c->at += size;
	c->left -= (size_t)size;
	return start;
}

/* The same for `count` items, safe against a count that would overflow. */
static inline const uint8_t *hl_read_array(struct hl_cursor *c, uint64_t count, size_t item_size)
{
	uint64_t size;
	return hl_read_bytes(c, __builtin_mul_overflow(count, item_size, &size) ? UINT64_MAX : size);
}

/* A cursor over the next `size` bytes. Both are overrun if the bytes are not all there. */
static inline struct hl_cursor hl_read_part(struct hl_cursor *c, uint64_t size)
{
	struct hl_cursor part = hl_cursor_over(hl_read_bytes(c, size), (size_t)size, c->big_endian);
	if (c->overrun)
		hl_cursor_fail(&part);
	return part;
}

/* hl_load_uN() reads unaligned bytes that are known to be there; hl_read_uN() checks and advances. */
#define HL_DEFINE_READ(bits)                                                          \
	static inline uint##bits##_t hl_load_u##bits(const void *at, bool big_endian) \
	{                                                                             \
		uint##bits##_t raw;                                                   \
		memcpy(&raw, at, sizeof raw);                                         \
		return big_endian ? be##bits##toh(raw) : le##bits##toh(raw);          \
	}                                                                             \
	static inline uint##bits##_t hl_read_u##bits(struct hl_cursor *c)             \
	{                                                                             \
		const uint8_t *at = hl_read_bytes(c, sizeof(uint##bits##_t));         \
		return HL_LIKELY(at) ? hl_load_u##bits(at, c->big_endian) : 0;        \
	}
HL_DEFINE_READ(16)
HL_DEFINE_READ(32)
HL_DEFINE_READ(64)

static inline uint8_t hl_read_u8(struct hl_cursor *c)
{
	const uint8_t *at = hl_read_bytes(c, 1);
	return HL_LIKELY(at) ? *at : 0;
}

/* A target's word: `size` is 4 or 8. */
static inline uint64_t hl_read_word(struct hl_cursor *c, size_t size)
{
	return size == 4 ? hl_read_u32(c) : hl_read_u64(c);
}

static inline uint64_t hl_read_leb128(struct hl_cursor *c, bool is_signed)
{
	uint64_t value = 0;
	uint64_t shift = 0;
	uint8_t byte;
	do {
		byte = hl_read_u8(c);
		if (shift < 64)
			value |= (uint64_t)(byte & 0x7f) << shift;
		shift += 7;
	} while (byte & 0x80);
	if (is_signed && shift < 64 && (byte & 0x40))
		value |= UINT64_MAX << shift;
	return value;
}

static inline uint64_t hl_read_uleb(struct hl_cursor *c)
{
	return hl_read_leb128(c, false);
}

static inline int64_t hl_read_sleb(struct hl_cursor *c)
{
	return (int64_t)hl_read_leb128(c, true);
}

/* A NUL-ended string in place; "" if the NUL is missing. */
static inline const char *hl_read_string(struct hl_cursor *c)
{
	const uint8_t *end = c->left ? memchr(c->at, 0, c->left) : NULL;
	if (!end) {
		hl_cursor_fail(c);
		return "";
	}
	return (const char *)hl_read_bytes(c, (uint64_t)(end - c->at) + 1);
}
