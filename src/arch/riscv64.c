#include "arch/table.h"

static const struct hl_reg_info regs[] = {
	{ "pc", HL_NO_REG, 0 }, HL_PLAIN_REG("ra", 1),	HL_PLAIN_REG("sp", 2),	 HL_PLAIN_REG("gp", 3),
	HL_PLAIN_REG("tp", 4),	HL_PLAIN_REG("t0", 5),	HL_PLAIN_REG("t1", 6),	 HL_PLAIN_REG("t2", 7),
	HL_PLAIN_REG("s0", 8),	HL_PLAIN_REG("s1", 9),	HL_PLAIN_REG("a0", 10),	 HL_PLAIN_REG("a1", 11),
	HL_PLAIN_REG("a2", 12), HL_PLAIN_REG("a3", 13), HL_PLAIN_REG("a4", 14),	 HL_PLAIN_REG("a5", 15),
	HL_PLAIN_REG("a6", 16), HL_PLAIN_REG("a7", 17), HL_PLAIN_REG("s2", 18),	 HL_PLAIN_REG("s3", 19),
	HL_PLAIN_REG("s4", 20), HL_PLAIN_REG("s5", 21), HL_PLAIN_REG("s6", 22),	 HL_PLAIN_REG("s7", 23),
	HL_PLAIN_REG("s8", 24), HL_PLAIN_REG("s9", 25), HL_PLAIN_REG("s10", 26), HL_PLAIN_REG("s11", 27),
	HL_PLAIN_REG("t3", 28), HL_PLAIN_REG("t4", 29), HL_PLAIN_REG("t5", 30),	 HL_PLAIN_REG("t6", 31),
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
	.sigreturn = {
		.code = "\x93\x08\xb0\x08\x73\x00\x00\x00", /* li a7, 139; ecall */
		.code_size = 8,
		.saved_at = 304,
		.saved_count = 32,
		.pc_index = 0,
	},
};
