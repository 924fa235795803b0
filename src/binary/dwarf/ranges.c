#include "binary/dwarf/ranges.h"

struct list_reader {
	struct hl_dwarf_unit *unit;
	struct hl_spans *spans;
	uint32_t value;
	uint64_t base;
	bool is_base_discarded;
};

static bool is_discarded(const struct hl_dwarf_unit *unit, uint64_t address)
{
	return hl_dwarf_is_discarded(unit->file, address, unit->encoding.address_size);
}

static bool add(struct list_reader *reader, uint64_t start, uint64_t end)
{
	return is_discarded(reader->unit, start) ||
	       hl_dwarf_fits(reader->unit->file, hl_spans_add(reader->spans, start, end, reader->value));
}

static bool add_from_base(struct list_reader *reader, uint64_t start, uint64_t end)
{
	return reader->is_base_discarded || add(reader, reader->base + start, reader->base + end);
}

/* DWARF 2 to 4. Compilers set a base of 0 in order to give whole addresses, so 0 is not discarded code. */
static bool read_ranges(struct list_reader *reader, uint64_t offset)
{
	const struct hl_dwarf_unit *skeleton = reader->unit->skeleton;
	struct hl_dwarf_file *file = skeleton ? skeleton->file : reader->unit->file;
	uint8_t size = reader->unit->encoding.address_size;
	struct hl_cursor c =
		hl_dwarf_read_from(file, HL_DEBUG_RANGES, offset + (skeleton ? skeleton->ranges_base : 0));
	for (;;) {
		uint64_t start = hl_read_word(&c, size);
		uint64_t end = hl_read_word(&c, size);
		if (c.overrun)
			hl_dwarf_damaged(file, HL_DEBUG_RANGES, offset);
		if (c.overrun || (!start && !end))
			return true;
		if (start == (size == 4 ? UINT32_MAX : UINT64_MAX)) {
			reader->base = end;
			reader->is_base_discarded = end && is_discarded(reader->unit, end);
		} else if (!add_from_base(reader, start, end)) {
			return false;
		}
	}
}

static uint64_t read_list_address(struct hl_dwarf_unit *unit, struct hl_cursor *c, bool is_indexed)
{
	return is_indexed ? hl_unit_indexed_address(unit, hl_read_uleb(c))
			  : hl_read_word(c, unit->encoding.address_size);
}

static bool read_rnglist_item(struct list_reader *reader, struct hl_cursor *c, uint8_t kind)
{
	struct hl_dwarf_unit *unit = reader->unit;
	uint64_t start;
	switch (kind) {
	case DW_RLE_base_address:
	case DW_RLE_base_addressx:
		reader->base = read_list_address(unit, c, kind == DW_RLE_base_addressx);
		reader->is_base_discarded = is_discarded(unit, reader->base);
		return true;
	case DW_RLE_offset_pair:
		start = hl_read_uleb(c);
		return add_from_base(reader, start, hl_read_uleb(c));
	case DW_RLE_start_end:
	case DW_RLE_startx_endx:
		start = read_list_address(unit, c, kind == DW_RLE_startx_endx);
		return add(reader, start, read_list_address(unit, c, kind == DW_RLE_startx_endx));
	case DW_RLE_start_length:
	case DW_RLE_startx_length:
		start = read_list_address(unit, c, kind == DW_RLE_startx_length);
		return add(reader, start, start + hl_read_uleb(c));
	default:
		hl_cursor_fail(c);
		return true;
	}
}

/* DWARF 5. */
static bool read_rnglist(struct list_reader *reader, const struct hl_dwarf_value *where)
{
	struct hl_dwarf_unit *unit = reader->unit;
	uint64_t offset = where->number;
	if (where->form == DW_FORM_rnglistx) {
		uint8_t size = unit->encoding.offset_size;
		struct hl_cursor index = hl_dwarf_read_from(unit->file, HL_DEBUG_RNGLISTS,
							    unit->rnglists_base + offset * size);
		offset = unit->rnglists_base + hl_read_word(&index, size);
		if (index.overrun)
			offset = UINT64_MAX;
	}
	struct hl_cursor c = hl_dwarf_read_from(unit->file, HL_DEBUG_RNGLISTS, offset);
	for (uint8_t kind; (kind = hl_read_u8(&c)) != DW_RLE_end_of_list;)
		if (!read_rnglist_item(reader, &c, kind))
			return false;
	if (c.overrun)
		hl_dwarf_damaged(unit->file, HL_DEBUG_RNGLISTS, offset);
	return true;
}

bool hl_entry_add_ranges(struct hl_dwarf_unit *unit, const struct hl_dwarf_entry *entry,
			 struct hl_spans *spans, uint32_t value)
{
	struct list_reader reader = {
		.unit = unit, .spans = spans, .value = value, .base = unit->base_address
	};
	const struct hl_dwarf_value *list = hl_entry_value(entry, HL_AT_RANGES);
	if (list)
		return unit->encoding.version < 5 ? read_ranges(&reader, list->number)
						  : read_rnglist(&reader, list);

	const struct hl_dwarf_value *low = hl_entry_value(entry, HL_AT_LOW_PC);
	const struct hl_dwarf_value *high = hl_entry_value(entry, HL_AT_HIGH_PC);
	uint64_t start;
	uint64_t end;
	if (!low || !high || !hl_unit_address(unit, low, &start))
		return true;
	return add(&reader, start, hl_unit_address(unit, high, &end) ? end : start + high->number);
}
