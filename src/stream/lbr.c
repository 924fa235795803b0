#include "stream/lbr.h"

/* Keeps a runaway recursion, or a made-up file, from growing a stack without end. */
enum { MOST_CALLS = 8192 };

void hl_lbr_deinit(struct hl_lbr *lbr)
{
	hl_map_foreach (entry, &lbr->latest)
		hl_vec_deinit(&entry->value.calls);
	hl_map_deinit(&lbr->latest);
	hl_vec_deinit(&lbr->spare.calls);
}

void hl_lbr_forget_thread(struct hl_lbr *lbr, uint32_t tid)
{
	struct hl_lbr_stack *stack = hl_map_find(&lbr->latest, tid);
	if (stack)
		hl_vec_deinit(&stack->calls);
	hl_map_remove(&lbr->latest, tid);
}

/* Where in `before` the calls older than all of `now` begin; its end if the two do not meet. */
static size_t first_older_call(const struct hl_lbr_stack *before, const struct hl_branches *now,
			       uint32_t ring_size)
{
	if (!now->count || now->count > ring_size || now->hardware_index >= ring_size)
		return before->calls.count;
	uint64_t oldest_slot = (now->hardware_index + ring_size - (now->count - 1)) % ring_size;
	uint64_t index = (before->newest_slot + ring_size - oldest_slot) % ring_size;
	if (index >= before->in_ring ||
	    memcmp(&before->calls.items[index], &now->items[now->count - 1], sizeof *now->items) != 0)
		return before->calls.count;
	return (size_t)index + 1;
}

struct hl_error *hl_lbr_stitch(struct hl_lbr *lbr, const struct hl_sample *sample, uint32_t ring_size,
			       struct hl_branches *out)
{
	struct hl_lbr_stack *before = hl_map_insert(&lbr->latest, sample->tid);
	HL_TRY_ALLOC(before);
	size_t older = first_older_call(before, &sample->branches, ring_size);

	struct hl_lbr_stack *now = &lbr->spare;
	now->calls.count = 0;
	now->in_ring = sample->branches.count;
	now->newest_slot = sample->branches.hardware_index;
	HL_TRY_ALLOC(hl_vec_extend(&now->calls, sample->branches.items, sample->branches.count));
	if (older < before->calls.count)
		HL_TRY_ALLOC(hl_vec_extend(&now->calls, before->calls.items + older,
					   HL_MIN(before->calls.count - older, MOST_CALLS)));
	*out = (struct hl_branches){ now->calls.items, (uint32_t)now->calls.count, now->newest_slot };

	struct hl_lbr_stack retired = *before;
	*before = *now;
	lbr->spare = retired;
	return NULL;
}
