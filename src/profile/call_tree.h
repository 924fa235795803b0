/* The stacks of one row of a table, or of all its rows, merged into a tree. In a table of several
 * columns, trees describe the first. */
#pragma once

#include "profile/table.h"

enum hl_tree_shape {
	HL_TREE_CALLERS, /* from the row's innermost frame out */
	HL_TREE_CALLEES, /* from its outermost frame in */
	/* What perf calls callee order: as HL_TREE_CALLERS, but a stack that was sampled in the row itself
	 * begins with the functions inlined there. */
	HL_TREE_BOTTOM_UP,
	/* What perf calls caller order: as HL_TREE_CALLEES, but a stack that was sampled in the row
	 * itself is given whole, from the thread's entry. */
	HL_TREE_TOP_DOWN,
};

struct hl_tree_options {
	enum hl_tree_shape shape;
	bool self_only; /* only the stacks that were sampled in the row itself */
	/* Nodes are left out if their period is less than this, or than this share (0 to 1) of the
	 * period that their parent passes on. */
	uint64_t min_period;
	double min_share;
};

struct hl_call_node {
	const struct hl_place *place; /* NULL for the root */
	struct hl_weight total;
	struct hl_weight ending; /* of the stacks that go no further */
	uint32_t label;		 /* equal for equal calls, in all trees of one table; dense */
	uint32_t parent;
	uint32_t first_child, child_count; /* children lie side by side, heaviest first */
};

/* Zero-initialised is empty. Building again reuses its memory. */
struct hl_call_tree {
	HL_VEC(struct hl_call_node) nodes; /* the root is first, and parents precede their children */
	struct hl_tree_builder *builder;   /* private */
};

/* The table must have been made with `trees`. A NULL `row` means every stack, whole. */
struct hl_error *hl_call_tree_build(struct hl_call_tree *tree, const struct hl_table *table,
				    const struct hl_row *row, const struct hl_tree_options *options)
	HL_MUST_USE;
void hl_call_tree_deinit(struct hl_call_tree *tree);

/* Writes a node's name, escaped: "leaf", "inl spin.h:20 (inlined)". */
void hl_call_write(const struct hl_table *table, const struct hl_place *place, struct hl_out *out);
/* The order of calls that cost the same. */
int hl_call_compare(const struct hl_table *table, const struct hl_place *a, const struct hl_place *b);
