#include "arch/table.h"

static const struct hl_reg_info aarch64_regs[] = {
	HL_TEN_REGS("x", ), HL_TEN_REGS("x", 1), HL_TEN_REGS("x", 2),
	{ "lr", 30 },	    { "sp", 31 },	 HL_OTHER_REG("pc"),
};

const struct hl_arch hl_arch_aarch64 = {
	.name = "aarch64",
	.elf_machine = EM_AARCH64,
	.word_size = 8,
	.pc = { .dwarf = HL_NO_REG, .perf = 32 },
	.sp = { .dwarf = 31, .perf = 31 },
	.fp = { .dwarf = 29, .perf = 29 },
	.link = { .dwarf = 30, .perf = 30 },
	.unwind_regs = HL_LOW_BITS(33),
	.compat = &hl_arch_arm,
	.regs = aarch64_regs,
	.reg_count = HL_COUNT_OF(aarch64_regs),
	.return_address_mask = HL_LOW_BITS(48),
	.frame_record = { .exists = true, .floats = true, .saved_fp = 0, .return_address = 8, .caller_sp = 16 },
	.sigreturns[0] = {
		.code = "\x68\x11\x80\xd2\x01\x00\x00\xd4", /* mov x8, #139; svc #0 */
		.code_size = 8,
		.saved_at = 312,
		.saved_count = 33,
		.pc_index = 32,
	},
};

static const struct hl_reg_info arm_regs[] = {
	HL_TEN_REGS("r", ), { "r10", 10 }, { "fp", 11 }, { "ip", 12 },
	{ "sp", 13 },	    { "lr", 14 },  { "pc", 15 },
};

/* ARM and Thumb code, and gcc and clang, all lay out frame records differently. */
const struct hl_arch hl_arch_arm = {
	.name = "arm",
	.elf_machine = EM_ARM,
	.word_size = 4,
	.pc = { .dwarf = 15, .perf = 15 },
	.sp = { .dwarf = 13, .perf = 13 },
	.fp = { .dwarf = 11, .perf = 11 },
	.link = { .dwarf = 14, .perf = 14 },
	.unwind_regs = HL_LOW_BITS(16),
	.regs = arm_regs,
	.reg_count = HL_COUNT_OF(arm_regs),
	.return_address_mask = UINT32_MAX - 1, /* bit 0 says "Thumb" */
};
