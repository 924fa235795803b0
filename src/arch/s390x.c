#include "arch/table.h"

/* clang-format off */
#define GENERAL(number) { "R" #number, number, (number) + 2 }
/* Leaf functions park general registers in these, so unwinding needs them. */
#define FLOATING(number, dwarf) { "FP" #number, dwarf, HL_NO_REG }
/* clang-format on */

static const struct hl_reg_info regs[] = {
	GENERAL(0),	      GENERAL(1),
	GENERAL(2),	      GENERAL(3),
	GENERAL(4),	      GENERAL(5),
	GENERAL(6),	      GENERAL(7),
	GENERAL(8),	      GENERAL(9),
	GENERAL(10),	      GENERAL(11),
	GENERAL(12),	      GENERAL(13),
	GENERAL(14),	      GENERAL(15),
	FLOATING(0, 16),      FLOATING(1, 20),
	FLOATING(2, 17),      FLOATING(3, 21),
	FLOATING(4, 18),      FLOATING(5, 22),
	FLOATING(6, 19),      FLOATING(7, 23),
	FLOATING(8, 24),      FLOATING(9, 28),
	FLOATING(10, 25),     FLOATING(11, 29),
	FLOATING(12, 26),     FLOATING(13, 30),
	FLOATING(14, 27),     FLOATING(15, 31),
	HL_OTHER_REG("MASK"), { "PC", HL_NO_REG, 1 },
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
