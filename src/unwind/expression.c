#include "unwind/expression.h"

#include <dwarf.h>

enum {
	MAX_DEPTH = 32,
	MAX_OPERATIONS = 1000, /* an expression can loop */
};

/* Any fault fails `code`, which ends the run. */
struct evaluation {
	struct hl_walk *walk;
	struct hl_bytes whole;
	struct hl_cursor code;
	uint64_t stack[MAX_DEPTH];
	unsigned depth;
	enum hl_stack_end fault;
};

static void push(struct evaluation *e, uint64_t value)
{
	if (e->depth < MAX_DEPTH)
		e->stack[e->depth++] = hl_walk_wrap(e->walk, value);
	else
		hl_cursor_fail(&e->code);
}

static uint64_t peek(struct evaluation *e, unsigned from_top)
{
	if (from_top < e->depth)
		return e->stack[e->depth - 1 - from_top];
	hl_cursor_fail(&e->code);
	return 0;
}

static uint64_t pop(struct evaluation *e)
{
	uint64_t value = peek(e, 0);
	e->depth -= e->depth > 0;
	return value;
}

static int64_t as_signed(const struct evaluation *e, uint64_t value)
{
	return e->walk->arch->word_size == 4 ? (int32_t)value : (int64_t)value;
}

static void push_register(struct evaluation *e, uint64_t reg)
{
	uint64_t value = 0;
	if (reg >= HL_CFI_HIGH_COLUMN || !hl_walk_get(e->walk, (unsigned)reg, &value))
		hl_cursor_fail(&e->code);
	push(e, value + (uint64_t)hl_read_sleb(&e->code));
}

static void dereference(struct evaluation *e)
{
	uint64_t value = 0;
	if (!hl_walk_read(e->walk, pop(e), &value)) {
		e->fault = e->walk->end;
		hl_cursor_fail(&e->code);
	}
	push(e, value);
}

static void branch(struct evaluation *e, bool is_taken)
{
	int16_t distance = (int16_t)hl_read_u16(&e->code);
	if (!is_taken || e->code.overrun)
		return;
	uint64_t target = e->whole.size - e->code.left + (uint64_t)distance;
	e->code = hl_cursor_over(e->whole.data, e->whole.size, e->code.big_endian);
	hl_read_bytes(&e->code, target);
}

/* Moves the top entry below the next `count`. */
static void sink_top(struct evaluation *e, unsigned count)
{
	if (count >= e->depth) {
		hl_cursor_fail(&e->code);
		return;
	}
	uint64_t *lowest = &e->stack[e->depth - 1 - count];
	uint64_t top = lowest[count];
	memmove(lowest + 1, lowest, count * sizeof *lowest);
	*lowest = top;
}

static uint64_t combine(struct evaluation *e, uint8_t operation, uint64_t a, uint64_t b)
{
	switch (operation) {
	case DW_OP_and:
		return a & b;
	case DW_OP_or:
		return a | b;
	case DW_OP_xor:
		return a ^ b;
	case DW_OP_plus:
		return a + b;
	case DW_OP_minus:
		return a - b;
	case DW_OP_mul:
		return a * b;
	case DW_OP_shl:
		return b < 64 ? a << b : 0;
	case DW_OP_shr:
		return b < 64 ? a >> b : 0;
	case DW_OP_shra:
		return (uint64_t)(as_signed(e, a) >> HL_MIN(b, 63u));
	case DW_OP_eq:
		return a == b;
	case DW_OP_ne:
		return a != b;
	case DW_OP_lt:
		return as_signed(e, a) < as_signed(e, b);
	case DW_OP_le:
		return as_signed(e, a) <= as_signed(e, b);
	case DW_OP_gt:
		return as_signed(e, a) > as_signed(e, b);
	case DW_OP_ge:
		return as_signed(e, a) >= as_signed(e, b);
	default:
		hl_cursor_fail(&e->code);
		return 0;
	}
}

static bool read_constant(struct hl_cursor *code, uint8_t operation, uint64_t *value)
{
	switch (operation) {
	case DW_OP_const1u:
		*value = hl_read_u8(code);
		return true;
	case DW_OP_const1s:
		*value = (uint64_t)(int8_t)hl_read_u8(code);
		return true;
	case DW_OP_const2u:
		*value = hl_read_u16(code);
		return true;
	case DW_OP_const2s:
		*value = (uint64_t)(int16_t)hl_read_u16(code);
		return true;
	case DW_OP_const4u:
		*value = hl_read_u32(code);
		return true;
	case DW_OP_const4s:
		*value = (uint64_t)(int32_t)hl_read_u32(code);
		return true;
	case DW_OP_const8u:
	case DW_OP_const8s:
		*value = hl_read_u64(code);
		return true;
	case DW_OP_constu:
	case DW_OP_consts:
		*value = hl_read_leb128(code, operation == DW_OP_consts);
		return true;
	default:
		*value = (uint64_t)(operation - DW_OP_lit0);
		return operation >= DW_OP_lit0 && operation <= DW_OP_lit31;
	}
}

static void execute(struct evaluation *e, uint8_t operation)
{
	uint64_t value;
	switch (operation) {
	case DW_OP_nop:
		break;
	case DW_OP_bregx:
		push_register(e, hl_read_uleb(&e->code));
		break;
	case DW_OP_deref:
		dereference(e);
		break;
	case DW_OP_dup:
	case DW_OP_over:
		push(e, peek(e, operation == DW_OP_over));
		break;
	case DW_OP_pick:
		push(e, peek(e, hl_read_u8(&e->code)));
		break;
	case DW_OP_drop:
		pop(e);
		break;
	case DW_OP_swap:
	case DW_OP_rot:
		sink_top(e, operation == DW_OP_swap ? 1 : 2);
		break;
	case DW_OP_neg:
		push(e, 0 - pop(e));
		break;
	case DW_OP_not:
		push(e, ~pop(e));
		break;
	case DW_OP_plus_uconst:
		value = pop(e);
		push(e, value + hl_read_uleb(&e->code));
		break;
	case DW_OP_skip:
	case DW_OP_bra:
		branch(e, operation == DW_OP_skip || pop(e));
		break;
	default:
		if (operation >= DW_OP_breg0 && operation <= DW_OP_breg31) {
			push_register(e, (uint64_t)(operation - DW_OP_breg0));
		} else if (read_constant(&e->code, operation, &value)) {
			push(e, value);
		} else {
			value = pop(e);
			push(e, combine(e, operation, pop(e), value));
		}
	}
}

bool hl_evaluate_expression(struct hl_walk *walk, const struct hl_cfi_rule *rule, const uint64_t *cfa,
			    uint64_t *result)
{
	struct evaluation e = {
		.walk = walk,
		.whole = { rule->expression, rule->expression_size },
		.code = hl_cursor_over(rule->expression, rule->expression_size, walk->input->big_endian),
		.fault = HL_STACK_CUT_BAD_RULE,
	};
	if (cfa)
		push(&e, *cfa);
	for (unsigned count = 0; e.code.left && count < MAX_OPERATIONS; count++)
		execute(&e, hl_read_u8(&e.code));
	*result = pop(&e);
	return (!e.code.overrun && !e.code.left) || hl_walk_stop(walk, e.fault);
}
