#include "profile/decay.h"

static struct hl_error *add_survivors(struct hl_profile *profile, const struct hl_profile *old,
				      const struct hl_recording *recording, const struct hl_tally *tally,
				      uint64_t survivors)
{
	struct hl_stack stack = hl_profile_stack(old, tally->stack);
	struct hl_hit hit = {
		.sample = &(struct hl_sample){ .pid = tally->origin->pid,
					       .tid = tally->origin->tid,
					       .cpu = tally->origin->cpu },
		.event = recording->events.items[tally->event],
		.period = tally->weight.period / tally->weight.samples,
		.comm = tally->origin->comm,
		.cgroup = tally->origin->cgroup,
		.leaf = stack.frames[0],
		.stack = { stack.frames, old->events.items[tally->event].has_stacks ? stack.depth : 0 },
		.stack_end = tally->origin->stack_end,
	};
	while (survivors--)
		HL_TRY(hl_profile_add(profile, &hit, NULL));
	return NULL;
}

struct hl_error *hl_profile_add_decayed(struct hl_profile *profile, const struct hl_profile *old,
					const struct hl_recording *recording)
{
	/* What rounding takes from one tally goes to the next. Starting from nothing makes the total fall. */
	uint64_t remainder = 0;
	hl_vec_foreach (tally, &old->tallies) {
		remainder += tally->weight.samples * HL_DECAY_KEPT;
		if (remainder >= HL_DECAY_OF)
			HL_TRY(add_survivors(profile, old, recording, tally, remainder / HL_DECAY_OF));
		remainder %= HL_DECAY_OF;
	}
	return NULL;
}
