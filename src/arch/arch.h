/* One table per CPU. The recording selects the table, so any host reads any profile. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { HL_NO_REG = UINT8_MAX };

/* One register, two numberings. */
struct hl_reg {
	uint8_t dwarf, perf;
};

struct hl_reg_info {
	const char *name; /* perf's */
	uint8_t dwarf;	  /* HL_NO_REG if unwinding has no use for it */
};

/* What a frame pointer points at. The distances are in bytes from it. */
struct hl_frame_record {
	bool exists; /* false where compilers do not agree on one layout */
	bool floats; /* it may lie anywhere in its frame, so `caller_sp` is only a lower bound */
	int8_t saved_fp, return_address, caller_sp;
};

/* The code that a signal handler returns to, for C libraries and vDSOs that give it no unwind table. */
struct hl_sigreturn {
	const char *code;
	uint8_t code_size;
	uint16_t saved_at; /* the distance from the stack pointer to the interrupted registers */
	uint8_t saved_count, pc_index;
	const uint8_t *saved; /* their DWARF numbers; NULL if these count up from 0 */
};

struct hl_arch {
	const char *name;
	uint16_t elf_machine;
	uint8_t word_size;
	struct hl_reg pc, sp, fp;
	struct hl_reg link; /* where a call leaves the return address; HL_NO_REG if it pushes it */
	/* perf's registers that the unwinder wants in a sample: a value for sample_regs_user. */
	uint64_t unwind_regs;
	/* The CPU that this one's 32-bit programs see, or NULL. */
	const struct hl_arch *compat;

	const struct hl_reg_info *regs; /* by perf's number */
	uint8_t reg_count;
	uint8_t cfa_above_sp; /* how far DWARF's frame address lies above the caller's stack pointer */
	uint64_t return_address_mask; /* clears a signature, or the bit that selects an instruction set */
	struct hl_frame_record frame_record;
	struct hl_sigreturn sigreturns[2]; /* `code` is NULL in those that are unused */
};

extern const struct hl_arch hl_arch_x86_64, hl_arch_i386, hl_arch_aarch64, hl_arch_arm, hl_arch_s390x,
	hl_arch_riscv64, hl_arch_ppc64;

/* These return NULL for a CPU that has no table. */
const struct hl_arch *hl_arch_by_name(const char *uname_machine);
const struct hl_arch *hl_arch_by_elf_machine(uint16_t elf_machine, unsigned word_size);
/* Only the recorder asks this. */
const struct hl_arch *hl_arch_host(void);

/* perf's name for one of its register numbers ("AX", "x0"), or NULL. */
const char *hl_arch_perf_reg_name(const struct hl_arch *arch, unsigned perf_number);

static inline bool hl_arch_has_link_register(const struct hl_arch *arch)
{
	return arch->link.dwarf != HL_NO_REG;
}
