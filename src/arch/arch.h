/* One table per CPU. The recording selects the table, so any host reads any profile. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* One register, two numberings. */
struct hl_reg {
	uint8_t dwarf, perf;
};

struct hl_arch {
	const char *name;
	uint16_t elf_machine;
	uint8_t word_size;
	struct hl_reg pc, sp, fp;
	/* perf's registers that the unwinder wants in a sample: a value for sample_regs_user. */
	uint64_t unwind_regs;
	/* The CPU that this one's 32-bit programs see, or NULL. */
	const struct hl_arch *compat;
};

/* These return NULL for a CPU that has no table. */
const struct hl_arch *hl_arch_by_name(const char *uname_machine);
const struct hl_arch *hl_arch_by_elf_machine(uint16_t elf_machine, unsigned word_size);
/* Only the recorder asks this. */
const struct hl_arch *hl_arch_host(void);

/* perf's name for one of its register numbers ("AX", "x0"), or NULL. */
const char *hl_arch_perf_reg_name(const struct hl_arch *arch, unsigned perf_number);
