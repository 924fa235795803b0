#include "arch/table.h"

static const struct hl_reg_info regs[] = {
	HL_TEN_REGS("r", ),    HL_TEN_REGS("r", 1),   HL_TEN_REGS("r", 2), { "r30", 30 },
	{ "r31", 31 },	       HL_OTHER_REG("nip"),   HL_OTHER_REG("msr"), HL_OTHER_REG("orig_r3"),
	HL_OTHER_REG("ctr"),   { "link", 65 },	      HL_OTHER_REG("xer"), HL_OTHER_REG("ccr"),
	HL_OTHER_REG("softe"), HL_OTHER_REG("trap"),  HL_OTHER_REG("dar"), HL_OTHER_REG("dsisr"),
	HL_OTHER_REG("sier"),  HL_OTHER_REG("mmcra"),
};

const struct hl_arch hl_arch_ppc64 = {
	.name = "ppc64le",
	.elf_machine = EM_PPC64,
	.word_size = 8,
	.pc = { .dwarf = HL_NO_REG, .perf = 32 },
	.sp = { .dwarf = 1, .perf = 1 },
	.fp = { .dwarf = 31, .perf = 31 },
	.link = { .dwarf = 65, .perf = 36 },
	.unwind_regs = HL_LOW_BITS(33) | UINT64_C(1) << 36,
	.regs = regs,
	.reg_count = HL_COUNT_OF(regs),
	.return_address_mask = UINT64_MAX,
};
