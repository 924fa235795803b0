/* Buffered output to a descriptor, or to memory as a string or byte builder. It replaces stdio
 * because `script` spends most of its time here, and printf per field costs several times more.
 *
 * Failure sticks: write freely, then ask hl_out_flush() once. Zero-initialised writes to memory. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/error.h"

struct hl_out {
	char *data;
	size_t size, capacity;
	int fd;		  /* borrowed */
	const char *name; /* of where `fd` leads, for errors; NULL when writing to memory */
	int os_error;	  /* the first failure; long loops may test it to stop early */
};

#define HL_AUTO_OUT HL_CLEANUP(hl_out_deinit)

/* `name` is borrowed. */
static inline struct hl_out hl_out_to_fd(int fd, const char *name)
{
	return (struct hl_out){ .fd = fd, .name = name };
}

/* Writes what is buffered for a descriptor, and reports the first failure so far. */
struct hl_error *hl_out_flush(struct hl_out *out) HL_MUST_USE;
/* Drops whatever is buffered. */
void hl_out_deinit(struct hl_out *out);
/* What was written to memory, NUL-ended, valid until the next write. NULL if memory ran out. */
const char *hl_out_string(struct hl_out *out);

bool hl_out_make_room(struct hl_out *out, size_t size);

/* Appends `size` bytes for the caller to fill. NULL on failure. */
static inline char *hl_out_claim(struct hl_out *out, size_t size)
{
	if (HL_UNLIKELY(size >= out->capacity - out->size) && !hl_out_make_room(out, size))
		return NULL;
	char *at = out->data + out->size;
	out->size += size;
	return at;
}

static inline void hl_out_bytes(struct hl_out *out, const void *data, size_t size)
{
	char *at = hl_out_claim(out, size);
	if (HL_LIKELY(at && size))
		memcpy(at, data, size);
}

/* Appends what `text` has in memory, and passes on its failure. A short one takes no call. */
static inline void hl_out_append(struct hl_out *out, const struct hl_out *text)
{
	enum { SHORT_SIZE = 32 };
	if (HL_LIKELY(text->size <= SHORT_SIZE && text->capacity >= SHORT_SIZE && !text->os_error &&
		      out->capacity - out->size > SHORT_SIZE)) {
		memcpy(out->data + out->size, text->data, SHORT_SIZE);
		out->size += text->size;
		return;
	}
	out->os_error = out->os_error ?: text->os_error;
	hl_out_bytes(out, text->data, text->size);
}

static inline void hl_out_char(struct hl_out *out, char c)
{
	hl_out_bytes(out, &c, 1);
}

/* For our own text. Text from a user's files goes through hl_out_text(). */
static inline void hl_out_str(struct hl_out *out, const char *text)
{
	hl_out_bytes(out, text, strlen(text));
}

/* Does nothing if `count` is not positive. */
static inline void hl_out_repeat(struct hl_out *out, char c, long count)
{
	char *at = count > 0 ? hl_out_claim(out, (size_t)count) : NULL;
	if (at)
		memset(at, c, (size_t)count);
}

/* Widths are as in printf: a positive one aligns right, a negative one left. */
void hl_out_unsigned(struct hl_out *out, uint64_t value, int width);
void hl_out_signed(struct hl_out *out, int64_t value, int width);
void hl_out_zero_padded(struct hl_out *out, uint64_t value, int digits);
void hl_out_hex(struct hl_out *out, uint64_t value, int width);

void hl_out_printf(struct hl_out *out, const char *format, ...) HL_PRINTF(2, 3);
void hl_out_vprintf(struct hl_out *out, const char *format, va_list arguments) HL_PRINTF(2, 0);
