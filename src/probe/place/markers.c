/* Each marker is a note: the addresses of its instruction, of the section .stapsdt.base and of its semaphore,
 * and then its provider, its name and its operands as strings. While a probe is on, the kernel keeps the
 * semaphore above zero, so that the program can skip the work of preparing operands at other times. */
#include "probe/place/markers.h"

#include <fnmatch.h>
#include <gelf.h>
#include <unistd.h>

#include "base/text.h"

enum { MARKER_NOTE_TYPE = 3, NOTE_ALIGNMENT = 4 };
static const char note_owner[] = "stapsdt";

/* False if the note is damaged, or its code was discarded. */
static bool read_marker(struct hl_probe_target *target, struct hl_cursor note, struct hl_site *site)
{
	size_t word_size = hl_elf_info(target->elf)->word_size;
	uint64_t address = hl_read_word(&note, word_size);
	uint64_t noted_base = hl_read_word(&note, word_size);
	uint64_t semaphore = hl_read_word(&note, word_size);
	site->provider = hl_read_string(&note);
	site->function = site->marker = hl_read_string(&note);
	site->operands = hl_read_string(&note);

	/* Prelinking moves sections and leaves notes as they are. */
	const struct hl_elf_section_header *base = hl_elf_header_named(target->elf, ".stapsdt.base");
	uint64_t shift = base && noted_base ? base->vaddr.v - noted_base : 0;
	if (note.overrun || !hl_site_move(target, site, address + shift))
		return false;
	return !semaphore || hl_elf_vaddr_to_offset(target->elf, (struct hl_elf_vaddr){ semaphore + shift },
						    &site->semaphore);
}

struct hl_error *hl_markers_find(struct hl_probe_target *target, const char *provider, const char *name,
				 struct hl_sites *out)
{
	struct hl_elf_section section;
	if (target->kind != HL_PROBE_PROGRAM || !hl_elf_section(target->elf, ".note.stapsdt", &section))
		return NULL;
	struct hl_cursor notes = hl_cursor_over(section.bytes.data, section.bytes.size, target->big_endian);
	while (notes.left) {
		uint64_t owner_size = hl_read_u32(&notes), body_size = hl_read_u32(&notes);
		uint32_t type = hl_read_u32(&notes);
		struct hl_cursor owner = hl_read_part(&notes, HL_ALIGN_UP(owner_size, NOTE_ALIGNMENT));
		struct hl_cursor body = hl_read_part(&notes, HL_ALIGN_UP(body_size, NOTE_ALIGNMENT));
		struct hl_site site = { 0 };
		if (type != MARKER_NOTE_TYPE || !hl_equal(hl_read_string(&owner), note_owner) ||
		    !read_marker(target, body, &site) || fnmatch(provider, site.provider, 0) != 0 ||
		    fnmatch(name, site.marker, 0) != 0)
			continue;
		HL_TRY_ALLOC(hl_vec_push(&out->all, site));
	}
	return NULL;
}

bool hl_marker_has_shadowed_semaphore(const struct hl_probe_target *target, const struct hl_site *site)
{
	uint64_t page_size = (uint64_t)sysconf(_SC_PAGESIZE);
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(hl_elf_handle(target->elf), i, &segment); i++) {
		uint64_t end = segment.p_offset + segment.p_filesz;
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) && site->semaphore.v >= end &&
		    site->semaphore.v < HL_ALIGN_UP(end, page_size))
			return true;
	}
	return false;
}
