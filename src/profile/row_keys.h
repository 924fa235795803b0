/* Finds what a table's sort keys say about a tally or a frame, and numbers the distinct answers, so
 * that counting compares integers. Only profile/ uses it. */
#pragma once

#include "base/map.h"
#include "profile/table.h"

/* Set the first three fields and call hl_row_keys_prepare(). */
struct hl_row_keys {
	const struct hl_profile *profile;
	struct hl_names *names;
	const struct hl_table_options *options;

	struct hl_interner contexts; /* of struct hl_context_key */
	struct hl_interner codes;    /* of struct hl_code_key */

	/* private */
	const struct hl_origin *last_origin; /* which alone gave `last_context`; or NULL */
	uint32_t last_context;
	uint32_t wanted; /* a bit for each sort key */
	HL_MAP(const char *) thread_names;
	HL_VEC(uint8_t) parent_verdicts; /* by function */
};

struct hl_error *hl_row_keys_prepare(struct hl_row_keys *keys) HL_MUST_USE;
void hl_row_keys_deinit(struct hl_row_keys *keys);

/* Each gives a number in `contexts` or `codes`. */

/* HL_NO_ID if the options turn the tally away. */
struct hl_error *hl_row_keys_context(struct hl_row_keys *keys, const struct hl_tally *tally,
				     uint32_t branch_flags, uint32_t *out) HL_MUST_USE;
/* For a sampled address or a branch's target: the function that holds it, and its innermost line. */
struct hl_error *hl_row_keys_sampled(struct hl_row_keys *keys, hl_frame_id frame, uint32_t *out) HL_MUST_USE;
struct hl_error *hl_row_keys_branch_source(struct hl_row_keys *keys, hl_frame_id frame, uint32_t *out)
	HL_MUST_USE;
/* For one call in a stack. */
struct hl_error *hl_row_keys_call(struct hl_row_keys *keys, const struct hl_place *place, uint32_t *out)
	HL_MUST_USE;
