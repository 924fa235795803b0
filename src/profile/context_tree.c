#include "profile/context_tree.h"

static uint32_t append(struct hl_context_tree *tree, uint32_t parent, uint32_t step, uint32_t label,
		       uint32_t row)
{
	struct hl_context node = {
		.step = step,
		.label = label,
		.parent = parent,
		.first_child = HL_NO_ID,
		.next_sibling = HL_NO_ID,
		.row = row,
		.enclosing = HL_NO_ID,
		.next_in_row = HL_NO_ID,
	};
	if (tree->nodes.count == HL_NO_ID || !hl_vec_push(&tree->nodes, node))
		return HL_NO_ID;
	return (uint32_t)tree->nodes.count - 1;
}

struct hl_error *hl_context_add_root(struct hl_context_tree *tree, uint32_t column, uint32_t *node)
{
	*node = append(tree, HL_NO_ID, HL_NO_ID, HL_NO_ID, HL_NO_ID);
	HL_TRY_ALLOC(*node != HL_NO_ID &&
		     hl_vec_push(&tree->roots, (struct hl_context_root){ *node, column }));
	return NULL;
}

uint32_t hl_context_add(struct hl_context_tree *tree, uint32_t parent, uint32_t step, uint32_t label,
			uint32_t row)
{
	uint32_t added = append(tree, parent, step, label, row);
	if (added == HL_NO_ID)
		return HL_NO_ID;
	struct hl_context *nodes = tree->nodes.items;
	uint32_t first = nodes[parent].first_child;
	if (first == HL_NO_ID)
		return nodes[parent].first_child = added;

	uint32_t *slot = hl_map_insert(&tree->later_children, hl_pair_key(parent, step));
	if (!slot)
		return HL_NO_ID;
	nodes[added].next_sibling = nodes[first].next_sibling;
	return nodes[first].next_sibling = *slot = added;
}

struct walk {
	struct hl_context_tree *tree;
	struct hl_table *table;
	const uint32_t *heights; /* by new node: the most nodes below it */
	uint32_t *open;		 /* by new row: its innermost node on the way to the current one */
	size_t first_row;
	uint32_t column, depth;
};

static void enter(struct walk *walk, uint32_t index)
{
	struct hl_context *node = &walk->tree->nodes.items[index];
	if (node->row == HL_NO_ID)
		return;
	struct hl_row *row = walk->table->rows.items[node->row];
	node->enclosing = walk->open[node->row - walk->first_row];
	walk->open[node->row - walk->first_row] = index;
	if (node->enclosing == HL_NO_ID)
		hl_weight_add(&row->costs[walk->column].total, node->total);
	if (walk->column)
		return;

	node->next_in_row = walk->tree->first_in_row.items[node->row];
	walk->tree->first_in_row.items[node->row] = index;
	/* The most calls in any stack of the row's call tree. */
	uint32_t depth = node->label == HL_NO_ID ? walk->depth - 1
			 : walk->table->options.innermost_first
				 ? walk->depth
				 : walk->heights[index - walk->tree->finished_nodes];
	row->depth = HL_MAX(row->depth, depth);
}

/* Stacks can be too deep for recursion, so this finds its way by the links. */
static void visit_all_under(struct walk *walk, uint32_t root)
{
	const struct hl_context *nodes = walk->tree->nodes.items;
	for (uint32_t at = root;;) {
		enter(walk, at);
		if (nodes[at].first_child != HL_NO_ID) {
			at = nodes[at].first_child;
			walk->depth++;
			continue;
		}
		for (;; at = nodes[at].parent, walk->depth--) {
			if (at == root)
				return;
			if (nodes[at].row != HL_NO_ID)
				walk->open[nodes[at].row - walk->first_row] = nodes[at].enclosing;
			if (nodes[at].next_sibling != HL_NO_ID)
				break;
		}
		at = nodes[at].next_sibling;
	}
}

static void sum_upwards(struct hl_context_tree *tree, uint32_t *heights)
{
	size_t first = tree->finished_nodes;
	for (size_t index = tree->nodes.count; index-- > first;) {
		const struct hl_context *node = &tree->nodes.items[index];
		if (node->parent == HL_NO_ID)
			continue;
		hl_weight_add(&tree->nodes.items[node->parent].total, node->total);
		heights[node->parent - first] =
			HL_MAX(heights[node->parent - first], heights[index - first] + 1);
	}
}

struct hl_error *hl_context_tree_finish(struct hl_context_tree *tree, struct hl_table *table, bool keep)
{
	hl_map_deinit(&tree->later_children);
	size_t first_row = tree->first_in_row.count, row_count = table->rows.count;
	HL_AUTO_VEC HL_VEC(uint32_t) heights = { 0 };
	HL_AUTO_VEC HL_VEC(uint32_t) open = { 0 };
	HL_TRY_ALLOC(hl_vec_resize(&heights, tree->nodes.count - tree->finished_nodes) &&
		     hl_vec_resize(&open, row_count - first_row) &&
		     hl_vec_resize(&tree->first_in_row, row_count));
	for (size_t row = first_row; row < row_count; row++)
		open.items[row - first_row] = tree->first_in_row.items[row] = HL_NO_ID;

	sum_upwards(tree, heights.items);
	for (size_t i = tree->finished_roots; i < tree->roots.count; i++) {
		const struct hl_context_root *root = &tree->roots.items[i];
		visit_all_under(
			&(struct walk){ tree, table, heights.items, open.items, first_row, root->column },
			root->node);
	}
	if (keep) {
		tree->finished_nodes = tree->nodes.count;
		tree->finished_roots = tree->roots.count;
		return NULL;
	}
	tree->nodes.count = tree->finished_nodes;
	tree->roots.count = tree->finished_roots;
	for (size_t row = first_row; row < row_count; row++)
		tree->first_in_row.items[row] = HL_NO_ID;
	return NULL;
}

void hl_context_tree_deinit(struct hl_context_tree *tree)
{
	hl_vec_deinit(&tree->nodes);
	hl_vec_deinit(&tree->roots);
	hl_vec_deinit(&tree->labels);
	hl_vec_deinit(&tree->first_in_row);
	hl_map_deinit(&tree->later_children);
}
