#include "view/text/call_graph.h"

#include "view/text/percent.h"

enum { MARGIN = 12, TRUNK_INDENT = 3, LEVEL_INDENT = 11, FLAT_VALUE_INDENT = 11, FLAT_CALL_INDENT = 16 };

struct text_span {
	size_t start, size;
};

/* A fork of the tree whose children are being printed. */
struct fork {
	uint32_t next, end; /* children */
	uint32_t last;	    /* the child after which the fork's vertical line stops, or HL_NO_ID */
	struct hl_weight whole, unprinted;
	size_t indent; /* where that line is in `prefix` */
};

struct hl_graph_printer {
	const struct hl_table *table;
	const struct hl_graph_style *style;
	struct hl_out *out;
	struct hl_call_tree tree;
	struct hl_out names;		     /* each is formatted once */
	HL_VEC(struct text_span) name_spans; /* by label */
	struct hl_out prefix;		     /* the vertical lines to the left */
	HL_VEC(struct fork) forks;
	HL_VEC(uint32_t) stack_ends, path;
};

struct hl_error *hl_graph_printer_create(const struct hl_table *table, const struct hl_graph_style *style,
					 struct hl_graph_printer **out)
{
	HL_TRY_ALLOC(*out = calloc(1, sizeof **out));
	(*out)->table = table;
	(*out)->style = style;
	return NULL;
}

void hl_graph_printer_destroy(struct hl_graph_printer *printer)
{
	if (!printer)
		return;
	hl_call_tree_deinit(&printer->tree);
	hl_out_deinit(&printer->names);
	hl_out_deinit(&printer->prefix);
	hl_vec_deinit(&printer->name_spans);
	hl_vec_deinit(&printer->forks);
	hl_vec_deinit(&printer->stack_ends);
	hl_vec_deinit(&printer->path);
	free(printer);
}

static struct hl_error *format_names(struct hl_graph_printer *printer)
{
	hl_vec_foreach (node, &printer->tree.nodes) {
		if (!node->place)
			continue;
		if (node->label >= printer->name_spans.count)
			HL_TRY_ALLOC(hl_vec_resize(&printer->name_spans, (size_t)node->label + 1));
		struct text_span *span = &printer->name_spans.items[node->label];
		if (span->size)
			continue;
		span->start = printer->names.size;
		hl_call_write(printer->table, node->place, &printer->names);
		if (printer->style->history)
			hl_branch_history_describe(printer->style->history, node->place->frame,
						   &printer->names);
		span->size = printer->names.size - span->start;
	}
	HL_TRY_ALLOC(hl_out_string(&printer->names));
	return NULL;
}

static void print_name(struct hl_graph_printer *printer, const struct hl_call_node *node, char ending)
{
	struct text_span span = printer->name_spans.items[node->label];
	hl_out_bytes(printer->out, printer->names.data + span.start, span.size);
	hl_out_char(printer->out, ending);
}

static void print_value(struct hl_graph_printer *printer, struct hl_weight part, struct hl_weight whole)
{
	if (printer->style->value == HL_GRAPH_PERCENT)
		hl_out_percent(printer->out, hl_percent(part.period, whole.period), 0);
	else
		hl_out_unsigned(printer->out,
				printer->style->value == HL_GRAPH_COUNT ? part.samples : part.period, 0);
}

/* The only child of `node` if every stack goes on to it; otherwise NULL. */
static const struct hl_call_node *continuation(const struct hl_graph_printer *printer,
					       const struct hl_call_node *node)
{
	if (node->child_count != 1)
		return NULL;
	const struct hl_call_node *child = &printer->tree.nodes.items[node->first_child];
	return child->total.samples == node->total.samples ? child : NULL;
}

static void print_prefix(struct hl_graph_printer *printer, size_t size)
{
	hl_out_bytes(printer->out, printer->prefix.data, size);
}

static bool is_fractal(const struct hl_graph_printer *printer)
{
	return printer->style->layout == HL_GRAPH_FRACTAL;
}

static struct hl_weight minus(struct hl_weight a, struct hl_weight b)
{
	return (struct hl_weight){ a.samples - b.samples, a.period - b.period };
}

/* `passed_on` is what the children's shares refer to in a fractal. */
static struct hl_error *open_fork(struct hl_graph_printer *printer, const struct hl_call_node *node,
				  struct hl_weight passed_on)
{
	if (!node->child_count)
		return NULL;
	uint64_t limit = printer->style->max_entries;
	uint32_t count = limit && limit < node->child_count ? (uint32_t)limit : node->child_count;
	struct fork fork = {
		.next = node->first_child,
		.end = node->first_child + count,
		.whole = is_fractal(printer) ? passed_on : printer->table->totals[0],
		.indent = printer->prefix.size,
	};
	if (is_fractal(printer)) {
		fork.unprinted = passed_on;
		for (uint32_t child = fork.next; child < fork.end; child++)
			fork.unprinted = minus(fork.unprinted, printer->tree.nodes.items[child].total);
	}
	fork.last = fork.unprinted.period ? HL_NO_ID : node->first_child + node->child_count - 1;
	hl_out_char(&printer->prefix, '|');
	hl_out_repeat(&printer->prefix, ' ', LEVEL_INDENT - 1);
	HL_TRY_ALLOC(hl_out_string(&printer->prefix) && hl_vec_push(&printer->forks, fork));
	return NULL;
}

static void print_twig(struct hl_graph_printer *printer, const struct fork *fork, struct hl_weight weight)
{
	print_prefix(printer, fork->indent + 1);
	hl_out_str(printer->out, "--");
	print_value(printer, weight, fork->whole);
	hl_out_str(printer->out, "--");
}

static void close_fork(struct hl_graph_printer *printer)
{
	const struct fork *fork = &printer->forks.items[--printer->forks.count];
	if (fork->unprinted.period) {
		printer->prefix.data[fork->indent] = ' ';
		print_twig(printer, fork, fork->unprinted);
		hl_out_str(printer->out, "[...]\n");
	}
	printer->prefix.size = fork->indent;
}

static struct hl_error *print_next_child(struct hl_graph_printer *printer, struct fork *fork)
{
	const struct hl_call_node *node = &printer->tree.nodes.items[fork->next];
	print_prefix(printer, printer->prefix.size);
	hl_out_char(printer->out, '\n');
	if (fork->next++ == fork->last)
		printer->prefix.data[fork->indent] = ' ';
	print_twig(printer, fork, node->total);
	print_name(printer, node, '\n');
	for (const struct hl_call_node *next; (next = continuation(printer, node)); node = next) {
		print_prefix(printer, printer->prefix.size);
		print_name(printer, next, '\n');
	}
	return open_fork(printer, node, minus(node->total, node->ending));
}

/* Prints the calls that all of the row's stacks begin with. Returns the last, or else the root. */
static const struct hl_call_node *print_trunk(struct hl_graph_printer *printer)
{
	const struct hl_call_node *node = printer->tree.nodes.items;
	const struct hl_sort_keys *keys = &printer->table->options.keys;
	uint64_t limit = printer->style->max_entries;
	uint64_t printed = 0;
	for (const struct hl_call_node *next; (next = continuation(printer, node)); node = next) {
		bool repeats_row = !node->place && keys->count && keys->items[0] == HL_SORT_SYMBOL;
		if (repeats_row || (limit && printed == limit))
			continue;
		print_prefix(printer, printer->prefix.size);
		if (!printed++) {
			hl_out_str(printer->out, "|\n");
			print_prefix(printer, printer->prefix.size);
			hl_out_str(printer->out, "---");
			printer->prefix.size += TRUNK_INDENT;
		}
		print_name(printer, next, '\n');
	}
	return node;
}

static struct hl_error *print_tree(struct hl_graph_printer *printer)
{
	printer->prefix.size = printer->forks.count = 0;
	hl_out_repeat(&printer->prefix, ' ', MARGIN + TRUNK_INDENT);
	HL_TRY_ALLOC(hl_out_string(&printer->prefix));
	printer->prefix.size = MARGIN;

	const struct hl_call_node *trunk = print_trunk(printer);
	if (printer->prefix.size == MARGIN && !trunk->child_count)
		return NULL;
	HL_TRY(open_fork(printer, trunk, trunk->total));
	while (printer->forks.count) {
		struct fork *fork = &hl_vec_last(&printer->forks);
		if (fork->next == fork->end)
			close_fork(printer);
		else
			HL_TRY(print_next_child(printer, fork));
	}
	hl_out_char(printer->out, '\n');
	return NULL;
}

/* Heaviest first; then in the order of the calls at which they part, with a longer stack before its
 * beginning. */
static int compare_stacks(const void *left, const void *right, void *context)
{
	const struct hl_graph_printer *printer = context;
	const struct hl_call_node *nodes = printer->tree.nodes.items;
	uint32_t a = *(const uint32_t *)left;
	uint32_t b = *(const uint32_t *)right;
	if (nodes[a].ending.period != nodes[b].ending.period)
		return HL_COMPARE(nodes[b].ending.period, nodes[a].ending.period);
	while (nodes[a].parent != nodes[b].parent) {
		if (nodes[a].parent == b || nodes[b].parent == a)
			return HL_COMPARE(b, a);
		if (a > b)
			a = nodes[a].parent;
		else
			b = nodes[b].parent;
	}
	return hl_call_compare(printer->table, nodes[a].place, nodes[b].place);
}

static struct hl_error *print_stack(struct hl_graph_printer *printer, uint32_t end)
{
	const struct hl_call_node *nodes = printer->tree.nodes.items;
	bool is_flat = printer->style->layout == HL_GRAPH_FLAT;
	printer->path.count = 0;
	for (uint32_t at = end; at; at = nodes[at].parent)
		HL_TRY_ALLOC(hl_vec_push(&printer->path, at));

	hl_out_repeat(printer->out, ' ', is_flat ? FLAT_VALUE_INDENT : 0);
	print_value(printer, nodes[end].ending, printer->table->totals[0]);
	hl_out_char(printer->out, is_flat ? '\n' : ' ');
	for (size_t i = printer->path.count; i--;) {
		hl_out_repeat(printer->out, ' ', is_flat ? FLAT_CALL_INDENT : 0);
		print_name(printer, &nodes[printer->path.items[i]], is_flat || !i ? '\n' : ';');
	}
	if (is_flat)
		hl_out_char(printer->out, '\n');
	return NULL;
}

static struct hl_error *print_stacks(struct hl_graph_printer *printer, uint64_t min_period)
{
	printer->stack_ends.count = 0;
	for (uint32_t at = 1; at < printer->tree.nodes.count; at++) {
		struct hl_weight ending = printer->tree.nodes.items[at].ending;
		if (ending.samples && ending.period >= min_period)
			HL_TRY_ALLOC(hl_vec_push(&printer->stack_ends, at));
	}
	size_t count = printer->stack_ends.count;
	hl_vec_sort_with(&printer->stack_ends, compare_stacks, printer);
	if (printer->style->max_entries && printer->style->max_entries < count)
		count = (size_t)printer->style->max_entries;
	for (size_t i = 0; i < count; i++)
		HL_TRY(print_stack(printer, printer->stack_ends.items[i]));
	return NULL;
}

double hl_graph_min_row_share(const struct hl_graph_style *style)
{
	return style->layout == HL_GRAPH_FRACTAL ? 0 : style->min_percent / 100;
}

struct hl_error *hl_graph_print(struct hl_graph_printer *printer, const struct hl_row *row,
				struct hl_out *out)
{
	const struct hl_table *table = printer->table;
	struct hl_tree_options options = {
		.shape = table->options.innermost_first ? HL_TREE_BOTTOM_UP : HL_TREE_TOP_DOWN,
		.self_only = !table->options.children,
		.min_period = hl_share_of(table->totals[0].period, hl_graph_min_row_share(printer->style)),
		.min_share = is_fractal(printer) ? printer->style->min_percent / 100 : 0,
	};
	if (row->costs[0].total.period < options.min_period)
		return NULL;

	printer->out = out;
	HL_TRY(hl_call_tree_build(&printer->tree, table, row, &options));
	HL_TRY(format_names(printer));
	if (printer->style->layout == HL_GRAPH_FLAT || printer->style->layout == HL_GRAPH_FOLDED)
		return print_stacks(printer, options.min_period);
	return print_tree(printer);
}
