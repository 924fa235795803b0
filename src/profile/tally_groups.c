#include "profile/tally_groups.h"

struct hl_error *hl_tally_groups_init(struct hl_tally_groups *groups, size_t tally_count)
{
	*groups = (struct hl_tally_groups){ 0 };
	HL_TRY_ALLOC(hl_vec_reserve(&groups->next, tally_count));
	return NULL;
}

void hl_tally_groups_deinit(struct hl_tally_groups *groups)
{
	hl_vec_deinit(&groups->by_context);
	hl_vec_deinit(&groups->next);
}

struct hl_error *hl_tally_groups_add(struct hl_tally_groups *groups, uint32_t context, uint32_t tally,
				     uint64_t period)
{
	if (context >= groups->by_context.count)
		HL_TRY_ALLOC(hl_vec_resize(&groups->by_context, (size_t)context + 1));
	struct hl_tally_group *group = &groups->by_context.items[context];
	*(group->count++ ? &groups->next.items[group->last] : &group->first) = tally;
	group->last = tally;
	group->period += period;
	groups->period += period;
	return NULL;
}
