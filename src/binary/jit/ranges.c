/* A lookup happens for each sample, and one address may have been reused thousands of times, so scanning
 * the ranges that hold it would be quadratic. The index is a segment tree. Its leaves are the pieces
 * between neighbouring bounds; a range is a member of the few nodes that together cover it, usually one
 * leaf; and the ranges that hold an address are the members on the path from its leaf to the root, where
 * each node lists them in time order.
 *
 * Node 1 is the root, node n has the children 2n and 2n + 1, and piece p is node `pieces + p`.
 *
 * A live file keeps growing, and rebuilding one index each time would be quadratic too. So there are
 * several, each less than half as large as the one before, and new ranges take in only the smallest. */
#include "binary/jit/ranges.h"

#include "base/sort.h"

/* So many new ranges are scanned before they are indexed. */
enum { MAX_UNINDEXED = 64 };

struct hl_range_index {
	uint32_t first; /* of its ranges */
	HL_VEC(uint64_t) bounds;
	HL_VEC(uint32_t) node_ends, members;
	HL_VEC(bool) node_is_mixed;
};

struct hl_error *hl_code_ranges_add(struct hl_code_ranges *ranges, struct hl_code_range range)
{
	if (ranges->all.count)
		range.time = HL_MAX(range.time, hl_vec_last(&ranges->all).time);
	range.size = HL_MIN(range.size, UINT64_MAX - range.start);
	HL_TRY_ALLOC(ranges->all.count < UINT32_MAX / 64 && hl_vec_push(&ranges->all, range));
	return NULL;
}

static void drop_last_index(struct hl_code_ranges *ranges)
{
	struct hl_range_index *index = &ranges->indexes.items[--ranges->indexes.count];
	ranges->indexed = index->first;
	hl_vec_deinit(&index->bounds);
	hl_vec_deinit(&index->node_ends);
	hl_vec_deinit(&index->members);
	hl_vec_deinit(&index->node_is_mixed);
}

void hl_code_ranges_deinit(struct hl_code_ranges *ranges)
{
	while (ranges->indexes.count)
		drop_last_index(ranges);
	hl_vec_deinit(&ranges->indexes);
	hl_vec_deinit(&ranges->all);
}

static size_t count_bounds_at_most(const struct hl_range_index *index, uint64_t address)
{
	const struct {
		uint64_t address;
	} *bounds = (const void *)index->bounds.items;
	return hl_count_at_most(bounds, index->bounds.count, address, address);
}

static bool collect_bounds(const struct hl_code_ranges *ranges, struct hl_range_index *index)
{
	for (size_t i = index->first; i < ranges->all.count; i++)
		if (!hl_vec_push(&index->bounds, ranges->all.items[i].start) ||
		    !hl_vec_push(&index->bounds, ranges->all.items[i].start + ranges->all.items[i].size))
			return false;
	if (!hl_vec_sort_by_key(&index->bounds))
		return false;
	size_t distinct = 0;
	hl_vec_foreach (bound, &index->bounds)
		if (!distinct || *bound != index->bounds.items[distinct - 1])
			index->bounds.items[distinct++] = *bound;
	index->bounds.count = distinct;
	return true;
}

struct membership {
	uint64_t node;
	uint32_t range;
};

struct memberships {
	HL_VEC(struct membership) all;
};

static bool add_memberships(const struct hl_range_index *index, const struct hl_code_range *range,
			    uint32_t number, struct memberships *list)
{
	size_t pieces = index->bounds.count;
	size_t low = pieces + count_bounds_at_most(index, range->start) - 1;
	size_t high = pieces + count_bounds_at_most(index, range->start + range->size) - 1;
	for (; low < high; low = (low + 1) / 2, high /= 2)
		if ((low % 2 && !hl_vec_push(&list->all, (struct membership){ low, number })) ||
		    (high % 2 && !hl_vec_push(&list->all, (struct membership){ high - 1, number })))
			return false;
	return true;
}

static struct hl_error *build_index(const struct hl_code_ranges *ranges, struct hl_range_index *index)
{
	HL_TRY_ALLOC(collect_bounds(ranges, index));
	HL_AUTO_VEC struct memberships list = { 0 };
	for (uint32_t i = index->first; i < ranges->all.count; i++)
		HL_TRY_ALLOC(add_memberships(index, &ranges->all.items[i], i, &list));
	size_t nodes = 2 * index->bounds.count;
	HL_TRY_ALLOC(hl_vec_sort_by_key(&list.all) && hl_vec_reserve(&index->members, list.all.count) &&
		     hl_vec_resize(&index->node_ends, nodes) && hl_vec_resize(&index->node_is_mixed, nodes));

	for (size_t node = 1, next = 0; node < nodes; node++) {
		for (size_t first = next; next < list.all.count && list.all.items[next].node == node;
		     next++) {
			uint32_t member = index->members.items[next] = list.all.items[next].range;
			index->node_is_mixed.items[node] |=
				ranges->all.items[member].identity !=
				ranges->all.items[index->members.items[first]].identity;
		}
		index->node_ends.items[node] = (uint32_t)next;
	}
	index->members.count = list.all.count;
	return NULL;
}

struct hl_error *hl_code_ranges_index(struct hl_code_ranges *ranges)
{
	size_t count = ranges->all.count;
	if (count - ranges->indexed <= (ranges->indexed ? MAX_UNINDEXED : 0))
		return NULL;
	while (ranges->indexes.count &&
	       ranges->indexed - hl_vec_last(&ranges->indexes).first <= 2 * (count - ranges->indexed))
		drop_last_index(ranges);
	HL_TRY_ALLOC(hl_vec_push(&ranges->indexes, (struct hl_range_index){ (uint32_t)ranges->indexed }));
	struct hl_error *error = build_index(ranges, &hl_vec_last(&ranges->indexes));
	if (error)
		drop_last_index(ranges);
	else
		ranges->indexed = count;
	return error;
}

/* The state of one lookup. */
struct tally {
	const struct hl_code_range *any, *best;
	bool is_shared;
};

static void consider(struct tally *tally, const struct hl_code_range *range, uint64_t time)
{
	tally->any = tally->any ?: range;
	tally->is_shared |= range->identity != tally->any->identity;
	if (range->time <= time && (!tally->best || range > tally->best))
		tally->best = range;
}

static void consider_node(const struct hl_code_ranges *ranges, const struct hl_range_index *index,
			  size_t node, uint64_t time, struct tally *tally)
{
	size_t low = index->node_ends.items[node - 1], high = index->node_ends.items[node];
	if (low == high)
		return;
	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;
		*(ranges->all.items[index->members.items[middle]].time <= time ? &low : &high) = middle;
	}
	consider(tally, &ranges->all.items[index->members.items[low]], time);
	tally->is_shared |= index->node_is_mixed.items[node];
}

bool hl_code_ranges_find(const struct hl_code_ranges *ranges, uint64_t address, uint64_t time,
			 struct hl_code_match *out)
{
	struct tally tally = { 0 };
	hl_vec_foreach (index, &ranges->indexes) {
		size_t bounds_before = count_bounds_at_most(index, address);
		for (size_t node = bounds_before ? index->bounds.count + bounds_before - 1 : 0; node;
		     node /= 2)
			consider_node(ranges, index, node, time, &tally);
	}
	for (size_t i = ranges->indexed; i < ranges->all.count; i++)
		if (address - ranges->all.items[i].start < ranges->all.items[i].size)
			consider(&tally, &ranges->all.items[i], time);
	if (tally.best)
		*out = (struct hl_code_match){ (size_t)(tally.best - ranges->all.items), tally.is_shared };
	return tally.best;
}
