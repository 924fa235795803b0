/* The bounds of code that has neither a sized symbol nor an unwind entry, from its instructions. */
#pragma once

#include "binary/elf/elf.h"
#include "binary/symbols.h"

/* How much of the `room` after `start` control can reach from there without a call. All of it, on a CPU
 * whose code is not followed. */
uint32_t hl_elf_reachable_size(const struct hl_elf *elf, struct hl_elf_vaddr start, uint32_t room);

/* The code that a signal handler returns to, if `vaddr` is in it or is the byte before. It has no name. */
bool hl_elf_find_sigreturn(const struct hl_elf *elf, struct hl_elf_vaddr vaddr, struct hl_table_symbol *out);
