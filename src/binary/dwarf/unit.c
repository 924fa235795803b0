#include "binary/dwarf/unit.h"

#include "binary/dwarf/companions.h"
#include "binary/dwarf/lines.h"
#include "binary/dwarf/scopes.h"

/* The headers of the tables that a split unit indexes, less their lengths. */
enum { STR_OFFSETS_HEADER_SIZE = 4, RNGLISTS_HEADER_SIZE = 8 };

static bool load(struct hl_dwarf_unit *unit)
{
	struct hl_dwarf_file *file = unit->file;
	if (!hl_dwarf_section(file, HL_DEBUG_INFO)->is_streamed) {
		unit->bytes = hl_dwarf_read_part(file, HL_DEBUG_INFO, unit->offset, unit->size).at;
	} else {
		HL_AUTO_FREE uint8_t *copy = malloc((size_t)unit->size);
		if (hl_dwarf_fits(file, copy) &&
		    hl_dwarf_copy(file, HL_DEBUG_INFO, unit->offset, copy, (size_t)unit->size))
			unit->bytes = unit->copy = HL_TAKE(copy);
	}
	return unit->bytes;
}

void hl_unit_unload(struct hl_dwarf_unit *unit)
{
	if (unit->copy && !unit->stays_loaded) {
		free(unit->copy);
		unit->bytes = unit->copy = NULL;
	}
}

struct hl_cursor hl_unit_read_from(struct hl_dwarf_unit *unit, uint64_t entry_offset)
{
	if (!unit->bytes && !load(unit))
		return (struct hl_cursor){ .overrun = true };
	struct hl_cursor c = hl_cursor_over(unit->bytes, (size_t)unit->size, unit->file->big_endian);
	hl_read_bytes(&c, entry_offset);
	return c;
}

bool hl_unit_entry(struct hl_dwarf_unit *unit, uint64_t entry_offset, struct hl_dwarf_entry *out)
{
	struct hl_cursor c = hl_unit_read_from(unit, entry_offset);
	uint64_t code = hl_read_uleb(&c);
	const struct hl_abbrev *abbrev = code ? hl_abbrevs_find(unit->abbrevs, code) : NULL;
	if (abbrev)
		hl_entry_read(unit->abbrevs, abbrev, &c, out);
	if (abbrev && !c.overrun)
		return true;
	hl_dwarf_damaged(unit->file, HL_DEBUG_INFO, unit->offset + entry_offset);
	return false;
}

/* Units share tables, which are decoded for one encoding. */
static struct hl_abbrevs *abbrevs_at(struct hl_dwarf_file *file, uint64_t offset,
				     struct hl_dwarf_encoding encoding)
{
	unsigned variant = (encoding.version == 2) << 2 | (encoding.address_size == 4) << 1 |
			   (encoding.offset_size == 4);
	struct hl_abbrevs **slot = hl_map_insert(&file->abbrevs, offset << 3 | variant);
	if (slot && !*slot)
		*slot = hl_abbrevs_create(hl_dwarf_read_from(file, HL_DEBUG_ABBREV, offset), encoding);
	return hl_dwarf_fits(file, slot && *slot) ? *slot : NULL;
}

static bool read_header(struct hl_dwarf_unit *unit, uint64_t *abbrev_offset)
{
	struct hl_dwarf_encoding *encoding = &unit->encoding;
	struct hl_cursor c = hl_unit_read_from(unit, 0);
	hl_dwarf_read_length(&c, &encoding->offset_size);
	encoding->version = hl_read_u16(&c);
	if (encoding->version < 5) {
		*abbrev_offset = hl_read_word(&c, encoding->offset_size);
		encoding->address_size = hl_read_u8(&c);
	} else {
		uint8_t type = hl_read_u8(&c);
		encoding->address_size = hl_read_u8(&c);
		*abbrev_offset = hl_read_word(&c, encoding->offset_size);
		if (type == DW_UT_skeleton || type == DW_UT_split_compile)
			unit->split_id = hl_read_u64(&c);
		else if (type == DW_UT_type || type == DW_UT_split_type)
			hl_read_bytes(&c, sizeof(uint64_t) + encoding->offset_size);
	}
	unit->root_offset = unit->size - c.left;
	bool is_valid = !c.overrun && encoding->version >= 2 && encoding->version <= 5 &&
			(encoding->address_size == 4 || encoding->address_size == 8);
	return is_valid || hl_dwarf_damaged(unit->file, HL_DEBUG_INFO, unit->offset);
}

static void take_root(struct hl_dwarf_unit *unit, const struct hl_dwarf_entry *root)
{
	unit->addr_base = hl_entry_number(root, HL_AT_ADDR_BASE);
	unit->ranges_base = hl_entry_number(root, HL_AT_RANGES_BASE);
	unit->rnglists_base = hl_entry_number(root, HL_AT_RNGLISTS_BASE);
	unit->str_offsets_base = hl_entry_number(root, HL_AT_STR_OFFSETS_BASE);
	unit->has_lines = hl_entry_value(root, HL_AT_STMT_LIST);
	unit->line_offset = hl_entry_number(root, HL_AT_STMT_LIST);
	if (hl_entry_value(root, HL_AT_LOW_PC))
		hl_unit_address(unit, hl_entry_value(root, HL_AT_LOW_PC), &unit->base_address);
	unit->directory = hl_unit_string(unit, hl_entry_value(root, HL_AT_COMP_DIR));
	unit->split_name = hl_unit_string(unit, hl_entry_value(root, HL_AT_DWO_NAME));
}

/* A split unit's root gives no bases: its tables begin right after their headers. */
static void place_split_tables(struct hl_dwarf_unit *unit, const struct hl_dwarf_contributions *contributions)
{
	unit->base_address = unit->skeleton->base_address;
	unit->str_offsets_base = contributions->str_offsets;
	if (unit->encoding.version >= 5) {
		uint64_t length_size = unit->encoding.offset_size == 8 ? 12 : 4;
		unit->str_offsets_base += length_size + STR_OFFSETS_HEADER_SIZE;
		unit->rnglists_base = contributions->rnglists + length_size + RNGLISTS_HEADER_SIZE;
	}
}

static bool open_unit(struct hl_dwarf_unit *unit, const struct hl_dwarf_contributions *contributions)
{
	uint64_t abbrev_offset;
	if (!read_header(unit, &abbrev_offset))
		return false;
	unit->abbrevs = abbrevs_at(unit->file, contributions->abbrev + abbrev_offset, unit->encoding);
	struct hl_dwarf_entry root;
	if (!unit->abbrevs || !hl_unit_entry(unit, unit->root_offset, &root))
		return false;
	if (unit->encoding.version < 5)
		unit->split_id = hl_entry_number(&root, HL_AT_DWO_ID);
	if (unit->skeleton)
		place_split_tables(unit, contributions);
	else
		take_root(unit, &root);
	return true;
}

static void scan_past(struct hl_dwarf_file *file, uint64_t offset)
{
	while (!file->is_fully_scanned && file->scanned <= offset) {
		bool has_more = file->scanned < hl_dwarf_section(file, HL_DEBUG_INFO)->size;
		uint64_t size = has_more ? hl_dwarf_table_size(file, HL_DEBUG_INFO, file->scanned) : 0;
		if (size && hl_dwarf_fits(file, hl_vec_push(&file->units,
							    (struct hl_dwarf_unit_slot){ file->scanned })))
			file->scanned += size;
		else
			file->is_fully_scanned = true;
	}
}

void hl_dwarf_scan_units(struct hl_dwarf_file *file)
{
	scan_past(file, UINT64_MAX);
}

struct hl_dwarf_unit *hl_dwarf_split_unit_at(struct hl_dwarf_file *file, uint64_t offset,
					     struct hl_dwarf_unit *skeleton,
					     const struct hl_dwarf_contributions *contributions)
{
	scan_past(file, offset);
	if (offset >= file->scanned) {
		hl_dwarf_damaged(file, HL_DEBUG_INFO, offset);
		return NULL;
	}
	size_t count = hl_count_at_most(file->units.items, file->units.count, offset, offset);
	struct hl_dwarf_unit_slot *slot = &file->units.items[count - 1];
	if (!slot->unit) {
		uint64_t end = count < file->units.count ? slot[1].offset : file->scanned;
		struct hl_dwarf_unit *unit = slot->unit = malloc(sizeof *unit);
		if (!hl_dwarf_fits(file, unit))
			return NULL;
		*unit = (struct hl_dwarf_unit){
			.file = file, .offset = slot->offset, .size = end - slot->offset, .skeleton = skeleton
		};
		unit->is_usable = open_unit(unit, contributions);
	}
	return slot->unit->is_usable ? slot->unit : NULL;
}

struct hl_dwarf_unit *hl_dwarf_unit_at(struct hl_dwarf_file *file, uint64_t offset)
{
	return hl_dwarf_split_unit_at(file, offset, NULL, &(struct hl_dwarf_contributions){ 0 });
}

void hl_dwarf_units_deinit(struct hl_dwarf_file *file)
{
	hl_vec_foreach (slot, &file->units) {
		if (slot->unit) {
			hl_line_table_destroy(slot->unit->lines);
			hl_scopes_destroy(slot->unit->scopes);
			free(slot->unit->copy);
			free(slot->unit);
		}
	}
	hl_vec_deinit(&file->units);
	hl_map_foreach (entry, &file->abbrevs)
		hl_abbrevs_destroy(entry->value);
	hl_map_deinit(&file->abbrevs);
}

static const char *indexed_string(struct hl_dwarf_unit *unit, uint64_t index)
{
	uint8_t size = unit->encoding.offset_size;
	uint64_t at = unit->str_offsets_base + index * size;
	struct hl_cursor c = hl_dwarf_read_part(unit->file, HL_DEBUG_STR_OFFSETS, at, size);
	uint64_t offset = hl_read_word(&c, size);
	if (!c.overrun)
		return hl_dwarf_string_at(unit->file, HL_DEBUG_STR, offset);
	hl_dwarf_damaged(unit->file, HL_DEBUG_STR_OFFSETS, at);
	return NULL;
}

const char *hl_unit_string(struct hl_dwarf_unit *unit, const struct hl_dwarf_value *value)
{
	switch (value ? value->form : 0) {
	case DW_FORM_string:
		return unit->copy ? hl_intern_string(&unit->file->context->strings, value->string)
				  : value->string;
	case DW_FORM_strp:
		return hl_dwarf_string_at(unit->file, HL_DEBUG_STR, value->number);
	case DW_FORM_line_strp:
		return hl_dwarf_string_at(unit->file, HL_DEBUG_LINE_STR, value->number);
	case DW_FORM_GNU_strp_alt:
	case DW_FORM_strp_sup: {
		struct hl_dwarf_file *shared = hl_dwarf_shared_file(unit->file);
		return shared ? hl_dwarf_string_at(shared, HL_DEBUG_STR, value->number) : NULL;
	}
	case DW_FORM_GNU_str_index:
	case DW_FORM_strx:
	case DW_FORM_strx1 ... DW_FORM_strx4:
		return indexed_string(unit, value->number);
	default:
		return NULL;
	}
}

uint64_t hl_unit_indexed_address(struct hl_dwarf_unit *unit, uint64_t index)
{
	const struct hl_dwarf_unit *owner = unit->skeleton ?: unit;
	uint8_t size = unit->encoding.address_size;
	uint64_t at = owner->addr_base + index * size;
	struct hl_cursor c = hl_dwarf_read_part(owner->file, HL_DEBUG_ADDR, at, size);
	uint64_t address = hl_read_word(&c, size);
	if (!c.overrun)
		return address;
	hl_dwarf_damaged(owner->file, HL_DEBUG_ADDR, at);
	return UINT64_MAX;
}

bool hl_unit_address(struct hl_dwarf_unit *unit, const struct hl_dwarf_value *value, uint64_t *out)
{
	switch (value->form) {
	case DW_FORM_addr:
		*out = value->number;
		return true;
	case DW_FORM_GNU_addr_index:
	case DW_FORM_addrx:
	case DW_FORM_addrx1 ... DW_FORM_addrx4:
		*out = hl_unit_indexed_address(unit, value->number);
		return true;
	default:
		return false;
	}
}

struct hl_dwarf_unit *hl_unit_follow(struct hl_dwarf_unit *unit, const struct hl_dwarf_value *value,
				     uint64_t *entry_offset)
{
	struct hl_dwarf_file *file = NULL;
	switch (value->form) {
	case DW_FORM_ref1 ... DW_FORM_ref_udata:
		*entry_offset = value->number;
		return unit;
	case DW_FORM_ref_addr:
		file = unit->file;
		break;
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_ref_sup4:
	case DW_FORM_ref_sup8:
		file = hl_dwarf_shared_file(unit->file);
		break;
	default:
		break;
	}
	struct hl_dwarf_unit *target = file ? hl_dwarf_unit_at(file, value->number) : NULL;
	if (target) {
		target->stays_loaded |= target != unit;
		*entry_offset = value->number - target->offset;
	}
	return target;
}
