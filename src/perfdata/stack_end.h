/* How far a stack can be trusted. We store it in bits 8 to 11 of a sample's `misc`, so the values are
 * part of the file format. */
#pragma once

#include <stdbool.h>

enum hl_stack_end {
	HL_STACK_UNCHECKED = 0,		 /* the kernel's frame-pointer walk, an import, or no stack */
	HL_STACK_WHOLE = 1,		 /* it reached a thread's entry */
	HL_STACK_RECONSTRUCTED = 2,	 /* whole, with its outer part read from the live thread */
	HL_STACK_CUT_DUMP_ENDED = 3,	 /* the stack goes on beyond the bytes that were copied */
	HL_STACK_CUT_NO_TABLES = 4,	 /* code with neither unwind tables nor a frame pointer */
	HL_STACK_CUT_NO_FILE = 5,	 /* the binary that ran was not found */
	HL_STACK_CUT_UNMAPPED = 6,	 /* a return address lies in no known mapping */
	HL_STACK_CUT_BAD_RULE = 7,	 /* the tables are damaged, or need a register that we lack */
	HL_STACK_CUT_NO_REGISTERS = 8,	 /* the sample has no user state */
	HL_STACK_CUT_TOO_DEEP = 9,	 /* more frames than a record holds */
	HL_STACK_CUT_OTHER_STACK = 10,	 /* it goes on in another stack, as from a sigaltstack handler */
	HL_STACK_CUT_UNSTABLE = 11,	 /* the outer part changes too fast to be reconstructed */
	HL_STACK_CUT_NEVER_ARRIVED = 12, /* the kernel deferred the user part, and it never came */
	HL_STACK_END_COUNT,
};

#define HL_MISC_STACK_END_SHIFT 8
#define HL_MISC_STACK_END_MASK (0xf << HL_MISC_STACK_END_SHIFT)

static inline bool hl_stack_is_cut(enum hl_stack_end end)
{
	return end > HL_STACK_RECONSTRUCTED;
}
