/* A binary heap. With runs as its items it holds about one key for each CPU and round. */
#include "perfdata/order.h"

#include "base/vec.h"

struct key {
	uint64_t time, sequence;
	const void *item;
};

struct hl_order {
	HL_VEC(struct key) heap;
	uint64_t pushes;
	uint64_t newest, newest_before_round;
	uint64_t released_up_to;
};

struct hl_error *hl_order_create(struct hl_order **out)
{
	HL_TRY_ALLOC(*out = calloc(1, sizeof **out));
	return NULL;
}

void hl_order_destroy(struct hl_order *order)
{
	if (order)
		hl_vec_deinit(&order->heap);
	free(order);
}

static inline bool precedes(const struct key *a, const struct key *b)
{
	return a->time < b->time || (a->time == b->time && a->sequence < b->sequence);
}

bool hl_order_push_run(struct hl_order *order, uint64_t first, uint64_t last, const void *item)
{
	struct key key = { first, order->pushes++, item };
	if (!hl_vec_push(&order->heap, key))
		return false;
	struct key *heap = order->heap.items;
	size_t at = order->heap.count - 1;
	for (; at && precedes(&key, &heap[(at - 1) / 2]); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = key;
	order->newest = HL_MAX(order->newest, last);
	return true;
}

bool hl_order_push(struct hl_order *order, uint64_t time, const void *item)
{
	return hl_order_push_run(order, time, time, item);
}

struct hl_error *hl_order_end_round(struct hl_order *order)
{
	order->released_up_to = order->newest_before_round;
	order->newest_before_round = order->newest;
	return NULL;
}

struct hl_error *hl_order_release_all(struct hl_order *order)
{
	order->released_up_to = order->newest_before_round = order->newest;
	return NULL;
}

const void *hl_order_peek(const struct hl_order *order)
{
	const struct key *oldest = order->heap.items;
	return order->heap.count && oldest->time <= order->released_up_to ? oldest->item : NULL;
}

static inline void replace_oldest(struct hl_order *order, struct key key)
{
	struct key *heap = order->heap.items;
	size_t at = 0;
	for (size_t child = 1; child < order->heap.count; at = child, child = 2 * at + 1) {
		child += child + 1 < order->heap.count && precedes(&heap[child + 1], &heap[child]);
		if (precedes(&key, &heap[child]))
			break;
		heap[at] = heap[child];
	}
	heap[at] = key;
}

const void *hl_order_delay(struct hl_order *order, uint64_t time)
{
	struct key key = order->heap.items[0];
	key.time = HL_MIN(time, order->newest);
	replace_oldest(order, key);
	return hl_order_peek(order);
}

uint64_t hl_order_horizon(const struct hl_order *order)
{
	uint64_t horizon = order->released_up_to;
	for (size_t child = 1; child <= 2 && child < order->heap.count; child++)
		horizon = HL_MIN(horizon, order->heap.items[child].time);
	return horizon;
}

const void *hl_order_pop(struct hl_order *order)
{
	const void *item = hl_order_peek(order);
	if (item)
		replace_oldest(order, order->heap.items[--order->heap.count]);
	return item;
}
