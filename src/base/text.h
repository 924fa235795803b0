/* Text that came from a user's files: keeping it harmless, and small string helpers. */
#pragma once

#include "base/out.h"

/* Writes `text` with each byte of a control character or of invalid UTF-8 spelt as \xNN. The result is
 * one line of valid UTF-8, safe for a terminal and ready for a format's own quoting. */
void hl_out_text(struct hl_out *out, const char *text);
/* The same, padded with spaces as printf's `%*s` would. */
void hl_out_text_padded(struct hl_out *out, const char *text, int width);
/* The number of bytes that hl_out_text() writes. */
size_t hl_text_size(const char *text);

static inline bool hl_equal(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

static inline bool hl_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool hl_ends_with(const char *text, const char *suffix);
/* The size of the mark that some editors put at the start of a file, or 0 if `text` has none. */
size_t hl_byte_order_mark_size(const char *text);
/* What follows the last slash. */
const char *hl_base_name(const char *path);
/* A new string to free, or NULL if memory runs out. */
char *hl_format(const char *format, ...) HL_PRINTF(1, 2) HL_MUST_USE;

/* All of `text` as a number with no sign. `base` is as for strtoull(). */
bool hl_parse_unsigned(const char *text, int base, uint64_t *out) HL_MUST_USE;
/* All of `text` as a finite number. */
bool hl_parse_real(const char *text, double *out) HL_MUST_USE;
