/* DWARF's arithmetic on values that are not known until the probe is hit.
 *
 * The kernel can read a register or a constant, follow any number of pointers with a displacement each, as in
 * "+8(-24(%bp))", and keep the lowest bits. Our printer can then multiply by a constant and add one
 * (probe/hint.h). An operand is a value of that shape, and any other result is refused. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

enum hl_operand_kind {
	HL_OPERAND_CONSTANT, /* `addend` */
	HL_OPERAND_FETCHED,  /* `part` of `fetch`, times `factor`, plus `addend` */
	HL_OPERAND_LINKED,   /* where the link-time address `addend` is at run time */
};

struct hl_low_bits {
	unsigned width; /* no width means all of it */
	bool is_signed;
};

struct hl_operand {
	enum hl_operand_kind kind;
	const char *fetch;
	uint64_t addend;
	uint64_t factor; /* 0 for none */
	struct hl_low_bits part;
	unsigned right_bits; /* unless 0, the value is right only in this many of its lowest bits */
};

/* Whether it has a factor or an addend. */
bool hl_operand_is_linear(const struct hl_operand *operand);
/* Whether the kernel can read the memory that it points to. */
bool hl_operand_is_address(const struct hl_operand *operand);

/* The error for a value that no operand can stand for: HL_UNSUPPORTED. */
struct hl_error *hl_needs_computing(void);

/* Keeps the lowest `bits`, and extends them to a word again. */
struct hl_error *hl_operand_narrow(struct hl_operand *operand, unsigned bits, bool is_signed,
				   unsigned word_bits) HL_MUST_USE;
/* Applies a DW_OP_ that takes two values. */
struct hl_error *hl_operand_combine(struct hl_operand *left, unsigned operation, struct hl_operand right,
				    unsigned word_bits) HL_MUST_USE;
