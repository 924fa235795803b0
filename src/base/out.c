#include "base/out.h"

#include <endian.h>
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

/* Pads a field, and returns where the number's `length` characters go, or NULL. SPILL bytes from there may
 * be written: for numbers this short, stores of a fixed size cost far less than exact ones. */
static inline char *claim_field(struct hl_out *out, int length, int width, char fill)
{
	enum { SPILL = 16 };
	int size = HL_MAX(length, abs(width));
	char *start = hl_out_claim(out, (size_t)size + SPILL);
	if (HL_UNLIKELY(!start))
		return NULL;
	out->size -= SPILL;
	memset(start, fill, SPILL);
	if (HL_UNLIKELY(size > SPILL))
		memset(start, fill, (size_t)size);
	return width < 0 ? start : start + size - length;
}

static inline int count_decimal_digits(uint64_t value)
{
	int count = 1;
	for (uint64_t next = 10; count < MOST_DIGITS && value >= next; next *= 10)
		count++;
	return count;
}

static inline void put_decimal(struct hl_out *out, uint64_t value, int width, char fill, bool is_negative)
{
	static const char pairs[] = "00010203040506070809101112131415161718192021222324252627282930313233"
				    "34353637383940414243444546474849505152535455565758596061626364656667"
				    "6869707172737475767778798081828384858687888990919293949596979899";
	int length = is_negative + count_decimal_digits(value);
	char *start = claim_field(out, length, width, fill);
	if (!start)
		return;
	char *at = start + length;
	for (; value >= 100; value /= 100)
		memcpy(at -= 2, &pairs[value % 100 * 2], 2);
	at[-1] = pairs[value * 2 + 1];
	if (value >= 10)
		at[-2] = pairs[value * 2];
	if (is_negative)
		*start = '-';
}

void hl_out_unsigned(struct hl_out *out, uint64_t value, int width)
{
	put_decimal(out, value, width, ' ', false);
}

void hl_out_zero_padded(struct hl_out *out, uint64_t value, int digits)
{
	put_decimal(out, value, digits, '0', false);
}

void hl_out_signed(struct hl_out *out, int64_t value, int width)
{
	put_decimal(out, value < 0 ? -(uint64_t)value : (uint64_t)value, width, ' ', value < 0);
}

/* Eight digits at once: each goes to a byte of its own, and those above 9 move on to the letters. */
static inline void put_hex_word(char *at, uint32_t value)
{
	const uint64_t ones = UINT64_MAX / 0xff;
	uint64_t digits = value;
	digits = (digits | digits << 16) & 0x0000ffff0000ffffu;
	digits = (digits | digits << 8) & 0x00ff00ff00ff00ffu;
	digits = (digits | digits << 4) & 0x0f * ones;
	uint64_t letters = (digits + 6 * ones) >> 4 & ones;
	uint64_t text = htobe64(digits + '0' * ones + letters * ('a' - '0' - 10));
	memcpy(at, &text, sizeof text);
}

void hl_out_hex(struct hl_out *out, uint64_t value, int width)
{
	int zeros = __builtin_clzll(value | 1) / 4, length = 16 - zeros;
	char *at = claim_field(out, length, HL_MAX(width, 0), ' ');
	if (!at)
		return;
	value <<= 4 * zeros;
	put_hex_word(at, (uint32_t)(value >> 32));
	put_hex_word(at + 8, (uint32_t)value);
	hl_out_repeat(out, ' ', -width - length);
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
