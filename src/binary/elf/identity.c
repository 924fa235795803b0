/* What ties a binary to its recording and to its debug file. */
#include "binary/elf/elf.h"

enum { DEBUG_LINK_ALIGNMENT = 4 };

struct hl_build_id hl_elf_notes_build_id(struct hl_cursor notes, size_t alignment)
{
	const size_t total = notes.left;
	const size_t mask = alignment == 8 ? 7 : 3;
	while (notes.left) {
		uint32_t name_size = hl_read_u32(&notes);
		uint32_t size = hl_read_u32(&notes);
		uint32_t type = hl_read_u32(&notes);
		const uint8_t *name = hl_read_bytes(&notes, name_size);
		hl_read_bytes(&notes, (notes.left - total) & mask);
		const uint8_t *id = hl_read_bytes(&notes, size);
		if (!notes.overrun && type == NT_GNU_BUILD_ID && name_size == sizeof ELF_NOTE_GNU &&
		    memcmp(name, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0)
			return hl_build_id_from(id, size);
		hl_read_bytes(&notes, (notes.left - total) & mask);
	}
	return (struct hl_build_id){ 0 };
}

const char *hl_elf_debug_link(struct hl_elf *binary, uint32_t *crc)
{
	struct hl_elf_section section;
	if (!hl_elf_section(binary, ".gnu_debuglink", &section))
		return NULL;
	struct hl_cursor link =
		hl_cursor_over(section.bytes.data, section.bytes.size, hl_elf_info(binary)->big_endian);
	const char *name = hl_read_string(&link);
	hl_read_bytes(&link, -(strlen(name) + 1) % DEBUG_LINK_ALIGNMENT);
	*crc = hl_read_u32(&link);
	return link.overrun || !*name ? NULL : name;
}
