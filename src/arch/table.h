/* Shorthand for writing the CPUs' tables. */
#pragma once

#include <elf.h>

#include "arch/arch.h"
#include "base/compiler.h"

/* clang-format off */
/* A register that has one number for perf and DWARF. */
#define HL_NUMBERED_REG(prefix, number) { prefix #number, number }
/* Ten of them; `tens` is empty for the first ten. */
#define HL_TEN_REGS(prefix, tens)                                           \
	HL_NUMBERED_REG(prefix, tens##0), HL_NUMBERED_REG(prefix, tens##1), \
	HL_NUMBERED_REG(prefix, tens##2), HL_NUMBERED_REG(prefix, tens##3), \
	HL_NUMBERED_REG(prefix, tens##4), HL_NUMBERED_REG(prefix, tens##5), \
	HL_NUMBERED_REG(prefix, tens##6), HL_NUMBERED_REG(prefix, tens##7), \
	HL_NUMBERED_REG(prefix, tens##8), HL_NUMBERED_REG(prefix, tens##9)
/* A register that only has a name. */
#define HL_OTHER_REG(name) { name, HL_NO_REG }
/* clang-format on */

#define HL_LOW_BITS(count) ((UINT64_C(1) << (count)) - 1)
