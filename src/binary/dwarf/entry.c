#include "binary/dwarf/entry.h"

/* Fields may take no bytes, so without a limit the work would not be bounded by the unit's size. */
enum { MAX_FIELDS = 256 };

static enum hl_dwarf_attribute attribute_of(uint64_t name)
{
	switch (name) {
	case DW_AT_name:
		return HL_AT_NAME;
	case DW_AT_linkage_name:
	case DW_AT_MIPS_linkage_name:
		return HL_AT_LINKAGE_NAME;
	case DW_AT_abstract_origin:
	case DW_AT_specification:
		return HL_AT_ORIGIN;
	case DW_AT_low_pc:
		return HL_AT_LOW_PC;
	case DW_AT_high_pc:
		return HL_AT_HIGH_PC;
	case DW_AT_ranges:
		return HL_AT_RANGES;
	case DW_AT_call_file:
		return HL_AT_CALL_FILE;
	case DW_AT_call_line:
		return HL_AT_CALL_LINE;
	case DW_AT_call_column:
		return HL_AT_CALL_COLUMN;
	case DW_AT_stmt_list:
		return HL_AT_STMT_LIST;
	case DW_AT_comp_dir:
		return HL_AT_COMP_DIR;
	case DW_AT_dwo_name:
	case DW_AT_GNU_dwo_name:
		return HL_AT_DWO_NAME;
	case DW_AT_GNU_dwo_id:
		return HL_AT_DWO_ID;
	case DW_AT_addr_base:
	case DW_AT_GNU_addr_base:
		return HL_AT_ADDR_BASE;
	case DW_AT_GNU_ranges_base:
		return HL_AT_RANGES_BASE;
	case DW_AT_rnglists_base:
		return HL_AT_RNGLISTS_BASE;
	case DW_AT_str_offsets_base:
		return HL_AT_STR_OFFSETS_BASE;
	default:
		return HL_AT_IGNORED;
	}
}

struct hl_abbrevs *hl_abbrevs_create(struct hl_cursor table, struct hl_dwarf_encoding encoding)
{
	struct hl_abbrevs *abbrevs = calloc(1, sizeof *abbrevs);
	if (abbrevs) {
		abbrevs->encoding = encoding;
		abbrevs->rest = table;
	}
	return abbrevs;
}

void hl_abbrevs_destroy(struct hl_abbrevs *abbrevs)
{
	if (!abbrevs)
		return;
	hl_vec_deinit(&abbrevs->in_order);
	hl_map_deinit(&abbrevs->out_of_order);
	hl_vec_deinit(&abbrevs->fields);
	free(abbrevs);
}

static bool decode_abbrev(struct hl_abbrevs *abbrevs, struct hl_abbrev *abbrev)
{
	struct hl_cursor *c = &abbrevs->rest;
	*abbrev = (struct hl_abbrev){ .first_field = (uint32_t)abbrevs->fields.count };
	abbrev->tag = (uint16_t)hl_read_uleb(c);
	abbrev->has_children = hl_read_u8(c);
	for (;;) {
		uint64_t name = hl_read_uleb(c);
		struct hl_abbrev_field field = { .form = (uint16_t)hl_read_uleb(c) };
		if (!name && !field.form)
			return !c->overrun;
		field.attribute = (uint8_t)attribute_of(name);
		field.size = (int8_t)hl_dwarf_form_size(field.form, abbrevs->encoding);
		if (field.form == DW_FORM_implicit_const)
			field.constant = (uint32_t)hl_read_sleb(c);
		if (++abbrev->field_count > MAX_FIELDS || !hl_vec_push(&abbrevs->fields, field))
			return false;

		bool varies = abbrev->size == HL_FORM_SIZE_VARIES || field.size == HL_FORM_SIZE_VARIES;
		abbrev->size = (int16_t)(varies ? HL_FORM_SIZE_VARIES : abbrev->size + field.size);
		abbrev->present |= 1u << field.attribute;
	}
}

static struct hl_abbrev *make_slot(struct hl_abbrevs *abbrevs, uint64_t code)
{
	if (code - 1 != abbrevs->in_order.count)
		return hl_map_insert(&abbrevs->out_of_order, code);
	return hl_vec_resize(&abbrevs->in_order, (size_t)code) ? &hl_vec_last(&abbrevs->in_order) : NULL;
}

const struct hl_abbrev *hl_abbrevs_search(struct hl_abbrevs *abbrevs, uint64_t code)
{
	const struct hl_abbrev *known = hl_map_find(&abbrevs->out_of_order, code);
	if (known)
		return known;
	for (uint64_t next; (next = hl_read_uleb(&abbrevs->rest));) {
		struct hl_abbrev abbrev;
		struct hl_abbrev *slot = decode_abbrev(abbrevs, &abbrev) ? make_slot(abbrevs, next) : NULL;
		if (!slot)
			break;
		*slot = abbrev;
		if (next == code)
			return slot;
	}
	hl_cursor_fail(&abbrevs->rest);
	return NULL;
}

void hl_entry_read(const struct hl_abbrevs *abbrevs, const struct hl_abbrev *abbrev, struct hl_cursor *c,
		   struct hl_dwarf_entry *out)
{
	out->present = abbrev->present;
	for (uint32_t i = 0; i < abbrev->field_count; i++) {
		const struct hl_abbrev_field *field = &abbrevs->fields.items[abbrev->first_field + i];
		struct hl_dwarf_value *value = &out->values[field->attribute];
		if (field->size == HL_FORM_SIZE_VARIES) {
			*value = hl_dwarf_read_value(c, field->form, abbrevs->encoding);
		} else {
			value->form = field->form;
			value->number =
				field->size ? hl_dwarf_read_fixed(c, (size_t)field->size) : field->constant;
		}
	}
}

void hl_entry_skip(const struct hl_abbrevs *abbrevs, const struct hl_abbrev *abbrev, struct hl_cursor *c)
{
	if (abbrev->size != HL_FORM_SIZE_VARIES) {
		hl_read_bytes(c, (uint64_t)abbrev->size);
		return;
	}
	for (uint32_t i = 0; i < abbrev->field_count; i++) {
		const struct hl_abbrev_field *field = &abbrevs->fields.items[abbrev->first_field + i];
		if (field->size == HL_FORM_SIZE_VARIES)
			hl_dwarf_read_value(c, field->form, abbrevs->encoding);
		else
			hl_read_bytes(c, (uint64_t)field->size);
	}
}
