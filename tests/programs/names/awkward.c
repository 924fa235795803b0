/* A library whose symbols invite wrong names. Build it with -fno-toplevel-reorder. */
#include "../spin.h"

/* A label with neither a size nor an unwind entry, and then a function that stripping leaves nameless. */
__asm__(".text\n.globl bare_label\nbare_label: nop; nop; ret\n");

static NOINLINE int after_bare_label(int value)
{
	return value * 37 + 11;
}

/* The same with an unwind entry. */
__asm__(".text\n.globl framed_label\nframed_label: .cfi_startproc; nop; nop; ret; .cfi_endproc\n");

static NOINLINE int after_framed_label(int value)
{
	return value * 41 + 13;
}

/* A function with a label inside it, and a whole other function. */
__asm__(".text\n.globl outer\n.type outer, @function\nouter: nop\n.globl inner_label\ninner_label: nop\n"
	".globl nested\n.type nested, @function\nnested: nop\n.size nested, 1\nnop; ret\n.size outer, 5\n");

int exported(int value)
{
	return after_bare_label(value) + after_framed_label(value);
}
int __exported_internal(int value) __attribute__((alias("exported")));
int exported_but_weak(int value) __attribute__((weak, alias("exported")));
