/* .debug_aranges gives the answer without touching .debug_info, but clang leaves it out, and a program
 * may mix compilers. So the first address that it lacks makes us read the roots of the units it omits. */
#include "binary/dwarf/index.h"

#include "binary/dwarf/ranges.h"

static bool read_listed_unit(struct hl_unit_index *index, struct hl_dwarf_file *file,
			     struct hl_cursor *section)
{
	size_t left_at_start = section->left;
	uint8_t offset_size;
	struct hl_cursor c = hl_read_part(section, hl_dwarf_read_length(section, &offset_size));
	hl_read_u16(&c); /* the version */
	uint64_t offset = hl_read_word(&c, offset_size);
	uint8_t size = hl_read_u8(&c);
	hl_read_u8(&c); /* the size of a segment */
	if (c.overrun || (size != 4 && size != 8))
		return true;
	size_t header_size = left_at_start - section->left - c.left;
	hl_read_bytes(&c, HL_ALIGN_UP(header_size, 2u * size) - header_size);

	uint32_t value = (uint32_t)index->offsets.count;
	if (!hl_vec_push(&index->offsets, offset) || !hl_map_insert(&index->is_listed, offset))
		return false;
	while (c.left >= (size_t)2 * size) {
		uint64_t start = hl_read_word(&c, size);
		uint64_t length = hl_read_word(&c, size);
		if (!hl_dwarf_is_discarded(file, start, size) &&
		    !hl_spans_add(&index->listed, start, start + length, value))
			return false;
	}
	return true;
}

static void index_listed(struct hl_unit_index *index, struct hl_dwarf_file *file)
{
	struct hl_cursor section = hl_dwarf_read_from(file, HL_DEBUG_ARANGES, 0);
	bool fits = true;
	while (fits && section.left)
		fits = read_listed_unit(index, file, &section);
	hl_dwarf_fits(file, hl_spans_finish(&index->listed, HL_LOWER_VALUE_WINS) && fits);
	index->has_listed = true;
}

static bool read_unlisted_unit(struct hl_unit_index *index, struct hl_dwarf_file *file, uint64_t offset)
{
	struct hl_dwarf_unit *unit = hl_dwarf_unit_at(file, offset);
	struct hl_dwarf_entry root;
	if (!unit || !hl_unit_entry(unit, unit->root_offset, &root))
		return true;
	bool fits = hl_vec_push(&index->offsets, offset) &&
		    hl_entry_add_ranges(unit, &root, &index->unlisted, (uint32_t)index->offsets.count - 1);
	hl_unit_unload(unit);
	return fits;
}

static void index_unlisted(struct hl_unit_index *index, struct hl_dwarf_file *file)
{
	hl_dwarf_scan_units(file);
	bool fits = true;
	hl_vec_foreach (slot, &file->units)
		if (fits && !hl_map_find(&index->is_listed, slot->offset))
			fits = read_unlisted_unit(index, file, slot->offset);
	hl_dwarf_fits(file, hl_spans_finish(&index->unlisted, HL_LOWER_VALUE_WINS) && fits);
	index->has_unlisted = true;
}

struct hl_dwarf_unit *hl_unit_index_find(struct hl_unit_index *index, struct hl_dwarf_file *file,
					 uint64_t address)
{
	if (!index->has_listed)
		index_listed(index, file);
	uint32_t value = hl_spans_find(&index->listed, address);
	if (value == HL_NO_ID) {
		if (!index->has_unlisted)
			index_unlisted(index, file);
		value = hl_spans_find(&index->unlisted, address);
	}
	return value == HL_NO_ID ? NULL : hl_dwarf_unit_at(file, index->offsets.items[value]);
}

void hl_unit_index_deinit(struct hl_unit_index *index)
{
	hl_vec_deinit(&index->offsets);
	hl_map_deinit(&index->is_listed);
	hl_spans_deinit(&index->listed);
	hl_spans_deinit(&index->unlisted);
}
