/* An ELF file's symbol tables, read in place. */
#pragma once

#include "binary/elf/elf.h"
#include "binary/symbols.h"

struct hl_symtab {
	const struct hl_elf *elf;
	struct hl_bytes entries, strings; /* the strings end with a NUL */
	size_t count;
};

struct hl_elf_symbol {
	const char *name;
	uint64_t value, size; /* the value is an address in a module too, and has no Thumb bit */
	uint16_t section;
	uint8_t type, binding;
	bool is_thumb;
};

/* `type` is SHT_SYMTAB or SHT_DYNSYM. The table is empty if the file has none. */
struct hl_symtab hl_symtab_of_type(struct hl_elf *elf, uint32_t type);
/* The same for the table in a section, which may be NULL. */
struct hl_symtab hl_symtab_in(struct hl_elf *elf, const struct hl_elf_section_header *header);
/* `index` is less than the count. */
struct hl_elf_symbol hl_symtab_at(const struct hl_symtab *table, size_t index);

enum hl_symbol_class { HL_FUNCTIONS, HL_VARIABLES };

/* Appends to `symbols` without sorting it. */
struct hl_error *hl_symtab_collect(const struct hl_symtab *table, enum hl_symbol_class wanted,
				   struct hl_symbols *symbols) HL_MUST_USE;

struct hl_elf_relocation {
	uint64_t place;
	uint32_t symbol, type;
	uint64_t addend;
	bool has_addend; /* otherwise it is in the bytes at `place` */
};

/* A cursor over a section's relocations; empty for a section of another type. */
struct hl_cursor hl_relocations_in(struct hl_elf *elf, const struct hl_elf_section_header *header);
/* False at the end. */
bool hl_relocations_next(const struct hl_elf *elf, const struct hl_elf_section_header *header,
			 struct hl_cursor *relocations, struct hl_elf_relocation *out);
