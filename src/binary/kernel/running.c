#include "binary/kernel/running.h"

#include <link.h>
#include <sys/auxv.h>

#include "base/file.h"
#include "base/text.h"
#include "binary/elf/elf.h"

enum { NOTE_ALIGNMENT = 4 };

static struct hl_build_id id_in_notes(const char *path)
{
	HL_AUTO_OUT struct hl_out notes = { 0 };
	if (path)
		hl_error_destroy(hl_read_file(path, &notes));
	return hl_elf_notes_build_id(hl_cursor_over(notes.data, notes.size, HL_HOST_BIG_ENDIAN),
				     NOTE_ALIGNMENT);
}

struct hl_build_id hl_running_kernel_id(void)
{
	return id_in_notes("/sys/kernel/notes");
}

struct hl_build_id hl_running_module_id(const char *name)
{
	HL_AUTO_FREE char *path = hl_format("/sys/module/%s/notes/.note.gnu.build-id", name);
	return id_in_notes(path);
}

struct hl_bytes hl_running_vdso(void)
{
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	if (!header)
		return (struct hl_bytes){ 0 };
	/* The kernel maps the whole file, and the section headers are the last thing in it. */
	return (struct hl_bytes){ (const uint8_t *)header,
				  header->e_shoff + (size_t)header->e_shnum * header->e_shentsize };
}
