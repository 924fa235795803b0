/* 32-bit ARM's own unwind tables. They were made for exceptions, so they describe a function only
 * between its prologue and its epilogue. */
#pragma once

#include "binary/cfi/row.h"
#include "binary/elf/elf.h"

/* `index` is the .ARM.exidx of `elf`. */
enum hl_cfi_result hl_exidx_row(const struct hl_elf *elf, struct hl_elf_section index,
				struct hl_elf_vaddr vaddr, struct hl_cfi_row *out);
