#include "profile/row_costs.h"

#include "profile/branches.h"
#include "profile/context_tree.h"
#include "profile/row_keys.h"
#include "profile/tally_groups.h"

/* One call of a stack, as both the trees and the rows tell it from others. */
struct step {
	uint32_t id;
	uint32_t label; /* HL_NO_ID for the end of a stack */
	uint32_t code;
};

/* What was worked out for a frame when it was first met. */
struct frame_steps {
	uint32_t first, count; /* in `steps`, outermost first; no count means not yet */
	struct step ending;    /* for stacks that were sampled here */
	bool has_ending;
	enum { UNTRIED, HAS_ONLY_CODE, LACKS_ONLY_CODE } verdict;
};

struct counting {
	struct hl_table *table;
	const struct hl_section *section;
	struct hl_row_keys keys;
	HL_VEC(struct frame_steps) frames;
	HL_VEC(struct step) steps;
	uint32_t only_code; /* the number of the option's */
	struct hl_interner step_ids, labels;
	HL_MAP(struct hl_row *) rows;  /* by (context, code) */
	HL_MAP(uint32_t) branch_codes; /* numbers the pairs of a branch's codes, from 1 */
	HL_MAP(uint32_t) roots;	       /* by (context, column): the node + 1 */
};

static void counting_deinit(struct counting *counting)
{
	hl_row_keys_deinit(&counting->keys);
	hl_vec_deinit(&counting->frames);
	hl_vec_deinit(&counting->steps);
	hl_interner_deinit(&counting->step_ids);
	hl_interner_deinit(&counting->labels);
	hl_map_deinit(&counting->rows);
	hl_map_deinit(&counting->branch_codes);
	hl_map_deinit(&counting->roots);
}

static struct hl_row *add_row(struct counting *counting, uint32_t context, uint32_t code)
{
	struct hl_table *table = counting->table;
	struct hl_row *row = hl_arena_new(&table->arena, struct hl_row);
	struct hl_cost *costs = hl_arena_calloc(&table->arena, table->column_count, sizeof *costs);
	if (!row || !costs || !hl_vec_push(&table->rows, row))
		return NULL;
	row->key.context = *(const struct hl_context_key *)hl_interner_key(&counting->keys.contexts, context);
	row->key.code = *(const struct hl_code_key *)hl_interner_key(&counting->keys.codes, code);
	row->costs = costs;
	row->id = (uint32_t)table->rows.count - 1;
	return row;
}

/* NULL if memory runs out. */
static struct hl_row *row_for(struct counting *counting, uint32_t context, uint32_t code)
{
	struct hl_row **row = hl_map_insert(&counting->rows, hl_pair_key(context, code));
	if (row && !*row)
		*row = add_row(counting, context, code);
	return row ? *row : NULL;
}

static struct hl_error *number_step(struct counting *counting, struct step *step)
{
	uint32_t key[] = { step->label, step->code };
	step->id = hl_intern(&counting->step_ids, key, sizeof key);
	HL_TRY_ALLOC(step->id != HL_NO_ID);
	return NULL;
}

static struct hl_error *number_label(struct counting *counting, const struct hl_place *place, uint32_t *out)
{
	struct hl_table *table = counting->table;
	uint64_t key[] = { place->function->id, 0, 0 };
	if (table->options.calls != HL_CALLS_BY_FUNCTION) {
		key[1] = (uintptr_t)place->file;
		key[2] = table->options.calls == HL_CALLS_BY_LINE
				 ? place->line
				 : hl_frames_get(table->frames, place->frame).offset.v;
	}
	*out = hl_intern(&counting->labels, key, sizeof key);
	HL_TRY_ALLOC(*out != HL_NO_ID);
	if (*out == table->contexts->labels.count)
		HL_TRY_ALLOC(hl_vec_push(&table->contexts->labels, place));
	return NULL;
}

static struct hl_error *find_steps(struct counting *counting, hl_frame_id frame)
{
	struct hl_places places;
	HL_TRY(hl_names_places(counting->keys.names, frame, &places));
	counting->frames.items[frame].first = (uint32_t)counting->steps.count;
	counting->frames.items[frame].count = places.count;
	for (uint32_t i = places.count; i--;) {
		struct step step = { .code = HL_NO_ID };
		HL_TRY(number_label(counting, &places.items[i], &step.label));
		if (counting->table->options.children)
			HL_TRY(hl_row_keys_call(&counting->keys, &places.items[i], &step.code));
		HL_TRY(number_step(counting, &step));
		HL_TRY_ALLOC(hl_vec_push(&counting->steps, step));
	}
	return NULL;
}

static struct hl_error *find_ending(struct counting *counting, hl_frame_id leaf, struct step *out)
{
	struct frame_steps *known = &counting->frames.items[leaf];
	if (!known->has_ending) {
		known->ending.label = HL_NO_ID;
		HL_TRY(hl_row_keys_sampled(&counting->keys, leaf, &known->ending.code));
		if (counting->table->contexts)
			HL_TRY(number_step(counting, &known->ending));
		known->has_ending = true;
	}
	*out = known->ending;
	return NULL;
}

/* Moves from a node to its child for `step`, which is added if it is new. HL_NO_ID if memory runs out. */
static inline uint32_t descend(struct counting *counting, uint32_t context, uint32_t node,
			       const struct step *step)
{
	struct hl_context_tree *tree = counting->table->contexts;
	uint32_t child = hl_context_find(tree, node, step->id);
	if (HL_LIKELY(child != HL_NO_ID))
		return child;
	if (step->code == HL_NO_ID)
		return hl_context_add(tree, node, step->id, step->label, HL_NO_ID);
	const struct hl_row *row = row_for(counting, context, step->code);
	return row ? hl_context_add(tree, node, step->id, step->label, row->id) : HL_NO_ID;
}

static struct hl_error *find_root(struct counting *counting, uint32_t context, uint32_t column,
				  uint32_t *node)
{
	uint32_t *known = hl_map_insert(&counting->roots, hl_pair_key(context, column));
	HL_TRY_ALLOC(known);
	if (!*known) {
		HL_TRY(hl_context_add_root(counting->table->contexts, column, node));
		*known = *node + 1;
	}
	*node = *known - 1;
	return NULL;
}

static struct hl_error *add_stack(struct counting *counting, const struct hl_tally *tally, uint32_t context,
				  uint32_t column, const struct step *ending)
{
	struct hl_stack stack = hl_profile_stack(counting->keys.profile, tally->stack);
	uint32_t innermost = counting->table->options.leaf_is_apart;
	uint32_t node;
	HL_TRY(find_root(counting, context, column, &node));
	for (uint32_t i = stack.depth; i-- > innermost;) {
		const struct frame_steps *known = &counting->frames.items[stack.frames[i]];
		if (HL_UNLIKELY(!known->count))
			HL_TRY(find_steps(counting, stack.frames[i]));
		const struct step *step = &counting->steps.items[known->first];
		for (const struct step *end = step + known->count; step < end; step++) {
			node = descend(counting, context, node, step);
			HL_TRY_ALLOC(node != HL_NO_ID);
		}
	}
	node = descend(counting, context, node, ending);
	HL_TRY_ALLOC(node != HL_NO_ID);
	hl_weight_add(&counting->table->contexts->nodes.items[node].total, tally->weight);
	return NULL;
}

static struct hl_error *judge_frame(struct counting *counting, hl_frame_id frame)
{
	struct hl_places places;
	HL_TRY(hl_names_places(counting->keys.names, frame, &places));
	uint32_t code = HL_NO_ID;
	for (uint32_t i = 0; i < places.count && code != counting->only_code; i++)
		HL_TRY(hl_row_keys_call(&counting->keys, &places.items[i], &code));
	counting->frames.items[frame].verdict = code == counting->only_code ? HAS_ONLY_CODE : LACKS_ONLY_CODE;
	return NULL;
}

static struct hl_error *count_only_code(struct counting *counting, const struct hl_tally *tally,
					uint32_t context, uint32_t column, bool is_self)
{
	const struct hl_table_options *options = &counting->table->options;
	struct hl_stack stack = hl_profile_stack(counting->keys.profile, tally->stack);
	bool counts = is_self;
	for (uint32_t i = options->leaf_is_apart; options->children && !counts && i < stack.depth; i++) {
		if (counting->frames.items[stack.frames[i]].verdict == UNTRIED)
			HL_TRY(judge_frame(counting, stack.frames[i]));
		counts = counting->frames.items[stack.frames[i]].verdict == HAS_ONLY_CODE;
	}
	if (!counts)
		return NULL;
	struct hl_row *row = row_for(counting, context, counting->only_code);
	HL_TRY_ALLOC(row);
	hl_weight_add(&row->costs[column].total, tally->weight);
	if (is_self)
		hl_weight_add(&row->costs[column].self, tally->weight);
	return NULL;
}

/* `*context` is HL_NO_ID for a tally that the table leaves out. */
static inline struct hl_error *place_tally(struct counting *counting, const struct hl_tally *tally,
					   uint32_t *context, uint32_t *column)
{
	*context = HL_NO_ID;
	*column = hl_section_column(counting->section, tally->event);
	return *column != HL_NO_ID && tally->weight.samples
		       ? hl_row_keys_context(&counting->keys, tally, 0, context)
		       : NULL;
}

static struct hl_error *count_tally(struct counting *counting, const struct hl_tally *tally, uint32_t context,
				    uint32_t column)
{
	struct step ending;
	HL_TRY(find_ending(counting, hl_profile_stack(counting->keys.profile, tally->stack).frames[0],
			   &ending));
	if (counting->table->options.only_code)
		return count_only_code(counting, tally, context, column, ending.code == counting->only_code);
	struct hl_row *row = row_for(counting, context, ending.code);
	HL_TRY_ALLOC(row);
	hl_weight_add(&row->costs[column].self, tally->weight);
	if (counting->table->contexts)
		return add_stack(counting, tally, context, column, &ending);
	hl_weight_add(&row->costs[column].total, tally->weight);
	return NULL;
}

static struct hl_error *count_in_order(struct counting *counting)
{
	hl_vec_foreach (tally, &counting->keys.profile->tallies) {
		uint32_t context, column;
		HL_TRY(place_tally(counting, tally, &context, &column));
		if (context != HL_NO_ID)
			HL_TRY(count_tally(counting, tally, context, column));
	}
	return NULL;
}

static struct hl_error *group_tallies(struct counting *counting, struct hl_tally_groups *groups)
{
	const struct hl_profile *profile = counting->keys.profile;
	HL_TRY(hl_tally_groups_init(groups, profile->tallies.count));
	for (uint32_t index = 0; index < profile->tallies.count; index++) {
		const struct hl_tally *tally = &profile->tallies.items[index];
		uint32_t context, column;
		HL_TRY(place_tally(counting, tally, &context, &column));
		if (context != HL_NO_ID)
			HL_TRY(hl_tally_groups_add(groups, context, index,
						   column ? 0 : tally->weight.period));
	}
	return NULL;
}

/* Contexts share no rows and no nodes, so each is finished before the next begins. Thousands of small
 * processes then take the memory of one tree. */
static struct hl_error *count_by_context(struct counting *counting)
{
	struct hl_table *table = counting->table;
	HL_CLEANUP(hl_tally_groups_deinit) struct hl_tally_groups groups = { 0 };
	HL_TRY(group_tallies(counting, &groups));
	uint64_t min_period = hl_share_of(groups.period, table->options.min_tree_share);
	for (uint32_t context = 0; context < groups.by_context.count; context++) {
		const struct hl_tally_group *group = &groups.by_context.items[context];
		for (uint32_t done = 0, index = 0; done < group->count; done++) {
			index = done ? groups.next.items[index] : group->first;
			const struct hl_tally *tally = &counting->keys.profile->tallies.items[index];
			HL_TRY(count_tally(counting, tally, context,
					   hl_section_column(counting->section, tally->event)));
		}
		HL_TRY(hl_context_tree_finish(table->contexts, table,
					      table->options.trees && group->period >= min_period));
		hl_map_deinit(&counting->rows);
		hl_map_deinit(&counting->roots);
	}
	return NULL;
}

static struct hl_error *count_samples(struct counting *counting)
{
	struct hl_table *table = counting->table;
	const struct hl_profile *profile = counting->keys.profile;
	for (uint32_t column = 0; column < table->column_count; column++)
		table->totals[column] = hl_section_total(counting->section, profile, column);
	const struct hl_code_key *only_code = table->options.only_code;
	if (only_code) {
		counting->only_code = hl_intern(&counting->keys.codes, only_code, sizeof *only_code);
		HL_TRY_ALLOC(counting->only_code != HL_NO_ID);
	} else if (table->options.children || table->options.trees) {
		HL_TRY_ALLOC(table->contexts = hl_arena_new(&table->arena, struct hl_context_tree));
	}
	HL_TRY_ALLOC(hl_vec_resize(&counting->frames, table->frames->by_id.count));
	return table->contexts ? count_by_context(counting) : count_in_order(counting);
}

static struct hl_error *count_branch(struct counting *counting, const struct hl_branch_key *branch,
				     struct hl_weight weight, uint32_t column)
{
	uint32_t context, source, target;
	HL_TRY(hl_row_keys_context(&counting->keys, &counting->keys.profile->tallies.items[branch->tally],
				   branch->flags, &context));
	if (context == HL_NO_ID)
		return NULL;
	HL_TRY(hl_row_keys_branch_source(&counting->keys, branch->from, &source));
	HL_TRY(hl_row_keys_sampled(&counting->keys, branch->to, &target));

	uint32_t *pair = hl_map_insert(&counting->branch_codes, hl_pair_key(source, target));
	HL_TRY_ALLOC(pair);
	if (!*pair)
		*pair = (uint32_t)hl_map_count(&counting->branch_codes);
	struct hl_row **row = hl_map_insert(&counting->rows, hl_pair_key(context, *pair));
	HL_TRY_ALLOC(row && (*row || (*row = add_row(counting, context, target))));
	(*row)->key.source = *(const struct hl_code_key *)hl_interner_key(&counting->keys.codes, source);
	hl_weight_add(&(*row)->costs[column].self, weight);
	hl_weight_add(&(*row)->costs[column].total, weight);
	return NULL;
}

static struct hl_error *count_branches(struct counting *counting)
{
	const struct hl_branch_counts *branches = counting->table->options.branches;
	for (uint32_t id = 0; id < branches->counts.count; id++) {
		const struct hl_branch_key *branch = hl_interner_key(&branches->keys, id);
		uint32_t event = counting->keys.profile->tallies.items[branch->tally].event;
		uint32_t column = hl_section_column(counting->section, event);
		if (column == HL_NO_ID)
			continue;
		struct hl_weight weight = { branches->counts.items[id], branches->counts.items[id] };
		hl_weight_add(&counting->table->totals[column], weight);
		HL_TRY(count_branch(counting, branch, weight, column));
	}
	return NULL;
}

struct hl_error *hl_count_rows(struct hl_table *table, const struct hl_profile *profile,
			       struct hl_names *names, const struct hl_section *section)
{
	HL_CLEANUP(counting_deinit)
	struct counting counting = { table, section, .keys = { profile, names, &table->options } };
	HL_TRY(hl_row_keys_prepare(&counting.keys));
	return table->options.branches ? count_branches(&counting) : count_samples(&counting);
}
