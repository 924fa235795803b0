/* A kernel module is not linked, so the addresses and offsets in its debug sections are still relocations. */
#pragma once

#include "binary/elf/elf.h"

/* Applies them in place, with each section at the address that its header gives. Call it once. */
void hl_dwarf_relocate(struct hl_elf *elf);
