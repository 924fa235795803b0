#include "view/tui/model/outline.h"

#include "base/text.h"

/* Unfolding everything stops at calls below this share of the whole, or the list would be endless. */
#define MIN_SHARE_UNFOLDED 0.005

enum { MODE_MARK_SIZE = sizeof "[.] " - 1 };

static uint64_t mix(uint64_t hash, uint64_t value)
{
	return hl_hash_u64(hash * 31 + value + 1);
}

static uint64_t mix_text(uint64_t hash, const struct hl_out *text)
{
	for (size_t i = 0; i < text->size; i++)
		hash = hash * 131 + (unsigned char)text->data[i];
	return hl_hash_u64(hash);
}

static enum hl_sort_key choose_main_key(const struct hl_sort_keys *keys)
{
	static const enum hl_sort_key preferred[] = { HL_SORT_SYMBOL, HL_SORT_SYMBOL_FROM, HL_SORT_SRCLINE };
	for (size_t i = 0; i < HL_COUNT_OF(preferred); i++) {
		if (hl_sort_keys_have(keys, preferred[i]))
			return preferred[i];
	}
	return keys->items[0];
}

/* Adds one key's value to the identity of each row, and gives the key a column if that would say something.
 */
static struct hl_error *load_key(struct hl_outline *outline, enum hl_sort_key key)
{
	HL_AUTO_OUT struct hl_out text = { 0 };
	struct hl_outline_column column = { key };
	bool varies = key == HL_SORT_DSO || key == HL_SORT_SYMBOL_TO;
	uint64_t first_hash = 0;
	hl_vec_foreach (row, &outline->rows) {
		text.size = 0;
		hl_row_key_write(&row->row->key, key, &text);
		HL_TRY_ALLOC(hl_out_string(&text));
		uint64_t hash = mix_text(0, &text);
		row->identity = mix(row->identity, hash);
		if (row == outline->rows.items)
			first_hash = hash;
		varies |= hash != first_hash;
		column.width = HL_MAX(column.width, text.size);
		if (key != outline->main_key)
			continue;
		const struct hl_function *function = hl_row_key_function(&row->row->key, key);
		if (function)
			row->identity = mix(row->identity, function->id);
		HL_TRY_ALLOC(row->name = hl_arena_strdup(&outline->arena,
							 text.data + (function ? MODE_MARK_SIZE : 0)));
	}
	if (varies && key != outline->main_key)
		HL_TRY_ALLOC(hl_vec_push(&outline->columns, column));
	return NULL;
}

struct hl_error *hl_outline_load(struct hl_outline *outline, struct hl_focus *focus)
{
	outline->rows.count = outline->sorted.count = outline->columns.count = 0;
	outline->most_self = 0;
	hl_arena_deinit(&outline->arena);
	HL_TRY(hl_focus_table(focus, &outline->table));
	if (outline->table) {
		const struct hl_sort_keys *keys = &outline->table->options.keys;
		outline->main_key = choose_main_key(keys);
		hl_vec_foreach (row, &outline->table->rows) {
			HL_TRY_ALLOC(hl_vec_push(&outline->rows, (struct hl_outline_row){ *row }));
			outline->most_self = HL_MAX(outline->most_self, (*row)->costs->self.period);
		}
		/* A branch's target comes before the other columns. */
		if (hl_sort_keys_have(keys, HL_SORT_SYMBOL_TO))
			HL_TRY(load_key(outline, HL_SORT_SYMBOL_TO));
		for (uint32_t i = keys->count; i--;) {
			if (keys->items[i] != HL_SORT_SYMBOL_TO)
				HL_TRY(load_key(outline, keys->items[i]));
		}
	}
	return hl_outline_arrange(outline, focus);
}

void hl_outline_deinit(struct hl_outline *outline)
{
	hl_vec_deinit(&outline->columns);
	hl_vec_deinit(&outline->lines);
	hl_vec_deinit(&outline->rows);
	hl_vec_deinit(&outline->sorted);
	hl_vec_deinit(&outline->unlisted);
	hl_map_deinit(&outline->folds);
	hl_call_tree_deinit(&outline->tree);
	hl_arena_deinit(&outline->arena);
}

const struct hl_outline_line *hl_outline_selected(const struct hl_outline *outline)
{
	return outline->lines.count ? &outline->lines.items[outline->scroll.selected] : NULL;
}

const struct hl_function *hl_outline_function(const struct hl_outline_line *line)
{
	const struct hl_row_key *key = &line->row->row->key;
	if (line->node)
		return line->node->place->function;
	return key->source.function ? key->source.function : key->code.function;
}

const char *hl_outline_dso(const struct hl_outline_line *line)
{
	const struct hl_function *function = hl_outline_function(line);
	return function ? function->dso : line->row->row->key.code.dso;
}

static struct hl_error *build_tree(struct hl_outline *outline, struct hl_outline_row *row)
{
	struct hl_tree_options options = {
		.shape = outline->shows_callees ? HL_TREE_CALLEES : HL_TREE_CALLERS,
		.min_period = hl_share_of(row->row->costs->total.period, outline->min_share),
	};
	HL_TRY(hl_call_tree_build(&outline->tree, outline->table, row->row, &options));
	HL_TRY_ALLOC(row->nodes = hl_arena_copy(&outline->arena, outline->tree.nodes.items,
						outline->tree.nodes.count * sizeof *row->nodes));
	return NULL;
}

/* The node whose children are unfolded from a line. A row's tree begins with the row's own function, which
 * need not be said twice. */
static const struct hl_call_node *fork_of(const struct hl_outline_line *line)
{
	if (line->node)
		return line->node;
	const struct hl_call_node *root = line->row->nodes;
	const struct hl_call_node *first = &line->row->nodes[root->first_child];
	return root->child_count == 1 && first->place->function == hl_outline_function(line) ? first : root;
}

static bool opens_with_all(const struct hl_outline *outline, const struct hl_outline_line *line)
{
	uint64_t period = line->node ? line->node->total.period : line->row->row->costs->total.period;
	return outline->is_all_open &&
	       period >= hl_share_of(outline->table->totals->period, MIN_SHARE_UNFOLDED);
}

static enum hl_fold fold_of(const struct hl_outline *outline, const struct hl_outline_line *line)
{
	if (!outline->table->options.trees || (line->row->nodes && !fork_of(line)->child_count))
		return HL_FOLD_NONE;
	const enum hl_fold *chosen = hl_map_find(&outline->folds, line->identity);
	if (chosen)
		return *chosen;
	/* A row's own line waits for hl_outline_reveal(). */
	return line->continues || (line->node && opens_with_all(outline, line)) ? HL_FOLD_OPEN
										: HL_FOLD_CLOSED;
}

/* Queues the lines that are unfolded from `line`, so that the first comes off first. */
static struct hl_error *queue_children(struct hl_outline *outline, const struct hl_outline_line *line)
{
	if (!line->row->nodes)
		HL_TRY(build_tree(outline, line->row));
	const struct hl_call_node *fork = fork_of(line);
	for (uint32_t i = fork->child_count; i--;) {
		const struct hl_call_node *node = &line->row->nodes[fork->first_child + i];
		struct hl_outline_line child = {
			.row = line->row,
			.node = node,
			.identity = mix(line->identity,
					hl_pair_key(outline->shows_callees, node->place->function->id)),
			.continues = node->total.samples == fork->total.samples,
		};
		if (outline->table->options.calls != HL_CALLS_BY_FUNCTION)
			child.identity = mix(child.identity, node->place->frame);
		child.indent = line->indent + !(child.continues && line->node);
		HL_TRY_ALLOC(hl_vec_push(&outline->unlisted, child));
	}
	return NULL;
}

static struct hl_error *list_row(struct hl_outline *outline, struct hl_outline_row *row)
{
	outline->unlisted.count = 0;
	struct hl_outline_line line = { row, .identity = row->identity };
	for (;; line = outline->unlisted.items[--outline->unlisted.count]) {
		line.fold = fold_of(outline, &line);
		if (line.fold == HL_FOLD_OPEN)
			HL_TRY(queue_children(outline, &line));
		HL_TRY_ALLOC(hl_vec_push(&outline->lines, line));
		if (!outline->unlisted.count)
			return NULL;
	}
}

/* The selection stays with its line if that is still there, unless it was at the very top. */
static struct hl_error *list_lines(struct hl_outline *outline)
{
	struct hl_scroll *scroll = &outline->scroll;
	uint64_t selected = scroll->selected ? outline->lines.items[scroll->selected].identity : 0;
	outline->lines.count = scroll->selected = 0;
	hl_vec_foreach (row, &outline->sorted) {
		if ((*row)->is_shown)
			HL_TRY(list_row(outline, *row));
	}
	scroll->count = outline->lines.count;
	size_t at = 0;
	while (selected && at < scroll->count && outline->lines.items[at].identity != selected)
		at++;
	hl_scroll_jump(scroll, at < scroll->count ? at : 0);
	return NULL;
}

/* Rows that are equal stay in the table's order, which is by total. */
static int compare_rows(const void *left, const void *right, void *order)
{
	const struct hl_outline_row *a = *(struct hl_outline_row *const *)left;
	const struct hl_outline_row *b = *(struct hl_outline_row *const *)right;
	int result = *(enum hl_outline_order *)order == HL_ORDER_NAME
			     ? strcmp(a->name, b->name)
			     : HL_COMPARE(b->row->costs->self.period, a->row->costs->self.period);
	return result ? result : HL_COMPARE(a, b);
}

static bool is_shown(const struct hl_outline *outline, const struct hl_focus *focus,
		     struct hl_outline_row *row)
{
	const struct hl_outline_line line = { row };
	return hl_percent(row->row->costs->total.period, outline->table->totals->period) >=
		       outline->min_percent &&
	       hl_focus_includes(focus, hl_outline_dso(&line), hl_outline_function(&line)) &&
	       (!outline->filter || strcasestr(row->name, outline->filter));
}

static struct hl_error *sort_rows(struct hl_outline *outline)
{
	outline->sorted.count = 0;
	outline->sorted_by = outline->order;
	hl_vec_foreach (row, &outline->rows)
		HL_TRY_ALLOC(hl_vec_push(&outline->sorted, row));
	if (outline->order != HL_ORDER_TOTAL)
		hl_vec_sort_with(&outline->sorted, compare_rows, &outline->order);
	return NULL;
}

struct hl_error *hl_outline_arrange(struct hl_outline *outline, const struct hl_focus *focus)
{
	if (!outline->sorted.count || outline->sorted_by != outline->order)
		HL_TRY(sort_rows(outline));
	outline->shown_rows = 0;
	outline->shown_self = (struct hl_weight){ 0 };
	hl_vec_foreach (row, &outline->rows) {
		row->is_shown = is_shown(outline, focus, row);
		outline->shown_rows += row->is_shown;
		if (row->is_shown)
			hl_weight_add(&outline->shown_self, row->row->costs->self);
	}
	return list_lines(outline);
}

struct hl_error *hl_outline_fold(struct hl_outline *outline, enum hl_fold fold, bool deeply)
{
	const struct hl_outline_line *selected = hl_outline_selected(outline);
	if (!selected || selected->fold == HL_FOLD_NONE)
		return NULL;
	outline->unlisted.count = 0;
	for (struct hl_outline_line line = *selected;;
	     line = outline->unlisted.items[--outline->unlisted.count]) {
		enum hl_fold *chosen = hl_map_insert(&outline->folds, line.identity);
		HL_TRY_ALLOC(chosen);
		*chosen = fold;
		if (deeply)
			HL_TRY(queue_children(outline, &line));
		if (!outline->unlisted.count)
			return list_lines(outline);
	}
}

static void select_row_line(struct hl_outline *outline)
{
	while (outline->lines.count && hl_outline_selected(outline)->node)
		outline->scroll.selected--;
}

struct hl_error *hl_outline_fold_all(struct hl_outline *outline, enum hl_fold fold)
{
	select_row_line(outline);
	hl_map_deinit(&outline->folds);
	outline->is_all_open = fold == HL_FOLD_OPEN;
	return list_lines(outline);
}

struct hl_error *hl_outline_reveal(struct hl_outline *outline, int height)
{
	struct hl_scroll *scroll = &outline->scroll;
	hl_scroll_fit(scroll, outline->lines.count, height);
	for (size_t at = scroll->top; at < hl_scroll_bottom(scroll); at++) {
		const struct hl_outline_line *line = &outline->lines.items[at];
		if (line->fold != HL_FOLD_CLOSED || !opens_with_all(outline, line) ||
		    hl_map_find(&outline->folds, line->identity))
			continue;
		enum hl_fold *chosen = hl_map_insert(&outline->folds, line->identity);
		HL_TRY_ALLOC(chosen);
		*chosen = HL_FOLD_OPEN;
		HL_TRY(list_lines(outline));
		at = scroll->top - 1;
	}
	return NULL;
}

bool hl_outline_select_parent(struct hl_outline *outline)
{
	const struct hl_outline_line *line = hl_outline_selected(outline);
	if (!line || !line->node)
		return false;
	/* The head of a run of calls that continue one another stands for them all. */
	uint32_t indent = line->indent - !line->continues;
	do
		line--;
	while (line->node && (line->indent > indent || line->continues));
	hl_scroll_jump(&outline->scroll, (size_t)(line - outline->lines.items));
	return true;
}

struct hl_error *hl_outline_turn(struct hl_outline *outline)
{
	select_row_line(outline);
	outline->shows_callees = !outline->shows_callees;
	hl_vec_foreach (row, &outline->rows)
		row->nodes = NULL;
	return list_lines(outline);
}
