#include "stream/stacks.h"

#include "perfdata/pmu_caps.h"

void hl_stacks_deinit(struct hl_stacks *stacks)
{
	hl_unwinder_destroy(stacks->unwinder);
	hl_lbr_deinit(&stacks->lbr);
	hl_chain_builder_deinit(&stacks->builder);
}

/* The index of the marker that begins the user's part; the chain's length if there is none. */
static uint32_t user_part(struct hl_chain chain)
{
	uint32_t i = 0;
	while (i < chain.count && chain.words[i] != PERF_CONTEXT_USER &&
	       chain.words[i] != HL_CONTEXT_USER_DEFERRED)
		i++;
	return i;
}

static struct hl_error *join_lbr(struct hl_stacks *stacks, struct hl_sample *sample)
{
	uint32_t marker = user_part(sample->chain);
	struct hl_branches calls = sample->branches;
	if (marker == sample->chain.count || !calls.count)
		return NULL;
	if (stacks->options->stitch_lbr) {
		if (!stacks->lbr_size)
			stacks->lbr_size = hl_recording_branch_ring_size(stacks->recording);
		HL_TRY(hl_lbr_stitch(&stacks->lbr, sample, stacks->lbr_size, &calls));
	}

	hl_chain_builder_add(&stacks->builder, sample->chain, 0, marker);
	/* These are the addresses of calls and not of returns, so each follows a marker. */
	hl_chain_builder_add_word(&stacks->builder, PERF_CONTEXT_USER);
	hl_chain_builder_add_word(&stacks->builder, calls.items[0].to);
	for (uint32_t i = 0; i < calls.count; i++) {
		hl_chain_builder_add_word(&stacks->builder, PERF_CONTEXT_USER);
		hl_chain_builder_add_word(&stacks->builder, calls.items[i].from);
	}
	return hl_chain_builder_finish(&stacks->builder, &sample->chain);
}

static struct hl_code_place locate(void *context, struct hl_addr address)
{
	struct hl_location at = hl_resolver_locate(context, PERF_RECORD_MISC_USER, address);
	return (struct hl_code_place){ at.image, at.offset };
}

/* Leaves `stacks->unwinder` NULL if we have no table for the recording's CPU. */
static struct hl_error *prepare_unwinder(struct hl_stacks *stacks)
{
	/* A killed perf has not written the CPU's name; its file is most likely read where it was made. */
	const char *name = stacks->recording->arch;
	stacks->arch = name ? hl_arch_by_name(name) : hl_arch_host();
	if (stacks->arch)
		return hl_unwinder_create(&stacks->unwinder);
	hl_warn(stacks->options->notifier, "stacks cannot be unwound for the CPU %s",
		name ? name : "of this machine");
	stacks->warned_of_arch = true;
	return NULL;
}

static struct hl_error *unwind(struct hl_stacks *stacks, const struct hl_unwind_input *input, uint32_t marker,
			       struct hl_sample *sample, struct hl_hit *hit)
{
	const struct hl_live_hooks *live = &stacks->options->live;
	struct hl_unwound unwound;
	if (live->unwind)
		live->unwind(live->context, stacks->unwinder, input, &unwound);
	else
		hl_unwind(stacks->unwinder, input, &unwound);
	hit->stack_end = unwound.end;
	hit->was_unwound = true;
	if (!marker) {
		sample->chain = unwound.chain;
		return NULL;
	}
	hl_chain_builder_add(&stacks->builder, sample->chain, 0, marker);
	hl_chain_builder_add(&stacks->builder, unwound.chain, 0, unwound.chain.count);
	return hl_chain_builder_finish(&stacks->builder, &sample->chain);
}

/* The kernel's walk misses the caller of a function that has no frame of its own. */
static struct hl_error *restore_caller(struct hl_stacks *stacks, const struct hl_unwind_input *input,
				       uint32_t sampled, struct hl_sample *sample)
{
	struct hl_chain chain = sample->chain;
	struct hl_addr caller;
	if ((chain.ids && chain.ids[sampled].size) ||
	    !hl_unwind_skipped_caller(stacks->unwinder, input, (struct hl_addr){ chain.words[sampled] },
				      &caller))
		return NULL;
	hl_chain_builder_add(&stacks->builder, chain, 0, sampled + 1);
	hl_chain_builder_add_word(&stacks->builder, caller.v);
	hl_chain_builder_add(&stacks->builder, chain, sampled + 1, chain.count);
	return hl_chain_builder_finish(&stacks->builder, &sample->chain);
}

static struct hl_error *use_registers(struct hl_stacks *stacks, struct hl_sample *sample, struct hl_hit *hit)
{
	uint32_t marker = user_part(sample->chain);
	bool kernel_walked = marker + 1 < sample->chain.count;
	bool has_dump =
		(sample->event->attr.sample_type & PERF_SAMPLE_STACK_USER) && !sample->chain_is_deferred;
	if (!kernel_walked && !has_dump)
		return NULL;
	if (!stacks->unwinder && !stacks->warned_of_arch)
		HL_TRY(prepare_unwinder(stacks));
	if (!stacks->unwinder) {
		hit->stack_end = kernel_walked ? hit->stack_end : HL_STACK_CUT_NO_TABLES;
		return NULL;
	}
	struct hl_unwind_input input = {
		.arch = stacks->arch,
		.big_endian = stacks->recording->big_endian,
		.regs = sample->user_regs,
		.stack = sample->stack,
		.pid = sample->pid,
		.tid = sample->tid,
		.time = sample->time,
		.locate = locate,
		.context = stacks->resolver,
	};
	return kernel_walked ? restore_caller(stacks, &input, marker + 1, sample)
			     : unwind(stacks, &input, marker, sample, hit);
}

struct hl_error *hl_stacks_complete(struct hl_stacks *stacks, struct hl_sample *sample, struct hl_hit *hit)
{
	/* Other writers leave these bits to the kernel. */
	unsigned stored = stacks->recording->hotline_version
				  ? (sample->misc & HL_MISC_STACK_END_MASK) >> HL_MISC_STACK_END_SHIFT
				  : 0;
	hit->stack_end = stored < HL_STACK_END_COUNT ? stored : HL_STACK_UNCHECKED;
	if (sample->chain_is_deferred && !stacks->options->keep_deferred_apart)
		hit->stack_end = HL_STACK_CUT_NEVER_ARRIVED;

	if (sample->branches.count &&
	    (sample->event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK))
		return join_lbr(stacks, sample);
	return sample->user_regs.abi ? use_registers(stacks, sample, hit) : NULL;
}
