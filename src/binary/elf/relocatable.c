#include "binary/elf/relocatable.h"

#include "base/text.h"
#include "binary/elf/symtab.h"

/* For data, and for code that the kernel frees after loading: where no sample can be. */
#define ELSEWHERE UINT64_C(0x40000000)

struct hl_elf_vaddr hl_relocatable_place(struct hl_module_layout *layout,
					 const struct hl_elf_section_header *header)
{
	if (!(header->flags & SHF_ALLOC))
		return (struct hl_elf_vaddr){ 0 };
	/* The loader makes these as large as it needs, which moves whatever follows them. */
	if (hl_equal(header->name, ".plt") || hl_equal(header->name, ".stubs"))
		layout->is_uncertain = true;
	bool stays = header->flags & SHF_EXECINSTR && !hl_starts_with(header->name, ".init") &&
		     !layout->is_uncertain;
	uint64_t *size = stays ? &layout->code_size : &layout->other_size;
	uint64_t offset = HL_ALIGN_UP(*size, header->alignment ?: 1);
	*size = offset + header->size;
	return (struct hl_elf_vaddr){ (stays ? HL_MODULE_BASE : ELSEWHERE) + offset };
}

/* The size of a relocation that stores symbol + addend, which is all that these CPUs' DWARF needs. */
static size_t absolute_size(uint16_t machine, uint32_t type)
{
	static const struct {
		uint16_t machine, type_32, type_64;
	} kinds[] = {
		{ EM_X86_64, R_X86_64_32, R_X86_64_64 },
		{ EM_386, R_386_32 },
		{ EM_AARCH64, R_AARCH64_ABS32, R_AARCH64_ABS64 },
		{ EM_ARM, R_ARM_ABS32 },
		{ EM_S390, R_390_32, R_390_64 },
		{ EM_PPC64, R_PPC64_ADDR32, R_PPC64_ADDR64 },
	};
	for (size_t i = 0; type && i < HL_COUNT_OF(kinds); i++)
		if (kinds[i].machine == machine && (type == kinds[i].type_32 || type == kinds[i].type_64))
			return type == kinds[i].type_32 ? sizeof(uint32_t) : sizeof(uint64_t);
	return 0;
}

static void apply(struct hl_elf *elf, const struct hl_elf_section_header *header, struct hl_bytes target)
{
	const struct hl_elf_info *info = hl_elf_info(elf);
	struct hl_symtab table = hl_symtab_in(elf, hl_elf_header_at(elf, header->link));
	struct hl_cursor relocations = hl_relocations_in(elf, header);
	for (struct hl_elf_relocation relocation;
	     hl_relocations_next(elf, header, &relocations, &relocation);) {
		size_t size = absolute_size(info->machine, relocation.type);
		if (!size || relocation.symbol >= table.count || size > target.size ||
		    relocation.place > target.size - size)
			continue;
		uint8_t *place = (uint8_t *)target.data + relocation.place;
		struct hl_cursor stored = hl_cursor_over(place, size, info->big_endian);
		uint64_t value = hl_symtab_at(&table, relocation.symbol).value +
				 (relocation.has_addend ? relocation.addend : hl_read_word(&stored, size));
		for (size_t i = 0; i < size; i++)
			place[info->big_endian ? size - 1 - i : i] = (uint8_t)(value >> (8 * i));
	}
}

void hl_relocatable_link_dwarf(struct hl_elf *elf)
{
	hl_elf_foreach_header (header, elf) {
		const struct hl_elf_section_header *target = hl_elf_header_at(elf, header->info);
		if ((header->type == SHT_RELA || header->type == SHT_REL) && target &&
		    hl_starts_with(target->name, ".debug_"))
			apply(elf, header, hl_elf_section_bytes(elf, target));
	}
}
