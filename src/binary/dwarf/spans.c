#include "binary/dwarf/spans.h"

/* Entries may share a range list, so a small file could otherwise ask for any amount of memory. */
enum { MAX_SPANS = 1 << 25 };

bool hl_spans_add(struct hl_spans *spans, uint64_t start, uint64_t end, uint32_t value)
{
	return start >= end || (spans->added.count < MAX_SPANS &&
				hl_vec_push(&spans->added, (struct hl_span){ start, end, value }));
}

static int compare_higher_last(const void *left, const void *right)
{
	const struct hl_span *a = left;
	const struct hl_span *b = right;
	return HL_COMPARE(a->start, b->start) ?: HL_COMPARE(a->value, b->value);
}

static int compare_lower_last(const void *left, const void *right)
{
	const struct hl_span *a = left;
	const struct hl_span *b = right;
	return HL_COMPARE(a->start, b->start) ?: HL_COMPARE(b->value, a->value);
}

static bool add_edge(struct hl_spans *spans, uint64_t start, uint32_t value)
{
	if (spans->edges.count && hl_vec_last(&spans->edges).start == start)
		spans->edges.count--;
	return hl_vec_push(&spans->edges, (struct hl_span_edge){ start, value });
}

/* Ends the ranges that stop by `address`. Each uncovers the nearest one beneath it that goes on. */
static bool close_until(struct hl_spans *spans, const struct hl_span *open, size_t *depth, uint64_t address)
{
	while (*depth && open[*depth - 1].end <= address) {
		uint64_t end = open[*depth - 1].end;
		while (*depth && open[*depth - 1].end <= end)
			--*depth;
		if (!add_edge(spans, end, *depth ? open[*depth - 1].value : HL_NO_ID))
			return false;
	}
	return true;
}

bool hl_spans_finish(struct hl_spans *spans, enum hl_span_tie tie)
{
	hl_vec_sort(&spans->added, tie == HL_HIGHER_VALUE_WINS ? compare_higher_last : compare_lower_last);

	/* The stack of open ranges takes the place of those already passed. */
	struct hl_span *open = spans->added.items;
	size_t depth = 0;
	bool fits = true;
	hl_vec_foreach (span, &spans->added) {
		fits = fits && close_until(spans, open, &depth, span->start) &&
		       add_edge(spans, span->start, span->value);
		open[depth++] = *span;
	}
	fits = fits && close_until(spans, open, &depth, UINT64_MAX);
	hl_vec_deinit(&spans->added);
	if (!fits)
		hl_vec_deinit(&spans->edges);
	return fits;
}

uint32_t hl_spans_find(const struct hl_spans *spans, uint64_t address)
{
	size_t count = hl_count_at_most(spans->edges.items, spans->edges.count, start, address);
	return count ? spans->edges.items[count - 1].value : HL_NO_ID;
}

void hl_spans_deinit(struct hl_spans *spans)
{
	hl_vec_deinit(&spans->added);
	hl_vec_deinit(&spans->edges);
}
