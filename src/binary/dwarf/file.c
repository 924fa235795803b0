#include "binary/dwarf/file.h"

#include <inttypes.h>

#include "binary/dwarf/inflate.h"
#include "binary/dwarf/unit.h"

enum {
	INFLATE_STEP = 32 << 10,
	MAX_KEPT_INFO = 32 << 20, /* a larger compressed .debug_info is read one unit at a time */
	MAX_LENGTH_SIZE = 12,
};

static const struct {
	const char *name, *split_name;
} section_names[HL_DEBUG_SECTION_COUNT] = {
	[HL_DEBUG_INFO] = { ".debug_info", ".debug_info.dwo" },
	[HL_DEBUG_ABBREV] = { ".debug_abbrev", ".debug_abbrev.dwo" },
	[HL_DEBUG_ADDR] = { ".debug_addr" },
	[HL_DEBUG_ARANGES] = { ".debug_aranges" },
	[HL_DEBUG_CU_INDEX] = { ".debug_cu_index" },
	[HL_DEBUG_LINE] = { ".debug_line" },
	[HL_DEBUG_LINE_STR] = { ".debug_line_str" },
	[HL_DEBUG_RANGES] = { ".debug_ranges" },
	[HL_DEBUG_RNGLISTS] = { ".debug_rnglists", ".debug_rnglists.dwo" },
	[HL_DEBUG_STR] = { ".debug_str", ".debug_str.dwo" },
	[HL_DEBUG_STR_OFFSETS] = { ".debug_str_offsets", ".debug_str_offsets.dwo" },
};

static const char *section_name(const struct hl_dwarf_file *file, enum hl_dwarf_section_id id)
{
	return file->is_split && section_names[id].split_name ? section_names[id].split_name
							      : section_names[id].name;
}

void hl_dwarf_note(struct hl_dwarf_context *context, struct hl_error *problem)
{
	if (context->problem)
		hl_error_destroy(problem);
	else
		context->problem = problem;
}

bool hl_dwarf_damaged(struct hl_dwarf_file *file, enum hl_dwarf_section_id id, uint64_t offset)
{
	if (!file->context->problem)
		file->context->problem =
			hl_error_new(HL_CORRUPT, "%s: %s is damaged at 0x%" PRIx64,
				     hl_elf_info(file->elf)->path, section_name(file, id), offset);
	return false;
}

bool hl_dwarf_fits(struct hl_dwarf_file *file, bool fits)
{
	if (!fits && !file->context->problem)
		file->context->problem = hl_error_new(
			HL_LIMIT, "%s: out of memory, or past the limit on address ranges in a unit",
			hl_elf_info(file->elf)->path);
	return fits;
}

struct hl_dwarf_file *hl_dwarf_file_create(struct hl_dwarf_context *context, struct hl_elf *elf)
{
	struct hl_dwarf_file *file = calloc(1, sizeof *file);
	if (file) {
		file->context = context;
		file->elf = elf;
		file->big_endian = hl_elf_info(elf)->big_endian;
		file->is_split = !hl_elf_has_dwarf(elf) &&
				 hl_elf_has_section(elf, section_names[HL_DEBUG_INFO].split_name);
	}
	return file;
}

void hl_dwarf_file_destroy(struct hl_dwarf_file *file)
{
	if (!file)
		return;
	hl_dwarf_units_deinit(file);
	hl_vec_foreach (companion, &file->companions) {
		struct hl_elf *elf = (*companion)->elf;
		hl_dwarf_file_destroy(*companion);
		hl_elf_destroy(elf);
	}
	hl_vec_deinit(&file->companions);
	for (size_t id = 0; id < HL_DEBUG_SECTION_COUNT; id++) {
		hl_inflater_destroy(file->sections[id].inflater);
		free(file->sections[id].buffer);
	}
	free(file);
}

static void open_section(struct hl_dwarf_file *file, enum hl_dwarf_section_id id)
{
	struct hl_dwarf_section *section = &file->sections[id];
	const struct hl_elf_section_header *header = hl_elf_header_named(file->elf, section_name(file, id));
	struct hl_elf_zlib_stream stream;
	section->is_open = true;

	/* A module's sections were relocated where the ELF file keeps them. */
	if (hl_elf_info(file->elf)->type == ET_REL || !hl_elf_zlib_stream(file->elf, header, &stream)) {
		section->ready = hl_elf_section_bytes(file->elf, header);
		section->size = section->ready.size;
		if (!section->size && hl_elf_has_section(file->elf, section_name(file, id)))
			hl_dwarf_damaged(file, id, 0);
		return;
	}
	section->is_streamed = id == HL_DEBUG_INFO && stream.size > MAX_KEPT_INFO;
	section->inflater = hl_inflater_create(file->elf, &stream, section->is_streamed);
	if (!section->is_streamed)
		section->ready.data = section->buffer = malloc((size_t)stream.size);
	if (hl_dwarf_fits(file, section->inflater && (section->is_streamed || section->buffer)))
		section->size = stream.size;
}

const struct hl_dwarf_section *hl_dwarf_section(struct hl_dwarf_file *file, enum hl_dwarf_section_id id)
{
	if (HL_UNLIKELY(!file->sections[id].is_open))
		open_section(file, id);
	return &file->sections[id];
}

/* What comes before any damage stays readable. */
static void inflate_until(struct hl_dwarf_file *file, enum hl_dwarf_section_id id, uint64_t end)
{
	struct hl_dwarf_section *section = &file->sections[id];
	while (section->buffer && section->ready.size < HL_MIN(end, section->size)) {
		size_t at = section->ready.size;
		size_t size = (size_t)HL_MIN(INFLATE_STEP, section->size - at);
		if (hl_inflater_read(section->inflater, at, section->buffer + at, size)) {
			section->ready.size += size;
		} else {
			hl_dwarf_damaged(file, id, at);
			section->size = at;
		}
	}
}

static struct hl_cursor read_until(struct hl_dwarf_file *file, enum hl_dwarf_section_id id, uint64_t offset,
				   uint64_t end)
{
	const struct hl_dwarf_section *section = hl_dwarf_section(file, id);
	inflate_until(file, id, end);
	struct hl_cursor c = hl_cursor_over(section->ready.data, section->ready.size, file->big_endian);
	hl_read_bytes(&c, offset);
	return c;
}

struct hl_cursor hl_dwarf_read_part(struct hl_dwarf_file *file, enum hl_dwarf_section_id id, uint64_t offset,
				    uint64_t size)
{
	struct hl_cursor c = read_until(file, id, offset, offset + size);
	return hl_read_part(&c, size);
}

struct hl_cursor hl_dwarf_read_from(struct hl_dwarf_file *file, enum hl_dwarf_section_id id, uint64_t offset)
{
	return read_until(file, id, offset, UINT64_MAX);
}

bool hl_dwarf_copy(struct hl_dwarf_file *file, enum hl_dwarf_section_id id, uint64_t offset, uint8_t *buffer,
		   size_t size)
{
	const struct hl_dwarf_section *section = hl_dwarf_section(file, id);
	if (section->is_streamed)
		return hl_inflater_read(section->inflater, offset, buffer, size);
	struct hl_cursor c = hl_dwarf_read_part(file, id, offset, size);
	if (c.left)
		memcpy(buffer, c.at, c.left);
	return !c.overrun;
}

const char *hl_dwarf_string_at(struct hl_dwarf_file *file, enum hl_dwarf_section_id id, uint64_t offset)
{
	/* A NUL at the section's end vouches for every string, without touching the string's page. */
	struct hl_cursor c = hl_dwarf_read_from(file, id, offset);
	if (c.left && (!c.at[c.left - 1] || memchr(c.at, 0, c.left)))
		return (const char *)c.at;
	hl_dwarf_damaged(file, id, offset);
	return NULL;
}

uint64_t hl_dwarf_table_size(struct hl_dwarf_file *file, enum hl_dwarf_section_id id, uint64_t offset)
{
	uint64_t section_size = hl_dwarf_section(file, id)->size;
	uint64_t left = section_size - HL_MIN(offset, section_size);
	uint8_t bytes[MAX_LENGTH_SIZE];
	size_t size = (size_t)HL_MIN(sizeof bytes, left);
	if (hl_dwarf_copy(file, id, offset, bytes, size)) {
		struct hl_cursor c = hl_cursor_over(bytes, size, file->big_endian);
		uint8_t offset_size;
		uint64_t length = hl_dwarf_read_length(&c, &offset_size);
		size_t length_size = size - c.left;
		if (!c.overrun && length <= left - length_size)
			return length_size + length;
	}
	return hl_dwarf_damaged(file, id, offset);
}
