#include "annotate/hints.h"

#include "binary/elf/symtab.h"

static int compare_patches(const void *a, const void *b)
{
	return HL_COMPARE(((const struct hl_patch *)a)->place, ((const struct hl_patch *)b)->place);
}

static int compare_marks(const void *a, const void *b)
{
	return HL_COMPARE(((const struct hl_code_mark *)a)->start, ((const struct hl_code_mark *)b)->start);
}

static struct hl_error *read_patches(struct hl_elf *elf, const struct hl_elf_section_header *header,
				     struct hl_hints *hints)
{
	const struct hl_elf_section_header *target = hl_elf_header_at(elf, header->info);
	bool is_wanted =
		hints->patches_code ? target && target->flags & SHF_EXECINSTR : header->flags & SHF_ALLOC;
	if (!is_wanted || (header->type != SHT_RELA && header->type != SHT_REL))
		return NULL;
	struct hl_symtab table = hl_symtab_in(elf, hl_elf_header_at(elf, header->link));
	struct hl_cursor c = hl_relocations_in(elf, header);
	for (struct hl_elf_relocation relocation; hl_relocations_next(elf, header, &c, &relocation);) {
		if (!relocation.symbol || relocation.symbol >= table.count)
			continue;
		struct hl_elf_symbol symbol = hl_symtab_at(&table, relocation.symbol);
		struct hl_patch patch = {
			.place = relocation.place + (hints->patches_code ? target->vaddr.v : 0),
			.name = symbol.name,
			.value = symbol.value + (relocation.has_addend ? relocation.addend : 0),
			.is_defined = symbol.section != SHN_UNDEF,
			.has_addend = relocation.has_addend,
		};
		if (patch.name || patch.is_defined)
			HL_TRY_ALLOC(hl_vec_push(&hints->patches, patch));
	}
	return NULL;
}

/* "$a", "$t" and "$d" mark each change. A stripped file has only the low bit of its functions' addresses. */
static struct hl_error *read_arm_marks(struct hl_elf *elf, struct hl_hints *hints)
{
	struct hl_symtab table = hl_symtab_of_type(elf, SHT_SYMTAB);
	if (!table.count)
		table = hl_symtab_of_type(elf, SHT_DYNSYM);
	struct hl_code_mark first = { 0, hl_elf_info(elf)->entry.v & 1 ? HL_CODE_THUMB : HL_CODE_PLAIN };
	HL_TRY_ALLOC(hl_vec_push(&hints->marks, first));
	for (size_t i = 0; i < table.count; i++) {
		struct hl_elf_symbol symbol = hl_symtab_at(&table, i);
		const struct hl_elf_section_header *section = hl_elf_header_at(elf, symbol.section);
		char letter = symbol.name && symbol.name[0] == '$' ? symbol.name[1] : '\0';
		if (!section || !(section->flags & SHF_EXECINSTR) || (!letter && symbol.type != STT_FUNC))
			continue;
		enum hl_code_kind kind = letter == 'd'			    ? HL_CODE_DATA
					 : letter == 't' || symbol.is_thumb ? HL_CODE_THUMB
									    : HL_CODE_PLAIN;
		HL_TRY_ALLOC(hl_vec_push(&hints->marks, (struct hl_code_mark){ symbol.value, kind }));
	}
	hl_vec_sort(&hints->marks, compare_marks);
	return NULL;
}

struct hl_error *hl_hints_read(struct hl_elf *elf, struct hl_hints *hints)
{
	hints->patches_code = hl_elf_info(elf)->type == ET_REL;
	hl_elf_foreach_header (header, elf)
		HL_TRY(read_patches(elf, header, hints));
	hl_vec_sort(&hints->patches, compare_patches);
	return hl_elf_info(elf)->machine == EM_ARM ? read_arm_marks(elf, hints) : NULL;
}

void hl_hints_deinit(struct hl_hints *hints)
{
	hl_vec_deinit(&hints->patches);
	hl_vec_deinit(&hints->marks);
}

const struct hl_patch *hl_hints_patch(const struct hl_hints *hints, uint64_t address, uint64_t size)
{
	size_t count =
		hl_count_at_most(hints->patches.items, hints->patches.count, place, address + size - 1);
	return count && hints->patches.items[count - 1].place >= address ? &hints->patches.items[count - 1]
									 : NULL;
}

enum hl_code_kind hl_hints_code_kind(const struct hl_hints *hints, uint64_t address)
{
	size_t count = hl_count_at_most(hints->marks.items, hints->marks.count, start, address);
	return count ? hints->marks.items[count - 1].kind : HL_CODE_PLAIN;
}
