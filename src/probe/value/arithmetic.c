#include "probe/value/arithmetic.h"

#include <dwarf.h>

struct hl_error *hl_needs_computing(void)
{
	return hl_error_new(HL_UNSUPPORTED, "a probe cannot compute it from what the code keeps here");
}

static uint64_t factor_of(const struct hl_operand *operand)
{
	return operand->factor ? operand->factor : 1;
}

bool hl_operand_is_linear(const struct hl_operand *operand)
{
	return operand->addend || factor_of(operand) != 1;
}

bool hl_operand_is_address(const struct hl_operand *operand)
{
	return factor_of(operand) == 1 && !operand->part.width && !operand->right_bits;
}

static uint64_t extend(uint64_t value, unsigned bits, bool is_signed)
{
	value <<= 64 - bits;
	return is_signed ? (uint64_t)((int64_t)value >> (64 - bits)) : value >> (64 - bits);
}

struct hl_error *hl_operand_narrow(struct hl_operand *operand, unsigned bits, bool is_signed,
				   unsigned word_bits)
{
	if (!bits || bits > word_bits || (operand->kind == HL_OPERAND_LINKED && bits < word_bits))
		return hl_needs_computing();
	if (bits == word_bits || (operand->right_bits && operand->right_bits < bits))
		return NULL;
	struct hl_low_bits *part = &operand->part;
	if (operand->kind == HL_OPERAND_CONSTANT) {
		operand->addend = extend(operand->addend, bits, is_signed);
	} else if (!hl_operand_is_linear(operand) && (!part->width || bits <= part->width)) {
		*part = (struct hl_low_bits){ bits, is_signed };
		operand->right_bits = 0;
	} else if (hl_operand_is_linear(operand) || (part->is_signed && !is_signed)) {
		operand->right_bits = bits;
	}
	return NULL;
}

static struct hl_error *multiply(struct hl_operand *operand, uint64_t factor)
{
	operand->addend *= factor;
	if (operand->kind == HL_OPERAND_CONSTANT)
		return NULL;
	operand->factor = factor_of(operand) * factor;
	return operand->kind == HL_OPERAND_FETCHED && operand->factor ? NULL : hl_needs_computing();
}

/* Only to undo a shift to the left, which is how DWARF extends a narrower type. Both gcc and clang describe
 * other shifts of such a type as shifts of the whole register, which gives a wrong value. */
static struct hl_error *shift_right(struct hl_operand *operand, unsigned count, bool is_signed,
				    unsigned word_bits)
{
	unsigned kept = word_bits - count;
	if (operand->kind != HL_OPERAND_FETCHED || operand->right_bits ||
	    (kept != 8 && kept != 16 && kept != 32) ||
	    (unsigned)__builtin_ctzll(factor_of(operand) | operand->addend) < count)
		return hl_needs_computing();
	operand->factor = (uint64_t)((int64_t)factor_of(operand) >> count);
	operand->addend = (uint64_t)((int64_t)operand->addend >> count);
	return hl_operand_narrow(operand, kept, is_signed, word_bits);
}

static struct hl_error *apply_constant(struct hl_operand *operand, unsigned operation, uint64_t constant,
				       unsigned word_bits)
{
	bool is_shift = operation == DW_OP_shl || operation == DW_OP_shr || operation == DW_OP_shra;
	if (is_shift && constant >= word_bits)
		return hl_needs_computing();
	switch (operation) {
	case DW_OP_plus:
	case DW_OP_minus:
		operand->addend += operation == DW_OP_plus ? constant : -constant;
		return NULL;
	case DW_OP_mul:
		return multiply(operand, constant);
	case DW_OP_shl:
		return multiply(operand, UINT64_C(1) << constant);
	case DW_OP_shr:
	case DW_OP_shra:
		return shift_right(operand, (unsigned)constant, operation == DW_OP_shra, word_bits);
	case DW_OP_and:
		if (constant & (constant + 1))
			return hl_needs_computing();
		return hl_operand_narrow(operand, (unsigned)__builtin_popcountll(constant), false, word_bits);
	default:
		return hl_needs_computing();
	}
}

struct hl_error *hl_operand_combine(struct hl_operand *left, unsigned operation, struct hl_operand right,
				    unsigned word_bits)
{
	if (right.kind == HL_OPERAND_CONSTANT)
		return apply_constant(left, operation, right.addend, word_bits);
	bool commutes = operation == DW_OP_plus || operation == DW_OP_mul || operation == DW_OP_and;
	if (left->kind != HL_OPERAND_CONSTANT || (!commutes && operation != DW_OP_minus))
		return hl_needs_computing();
	uint64_t constant = left->addend;
	*left = right;
	if (!commutes)
		HL_TRY(multiply(left, UINT64_MAX));
	return apply_constant(left, commutes ? operation : DW_OP_plus, constant, word_bits);
}
