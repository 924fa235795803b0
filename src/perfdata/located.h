/* Code locations stored as build ID + file offset, a proposed kernel extension. Private to perfdata/.
 *
 * Its revisions store a chain in two ways, and nothing but the content says which: as 32-byte entries that
 * each hold an ID, or as a table of IDs and then words whose top byte picks from it. We write entries. */
#pragma once

#include "perfdata/sample.h"

enum { HL_PADDED_BUILD_ID_SIZE = 24, HL_LOCATED_ENTRY_SIZE = 32 };

/* What a decoded chain points into. */
struct hl_located_storage {
	HL_VEC(uint64_t) words;
	HL_VEC(struct hl_build_id) ids;
	struct hl_build_id ip_id;
};

void hl_located_storage_deinit(struct hl_located_storage *storage);

/* These fail the cursor on anything that is ill-formed. */

/* A length, three reserved bytes and twenty for the ID, as MMAP2 has it too. */
void hl_read_padded_build_id(struct hl_cursor *c, struct hl_build_id *out);
/* Sets the sample's `ip` and `ip_id`, or marks them as deferred. */
void hl_read_located_ip(struct hl_cursor *c, struct hl_located_storage *storage, struct hl_sample *sample);
/* Only a chain that takes up the rest of `c` can be in the form with entries. False if memory runs out. */
bool hl_read_located_chain(struct hl_cursor *c, struct hl_located_storage *storage, struct hl_chain *out)
	HL_MUST_USE;
