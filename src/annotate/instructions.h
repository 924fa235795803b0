/* The first step of a listing: from a function's bytes to instructions with targets and text. */
#pragma once

#include "annotate/listing.h"

/* Fills `start` and `instructions`, less their costs and rows. For an inlined subject, only its own are kept.
 */
struct hl_error *hl_listing_decode(struct hl_annotator *annotator, struct hl_listing *listing) HL_MUST_USE;

static inline struct hl_file_off hl_listing_offset(const struct hl_listing *listing,
						   struct hl_elf_vaddr address)
{
	return (struct hl_file_off){ address.v - listing->start.v + listing->subject.symbol.start.v };
}
