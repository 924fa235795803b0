#include "arch/table.h"

/* Leaf functions park general registers in the floating-point ones, so unwinding needs those too. */
static const struct hl_reg_info regs[] = {
	HL_TEN_REGS("R", ), { "R10", 10 },  { "R11", 11 },  { "R12", 12 },	  { "R13", 13 },
	{ "R14", 14 },	    { "R15", 15 },  { "FP0", 16 },  { "FP1", 20 },	  { "FP2", 17 },
	{ "FP3", 21 },	    { "FP4", 18 },  { "FP5", 22 },  { "FP6", 19 },	  { "FP7", 23 },
	{ "FP8", 24 },	    { "FP9", 28 },  { "FP10", 25 }, { "FP11", 29 },	  { "FP12", 26 },
	{ "FP13", 30 },	    { "FP14", 27 }, { "FP15", 31 }, HL_OTHER_REG("MASK"), HL_OTHER_REG("PC"),
};

const struct hl_arch hl_arch_s390x = {
	.name = "s390x",
	.elf_machine = EM_S390,
	.word_size = 8,
	.pc = { .dwarf = HL_NO_REG, .perf = 33 },
	.sp = { .dwarf = 15, .perf = 15 },
	.fp = { .dwarf = 11, .perf = 11 },
	.link = { .dwarf = 14, .perf = 14 },
	.unwind_regs = HL_LOW_BITS(34),
	.regs = regs,
	.reg_count = HL_COUNT_OF(regs),
	.cfa_above_sp = 160,
	.return_address_mask = UINT64_MAX,
};
