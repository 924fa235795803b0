/* A flame graph as boxes on a grid of characters: the root on the top row, and what it calls below. */
#pragma once

#include "profile/call_tree.h"

struct hl_flame_box {
	uint32_t node;
	uint32_t depth;
	int x, width;
	int narrow_start, narrow_end; /* from `x`: the calls that are too narrow for boxes of their own */
};

/* The functions on the way from the root to a node: it names the node in a later tree. */
struct hl_flame_path {
	HL_VEC(const struct hl_function *) functions;
};

/* Zero-initialised is empty. */
struct hl_flame {
	struct hl_call_tree tree;
	uint32_t zoomed;		   /* the node that has the full width, as have those above it */
	HL_VEC(struct hl_flame_box) boxes; /* row by row, from left to right; at least the root */
	size_t selected;		   /* a box */

	/* private */
	int width;
	bool has_moved;
	struct hl_flame_path zoomed_path, selected_path;
};

/* At first the selection is where the stacks begin to differ. Keeps the zoom and the selection as far as the
 * new tree has them. Inverted, the sampled functions are next to the root. The table must have trees. */
struct hl_error *hl_flame_load(struct hl_flame *flame, const struct hl_table *table, bool is_inverted)
	HL_MUST_USE;
/* Lays the boxes out. Calls narrower than one character get none. */
struct hl_error *hl_flame_fit(struct hl_flame *flame, int width) HL_MUST_USE;
void hl_flame_deinit(struct hl_flame *flame);

static inline const struct hl_call_node *hl_flame_node(const struct hl_flame *flame, size_t box)
{
	return &flame->tree.nodes.items[flame->boxes.items[box].node];
}

enum hl_flame_move { HL_FLAME_TO_PARENT, HL_FLAME_TO_CHILD, HL_FLAME_LEFT, HL_FLAME_RIGHT };

struct hl_error *hl_flame_move(struct hl_flame *flame, enum hl_flame_move move) HL_MUST_USE;
/* Selects a node, and zooms to it if it has no box. */
struct hl_error *hl_flame_select(struct hl_flame *flame, uint32_t node) HL_MUST_USE;
struct hl_error *hl_flame_zoom(struct hl_flame *flame, uint32_t node) HL_MUST_USE;

/* Whether the node's function has `text` in its name, in either case. */
bool hl_flame_matches(const struct hl_call_node *node, const char *text);

struct hl_flame_matches {
	HL_VEC(uint32_t) nodes; /* those with no match above them, heaviest first */
	uint64_t period;	/* of those together, so that no stack counts twice */
};

/* Replaces the contents of `matches`. */
struct hl_error *hl_flame_search(const struct hl_flame *flame, const char *text,
				 struct hl_flame_matches *matches) HL_MUST_USE;
