#include "binary/symbols.h"

#include "base/sort.h"
#include "base/text.h"

/* How far back a lookup searches for a symbol that encloses others. Real nesting is one or two deep. */
enum { MAX_OUTER_TRIED = 16 };

/* The symbols that share one address. */
struct group {
	const struct hl_table_symbol *first, *end;
};

/* "name@VERSION" is kept only for old programs; "name@@VERSION" is the current one. */
static bool is_obsolete(const char *name)
{
	const char *version = strchr(name, '@');
	return version && version[1] != '@';
}

/* Negative if `a` is the better name. From the binding on this is perf's order, so that both tools
 * show the same one. */
static int compare_names(const struct hl_table_symbol *a, const struct hl_table_symbol *b)
{
	int order = HL_COMPARE(a->is_label, b->is_label);
	order = order ?: HL_COMPARE(is_obsolete(a->name), is_obsolete(b->name));
	order = order ?: HL_COMPARE(a->binding, b->binding);
	order = order ?: HL_COMPARE(strspn(a->name, "_"), strspn(b->name, "_"));
	return order ?: HL_COMPARE(strlen(b->name), strlen(a->name));
}

static bool holds(const struct hl_table_symbol *symbol, uint64_t address)
{
	return address - symbol->start < symbol->size;
}

/* NULL if none of them reaches `address`. */
static const struct hl_table_symbol *best_of(struct group group, uint64_t address)
{
	const struct hl_table_symbol *best = NULL;
	for (const struct hl_table_symbol *symbol = group.first; symbol < group.end; symbol++)
		if (holds(symbol, address) && (!best || compare_names(symbol, best) < 0))
			best = symbol;
	return best;
}

static struct group group_around(const struct hl_symbols *symbols, const struct hl_table_symbol *member)
{
	struct group group = { member, member + 1 };
	while (group.first > symbols->all.items && group.first[-1].start == member->start)
		group.first--;
	while (group.end <= &hl_vec_last(&symbols->all) && group.end->start == member->start)
		group.end++;
	return group;
}

/* The last group that starts at or before `address`; empty if there is none. */
static struct group group_before(const struct hl_symbols *symbols, uint64_t address)
{
	size_t count = hl_count_at_most(symbols->all.items, symbols->all.count, start, address);
	return count ? group_around(symbols, &symbols->all.items[count - 1]) : (struct group){ 0 };
}

struct hl_error *hl_symbols_reserve(struct hl_symbols *symbols, size_t more)
{
	if (!symbols->all.items && more) {
		HL_TRY_ALLOC(symbols->all.items = hl_alloc_dense(more * sizeof *symbols->all.items));
		symbols->all.capacity = more;
	}
	HL_TRY_ALLOC(hl_vec_reserve(&symbols->all, symbols->all.count + more));
	return NULL;
}

struct hl_error *hl_symbols_sort(struct hl_symbols *symbols)
{
	hl_vec_trim(&symbols->all);
	HL_TRY_ALLOC(hl_vec_sort_by_key(&symbols->all));
	struct hl_table_symbol *items = symbols->all.items;
	for (size_t i = 0, next = 0; i < symbols->all.count; i++) {
		while (next < symbols->all.count && items[next].start == items[i].start)
			next++;
		if (next == symbols->all.count || !holds(&items[i], items[next].start))
			continue;
		if (items[i].is_label)
			items[i].size = (uint32_t)(items[next].start - items[i].start);
		else
			HL_TRY_ALLOC(hl_vec_push(&symbols->outer, items[i]));
	}
	return NULL;
}

void hl_symbols_deinit(struct hl_symbols *symbols)
{
	hl_vec_deinit(&symbols->all);
	hl_vec_deinit(&symbols->outer);
}

static const struct hl_table_symbol *find_outer(const struct hl_symbols *symbols, uint64_t address)
{
	size_t count = hl_count_at_most(symbols->outer.items, symbols->outer.count, start, address);
	for (size_t tried = 1; tried <= HL_MIN(count, MAX_OUTER_TRIED); tried++) {
		const struct hl_table_symbol *outer = &symbols->outer.items[count - tried];
		if (holds(outer, address))
			return best_of(group_before(symbols, outer->start), address);
	}
	return NULL;
}

static bool is_undivided(const struct hl_symbols *symbols, struct group group,
			 const struct hl_table_symbol *best)
{
	for (const struct hl_table_symbol *symbol = group.first; symbol < group.end; symbol++)
		if (symbol->is_label || symbol->start != best->start || symbol->size != best->size)
			return false;
	return group.end > &hl_vec_last(&symbols->all) || !holds(best, group.end->start);
}

bool hl_symbols_find(const struct hl_symbols *symbols, uint64_t address, struct hl_table_symbol *out)
{
	struct group group = group_before(symbols, address);
	const struct hl_table_symbol *best = best_of(group, address);
	/* A label at the start of a function is one more name for it, and ends where it does. */
	if (best && best->is_label && !best_of(group, best->start)->is_label)
		best = NULL;
	if (!best || best->is_label)
		best = find_outer(symbols, address) ?: best;
	if (!best)
		return false;
	*out = *best;
	out->is_undivided = is_undivided(symbols, group, best);
	return true;
}

bool hl_symbols_leave_free(const struct hl_symbols *symbols, uint64_t start, uint64_t size)
{
	struct group last = group_before(symbols, start + size - 1);
	return !last.first ||
	       (last.first->start < start && !best_of(last, start) && !find_outer(symbols, start));
}

const char *hl_symbols_ifunc_at(const struct hl_symbols *symbols, uint64_t address)
{
	struct group group = group_before(symbols, address);
	const struct hl_table_symbol *best = NULL;
	for (const struct hl_table_symbol *symbol = group.first; symbol < group.end; symbol++)
		if (symbol->is_ifunc && symbol->start == address &&
		    (!best || compare_names(symbol, best) < 0))
			best = symbol;
	return best ? best->name : NULL;
}

void hl_symbols_each(const struct hl_symbols *symbols, uint64_t from,
		     bool (*visit)(void *context, const struct hl_table_symbol *symbol), void *context)
{
	size_t next = from ? hl_count_at_most(symbols->all.items, symbols->all.count, start, from - 1) : 0;
	while (next < symbols->all.count) {
		struct group group = group_around(symbols, &symbols->all.items[next]);
		const struct hl_table_symbol *best = best_of(group, group.first->start);
		if (best && !visit(context, best))
			return;
		for (const struct hl_table_symbol *other = group.first; other < group.end; other++)
			if (best && !hl_equal(other->name, best->name) && !visit(context, other))
				return;
		next = (size_t)(group.end - symbols->all.items);
	}
}

bool hl_symbol_is_named(const char *symbol, const char *name)
{
	size_t size = strlen(name);
	return strncmp(symbol, name, size) == 0 && (!symbol[size] || symbol[size] == '@');
}
