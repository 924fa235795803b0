#include "binary/elf/twins.h"

#include <string.h>

bool hl_build_id_may_be_hash(const struct hl_build_id *id)
{
	enum { SHORTEST_HASH = 8, MAX_CHANCE_ZEROS = 2 };
	size_t size = id->size;
	while (size && !id->bytes[size - 1])
		size--;
	return size + MAX_CHANCE_ZEROS >= SHORTEST_HASH;
}

bool hl_elf_code_differs(struct hl_elf *a, struct hl_elf *b)
{
	const struct hl_elf_section_header *text_a = hl_elf_header_named(a, ".text");
	const struct hl_elf_section_header *text_b = hl_elf_header_named(b, ".text");
	if (!text_a || !text_b)
		return false;
	if (text_a->vaddr.v != text_b->vaddr.v || text_a->size != text_b->size)
		return true;
	struct hl_bytes code_a = hl_elf_section_bytes(a, text_a), code_b = hl_elf_section_bytes(b, text_b);
	return code_a.size && code_a.size == code_b.size &&
	       memcmp(code_a.data, code_b.data, code_a.size) != 0;
}

bool hl_elf_code_differs_from(struct hl_elf *elf, const char *path)
{
	HL_OWNED(hl_elf) *other = NULL;
	hl_error_destroy(path ? hl_elf_open(path, &other) : NULL);
	return other && hl_elf_code_differs(elf, other);
}
