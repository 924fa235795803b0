/* A kernel module is not linked yet: all its sections are at address 0, and its DWARF is full of holes. */
#pragma once

#include "binary/elf/elf.h"

/* The address that a module's first byte of code is given. Not 0, which in DWARF means "discarded". */
#define HL_MODULE_BASE UINT64_C(0x100000)

/* Zero-initialised is at the start. */
struct hl_module_layout {
	uint64_t code_size, other_size;
	bool is_uncertain;
};

/* The address of the next section in the file: for code, as far from HL_MODULE_BASE as the kernel puts it
 * from the load address. */
struct hl_elf_vaddr hl_relocatable_place(struct hl_module_layout *layout,
					 const struct hl_elf_section_header *header);
/* Applies the relocations of the DWARF sections, in memory. Call it once. */
void hl_relocatable_link_dwarf(struct hl_elf *elf);
