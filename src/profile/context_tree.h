/* The stacks of one table with their common beginnings shared: a calling-context tree, outermost call
 * first. Totals and call trees are worked out on this, so that the many stacks under `main` cost one
 * node there and not one visit each. Only profile/ uses it.
 *
 * Nodes with no label are not calls. Those at the top are roots, one for each column and each value of
 * the keys that are not about code. Those at the bottom are endings, one for the stacks that stop at
 * their parent; an ending belongs to the row that the stacks were sampled in. */
#pragma once

#include "base/map.h"
#include "profile/table.h"

struct hl_context {
	struct hl_weight total;
	uint32_t step; /* tells it from its siblings */
	uint32_t label;
	uint32_t parent, first_child, next_sibling;
	uint32_t row;	      /* or HL_NO_ID, as for all of these numbers */
	uint32_t enclosing;   /* the nearest ancestor of the same row */
	uint32_t next_in_row; /* in the first column only */
};

struct hl_context_root {
	uint32_t node, column;
};

/* Zero-initialised is empty. */
struct hl_context_tree {
	HL_VEC(struct hl_context) nodes; /* parents precede their children */
	HL_VEC(struct hl_context_root) roots;
	HL_VEC(const struct hl_place *) labels;
	HL_VEC(uint32_t) first_in_row;
	HL_MAP(uint32_t) later_children; /* (parent, step) to node; most nodes have only a first child */
	size_t finished_nodes, finished_roots;
};

struct hl_error *hl_context_add_root(struct hl_context_tree *tree, uint32_t column, uint32_t *node)
	HL_MUST_USE;
/* The new node is a child of `parent`. HL_NO_ID if memory runs out. */
uint32_t hl_context_add(struct hl_context_tree *tree, uint32_t parent, uint32_t step, uint32_t label,
			uint32_t row) HL_MUST_USE;

/* The child of `parent` for that step, or HL_NO_ID. */
static inline uint32_t hl_context_find(const struct hl_context_tree *tree, uint32_t parent, uint32_t step)
{
	uint32_t first = tree->nodes.items[parent].first_child;
	if (first == HL_NO_ID || tree->nodes.items[first].step == step)
		return first;
	const uint32_t *later = hl_map_find(&tree->later_children, hl_pair_key(parent, step));
	return later ? *later : HL_NO_ID;
}

/* Call once the endings under the newest roots have their weights; no more may be added under those roots or
 * to their rows. Gives the other nodes their weights, and gives each new row of the table, whose rows must
 * still be in the order of their ids, its total and its depth. Unless `keep`, those rows then lose their
 * nodes. */
struct hl_error *hl_context_tree_finish(struct hl_context_tree *tree, struct hl_table *table, bool keep)
	HL_MUST_USE;
void hl_context_tree_deinit(struct hl_context_tree *tree);
