/* One file's unwind tables: .eh_frame with or without its index, .debug_frame and .ARM.exidx.
 *
 * This is our own reader because it is the recorder's hot path, and because libdw does not report
 * arm64's signed return addresses. An entry is found and decoded on first need. */
#pragma once

#include "binary/cfi/row.h"
#include "binary/elf/elf.h"

struct hl_unwind_tables;

/* `elf` must outlive the tables. Sets `*out` to NULL if the file has none. */
struct hl_error *hl_unwind_tables_from_elf(struct hl_elf *elf, struct hl_unwind_tables **out) HL_MUST_USE;
/* A bare .eh_frame, as a JIT gives it. Its bytes must outlive the tables. */
struct hl_error *hl_unwind_tables_from_eh_frame(const struct hl_elf_info *target,
						struct hl_elf_section eh_frame, struct hl_unwind_tables **out)
	HL_MUST_USE;
void hl_unwind_tables_destroy(struct hl_unwind_tables *tables);
HL_DEFINE_OWNED(hl_unwind_tables)

struct hl_unwind_entry {
	struct hl_elf_vaddr start, end;
	bool is_signal_frame;
};

/* The entry of the function that holds `vaddr`. False if there is none. */
bool hl_unwind_tables_entry(struct hl_unwind_tables *tables, struct hl_elf_vaddr vaddr,
			    struct hl_unwind_entry *out);
/* The rules at `vaddr`. Their expressions last as long as the tables' bytes. */
enum hl_cfi_result hl_unwind_tables_row(struct hl_unwind_tables *tables, struct hl_elf_vaddr vaddr,
					struct hl_cfi_row *out);
