/* Which functions to annotate. */
#pragma once

#include "annotate/annotator.h"

struct hl_found_subject {
	struct hl_subject subject;
	struct hl_weight weight; /* of the samples taken in it, in the first column */
};

/* Hottest first. Zero-initialised is empty. */
struct hl_subjects {
	HL_VEC(struct hl_found_subject) list;
};

/* Every function that was sampled, and whose bounds are known. */
struct hl_error *hl_find_sampled(struct hl_annotator *annotator, struct hl_subjects *out) HL_MUST_USE;

/* The function that a user means by `name`: as shown, as linked, an alias, without its namespace or a
 * suffix such as ".isra.0", or as "0xADDRESS". A name that exists only inlined gives its sampled copies.
 * The error for an ambiguous or unknown name is HL_NOT_FOUND, and lists the candidates. */
struct hl_error *hl_find_named(struct hl_annotator *annotator, const char *name, struct hl_subjects *out)
	HL_MUST_USE;
