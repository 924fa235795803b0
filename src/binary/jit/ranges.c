/* A lookup happens for each sample, and one address may have been reused thousands of times, so scanning
 * the ranges that hold it would be quadratic. The index is a segment tree. Its leaves are the pieces
 * between neighbouring bounds; a range is a member of the few nodes that together cover it, usually one
 * leaf; and the ranges that hold an address are the members on the path from its leaf to the root, where
 * each node lists them in time order.
 *
 * Node 1 is the root, node n has the children 2n and 2n + 1, and piece p is node `pieces + p`. */
#include "binary/jit/ranges.h"

#include "binary/sort.h"

/* A live file grows by a few ranges at a time. So many are scanned before the index is rebuilt. */
enum { MAX_UNINDEXED = 512 };

struct hl_error *hl_code_ranges_add(struct hl_code_ranges *ranges, struct hl_code_range range)
{
	if (ranges->all.count)
		range.time = HL_MAX(range.time, hl_vec_last(&ranges->all).time);
	range.size = HL_MIN(range.size, UINT64_MAX - range.start);
	HL_TRY_ALLOC(ranges->all.count < UINT32_MAX / 64 && hl_vec_push(&ranges->all, range));
	return NULL;
}

void hl_code_ranges_deinit(struct hl_code_ranges *ranges)
{
	hl_vec_deinit(&ranges->all);
	hl_vec_deinit(&ranges->bounds);
	hl_vec_deinit(&ranges->node_ends);
	hl_vec_deinit(&ranges->members);
	hl_vec_deinit(&ranges->node_is_mixed);
}

static size_t count_bounds_at_most(const struct hl_code_ranges *ranges, uint64_t address)
{
	const struct {
		uint64_t address;
	} *bounds = (const void *)ranges->bounds.items;
	return hl_count_at_most(bounds, ranges->bounds.count, address, address);
}

static bool collect_bounds(struct hl_code_ranges *ranges)
{
	ranges->bounds.count = 0;
	hl_vec_foreach (range, &ranges->all)
		if (!hl_vec_push(&ranges->bounds, range->start) ||
		    !hl_vec_push(&ranges->bounds, range->start + range->size))
			return false;
	if (!hl_vec_sort_by_address(&ranges->bounds))
		return false;
	size_t distinct = 0;
	hl_vec_foreach (bound, &ranges->bounds)
		if (!distinct || *bound != ranges->bounds.items[distinct - 1])
			ranges->bounds.items[distinct++] = *bound;
	ranges->bounds.count = distinct;
	return true;
}

struct membership {
	uint64_t node;
	uint32_t range;
};

struct memberships {
	HL_VEC(struct membership) all;
};

static bool add_memberships(const struct hl_code_ranges *ranges, uint32_t index, struct memberships *list)
{
	const struct hl_code_range *range = &ranges->all.items[index];
	size_t pieces = ranges->bounds.count;
	size_t low = pieces + count_bounds_at_most(ranges, range->start) - 1;
	size_t high = pieces + count_bounds_at_most(ranges, range->start + range->size) - 1;
	for (; low < high; low = (low + 1) / 2, high /= 2)
		if ((low % 2 && !hl_vec_push(&list->all, (struct membership){ low, index })) ||
		    (high % 2 && !hl_vec_push(&list->all, (struct membership){ high - 1, index })))
			return false;
	return true;
}

struct hl_error *hl_code_ranges_index(struct hl_code_ranges *ranges)
{
	if (ranges->all.count - ranges->indexed <= (ranges->indexed ? MAX_UNINDEXED : 0))
		return NULL;
	ranges->indexed = ranges->node_ends.count = ranges->node_is_mixed.count = ranges->members.count = 0;
	HL_TRY_ALLOC(collect_bounds(ranges));
	HL_AUTO_VEC struct memberships list = { 0 };
	for (uint32_t i = 0; i < ranges->all.count; i++)
		HL_TRY_ALLOC(add_memberships(ranges, i, &list));
	size_t nodes = 2 * ranges->bounds.count;
	HL_TRY_ALLOC(hl_vec_sort_by_address(&list.all) && hl_vec_reserve(&ranges->members, list.all.count) &&
		     hl_vec_resize(&ranges->node_ends, nodes) &&
		     hl_vec_resize(&ranges->node_is_mixed, nodes));

	for (size_t node = 1, next = 0; node < nodes; node++) {
		for (size_t first = next; next < list.all.count && list.all.items[next].node == node;
		     next++) {
			uint32_t member = ranges->members.items[next] = list.all.items[next].range;
			ranges->node_is_mixed.items[node] |=
				ranges->all.items[member].identity !=
				ranges->all.items[ranges->members.items[first]].identity;
		}
		ranges->node_ends.items[node] = (uint32_t)next;
	}
	ranges->members.count = list.all.count;
	ranges->indexed = ranges->all.count;
	return NULL;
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

static void consider_node(const struct hl_code_ranges *ranges, size_t node, uint64_t time,
			  struct tally *tally)
{
	size_t low = ranges->node_ends.items[node - 1], high = ranges->node_ends.items[node];
	if (low == high)
		return;
	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;
		*(ranges->all.items[ranges->members.items[middle]].time <= time ? &low : &high) = middle;
	}
	consider(tally, &ranges->all.items[ranges->members.items[low]], time);
	tally->is_shared |= ranges->node_is_mixed.items[node];
}

bool hl_code_ranges_find(const struct hl_code_ranges *ranges, uint64_t address, uint64_t time,
			 struct hl_code_match *out)
{
	struct tally tally = { 0 };
	size_t bounds_before = ranges->indexed ? count_bounds_at_most(ranges, address) : 0;
	for (size_t node = bounds_before ? ranges->bounds.count + bounds_before - 1 : 0; node; node /= 2)
		consider_node(ranges, node, time, &tally);
	for (size_t i = ranges->indexed; i < ranges->all.count; i++)
		if (address - ranges->all.items[i].start < ranges->all.items[i].size)
			consider(&tally, &ranges->all.items[i], time);
	if (tally.best)
		*out = (struct hl_code_match){ (size_t)(tally.best - ranges->all.items), tally.is_shared };
	return tally.best;
}
