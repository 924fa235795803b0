#include "binary/elf/module_layout.h"

#include "base/text.h"

/* For data, and for code that the kernel frees after loading: where no sample can be. */
#define ELSEWHERE UINT64_C(0x40000000)

struct hl_elf_vaddr hl_module_layout_place(struct hl_module_layout *layout,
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
