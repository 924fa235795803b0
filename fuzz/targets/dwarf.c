/* Lines and inlined frames. A second file in the input is the .dwo, the .dwp or dwz's shared file. */
#include "binary/dwarf/dwarf.h"

#include "base/text.h"
#include "binaries.h"
#include "binary/elf/relocatable.h"

FUZZ_MUTATE_SECTIONS("@(?(.rel?(a)).?(z)debug_!(str|line_str|loc*|frame|*pub*)|.gnu_debugaltlink)")

static struct hl_elf *open_shared(void *second, const struct hl_build_id *build_id)
{
	return fuzz_open_elf(*(const struct hl_bytes *)second);
}

static struct hl_elf *open_split(void *second, const char *name)
{
	HL_OWNED(hl_elf) *elf = fuzz_open_elf(*(const struct hl_bytes *)second);
	return elf && hl_elf_has_section(elf, ".debug_cu_index") == hl_equal(name, ".dwp") ? HL_TAKE(elf)
											   : NULL;
}

void fuzz_one(struct hl_bytes input)
{
	struct fuzz_pair files = fuzz_split(input);
	HL_OWNED(hl_elf) *elf = fuzz_open_elf(files.first);
	if (elf && hl_elf_info(elf)->type == ET_REL)
		hl_relocatable_link_dwarf(elf);
	HL_OWNED(hl_dwarf) *dwarf = NULL;
	if (!elf || !fuzz_succeeds(hl_dwarf_open(elf, &dwarf)) || !dwarf)
		return;
	hl_dwarf_set_search(dwarf, &(struct hl_dwarf_search){ .symfs = fuzz_path(""),
							      .open_by_build_id = open_shared,
							      .open_split = open_split,
							      .context = &files.second });
	struct fuzz_addresses addresses = fuzz_code_addresses(elf);
	for (size_t i = 0; i < addresses.count; i++)
		fuzz_read_frames(hl_dwarf_frames(dwarf, addresses.items[i]));
	const struct hl_error *problem = hl_dwarf_problem(dwarf);
	FUZZ_CHECK(!problem || problem->code == HL_CORRUPT || problem->code == HL_NOT_FOUND);
}
