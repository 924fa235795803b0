#include "base/out.h"

#include <endian.h>
#include <errno.h>
#include <stdio.h>

#include "base/file.h"
#include "base/mishap.h"

enum { FD_BUFFER_SIZE = 128 << 10, FIRST_MEMORY_SIZE = 128 };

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

/* Numbers are made eight digits at a time, one in each byte of a word, with the last digit in the lowest. */
#define EACH_BYTE(value) (UINT64_MAX / 0xff * (value))
enum { GROUP_DIGITS = 8, DECIMAL_GROUP = 100000000 };

/* Halves the number three times over. The factors divide by 100 and by 10. */
static inline uint64_t decimal_digits(uint32_t value)
{
	uint64_t parts = (uint64_t)(value / 10000) << 32 | value % 10000;
	parts += (parts * 10486 >> 20 & 0x7f0000007fu) * (0x10000 - 100);
	return parts + (parts * 103 >> 10 & 0xf000f000f000fu) * (0x100 - 10);
}

static inline uint64_t hex_digits(uint32_t value)
{
	uint64_t parts = value;
	parts = (parts | parts << 16) & 0x0000ffff0000ffffu;
	parts = (parts | parts << 8) & 0x00ff00ff00ff00ffu;
	return (parts | parts << 4) & EACH_BYTE(0x0f);
}

static inline void store_digits(char *at, uint64_t digits, bool is_hex)
{
	uint64_t letters = is_hex ? (digits + EACH_BYTE(6)) >> 4 & EACH_BYTE(1) : 0;
	uint64_t text = htobe64(digits + EACH_BYTE('0') + letters * ('a' - '0' - 10));
	memcpy(at, &text, sizeof text);
}

struct field {
	int width;
	char fill;
	bool is_hex, is_negative;
};

/* `groups` has the highest first. This writes past the field's end: for numbers so short, stores of a fixed
 * size cost far less than exact ones. */
HL_ALWAYS_INLINE void put_groups(struct hl_out *out, const uint64_t *groups, int count, struct field field)
{
	enum { SPILL = 16 };
	int zeros = __builtin_clzll(groups[0] | 1) / 8;
	int length = field.is_negative + count * GROUP_DIGITS - zeros;
	int size = HL_MAX(length, field.width);
	char *at = hl_out_claim(out, (size_t)size + SPILL);
	if (HL_UNLIKELY(!at))
		return;
	out->size -= SPILL;
	memset(at, field.fill, SPILL);
	if (HL_UNLIKELY(size - length > SPILL))
		memset(at, field.fill, (size_t)size);
	at += size - length;
	if (field.is_negative)
		*at++ = '-';
	store_digits(at, groups[0] << 8 * zeros, field.is_hex);
	for (int i = 1; i < count; i++)
		store_digits(at + i * GROUP_DIGITS - zeros, groups[i], field.is_hex);
	if (HL_UNLIKELY(field.width < 0))
		hl_out_repeat(out, ' ', -field.width - length);
}

static HL_NEVER_INLINE void put_long_decimal(struct hl_out *out, uint64_t value, struct field field)
{
	uint64_t groups[3];
	size_t first = HL_COUNT_OF(groups);
	for (; value; value /= DECIMAL_GROUP)
		groups[--first] = decimal_digits((uint32_t)(value % DECIMAL_GROUP));
	put_groups(out, groups + first, (int)(HL_COUNT_OF(groups) - first), field);
}

HL_ALWAYS_INLINE void put_decimal(struct hl_out *out, uint64_t value, struct field field)
{
	if (value < DECIMAL_GROUP)
		put_groups(out, (uint64_t[]){ decimal_digits((uint32_t)value) }, 1, field);
	else
		put_long_decimal(out, value, field);
}

void hl_out_unsigned(struct hl_out *out, uint64_t value, int width)
{
	put_decimal(out, value, (struct field){ width, ' ' });
}

void hl_out_zero_padded(struct hl_out *out, uint64_t value, int digits)
{
	put_decimal(out, value, (struct field){ digits, '0' });
}

void hl_out_signed(struct hl_out *out, int64_t value, int width)
{
	put_decimal(out, value < 0 ? -(uint64_t)value : (uint64_t)value,
		    (struct field){ width, ' ', .is_negative = value < 0 });
}

void hl_out_hex(struct hl_out *out, uint64_t value, int width)
{
	const struct field field = { width, ' ', .is_hex = true };
	uint64_t low = hex_digits((uint32_t)value);
	if (value >> 32)
		put_groups(out, (uint64_t[]){ hex_digits((uint32_t)(value >> 32)), low }, 2, field);
	else
		put_groups(out, &low, 1, field);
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
