/* The entries of .eh_frame and .debug_frame. An FDE describes one function, and points to a CIE that holds
 * what many functions share. The two sections differ only in details of framing. */
#pragma once

#include "binary/cfi/row.h"
#include "binary/elf/elf.h"

struct hl_cfi_section {
	struct hl_elf_section contents;
	uint8_t word_size;
	bool big_endian, is_debug_frame;
};

struct hl_cie {
	uint64_t code_alignment, return_register;
	int64_t data_alignment;
	uint8_t address_encoding;
	bool has_augmentation_data, is_signal_frame;
	struct hl_cursor instructions;
};

struct hl_fde {
	struct hl_cie cie;
	uint64_t start, size;
	struct hl_cursor instructions;
};

/* Reads the entry at `offset`. Returns false if it is a CIE or is damaged. `*next` is where the following
 * entry starts, or the section's size if none can be found. */
bool hl_cfi_read_fde(const struct hl_cfi_section *section, size_t offset, size_t *next, struct hl_fde *out);

/* Reads an address in one of the DW_EH_PE_ encodings. `cursor` lies in `section`, and fails if the
 * encoding is unknown. */
uint64_t hl_cfi_read_address(const struct hl_cfi_section *section, struct hl_cursor *cursor,
			     uint8_t encoding);

/* Runs the entry's instructions up to `vaddr`. False if they are damaged. */
bool hl_fde_row(const struct hl_cfi_section *section, const struct hl_fde *fde, struct hl_elf_vaddr vaddr,
		struct hl_cfi_row *out);
