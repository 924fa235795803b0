#include "unwind/walk.h"

/* The innermost frames have moved on by the time that a stack is copied again, so only the outer half of
 * the sampled return addresses must agree, and no more than this many. */
enum { ENOUGH_OVERLAP = 8 };

static const struct hl_arch *program_arch(const struct hl_unwind_input *input)
{
	if (!input->arch || !input->regs.abi)
		return NULL;
	bool is_32_bit = input->regs.abi & PERF_SAMPLE_REGS_ABI_32;
	return is_32_bit && input->arch->word_size == 8 ? input->arch->compat : input->arch;
}

bool hl_walk_start(struct hl_walk *walk, const struct hl_unwind_input *input)
{
	const struct hl_arch *arch = program_arch(input);
	*walk = (struct hl_walk){ .input = input, .arch = arch, .pc_is_exact = true };
	if (!arch)
		return false;
	const uint64_t *values = input->regs.values;
	for (uint64_t mask = input->regs.mask; mask; mask &= mask - 1) {
		unsigned number = (unsigned)__builtin_ctzll(mask);
		if (number >= arch->reg_count)
			break;
		uint64_t value = hl_walk_wrap(walk, *values++);
		if (arch->regs[number].dwarf != HL_NO_REG)
			hl_walk_set(walk, hl_column_of(arch->regs[number].dwarf), value);
		if (number == arch->pc.perf)
			walk->pc = value;
	}
	walk->stack_start = hl_walk_sp(walk);
	return true;
}

static bool read_copy(const struct hl_walk *walk, uint64_t address, uint64_t *value)
{
	const struct hl_stack_copy *copy = &walk->input->beyond;
	return hl_walk_read_from(walk, copy->bytes, address - copy->start.v, value);
}

void hl_walk_compare_overlap(struct hl_walk *walk, uint64_t address, uint64_t value)
{
	if (walk->went_beyond)
		return;
	uint64_t copied;
	walk->sampled_count++;
	walk->agreeing_count =
		read_copy(walk, address, &copied) && copied == value ? walk->agreeing_count + 1 : 0;
}

bool hl_walk_read_beyond(struct hl_walk *walk, uint64_t address, uint64_t *value)
{
	if (address < walk->stack_start)
		return hl_walk_stop(walk, HL_STACK_CUT_BAD_RULE);
	uint32_t needed = HL_MIN((walk->sampled_count + 1) / 2, (uint32_t)ENOUGH_OVERLAP);
	if (walk->input->beyond.bytes.size && walk->agreeing_count < needed)
		return hl_walk_stop(walk, HL_STACK_CUT_UNSTABLE);
	if (!read_copy(walk, address, value))
		return hl_walk_stop(walk, HL_STACK_CUT_DUMP_ENDED);
	walk->went_beyond = true;
	return true;
}
