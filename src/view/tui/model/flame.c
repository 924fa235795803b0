#include "view/tui/model/flame.h"

#include <math.h>

#include "base/map.h"

/* Finer than this, a call would need several zooms to be seen at all. */
#define MIN_SHARE 0.00002
#define TRUNK_SHARE 0.9

enum { USUAL_WIDTH = 80 };

static struct hl_error *remember(const struct hl_flame *flame, uint32_t node, struct hl_flame_path *path)
{
	path->functions.count = 0;
	for (const struct hl_call_node *nodes = flame->tree.nodes.items; node; node = nodes[node].parent)
		HL_TRY_ALLOC(hl_vec_push(&path->functions, nodes[node].place->function));
	return NULL;
}

/* The last node of the path that the tree still has. */
static uint32_t follow(const struct hl_flame *flame, const struct hl_flame_path *path)
{
	const struct hl_call_node *nodes = flame->tree.nodes.items;
	uint32_t node = 0;
	for (size_t i = path->functions.count; i--;) {
		uint32_t child = nodes[node].first_child;
		uint32_t end = child + nodes[node].child_count;
		while (child < end && nodes[child].place->function != path->functions.items[i])
			child++;
		if (child == end)
			break;
		node = child;
	}
	return node;
}

static struct hl_error *add_children(struct hl_flame *flame, size_t index, double cells_per_period)
{
	struct hl_flame_box box = flame->boxes.items[index];
	const struct hl_call_node *parent = &flame->tree.nodes.items[box.node];
	uint64_t period_so_far = 0;
	int start = 0;
	for (uint32_t child = parent->first_child; child < parent->first_child + parent->child_count;
	     child++) {
		uint64_t period = flame->tree.nodes.items[child].total.period;
		period_so_far += period;
		int end = (int)lround(HL_MIN((double)period_so_far * cells_per_period, box.width));
		if ((double)period * cells_per_period < 1 || end <= start)
			break;
		HL_TRY_ALLOC(hl_vec_push(&flame->boxes, (struct hl_flame_box){ child, box.depth + 1,
									       box.x + start, end - start }));
		start = end;
	}
	double passed_on = (double)(parent->total.period - parent->ending.period);
	flame->boxes.items[index].narrow_start = start;
	flame->boxes.items[index].narrow_end = (int)lround(HL_MIN(passed_on * cells_per_period, box.width));
	return NULL;
}

/* The box of a node, or else of the nearest above it that has one. */
static size_t find_box(const struct hl_flame *flame, uint32_t node)
{
	/* Parents precede their children, among both nodes and boxes. */
	HL_AUTO_MAP HL_MAP(bool) lineage = { 0 };
	for (; node && hl_map_insert(&lineage, node); node = flame->tree.nodes.items[node].parent)
		continue;
	size_t box = flame->boxes.count - 1;
	while (box && !hl_map_find(&lineage, flame->boxes.items[box].node))
		box--;
	return box;
}

static struct hl_error *lay_out(struct hl_flame *flame, uint32_t selected)
{
	const struct hl_call_node *nodes = flame->tree.nodes.items;
	uint32_t depth = 0;
	for (uint32_t node = flame->zoomed; node; node = nodes[node].parent)
		depth++;
	HL_TRY_ALLOC(hl_vec_resize(&flame->boxes, (size_t)depth + 1));
	for (uint32_t node = flame->zoomed, row = depth + 1; row--; node = nodes[node].parent)
		flame->boxes.items[row] = (struct hl_flame_box){ node, row, 0, flame->width };

	double cells_per_period = flame->width / HL_MAX((double)nodes[flame->zoomed].total.period, 1);
	for (size_t box = depth; box < flame->boxes.count; box++)
		HL_TRY(add_children(flame, box, cells_per_period));
	flame->selected = find_box(flame, selected);
	return NULL;
}

/* The end of the run of calls that nearly all stacks begin with, which says little about them. */
static uint32_t end_of_trunk(const struct hl_flame *flame)
{
	const struct hl_call_node *nodes = flame->tree.nodes.items;
	uint64_t nearly_all = hl_share_of(nodes[0].total.period, TRUNK_SHARE);
	uint32_t node = 0;
	while (nodes[node].child_count && nodes[nodes[node].first_child].total.period >= nearly_all)
		node = nodes[node].first_child;
	return node;
}

struct hl_error *hl_flame_load(struct hl_flame *flame, const struct hl_table *table, bool is_inverted)
{
	struct hl_tree_options options = {
		.shape = is_inverted ? HL_TREE_BOTTOM_UP : HL_TREE_CALLEES,
		.min_period = hl_share_of(table->totals->period, MIN_SHARE),
	};
	flame->width = flame->width ?: USUAL_WIDTH;
	HL_TRY(hl_call_tree_build(&flame->tree, table, NULL, &options));
	flame->zoomed = follow(flame, &flame->zoomed_path);
	return lay_out(flame, flame->has_moved ? follow(flame, &flame->selected_path) : end_of_trunk(flame));
}

struct hl_error *hl_flame_fit(struct hl_flame *flame, int width)
{
	if (width == flame->width)
		return NULL;
	flame->width = width;
	return lay_out(flame, flame->boxes.items[flame->selected].node);
}

void hl_flame_deinit(struct hl_flame *flame)
{
	hl_call_tree_deinit(&flame->tree);
	hl_vec_deinit(&flame->boxes);
	hl_vec_deinit(&flame->zoomed_path.functions);
	hl_vec_deinit(&flame->selected_path.functions);
}

static size_t neighbour(const struct hl_flame *flame, enum hl_flame_move move)
{
	const struct hl_flame_box *boxes = flame->boxes.items;
	size_t from = flame->selected;
	if (move == HL_FLAME_TO_PARENT)
		return from ? find_box(flame, hl_flame_node(flame, from)->parent) : from;
	if (move == HL_FLAME_TO_CHILD) {
		size_t box = from;
		while (box < flame->boxes.count && hl_flame_node(flame, box)->parent != boxes[from].node)
			box++;
		return box < flame->boxes.count ? box : from;
	}
	size_t box = move == HL_FLAME_LEFT ? from - 1 : from + 1;
	return box < flame->boxes.count && boxes[box].depth == boxes[from].depth ? box : from;
}

struct hl_error *hl_flame_move(struct hl_flame *flame, enum hl_flame_move move)
{
	return hl_flame_select(flame, flame->boxes.items[neighbour(flame, move)].node);
}

struct hl_error *hl_flame_zoom(struct hl_flame *flame, uint32_t node)
{
	flame->zoomed = node;
	HL_TRY(remember(flame, node, &flame->zoomed_path));
	return lay_out(flame, flame->boxes.items[flame->selected].node);
}

struct hl_error *hl_flame_select(struct hl_flame *flame, uint32_t node)
{
	if (flame->boxes.items[find_box(flame, node)].node != node)
		HL_TRY(hl_flame_zoom(flame, node));
	flame->selected = find_box(flame, node);
	flame->has_moved = true;
	return remember(flame, node, &flame->selected_path);
}

bool hl_flame_matches(const struct hl_call_node *node, const char *text)
{
	return node->place && *text && strcasestr(node->place->function->name, text);
}

static int compare_nodes(const void *left, const void *right, void *context)
{
	const struct hl_call_node *nodes = context;
	uint32_t a = *(const uint32_t *)left;
	uint32_t b = *(const uint32_t *)right;
	int order = HL_COMPARE(nodes[b].total.period, nodes[a].total.period);
	return order ? order : HL_COMPARE(a, b);
}

struct hl_error *hl_flame_search(const struct hl_flame *flame, const char *text,
				 struct hl_flame_matches *matches)
{
	struct hl_call_node *nodes = flame->tree.nodes.items;
	HL_AUTO_VEC HL_VEC(bool) is_covered = { 0 };
	HL_TRY_ALLOC(hl_vec_resize(&is_covered, flame->tree.nodes.count));
	matches->nodes.count = matches->period = 0;
	for (uint32_t node = 1; node < is_covered.count; node++) {
		is_covered.items[node] = is_covered.items[nodes[node].parent];
		if (is_covered.items[node] || !hl_flame_matches(&nodes[node], text))
			continue;
		is_covered.items[node] = true;
		matches->period += nodes[node].total.period;
		HL_TRY_ALLOC(hl_vec_push(&matches->nodes, node));
	}
	hl_vec_sort_with(&matches->nodes, compare_nodes, nodes);
	return NULL;
}
