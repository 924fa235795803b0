#include "api/stack.h"

/* Both sets of values are fixed, one by the interface and one by the file format. */
#define SAME(public, internal)                                                                          \
	_Static_assert((int)HOTLINE_STACK_##public == (int)HL_STACK_##internal, #public " has another " \
											"value")

SAME(UNCHECKED, UNCHECKED);
SAME(WHOLE, WHOLE);
SAME(RECONSTRUCTED, RECONSTRUCTED);
SAME(CUT_BYTES_ENDED, CUT_DUMP_ENDED);
SAME(CUT_NO_TABLES, CUT_NO_TABLES);
SAME(CUT_NO_FILE, CUT_NO_FILE);
SAME(CUT_UNMAPPED, CUT_UNMAPPED);
SAME(CUT_BAD_RULE, CUT_BAD_RULE);
SAME(CUT_NO_REGISTERS, CUT_NO_REGISTERS);
SAME(CUT_TOO_DEEP, CUT_TOO_DEEP);
SAME(CUT_OTHER_STACK, CUT_OTHER_STACK);
SAME(CUT_UNSTABLE, CUT_UNSTABLE);
SAME(CUT_NEVER_ARRIVED, CUT_NEVER_ARRIVED);
SAME(CUT_NEVER_ARRIVED + 1, END_COUNT);

const struct hotline_stack *hl_lend_stack(struct hl_lent_stack *stack, enum hl_stack_end end)
{
	stack->public = (struct hotline_stack){ stack->frames.items, stack->frames.count,
						(enum hotline_stack_end)end };
	return &stack->public;
}
