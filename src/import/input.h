/* The bytes of a file that may be gzipped, as a whole or line by line. */
#pragma once

#include <zlib.h>

#include "base/cursor.h"
#include "base/notify.h"
#include "base/out.h"

struct hl_import_input {
	const char *path;
	const struct hl_notifier *notifier;
	gzFile file;
	struct hl_out buffer;
	size_t consumed; /* of the buffer */
	bool has_ended;
	uint64_t line_number;

	uint64_t bad_lines;
	struct hl_out complaints; /* about the first few, each ended by a NUL */
};

/* Takes over `fd`, and reads the first block. */
struct hl_error *hl_import_input_init(struct hl_import_input *input, int fd) HL_MUST_USE;
void hl_import_input_deinit(struct hl_import_input *input);

/* What has been read and not yet consumed. */
struct hl_bytes hl_import_input_peek(const struct hl_import_input *input);
/* Reads to the end, so that a peek gives all of it. */
struct hl_error *hl_import_input_load(struct hl_import_input *input) HL_MUST_USE;

/* The next line that is not blank, without the white space at its end; NULL after the last. The caller may
 * change it, and it lasts until the next call. */
struct hl_error *hl_import_input_line(struct hl_import_input *input, char **out) HL_MUST_USE;
/* Notes that the current line cannot be read. */
void hl_import_input_reject(struct hl_import_input *input, const char *expected);
/* Warns of the rejected lines, or makes an error of them if they leave no result. */
struct hl_error *hl_import_input_finish(struct hl_import_input *input, bool has_result) HL_MUST_USE;
