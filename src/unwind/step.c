#include "unwind/step.h"

#include "unwind/expression.h"

/* A register that points further up than a whole default stack is no frame pointer. */
enum { MAX_FRAME_SIZE = 8 << 20 };

static void arrive(struct hl_walk *walk, uint64_t pc, uint64_t sp, bool is_exact)
{
	walk->pc = pc & walk->arch->return_address_mask;
	walk->pc_is_exact = is_exact;
	walk->sp_is_lower_bound = false;
	hl_walk_set(walk, walk->arch->sp.dwarf, sp);
	if (walk->arch->pc.dwarf != HL_NO_REG)
		hl_walk_set(walk, walk->arch->pc.dwarf, walk->pc);
}

/* In an epilogue, tables still point at the slot of a register that was popped. No copy of the stack
 * holds such a slot, but the register has its value back. */
static bool was_popped(const struct hl_walk *walk, uint64_t slot)
{
	return slot < walk->stack_start;
}

static bool compact_frame_address(struct hl_walk *walk, const struct hl_rule *rule, uint64_t *cfa)
{
	/* The stack pointer is no use then, but the frame pointer says where this frame saved it. */
	bool from_record = HL_UNLIKELY(walk->sp_is_lower_bound) && rule->fp_offset;
	if (!hl_walk_get(walk, from_record ? walk->arch->fp.dwarf : rule->base_column, cfa))
		return false;
	*cfa = hl_walk_wrap(walk, *cfa + (uint64_t)(from_record ? -rule->fp_offset : rule->cfa_offset));
	return true;
}

bool hl_step_by_compact_rule(struct hl_walk *walk, const struct hl_rule *rule)
{
	const struct hl_arch *arch = walk->arch;
	uint64_t cfa = 0, pc;
	/* A sample may have the link register alone, which is enough to name one caller. */
	bool needs_frame = rule->return_offset || hl_walk_knows(walk, arch->sp.dwarf);
	if (needs_frame && !compact_frame_address(walk, rule, &cfa))
		return false;

	uint64_t slot = cfa + (uint64_t)rule->return_offset;
	bool is_saved = rule->return_offset && !was_popped(walk, slot);
	if (is_saved ? !hl_walk_read_return_address(walk, slot, &pc)
		     : !hl_walk_get(walk, hl_column_of(arch->link.dwarf), &pc))
		return false;

	walk->known &= ~rule->others_saved;
	walk->passed_over |= rule->others_saved;
	slot = cfa + (uint64_t)rule->fp_offset;
	if (rule->fp_offset && !was_popped(walk, slot)) {
		uint64_t fp;
		if (!hl_walk_read(walk, slot, &fp))
			return false;
		hl_walk_set(walk, arch->fp.dwarf, fp);
	}
	arrive(walk, pc, cfa - arch->cfa_above_sp, false);
	return true;
}

/* A value that is computed, and not loaded from a slot. */
static bool compute(struct hl_walk *walk, const struct hl_cfi_rule *rule, const uint64_t *cfa,
		    uint64_t *value)
{
	if (rule->kind == HL_CFI_AT_EXPRESSION || rule->kind == HL_CFI_IS_EXPRESSION)
		return hl_evaluate_expression(walk, rule, cfa, value);
	if (rule->kind != HL_CFI_IS_REGISTER && cfa)
		*value = *cfa;
	else if (!hl_walk_get(walk, rule->column, value))
		return false;
	*value = hl_walk_wrap(walk, *value + (uint64_t)rule->offset);
	return true;
}

static bool recover(struct hl_walk *walk, const struct hl_cfi_row *row, unsigned column, uint64_t cfa,
		    uint64_t *value)
{
	const struct hl_cfi_rule *rule = &row->columns[column];
	if (rule->kind == HL_CFI_UNDEFINED)
		return hl_walk_stop(walk, HL_STACK_CUT_BAD_RULE);
	if (rule->kind == HL_CFI_SAME)
		return hl_walk_get(walk, column, value);
	if (!compute(walk, rule, &cfa, value))
		return false;
	if (rule->kind != HL_CFI_AT_OFFSET && rule->kind != HL_CFI_AT_EXPRESSION)
		return true;
	if (was_popped(walk, *value))
		return hl_walk_get(walk, column, value);
	return column == row->return_column ? hl_walk_read_return_address(walk, *value, value)
					    : hl_walk_read(walk, *value, value);
}

bool hl_step_by_row(struct hl_walk *walk, const struct hl_cfi_row *row)
{
	unsigned sp_column = walk->arch->sp.dwarf;
	uint64_t cfa, pc;
	if (!compute(walk, &row->cfa, NULL, &cfa) || !recover(walk, row, row->return_column, cfa, &pc))
		return false;
	uint64_t sp = cfa - walk->arch->cfa_above_sp;
	if (row->columns[sp_column].kind != HL_CFI_SAME && !recover(walk, row, sp_column, cfa, &sp))
		return false;

	/* Rules speak of this frame's registers, so none may change until all are found. One that is lost
	 * matters only if a later frame asks for it. */
	uint64_t regs[HL_CFI_COLUMNS];
	uint64_t known = walk->known;
	memcpy(regs, walk->regs, sizeof regs);
	for (unsigned column = 0; column < HL_CFI_COLUMNS; column++) {
		if (row->columns[column].kind == HL_CFI_SAME || column == row->return_column)
			continue;
		known &= ~hl_column_bit(column);
		if (recover(walk, row, column, cfa, &regs[column]))
			known |= hl_column_bit(column);
	}
	memcpy(walk->regs, regs, sizeof regs);
	walk->known = known;
	hl_walk_set(walk, row->return_column, pc);
	arrive(walk, pc, sp, row->is_signal_frame);
	return true;
}

bool hl_step_by_frame_pointer(struct hl_walk *walk)
{
	const struct hl_arch *arch = walk->arch;
	const struct hl_frame_record *record = &arch->frame_record;
	uint64_t fp, caller_fp, pc;
	if (!record->exists || !hl_walk_get(walk, arch->fp.dwarf, &fp) || fp % arch->word_size ||
	    fp - hl_walk_sp(walk) > MAX_FRAME_SIZE)
		return hl_walk_stop(walk, HL_STACK_CUT_NO_TABLES);
	if (!hl_walk_read_return_address(walk, fp + (uint64_t)record->return_address, &pc) ||
	    !hl_walk_read(walk, fp + (uint64_t)record->saved_fp, &caller_fp))
		return false;
	walk->known = walk->passed_over = 0;
	hl_walk_set(walk, arch->fp.dwarf, caller_fp);
	arrive(walk, pc, fp + (uint64_t)record->caller_sp, false);
	walk->sp_is_lower_bound = record->floats;
	return true;
}

bool hl_step_by_sigreturn(struct hl_walk *walk, const struct hl_sigreturn *frame)
{
	uint64_t slot = hl_walk_sp(walk) + frame->saved_at;
	uint64_t pc = 0;
	for (unsigned i = 0; i < frame->saved_count; i++, slot += walk->arch->word_size) {
		uint64_t value;
		if (!hl_walk_read(walk, slot, &value))
			return false;
		if (i == frame->pc_index)
			pc = value;
		else if (!frame->saved || frame->saved[i] != HL_NO_REG)
			hl_walk_set(walk, frame->saved ? frame->saved[i] : i, value);
	}
	arrive(walk, pc, hl_walk_sp(walk), true);
	return true;
}
