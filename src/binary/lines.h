/* Reading kallsyms and perf maps in place: lines of fields with blanks between them. */
#pragma once

#include <ctype.h>

#include "base/cursor.h"
#include "base/text.h"

/* Undoes what an editor may have done: a byte order mark becomes blanks, and lines that end in CR alone end
 * in LF. Where any line ends in LF, a CR may be part of a name, and stays. */
static inline void hl_normalize_lines(char *text, size_t size)
{
	if (!size)
		return;
	char start[sizeof(uint32_t) + 1] = "";
	memcpy(start, text, HL_MIN(size, sizeof start - 1));
	memset(text, ' ', hl_byte_order_mark_size(start));
	if (memchr(text, '\n', size))
		return;
	for (char *at = text; (at = memchr(at, '\r', size - (size_t)(at - text)));)
		*at = '\n';
}

static inline bool hl_is_blank(uint8_t c)
{
	return c == ' ' || c == '\t' || c == '\r';
}

static inline void hl_skip_blanks(struct hl_cursor *line)
{
	while (line->left && hl_is_blank(*line->at))
		hl_read_u8(line);
}

/* The next line without its ending and the blanks before that. `text` is not empty. */
static inline struct hl_cursor hl_read_line(struct hl_cursor *text)
{
	const uint8_t *newline = memchr(text->at, '\n', text->left);
	struct hl_cursor line = hl_read_part(text, newline ? (size_t)(newline - text->at) : text->left);
	hl_read_bytes(text, newline != NULL);
	while (line.left && hl_is_blank(line.at[line.left - 1]))
		line.left--;
	return line;
}

/* Empty at the end of the line. */
static inline struct hl_bytes hl_read_field(struct hl_cursor *line)
{
	hl_skip_blanks(line);
	size_t size = 0;
	while (size < line->left && !hl_is_blank(line->at[size]))
		size++;
	return (struct hl_bytes){ hl_read_bytes(line, size), size };
}

/* Not strtoull(), which needs a NUL and is several times slower. "0x" is optional. */
static inline bool hl_read_hex_field(struct hl_cursor *line, uint64_t *out)
{
	hl_skip_blanks(line);
	bool has_prefix = line->left > 2 && line->at[0] == '0' && (line->at[1] | ' ') == 'x';
	size_t first = has_prefix ? 2 : 0, end = first;
	uint64_t value = 0;
	for (; end < line->left && isxdigit(line->at[end]) && !(value >> 60); end++)
		value = value << 4 | ((line->at[end] & 15u) + 9u * (line->at[end] >> 6));
	hl_read_bytes(line, end);
	*out = value;
	return end > first && (!line->left || hl_is_blank(*line->at));
}
