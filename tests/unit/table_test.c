/* Rows and trees of random profiles, against sums worked out stack by stack. A function is one letter, and a
 * stack is a word, outermost first. */
#include "unit.h"

#include <stdio.h>

#include "base/text.h"
#include "import/import.h"
#include "profile/call_tree.h"
#include "profile/decay.h"
#include "text_profile.h"
#include "view/text/percent.h"

enum { STACK_COUNT = 60, MAX_DEPTH = 7, FUNCTION_COUNT = 4, ROUNDS = 40 };

struct stack {
	char calls[MAX_DEPTH + 1];
	uint64_t period;
};

static void make_stacks(uint64_t *seed, struct stack *stacks, struct text_profile *made)
{
	HL_AUTO_OUT struct hl_out text = { 0 };
	for (struct stack *stack = stacks; stack < stacks + STACK_COUNT; stack++) {
		*stack = (struct stack){ .period = 1 + next_random(seed) % 50 };
		for (size_t i = 0, depth = 1 + next_random(seed) % MAX_DEPTH; i < depth; i++) {
			stack->calls[i] = (char)('a' + next_random(seed) % FUNCTION_COUNT);
			hl_out_printf(&text, "%c%c", stack->calls[i], i + 1 < depth ? ';' : ' ');
		}
		hl_out_printf(&text, "%u\n", (unsigned)stack->period);
	}
	text_profile_init(made, hl_out_string(&text));
}

static struct hl_table *table_by_function(const struct text_profile *made)
{
	struct hl_table *table;
	struct hl_table_options options = { { { HL_SORT_SYMBOL }, 1 }, .children = true, .trees = true };
	assert_ok(hl_table_create(made->profile, made->names, made->sections.list.items, &options, &table));
	return table;
}

/* What a stack adds to the tree of `function`; false if nothing. */
static bool path_in_tree(const char *calls, char function, const struct hl_tree_options *options, char *path)
{
	bool is_own = calls[strlen(calls) - 1] == function;
	if (!strchr(calls, function) || (options->self_only && !is_own))
		return false;
	size_t size = 0;
	if (options->shape == HL_TREE_CALLERS || options->shape == HL_TREE_BOTTOM_UP) {
		for (size_t i = (size_t)(strrchr(calls, function) - calls) + 1; i--;)
			path[size++] = calls[i];
	} else {
		for (const char *at = options->shape == HL_TREE_TOP_DOWN && is_own ? calls
										   : strchr(calls, function);
		     *at;)
			path[size++] = *at++;
	}
	path[size] = '\0';
	return true;
}

static uint64_t period_through(const struct stack *stacks, char function,
			       const struct hl_tree_options *options, const char *prefix, bool must_end)
{
	uint64_t period = 0;
	for (const struct stack *stack = stacks; stack < stacks + STACK_COUNT; stack++) {
		char path[MAX_DEPTH + 1];
		if (path_in_tree(stack->calls, function, options, path) &&
		    (must_end ? hl_equal(path, prefix) : hl_starts_with(path, prefix)))
			period += stack->period;
	}
	return period;
}

static void check_node(const struct hl_call_tree *tree, uint32_t index, const struct stack *stacks,
		       char function, const struct hl_tree_options *options)
{
	const struct hl_call_node *node = &tree->nodes.items[index];
	char prefix[MAX_DEPTH + 2] = "";
	size_t depth = 0;
	for (uint32_t at = index; at; at = tree->nodes.items[at].parent) {
		memmove(prefix + 1, prefix, depth++);
		prefix[0] = tree->nodes.items[at].place->function->name[0];
	}
	assert_int_equal(node->total.period, period_through(stacks, function, options, prefix, false));
	assert_int_equal(node->ending.period, period_through(stacks, function, options, prefix, true));

	uint32_t heavy_children = 0;
	for (int next = 0; next < FUNCTION_COUNT; next++) {
		prefix[depth] = (char)('a' + next);
		heavy_children +=
			period_through(stacks, function, options, prefix, false) >= options->min_period;
	}
	assert_int_equal(node->child_count, heavy_children);
	for (uint32_t child = node->first_child + 1; child < node->first_child + node->child_count; child++)
		assert_true(tree->nodes.items[child - 1].total.period >=
			    tree->nodes.items[child].total.period);
}

static void rows_and_trees_are_sums_of_stacks(void **state)
{
	HL_CLEANUP(hl_call_tree_deinit) struct hl_call_tree tree = { 0 };
	uint64_t seed = 1;
	for (int round = 0; round < ROUNDS; round++) {
		struct stack stacks[STACK_COUNT];
		HL_CLEANUP(text_profile_deinit) struct text_profile made;
		make_stacks(&seed, stacks, &made);
		HL_OWNED(hl_table) *table = table_by_function(&made);
		assert_int_equal(table->rows.count, FUNCTION_COUNT);
		hl_vec_foreach (row, &table->rows) {
			char function = (*row)->key.code.function->name[0];
			struct hl_tree_options options = { .shape = round % 4, .self_only = true };
			assert_int_equal((*row)->costs->self.period,
					 period_through(stacks, function, &options, "", false));
			options.self_only = false;
			assert_int_equal((*row)->costs->total.period,
					 period_through(stacks, function, &options, "", false));

			options.self_only = round / 4 % 2;
			options.min_period = round / 8 % 2 ? 60 : 1;
			assert_ok(hl_call_tree_build(&tree, table, *row, &options));
			for (uint32_t index = 0; index < tree.nodes.count; index++)
				check_node(&tree, index, stacks, function, &options);
		}
	}
}

static void depth_needs_no_recursion(void **state)
{
	enum { DEPTH = 30000 };
	HL_AUTO_OUT struct hl_out text = { 0 };
	for (int i = 0; i < DEPTH; i++)
		hl_out_str(&text, "f;");
	hl_out_str(&text, "g 3\n");
	HL_CLEANUP(text_profile_deinit) struct text_profile made;
	text_profile_init(&made, hl_out_string(&text));
	HL_OWNED(hl_table) *table = table_by_function(&made);
	HL_CLEANUP(hl_call_tree_deinit) struct hl_call_tree tree = { 0 };
	const struct hl_row *f = table->rows.items[1];
	assert_int_equal(f->costs->total.period, 3);
	assert_ok(hl_call_tree_build(&tree, table, f, &(struct hl_tree_options){ HL_TREE_CALLERS }));
	assert_int_equal(tree.nodes.count, 1 + DEPTH);
}

static void decay_keeps_shares_and_at_last_forgets(void **state)
{
	HL_AUTO_OUT struct hl_out text = { 0 };
	for (int i = 0; i < 1600; i++)
		hl_out_printf(&text, "app 1 1.0: 10 cycles:\n\t1 f%d (/app)\n\n", i < 800 ? 0 : i);
	HL_CLEANUP(text_profile_deinit) struct text_profile made;
	text_profile_init(&made, hl_out_string(&text));
	for (int round = 1; made.profile->tallies.count; round++) {
		assert_in_range(round, 1, 60);
		HL_OWNED(hl_profile) *old = made.profile;
		assert_ok(hl_profile_create(old->dimensions, &made.profile));
		hl_profile_begin_input(made.profile, hl_import_recording(made.import));
		assert_ok(hl_profile_add_decayed(made.profile, old, hl_import_recording(made.import)));
		if (round > 1)
			continue;
		/* One stack of 800 samples, and 800 of one each. */
		assert_int_equal(made.profile->tallies.items[0].weight.period, 7000);
		assert_int_equal(made.profile->tallies.count, 1 + 700);
	}
}

static void percentages_are_printfs(void **state)
{
	HL_AUTO_OUT struct hl_out ours = { 0 };
	for (uint64_t part = 0; part <= 40000; part++) {
		char expected[32];
		snprintf(expected, sizeof expected, "%6.2f%%", hl_percent(part, 40000));
		ours.size = 0;
		hl_out_percent(&ours, hl_percent(part, 40000), 6);
		assert_string_equal(hl_out_string(&ours), expected);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rows_and_trees_are_sums_of_stacks),
		cmocka_unit_test(depth_needs_no_recursion),
		cmocka_unit_test(decay_keeps_shares_and_at_last_forgets),
		cmocka_unit_test(percentages_are_printfs),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
