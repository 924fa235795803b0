/* Opens a recording in any of its three layouts, and reads all that is not in the stream of records. */
#pragma once

#include "perfdata/recording.h"

/* Where records are: a file or pipe has one such part, and a directory one more for each `data.N`. */
struct hl_part {
	char *path; /* for messages */
	int fd;
	bool is_seekable;
	uint64_t start, end; /* `end` is UINT64_MAX where the records run to the end of the input */
	uint64_t file_size;  /* 0 if unknown */
};

/* Zero-initialised is empty. */
struct hl_layout {
	HL_VEC(struct hl_part) parts;
	bool has_features;
	/* What kept some of the features from being read, and where; or NULL. */
	struct hl_error *damage;
	uint64_t damage_position;
};

/* Fills the recording's byte order, its events and, but for the build-ID table, its features. `input` is
 * `path` as hl_open_input() opened it, and stays the caller's. */
struct hl_error *hl_layout_open(const char *path, int input, struct hl_recording *recording,
				struct hl_layout *layout) HL_MUST_USE;
void hl_layout_deinit(struct hl_layout *layout);

/* The error for a file that starts with these bytes and not as a recording does. It says what the file is. */
struct hl_error *hl_not_a_recording(struct hl_bytes start) HL_MUST_USE;
