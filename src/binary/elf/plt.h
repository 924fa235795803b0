/* Names for the stubs through which a file calls other files' functions: "abs@plt". */
#pragma once

#include "base/arena.h"
#include "binary/elf/elf.h"
#include "binary/symbols.h"

struct hl_plt_span {
	struct hl_elf_vaddr start, end;
};

/* From the first section of stubs to the end of the last; other code may lie between them. */
struct hl_plt_span hl_plt_span(const struct hl_elf *elf);
bool hl_plt_holds(const struct hl_elf *elf, struct hl_elf_vaddr vaddr);
/* Fills and sorts `stubs`, with names in `arena`. `functions` names the ifuncs that stubs lead to. */
struct hl_error *hl_plt_collect(struct hl_elf *elf, const struct hl_symbols *functions,
				struct hl_arena *arena, struct hl_symbols *stubs) HL_MUST_USE;
