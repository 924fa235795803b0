/* The debug sections of one file, each inflated only as far as it is read. The file is a program's own,
 * a .dwo or .dwp, or the shared file that dwz makes. */
#pragma once

#include "base/intern.h"
#include "base/map.h"
#include "binary/dwarf/dwarf.h"

/* What all the files of one struct hl_dwarf have in common. */
struct hl_dwarf_context {
	struct hl_dwarf_search search;
	struct hl_error *problem;
	struct hl_interner strings; /* those that no section holds for good */
	uint64_t lowest_code;
};

/* Keeps the first problem, and destroys later ones. */
void hl_dwarf_note(struct hl_dwarf_context *context, struct hl_error *problem);

enum hl_dwarf_section_id {
	HL_DEBUG_INFO,
	HL_DEBUG_ABBREV,
	HL_DEBUG_ADDR,
	HL_DEBUG_ARANGES,
	HL_DEBUG_CU_INDEX,
	HL_DEBUG_LINE,
	HL_DEBUG_LINE_STR,
	HL_DEBUG_RANGES,
	HL_DEBUG_RNGLISTS,
	HL_DEBUG_STR,
	HL_DEBUG_STR_OFFSETS,
	HL_DEBUG_SECTION_COUNT,
};

struct hl_dwarf_section {
	bool is_open;
	bool is_streamed; /* too large to keep: only hl_dwarf_copy() reads it */
	uint64_t size;
	struct hl_bytes ready; /* the part that is in memory */
	uint8_t *buffer;
	struct hl_inflater *inflater;
};

struct hl_dwarf_unit_slot {
	uint64_t offset;
	struct hl_dwarf_unit *unit; /* NULL until first used */
};

struct hl_dwarf_file {
	struct hl_dwarf_context *context;
	struct hl_elf *elf;
	bool big_endian;
	bool is_split; /* section names end in ".dwo" */
	struct hl_dwarf_section sections[HL_DEBUG_SECTION_COUNT];

	/* Kept by unit.c. */
	HL_VEC(struct hl_dwarf_unit_slot) units; /* those before `scanned` */
	uint64_t scanned;
	bool is_fully_scanned;
	HL_MAP(struct hl_abbrevs *) abbrevs;

	/* Kept by companions.c. */
	struct hl_dwarf_file *shared, *package;
	const char *split_name; /* of a split file that is in use: what it was asked for as */
	bool tried_shared, tried_package;
	HL_VEC(struct hl_dwarf_file *) companions; /* owned, with their ELF files */
};

/* NULL if memory runs out. */
struct hl_dwarf_file *hl_dwarf_file_create(struct hl_dwarf_context *context, struct hl_elf *elf);
/* Leaves the file's own `elf` open. */
void hl_dwarf_file_destroy(struct hl_dwarf_file *file);

/* Notes that a section is damaged. Returns false. */
bool hl_dwarf_damaged(struct hl_dwarf_file *file, enum hl_dwarf_section_id id, uint64_t offset);
/* Notes that memory ran out, unless `fits`. Returns `fits`. */
bool hl_dwarf_fits(struct hl_dwarf_file *file, bool fits);

const struct hl_dwarf_section *hl_dwarf_section(struct hl_dwarf_file *file, enum hl_dwarf_section_id id);
/* These cursors are overrun if the bytes are not there. The bytes last as long as the file. */
struct hl_cursor hl_dwarf_read_part(struct hl_dwarf_file *file, enum hl_dwarf_section_id id, uint64_t offset,
				    uint64_t size);
struct hl_cursor hl_dwarf_read_from(struct hl_dwarf_file *file, enum hl_dwarf_section_id id, uint64_t offset);
bool hl_dwarf_copy(struct hl_dwarf_file *file, enum hl_dwarf_section_id id, uint64_t offset, uint8_t *buffer,
		   size_t size) HL_MUST_USE;
/* NULL if there is no whole string at `offset`. */
const char *hl_dwarf_string_at(struct hl_dwarf_file *file, enum hl_dwarf_section_id id, uint64_t offset);

/* The length that begins a unit or table also says whether its offsets take 4 bytes or 8. */
static inline uint64_t hl_dwarf_read_length(struct hl_cursor *c, uint8_t *offset_size)
{
	uint32_t length = hl_read_u32(c);
	*offset_size = length == UINT32_MAX ? 8 : 4;
	return length == UINT32_MAX ? hl_read_u64(c) : length;
}

/* The size, length included, of the unit or table at `offset`. 0 if it does not fit in the section. */
uint64_t hl_dwarf_table_size(struct hl_dwarf_file *file, enum hl_dwarf_section_id id, uint64_t offset);

/* Linkers leave the debug information of discarded code in place, at address 0, 1, -1 or -2. */
static inline bool hl_dwarf_is_discarded(const struct hl_dwarf_file *file, uint64_t address,
					 uint8_t address_size)
{
	return address < file->context->lowest_code ||
	       address >= (address_size == 4 ? UINT32_MAX : UINT64_MAX) - 1;
}
