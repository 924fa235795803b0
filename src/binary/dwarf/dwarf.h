/* Source lines and inlined frames from one file's DWARF. Units are indexed by address on first use
 * and decoded on their first hit. One thread at a time. */
#pragma once

#include "binary/elf/elf.h"
#include "binary/source_frame.h"

struct hl_dwarf;
struct Dwarf;

/* `elf` must outlive the result. Sets `*out` to NULL if the file has no DWARF. */
struct hl_error *hl_dwarf_open(struct hl_elf *elf, struct hl_dwarf **out) HL_MUST_USE;
void hl_dwarf_destroy(struct hl_dwarf *dwarf);
HL_DEFINE_OWNED(hl_dwarf)

/* For libdw, with any shared debug file attached. Borrowed. */
struct Dwarf *hl_dwarf_handle(const struct hl_dwarf *dwarf);

/* Empty where nothing is known. The array lasts until the next call. */
struct hl_source_frames hl_dwarf_frames(struct hl_dwarf *dwarf, struct hl_elf_vaddr vaddr);
