#include "base/out.h"

#include <errno.h>
#include <stdio.h>

#include "base/file.h"
#include "base/mishap.h"

enum { FD_BUFFER_SIZE = 128 << 10, FIRST_MEMORY_SIZE = 128, MOST_DIGITS = 20 };

static void drain(struct hl_out *out)
{
	if (!out->os_error)
		out->os_error = hl_mishap_errno() ?: hl_write_all(out->fd, out->data, out->size);
	out->size = 0;
}

/* One byte beyond `size` stays free, for the NUL of hl_out_string() and vsnprintf(). */
bool hl_out_make_room(struct hl_out *out, size_t size)
{
	if (out->name)
		drain(out);
	if (out->os_error)
		return false;
	if (size < out->capacity - out->size)
		return true;

	size_t capacity = out->name ? FD_BUFFER_SIZE : HL_MAX(out->capacity * 2, FIRST_MEMORY_SIZE);
	capacity = HL_MAX(capacity, out->size + size + 1);
	char *data = size < SIZE_MAX / 2 ? realloc(out->data, capacity) : NULL;
	if (!data) {
		out->os_error = ENOMEM;
		return false;
	}
	out->data = data;
	out->capacity = capacity;
	return true;
}

struct hl_error *hl_out_flush(struct hl_out *out)
{
	if (out->name)
		drain(out);
	if (out->os_error == ENOMEM)
		return hl_error_nomem();
	return out->os_error ? hl_error_os(out->os_error, "writing %s", out->name ?: "the output") : NULL;
}

void hl_out_deinit(struct hl_out *out)
{
	free(out->data);
	*out = (struct hl_out){ 0 };
}

const char *hl_out_string(struct hl_out *out)
{
	char *end = hl_out_claim(out, 0);
	if (!end || out->os_error)
		return NULL;
	*end = '\0';
	return out->data;
}

static inline int count_decimal_digits(uint64_t value)
{
	int count = 1;
	for (uint64_t next = 10; count < MOST_DIGITS && value >= next; next *= 10)
		count++;
	return count;
}

/* Digits go straight into place: for numbers this short, a copy would cost as much again. */
__attribute__((always_inline)) static inline void
put_number(struct hl_out *out, uint64_t value, unsigned base, int width, char fill, bool is_negative)
{
	int length = is_negative +
		     (base == 16 ? 16 - __builtin_clzll(value | 1) / 4 : count_decimal_digits(value));
	int size = HL_MAX(length, abs(width));
	char *start = hl_out_claim(out, (size_t)size);
	if (!start)
		return;
	if (size > length)
		memset(start, fill, (size_t)size);
	char *at = start + (width < 0 ? length : size);
	do {
		*--at = "0123456789abcdef"[value % base];
		value /= base;
	} while (value);
	if (is_negative)
		*--at = '-';
}

void hl_out_unsigned(struct hl_out *out, uint64_t value, int width)
{
	put_number(out, value, 10, width, ' ', false);
}

void hl_out_zero_padded(struct hl_out *out, uint64_t value, int digits)
{
	put_number(out, value, 10, digits, '0', false);
}

void hl_out_hex(struct hl_out *out, uint64_t value, int width)
{
	put_number(out, value, 16, width, ' ', false);
}

void hl_out_signed(struct hl_out *out, int64_t value, int width)
{
	put_number(out, value < 0 ? -(uint64_t)value : (uint64_t)value, 10, width, ' ', value < 0);
}

void hl_out_vprintf(struct hl_out *out, const char *format, va_list arguments)
{
	if (!hl_out_claim(out, 0))
		return;
	va_list first_try;
	va_copy(first_try, arguments);
	size_t room = out->capacity - out->size;
	int length = vsnprintf(out->data + out->size, room, format, first_try);
	va_end(first_try);
	if (length < 0)
		return;
	char *at = hl_out_claim(out, (size_t)length);
	if (at && (size_t)length >= room)
		vsnprintf(at, (size_t)length + 1, format, arguments);
}

void hl_out_printf(struct hl_out *out, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	hl_out_vprintf(out, format, arguments);
	va_end(arguments);
}
