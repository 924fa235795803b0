#include "profile/table.h"

#include "profile/context_tree.h"
#include "profile/row_costs.h"
#include "profile/row_order.h"

static void total_rows(struct hl_table *table)
{
	for (uint32_t column = 0; column < table->column_count; column++) {
		table->totals[column] = (struct hl_weight){ 0 };
		hl_vec_foreach (row, &table->rows)
			hl_weight_add(&table->totals[column], (*row)->costs[column].self);
	}
}

struct hl_error *hl_table_create(const struct hl_profile *profile, struct hl_names *names,
				 const struct hl_section *section, const struct hl_table_options *options,
				 struct hl_table **out)
{
	HL_OWNED(hl_table) *table = calloc(1, sizeof *table);
	HL_TRY_ALLOC(table);
	table->options = *options;
	table->frames = hl_names_frames(names);
	table->column_count = hl_section_column_count(section);
	HL_TRY_ALLOC(table->totals =
			     hl_arena_calloc(&table->arena, table->column_count, sizeof *table->totals));

	HL_TRY(hl_count_rows(table, profile, names, section));
	if (options->is_relative)
		total_rows(table);
	HL_TRY(hl_sort_rows(table));
	*out = HL_TAKE(table);
	return NULL;
}

void hl_table_destroy(struct hl_table *table)
{
	if (!table)
		return;
	if (table->contexts)
		hl_context_tree_deinit(table->contexts);
	hl_vec_deinit(&table->rows);
	hl_arena_deinit(&table->arena);
	free(table);
}
