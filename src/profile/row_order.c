#include "profile/row_order.h"

#include "base/sort.h"

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct hl_table *table = context;
	const struct hl_row *a = *(struct hl_row *const *)left;
	const struct hl_row *b = *(struct hl_row *const *)right;
	if (table->options.children) {
		for (uint32_t column = 0; column < table->column_count; column++) {
			if (a->costs[column].total.period != b->costs[column].total.period)
				return HL_COMPARE(b->costs[column].total.period,
						  a->costs[column].total.period);
		}
		/* A caller comes before a callee of the same total. */
		if (table->options.trees && a->depth != b->depth)
			return table->options.innermost_first ? HL_COMPARE(a->depth, b->depth)
							      : HL_COMPARE(b->depth, a->depth);
	}
	for (uint32_t column = 0; column < table->column_count; column++) {
		if (a->costs[column].self.period != b->costs[column].self.period)
			return HL_COMPARE(b->costs[column].self.period, a->costs[column].self.period);
	}
	int order = hl_row_key_compare(&table->options.keys, &a->key, &b->key);
	return order ? order : HL_COMPARE(a->id, b->id);
}

struct ranked_row {
	uint64_t cheapness;
	struct hl_row *row;
};

/* Comparing rows is slow, so the first cost sorts them as far as it can. */
struct hl_error *hl_sort_rows(struct hl_table *table)
{
	HL_AUTO_VEC HL_VEC(struct ranked_row) ranked = { 0 };
	hl_vec_foreach (row, &table->rows) {
		const struct hl_cost *cost = &(*row)->costs[0];
		uint64_t period = table->options.children ? cost->total.period : cost->self.period;
		HL_TRY_ALLOC(hl_vec_push(&ranked, (struct ranked_row){ ~period, *row }));
	}
	HL_TRY_ALLOC(hl_vec_sort_by_key(&ranked));
	for (size_t first = 0, end = 0; first < ranked.count; first = end) {
		for (; end < ranked.count && ranked.items[end].cheapness == ranked.items[first].cheapness;
		     end++)
			table->rows.items[end] = ranked.items[end].row;
		qsort_r(&table->rows.items[first], end - first, sizeof(struct hl_row *), compare_rows, table);
	}
	return NULL;
}
