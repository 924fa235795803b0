/* One unit of .debug_info: its header, its root entry, and what its entries' values refer to.
 * A function here that fails has noted why in the file's context. */
#pragma once

#include "binary/dwarf/entry.h"
#include "binary/dwarf/file.h"

/* Where a split unit's parts of the other sections begin. All zero, except in a .dwp. */
struct hl_dwarf_contributions {
	uint64_t abbrev, str_offsets, rnglists;
};

struct hl_dwarf_unit {
	struct hl_dwarf_file *file;
	uint64_t offset, size;
	struct hl_dwarf_encoding encoding;
	bool is_usable;
	struct hl_abbrevs *abbrevs;
	uint64_t root_offset; /* from the start of the unit, like all offsets of entries */

	const uint8_t *bytes; /* NULL while unloaded */
	uint8_t *copy;	      /* `bytes`, if the section is streamed */
	bool stays_loaded;    /* since other units refer to it */

	/* From the header and the root entry. */
	uint64_t base_address, addr_base, ranges_base, rnglists_base, str_offsets_base;
	uint64_t line_offset, split_id;
	bool has_lines;
	const char *directory, *split_name;
	struct hl_dwarf_unit *skeleton; /* of a split unit */

	/* Decoded on the first hit. */
	bool is_decoded;
	struct hl_line_table *lines;
	struct hl_scopes *scopes;
};

/* The unit that holds `offset` in .debug_info, or NULL. */
struct hl_dwarf_unit *hl_dwarf_unit_at(struct hl_dwarf_file *file, uint64_t offset);
/* The split unit that starts at `offset`, or NULL. */
struct hl_dwarf_unit *hl_dwarf_split_unit_at(struct hl_dwarf_file *file, uint64_t offset,
					     struct hl_dwarf_unit *skeleton,
					     const struct hl_dwarf_contributions *contributions);
/* Finds where every unit starts, for `file->units`. */
void hl_dwarf_scan_units(struct hl_dwarf_file *file);
void hl_dwarf_units_deinit(struct hl_dwarf_file *file);

/* A cursor from an entry to the end of the unit, which this loads. Overrun on failure. */
struct hl_cursor hl_unit_read_from(struct hl_dwarf_unit *unit, uint64_t entry_offset);
bool hl_unit_entry(struct hl_dwarf_unit *unit, uint64_t entry_offset, struct hl_dwarf_entry *out) HL_MUST_USE;
/* Frees the bytes that were copied out of a streamed section. */
void hl_unit_unload(struct hl_dwarf_unit *unit);

/* Lasts as long as the file. NULL if `value` is NULL or no string. */
const char *hl_unit_string(struct hl_dwarf_unit *unit, const struct hl_dwarf_value *value);
/* False if the value's form is not that of an address. One that cannot be read is UINT64_MAX. */
bool hl_unit_address(struct hl_dwarf_unit *unit, const struct hl_dwarf_value *value, uint64_t *out);
uint64_t hl_unit_indexed_address(struct hl_dwarf_unit *unit, uint64_t index);
/* The unit and the entry that a reference leads to, or NULL. */
struct hl_dwarf_unit *hl_unit_follow(struct hl_dwarf_unit *unit, const struct hl_dwarf_value *value,
				     uint64_t *entry_offset);
