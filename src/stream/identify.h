/* Puts build IDs in a rewritten recording: in its list of files, and in place of addresses. */
#pragma once

#include "stream/stream.h"

/* Zero-initialised, but for the first three, is ready. */
struct hl_identifier {
	struct hl_stream *stream;
	const struct hl_frames *frames;
	bool may_open_files; /* to learn an ID that the recording lacks */

	HL_VEC(const struct hl_build_id *) image_ids; /* by image; NULL until it is first met */
	struct hl_interner listed;		      /* pairs of an ID and a path that the recording lists */
	size_t files_seen;
	struct hl_interner ids;
	HL_VEC(const char *) first_paths; /* by ID */
	struct hl_arena arena;

	HL_VEC(uint64_t) words;
	HL_VEC(struct hl_build_id) word_ids;
};

void hl_identifier_deinit(struct hl_identifier *identifier);

/* Gives `sample`, a copy of the hit's, build ID + offset for each frame in a file that has an ID, and adds
 * those files to the recording's list. The sample's chain then lasts until the next call. */
struct hl_error *hl_identify_frames(struct hl_identifier *identifier, const struct hl_hit *hit,
				    struct hl_sample *sample) HL_MUST_USE;
/* These two take the stream's current record, an MMAP or MMAP2. */

/* Adds the mapped file to the recording's list, if it is code with an ID. */
struct hl_error *hl_identify_mapping(struct hl_identifier *identifier, const struct hl_record *record)
	HL_MUST_USE;
/* Whether hl_identify_frames() will name the frames in the mapping without it. */
struct hl_error *hl_mapping_is_needless(struct hl_identifier *identifier, const struct hl_record *record,
					bool *out) HL_MUST_USE;
