#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>

enum { ESCAPE_SIZE = sizeof "\\xNN" - 1 };

/* The size of the character at `at` if it may be shown as it is, or else 0. This is not mbrtowc(),
 * because what we write must not depend on the locale. */
static size_t printable_size(const unsigned char *at)
{
	if (*at < 0x80)
		return *at >= ' ' && *at != 0x7f;
	size_t size = (size_t)__builtin_clz(~((unsigned)*at << 24));
	if (size < 2 || size > 4)
		return 0;
	uint32_t code = *at & (0x7fu >> size);
	for (size_t i = 1; i < size; i++) {
		if ((at[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (at[i] & 0x3fu);
	}
	/* The smallest for each size rules out overlong forms and the C1 controls. */
	static const uint32_t smallest[] = { [2] = 0xa0, [3] = 0x800, [4] = 0x10000 };
	bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
	bool is_character = code <= 0x10ffff && code != 0xfffe && code != 0xffff;
	return code >= smallest[size] && is_character && !is_surrogate ? size : 0;
}

/* Whether each byte of `word` is a printable ASCII character. */
static inline bool is_all_plain(uint64_t word)
{
	const uint64_t ones = UINT64_MAX / 0xff;
	return !((word | (word - ' ' * ones) | (word + ones)) & 0x80 * ones);
}

static const char *skip_printable(const char *text, const char *end)
{
	for (;;) {
		for (uint64_t word; end - text >= (long)sizeof word; text += sizeof word) {
			memcpy(&word, text, sizeof word);
			if (!is_all_plain(word))
				break;
		}
		while (*text >= ' ' && *text < 0x7f)
			text++;
		size_t size = printable_size((const unsigned char *)text);
		if (!size)
			return text;
		text += size;
	}
}

void hl_out_text(struct hl_out *out, const char *text)
{
	for (const char *end = text + strlen(text);;) {
		const char *stop = skip_printable(text, end);
		hl_out_bytes(out, text, (size_t)(stop - text));
		if (stop == end)
			return;
		hl_out_printf(out, "\\x%02x", (unsigned char)*stop);
		text = stop + 1;
	}
}

size_t hl_text_size(const char *text)
{
	const char *end = text + strlen(text);
	size_t escapes = 0;
	for (const char *at = skip_printable(text, end); at < end; at = skip_printable(at + 1, end))
		escapes++;
	return (size_t)(end - text) + escapes * (ESCAPE_SIZE - 1);
}

void hl_out_text_padded(struct hl_out *out, const char *text, int width)
{
	long size = (long)hl_text_size(text);
	hl_out_repeat(out, ' ', width - size);
	hl_out_text(out, text);
	hl_out_repeat(out, ' ', -width - size);
}

bool hl_ends_with(const char *text, const char *suffix)
{
	size_t size = strlen(text);
	size_t suffix_size = strlen(suffix);
	return size >= suffix_size && hl_equal(text + size - suffix_size, suffix);
}

size_t hl_byte_order_mark_size(const char *text)
{
	static const char mark[] = "\xef\xbb\xbf";
	return hl_starts_with(text, mark) ? strlen(mark) : 0;
}

const char *hl_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}

char *hl_format(const char *format, ...)
{
	char *text;
	va_list arguments;
	va_start(arguments, format);
	int length = vasprintf(&text, format, arguments);
	va_end(arguments);
	return length < 0 ? NULL : text;
}

bool hl_parse_unsigned(const char *text, int base, uint64_t *out)
{
	/* strtoull() would take a sign or leading space. */
	if (!isalnum((unsigned char)*text))
		return false;
	char *end;
	errno = 0;
	*out = strtoull(text, &end, base);
	return !errno && !*end;
}

bool hl_parse_real(const char *text, double *out)
{
	char *end;
	*out = strtod(text, &end);
	return end != text && !*end && isfinite(*out);
}
