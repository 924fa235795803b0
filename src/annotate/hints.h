/* What an ELF file says about its code beyond the bytes: what will be patched into it or into its table of
 * addresses, and on ARM which instruction set is in use where. */
#pragma once

#include "arch/decode/disassembler.h"
#include "base/vec.h"
#include "binary/elf/elf.h"

struct hl_patch {
	uint64_t place;
	const char *name; /* may be NULL if the symbol is defined */
	uint64_t value;	  /* the symbol's address plus any addend */
	bool is_defined, has_addend;
};

struct hl_code_mark {
	uint64_t start;
	enum hl_code_kind kind;
};

/* Zero-initialised is empty. */
struct hl_hints {
	HL_VEC(struct hl_patch) patches;
	HL_VEC(struct hl_code_mark) marks;
	bool patches_code; /* a module; in any other file, the patches fill slots that hold addresses */
};

struct hl_error *hl_hints_read(struct hl_elf *elf, struct hl_hints *hints) HL_MUST_USE;
void hl_hints_deinit(struct hl_hints *hints);

/* A patch within the `size` bytes at `address`, or NULL. */
const struct hl_patch *hl_hints_patch(const struct hl_hints *hints, uint64_t address, uint64_t size);
enum hl_code_kind hl_hints_code_kind(const struct hl_hints *hints, uint64_t address);
