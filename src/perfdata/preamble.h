/* What a writer puts before and after the kernel's records. Private to the writer. */
#pragma once

#include "perfdata/features.h"

/* Where the header of a file keeps the two fields that change after it is written. */
enum { HL_DATA_SIZE_OFFSET = 48, HL_BITMAP_OFFSET = 72 };

/* A file's header, ids and attributes. Its records begin right after them. */
void hl_put_file_header(struct hl_put put, const struct hl_recording *recording,
			const struct hl_written_facts *written);
/* The first records: all that naming needs, but for the files. A pipe's header comes with them. */
void hl_put_preamble(struct hl_put put, const struct hl_recording *recording,
		     const struct hl_written_facts *written, bool is_pipe);
/* The table and the sections, for a place `offset` bytes into the file. Returns the bitmap's first word. */
uint64_t hl_put_features(struct hl_put put, const struct hl_recording *recording,
			 const struct hl_written_facts *written, uint64_t offset);
