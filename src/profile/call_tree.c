/* A row's tree is built from the top, one node at a time. Each node has a set of strands: the bundles of
 * stacks that pass through it. Its children are found by moving every strand on by one call and sorting
 * them by that call. A child below the threshold is dropped with its strands, so the work follows the
 * size of what is shown and not of the profile.
 *
 * A strand may have a negative weight (unsigned sums wrap back). That takes some stacks out of a whole
 * subtree of contexts without splitting the subtree. */
#include "profile/call_tree.h"

#include "base/text.h"
#include "profile/context_tree.h"

enum strand_kind {
	SUBTREE, /* all that lies under a context, inwards */
	OUTWARD, /* from a context to its root */
	LISTED,	 /* along a list in `paths` */
};

struct strand {
	struct hl_weight weight;
	uint32_t at; /* a context, or a place in `paths` */
	enum strand_kind kind;
};

/* A child in the making. */
struct bundle {
	struct hl_weight total;
	uint32_t label;
	uint32_t strand_count, next_strand;
};

/* A node whose children are still to be found. Its strands are the last in `strands`. */
struct pending {
	uint32_t node, first_strand;
};

struct hl_tree_builder {
	const struct hl_table *table;
	const struct hl_context *contexts;
	HL_VEC(struct strand) strands, moved;
	HL_VEC(uint32_t) paths; /* lists of labels, each ended by HL_NO_ID */
	HL_VEC(struct bundle) bundles;
	HL_VEC(uint32_t) bundle_of_label; /* its index + 1; all zero between nodes */
	HL_VEC(struct pending) pending;
};

static struct hl_weight negated(struct hl_weight weight)
{
	return (struct hl_weight){ -weight.samples, -weight.period };
}

static bool add_strand(struct hl_tree_builder *builder, enum strand_kind kind, uint32_t at,
		       struct hl_weight weight)
{
	return hl_vec_push(&builder->moved, (struct strand){ weight, at, kind });
}

/* Lists the calls that lead to an ending. `*outermost` is the place in that list of the first call of
 * the ending's own row, or HL_NO_ID if there is none. */
static struct hl_error *list_path(struct hl_tree_builder *builder, uint32_t ending, uint32_t *start,
				  uint32_t *outermost)
{
	const struct hl_context *contexts = builder->contexts;
	size_t length = 0;
	for (uint32_t at = contexts[ending].parent; contexts[at].label != HL_NO_ID; at = contexts[at].parent)
		length++;
	HL_TRY_ALLOC(builder->paths.count + length < HL_NO_ID &&
		     hl_vec_reserve(&builder->paths, builder->paths.count + length + 1));
	*start = (uint32_t)builder->paths.count;
	*outermost = HL_NO_ID;
	builder->paths.count += length + 1;

	uint32_t place = *start + (uint32_t)length;
	builder->paths.items[place] = HL_NO_ID;
	for (uint32_t at = contexts[ending].parent; place > *start; at = contexts[at].parent) {
		builder->paths.items[--place] = contexts[at].label;
		if (contexts[at].row == contexts[ending].row)
			*outermost = place;
	}
	return NULL;
}

static struct hl_error *start_inwards(struct hl_tree_builder *builder, uint32_t index,
				      const struct hl_tree_options *options)
{
	const struct hl_context *context = &builder->contexts[index];
	if (context->label != HL_NO_ID) {
		if (context->enclosing == HL_NO_ID && !options->self_only)
			HL_TRY_ALLOC(add_strand(builder, SUBTREE, index, context->total));
		return NULL;
	}
	bool is_in_subtree = context->enclosing != HL_NO_ID && !options->self_only;
	if (is_in_subtree && options->shape == HL_TREE_CALLEES)
		return NULL;

	uint32_t start, outermost;
	HL_TRY(list_path(builder, index, &start, &outermost));
	if (options->shape == HL_TREE_CALLEES)
		start = outermost != HL_NO_ID ? outermost : (uint32_t)builder->paths.count - 1;
	HL_TRY_ALLOC(add_strand(builder, LISTED, start, context->total));
	if (is_in_subtree)
		HL_TRY_ALLOC(add_strand(builder, LISTED, outermost, negated(context->total)));
	return NULL;
}

/* Each stack starts from the innermost of the row's contexts on it. */
static struct hl_error *start_outwards(struct hl_tree_builder *builder, uint32_t first,
				       const struct hl_tree_options *options)
{
	const struct hl_context *contexts = builder->contexts;
	HL_AUTO_MAP HL_MAP(struct hl_weight) further_in = { 0 };
	/* The row's list gives descendants before their ancestors. */
	for (uint32_t at = first; at != HL_NO_ID; at = contexts[at].next_in_row) {
		bool is_ending = contexts[at].label == HL_NO_ID;
		if (options->self_only && !is_ending)
			continue;
		struct hl_weight weight = contexts[at].total;
		if (!options->self_only && contexts[at].enclosing != HL_NO_ID) {
			if (is_ending && options->shape == HL_TREE_CALLERS)
				continue;
			struct hl_weight *taken = hl_map_insert(&further_in, contexts[at].enclosing);
			HL_TRY_ALLOC(taken);
			hl_weight_add(taken, weight);
		}
		const struct hl_weight *taken = hl_map_find(&further_in, at);
		if (taken)
			hl_weight_add(&weight, negated(*taken));
		if (weight.samples)
			HL_TRY_ALLOC(
				add_strand(builder, OUTWARD, is_ending ? contexts[at].parent : at, weight));
	}
	return NULL;
}

static bool goes_outwards(const struct hl_tree_options *options)
{
	return options->shape == HL_TREE_CALLERS || options->shape == HL_TREE_BOTTOM_UP;
}

static struct hl_error *start_row(struct hl_tree_builder *builder, const struct hl_row *row,
				  const struct hl_tree_options *options)
{
	uint32_t first = builder->table->contexts->first_in_row.items[row->id];
	if (goes_outwards(options))
		return start_outwards(builder, first, options);
	for (uint32_t at = first; at != HL_NO_ID; at = builder->contexts[at].next_in_row)
		HL_TRY(start_inwards(builder, at, options));
	return NULL;
}

static struct hl_error *move_on(struct hl_tree_builder *builder, struct strand strand)
{
	const struct hl_context *contexts = builder->contexts;
	if (strand.kind != SUBTREE) {
		uint32_t next = strand.kind == LISTED ? strand.at + 1 : contexts[strand.at].parent;
		HL_TRY_ALLOC(add_strand(builder, strand.kind, next, strand.weight));
		return NULL;
	}
	for (uint32_t at = contexts[strand.at].first_child; at != HL_NO_ID; at = contexts[at].next_sibling)
		HL_TRY_ALLOC(add_strand(builder, SUBTREE, at, contexts[at].total));
	return NULL;
}

static struct hl_error *start_all(struct hl_tree_builder *builder, const struct hl_tree_options *options)
{
	const struct hl_context_tree *tree = builder->table->contexts;
	if (goes_outwards(options)) {
		const struct hl_tree_options sampled = { .self_only = true };
		hl_vec_foreach (first, &tree->first_in_row)
			HL_TRY(start_outwards(builder, *first, &sampled));
		return NULL;
	}
	hl_vec_foreach (root, &tree->roots) {
		if (!root->column)
			HL_TRY(move_on(builder, (struct strand){ .at = root->node, .kind = SUBTREE }));
	}
	return NULL;
}

/* HL_NO_ID where the strand has ended. */
static uint32_t label_of(const struct hl_tree_builder *builder, const struct strand *strand)
{
	return strand->kind == LISTED ? builder->paths.items[strand->at]
				      : builder->contexts[strand->at].label;
}

static struct hl_error *bundle_strands(struct hl_tree_builder *builder, struct hl_weight *ending)
{
	builder->bundles.count = 0;
	hl_vec_foreach (strand, &builder->moved) {
		uint32_t label = label_of(builder, strand);
		if (label == HL_NO_ID) {
			hl_weight_add(ending, strand->weight);
			continue;
		}
		uint32_t *known = &builder->bundle_of_label.items[label];
		if (!*known) {
			HL_TRY_ALLOC(hl_vec_push(&builder->bundles, (struct bundle){ .label = label }));
			*known = (uint32_t)builder->bundles.count;
		}
		struct bundle *bundle = &builder->bundles.items[*known - 1];
		hl_weight_add(&bundle->total, strand->weight);
		bundle->strand_count++;
	}
	return NULL;
}

static int compare_bundles(const void *left, const void *right, void *context)
{
	const struct hl_table *table = context;
	const struct bundle *a = left;
	const struct bundle *b = right;
	if (a->total.period != b->total.period)
		return HL_COMPARE(b->total.period, a->total.period);
	const struct hl_place *const *labels = table->contexts->labels.items;
	return hl_call_compare(table, labels[a->label], labels[b->label]);
}

/* Leaves the bundles that are heavy enough, in order, and only those in `bundle_of_label`. */
static void choose_bundles(struct hl_tree_builder *builder, uint64_t min_period)
{
	size_t kept = 0;
	hl_vec_foreach (bundle, &builder->bundles) {
		builder->bundle_of_label.items[bundle->label] = 0;
		if (bundle->total.samples && bundle->total.period >= min_period)
			builder->bundles.items[kept++] = *bundle;
	}
	builder->bundles.count = kept;
	hl_vec_sort_with(&builder->bundles, compare_bundles, (void *)builder->table);
	for (size_t i = 0; i < kept; i++)
		builder->bundle_of_label.items[builder->bundles.items[i].label] = (uint32_t)i + 1;
}

/* Gives `parent` a child for each bundle of the moved strands, and queues the children. */
static struct hl_error *add_children(struct hl_call_tree *tree, uint32_t parent,
				     const struct hl_tree_options *options)
{
	struct hl_tree_builder *builder = tree->builder;
	struct hl_call_node *node = &tree->nodes.items[parent];
	HL_TRY(bundle_strands(builder, &node->ending));
	uint64_t passed_on = node->total.period - node->ending.period;
	choose_bundles(builder, HL_MAX(options->min_period, hl_share_of(passed_on, options->min_share)));
	node->first_child = (uint32_t)tree->nodes.count;
	node->child_count = (uint32_t)builder->bundles.count;

	HL_TRY_ALLOC(hl_vec_reserve(&builder->strands, builder->strands.count + builder->moved.count));
	hl_vec_foreach (bundle, &builder->bundles) {
		struct hl_call_node child = { builder->table->contexts->labels.items[bundle->label],
					      bundle->total, .label = bundle->label, .parent = parent };
		bundle->next_strand = (uint32_t)builder->strands.count;
		builder->strands.count += bundle->strand_count;
		HL_TRY_ALLOC(hl_vec_push(&builder->pending, (struct pending){ (uint32_t)tree->nodes.count,
									      bundle->next_strand }));
		HL_TRY_ALLOC(hl_vec_push(&tree->nodes, child));
	}
	hl_vec_foreach (strand, &builder->moved) {
		uint32_t label = label_of(builder, strand);
		uint32_t known = label == HL_NO_ID ? 0 : builder->bundle_of_label.items[label];
		if (known)
			builder->strands.items[builder->bundles.items[known - 1].next_strand++] = *strand;
	}
	hl_vec_foreach (bundle, &builder->bundles)
		builder->bundle_of_label.items[bundle->label] = 0;
	builder->moved.count = 0;
	return NULL;
}

static struct hl_error *grow(struct hl_call_tree *tree, const struct hl_row *row,
			     const struct hl_tree_options *options)
{
	struct hl_tree_builder *builder = tree->builder;
	HL_TRY(row ? start_row(builder, row, options) : start_all(builder, options));
	struct hl_call_node root = { .label = HL_NO_ID, .parent = HL_NO_ID };
	hl_vec_foreach (strand, &builder->moved)
		hl_weight_add(&root.total, strand->weight);
	HL_TRY_ALLOC(hl_vec_push(&tree->nodes, root));
	HL_TRY(add_children(tree, 0, options));

	while (builder->pending.count) {
		struct pending next = builder->pending.items[--builder->pending.count];
		for (size_t i = next.first_strand; i < builder->strands.count; i++)
			HL_TRY(move_on(builder, builder->strands.items[i]));
		builder->strands.count = next.first_strand;
		HL_TRY(add_children(tree, next.node, options));
	}
	return NULL;
}

struct hl_error *hl_call_tree_build(struct hl_call_tree *tree, const struct hl_table *table,
				    const struct hl_row *row, const struct hl_tree_options *options)
{
	if (!tree->builder)
		HL_TRY_ALLOC(tree->builder = calloc(1, sizeof *tree->builder));
	struct hl_tree_builder *builder = tree->builder;
	builder->table = table;
	builder->contexts = table->contexts->nodes.items;
	builder->paths.count = tree->nodes.count = 0;
	HL_TRY_ALLOC(hl_vec_resize(&builder->bundle_of_label, table->contexts->labels.count));

	struct hl_error *error = grow(tree, row, options);
	if (error)
		hl_call_tree_deinit(tree);
	return error;
}

void hl_call_tree_deinit(struct hl_call_tree *tree)
{
	struct hl_tree_builder *builder = HL_TAKE(tree->builder);
	hl_vec_deinit(&tree->nodes);
	if (!builder)
		return;
	hl_vec_deinit(&builder->strands);
	hl_vec_deinit(&builder->moved);
	hl_vec_deinit(&builder->paths);
	hl_vec_deinit(&builder->bundles);
	hl_vec_deinit(&builder->bundle_of_label);
	hl_vec_deinit(&builder->pending);
	free(builder);
}

static uint64_t offset_of(const struct hl_table *table, const struct hl_place *place)
{
	return hl_frames_get(table->frames, place->frame).offset.v;
}

/* perf's order, which is by falling address. */
int hl_call_compare(const struct hl_table *table, const struct hl_place *a, const struct hl_place *b)
{
	int order = strcmp(a->function->dso, b->function->dso);
	if (!order)
		order = HL_COMPARE(offset_of(table, b), offset_of(table, a));
	return order ? order : strcmp(a->function->name, b->function->name);
}

void hl_call_write(const struct hl_table *table, const struct hl_place *place, struct hl_out *out)
{
	const struct hl_function *function = place->function;
	enum hl_call_identity calls = table->options.calls;
	if (!function->is_named) {
		bool is_exact = calls == HL_CALLS_BY_ADDRESS || !function->symbol.size;
		uint64_t address = is_exact ? offset_of(table, place) : function->symbol.start.v;
		hl_out_str(out, address ? "0x" : ""); /* as perf writes a null frame */
		hl_out_hex(out, address, 0);
		return;
	}
	hl_out_text(out, function->name);
	if (calls != HL_CALLS_BY_FUNCTION && place->file) {
		hl_out_char(out, ' ');
		hl_out_text(out, hl_base_name(place->file));
		hl_out_char(out, ':');
		hl_out_unsigned(out, place->line, 0);
	} else if (calls == HL_CALLS_BY_ADDRESS) {
		hl_out_str(out, " +");
		hl_out_unsigned(out, offset_of(table, place) - function->symbol.start.v, 0);
	}
	if (function->is_inlined)
		hl_out_str(out, HL_INLINED_SUFFIX);
}
