/* The rows of a report: a section's cost, summed by sort keys. */
#pragma once

#include <regex.h>

#include "profile/section.h"
#include "profile/sort_keys.h"

struct hl_branch_counts;

/* What makes two calls the same node of a call tree. */
enum hl_call_identity { HL_CALLS_BY_FUNCTION, HL_CALLS_BY_LINE, HL_CALLS_BY_ADDRESS };

struct hl_table_options {
	struct hl_sort_keys keys;
	bool children; /* give callers rows too, and order the rows by their totals */
	bool trees;    /* keep what profile/call_tree.h needs */
	/* Rows with less than this share (0 to 1) of the first column may be left with empty trees. */
	double min_tree_share;
	enum hl_call_identity calls;
	bool innermost_first; /* stacks are read from the leaf: decides ties, and which parent matches */

	bool is_relative; /* shares refer to the rows, and not to all that was recorded */

	const regex_t *parent; /* required for HL_SORT_PARENT */
	bool only_with_parent;
	const struct hl_branch_counts *branches; /* if set, rows are made of these and not of samples */
	bool leaf_is_apart; /* a stack's frame 0 picks its row, but is not shown in trees */

	/* If set, only the tallies that it accepts are counted. */
	bool (*accepts)(const void *context, const struct hl_tally *tally);
	const void *context;
	/* If set, rows of samples are made for this code alone, which is much quicker. It excludes `trees`.
	 */
	const struct hl_code_key *only_code;
};

struct hl_cost {
	struct hl_weight self;
	struct hl_weight total; /* with all that it calls; a stack counts once, however it recurses */
};

struct hl_row {
	struct hl_row_key key;
	struct hl_cost *costs; /* one for each column */
	uint32_t id;	       /* dense, in no useful order */
	uint32_t depth;	       /* private */
};

/* It borrows strings and functions from the profile and the names. */
struct hl_table {
	HL_VEC(struct hl_row *) rows; /* costliest first */
	uint32_t column_count;
	struct hl_weight *totals; /* for each column, what shares refer to */
	struct hl_table_options options;

	/* private */
	const struct hl_frames *frames;
	struct hl_context_tree *contexts;
	struct hl_arena arena;
};

/* The profile must have been counted by the keys' dimensions, or more. */
struct hl_error *hl_table_create(const struct hl_profile *profile, struct hl_names *names,
				 const struct hl_section *section, const struct hl_table_options *options,
				 struct hl_table **out) HL_MUST_USE;
void hl_table_destroy(struct hl_table *table);
HL_DEFINE_OWNED(hl_table)

static inline double hl_percent(uint64_t part, uint64_t whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

/* `share` is from 0 to 1. Rounds down. */
static inline uint64_t hl_share_of(uint64_t whole, double share)
{
	return share < 1 ? (uint64_t)((double)whole * share) : whole;
}
