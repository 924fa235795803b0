#include "binary/dwarf/relocate.h"

#include <gelf.h>

#include "base/text.h"

/* Debug sections need only the relocations that store a plain address. */
static const struct {
	uint16_t machine;
	uint32_t type;
	uint8_t size;
} absolute_types[] = {
	{ EM_X86_64, R_X86_64_64, 8 },
	{ EM_X86_64, R_X86_64_32, 4 },
	{ EM_386, R_386_32, 4 },
	{ EM_AARCH64, R_AARCH64_ABS64, 8 },
	{ EM_AARCH64, R_AARCH64_ABS32, 4 },
	{ EM_ARM, R_ARM_ABS32, 4 },
	{ EM_S390, R_390_64, 8 },
	{ EM_S390, R_390_32, 4 },
	{ EM_PPC64, R_PPC64_ADDR64, 8 },
	{ EM_PPC64, R_PPC64_ADDR32, 4 },
	{ EM_RISCV, R_RISCV_64, 8 },
	{ EM_RISCV, R_RISCV_32, 4 },
};

/* 0 for any other type. */
static size_t stored_size(uint16_t machine, uint64_t type)
{
	for (size_t i = 0; i < HL_COUNT_OF(absolute_types); i++)
		if (absolute_types[i].machine == machine && absolute_types[i].type == type)
			return absolute_types[i].size;
	return 0;
}

static void store(uint8_t *at, size_t size, uint64_t value, bool big_endian)
{
	for (size_t i = 0; i < size; i++)
		at[big_endian ? size - 1 - i : i] = (uint8_t)(value >> 8 * i);
}

static bool get_relocation(Elf_Data *data, uint32_t section_type, int index, GElf_Rela *out)
{
	if (section_type == SHT_RELA)
		return gelf_getrela(data, index, out);
	GElf_Rel plain;
	if (!gelf_getrel(data, index, &plain))
		return false;
	*out = (GElf_Rela){ plain.r_offset, plain.r_info };
	return true;
}

static void apply(struct hl_elf *elf, const struct hl_elf_section_header *table, struct hl_bytes target)
{
	const struct hl_elf_info *info = hl_elf_info(elf);
	Elf_Data *relocations = elf_getdata(elf_getscn(hl_elf_handle(elf), table->index), NULL);
	Elf_Data *symbols = elf_getdata(elf_getscn(hl_elf_handle(elf), table->link), NULL);
	GElf_Rela relocation;
	for (int i = 0; get_relocation(relocations, table->type, i, &relocation); i++) {
		size_t size = stored_size(info->machine, GELF_R_TYPE(relocation.r_info));
		struct hl_cursor c = hl_cursor_over(target.data, target.size, info->big_endian);
		hl_read_bytes(&c, relocation.r_offset);
		uint64_t stored = hl_read_word(&c, size);
		GElf_Sym symbol;
		if (!size || c.overrun || !gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
			continue;
		const struct hl_elf_section_header *home = hl_elf_header_at(elf, symbol.st_shndx);
		uint64_t addend = table->type == SHT_RELA ? (uint64_t)relocation.r_addend : stored;
		store((uint8_t *)target.data + relocation.r_offset, size,
		      (home ? home->vaddr.v : 0) + symbol.st_value + addend, info->big_endian);
	}
}

void hl_dwarf_relocate(struct hl_elf *elf)
{
	hl_elf_foreach_header (table, elf) {
		const struct hl_elf_section_header *target = hl_elf_header_at(elf, table->info);
		if ((table->type == SHT_RELA || table->type == SHT_REL) && target &&
		    hl_starts_with(target->name, ".debug_") && !hl_equal(target->name, ".debug_frame"))
			apply(elf, table, hl_elf_section_bytes(elf, target));
	}
}
