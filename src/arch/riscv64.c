#include "arch/table.h"

static const struct hl_reg_info regs[] = {
	HL_OTHER_REG("pc"), { "ra", 1 },  { "sp", 2 },	 { "gp", 3 },	{ "tp", 4 },  { "t0", 5 },
	{ "t1", 6 },	    { "t2", 7 },  { "s0", 8 },	 { "s1", 9 },	{ "a0", 10 }, { "a1", 11 },
	{ "a2", 12 },	    { "a3", 13 }, { "a4", 14 },	 { "a5", 15 },	{ "a6", 16 }, { "a7", 17 },
	{ "s2", 18 },	    { "s3", 19 }, { "s4", 20 },	 { "s5", 21 },	{ "s6", 22 }, { "s7", 23 },
	{ "s8", 24 },	    { "s9", 25 }, { "s10", 26 }, { "s11", 27 }, { "t3", 28 }, { "t4", 29 },
	{ "t5", 30 },	    { "t6", 31 },
};

const struct hl_arch hl_arch_riscv64 = {
	.name = "riscv64",
	.elf_machine = EM_RISCV,
	.word_size = 8,
	.pc = { .dwarf = HL_NO_REG, .perf = 0 },
	.sp = { .dwarf = 2, .perf = 2 },
	.fp = { .dwarf = 8, .perf = 8 },
	.link = { .dwarf = 1, .perf = 1 },
	.unwind_regs = HL_LOW_BITS(32),
	.regs = regs,
	.reg_count = HL_COUNT_OF(regs),
	.return_address_mask = UINT64_MAX,
	.frame_record = { .exists = true, .saved_fp = -16, .return_address = -8, .caller_sp = 0 },
	.sigreturns[0] = {
		.code = "\x93\x08\xb0\x08\x73\x00\x00\x00", /* li a7, 139; ecall */
		.code_size = 8,
		.saved_at = 304,
		.saved_count = 32,
		.pc_index = 0,
	},
};
