/* Entries, and the tables of abbreviations that give their layouts. Only the attributes that lines and
 * inlined frames need are kept. */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "binary/dwarf/form.h"

enum hl_dwarf_attribute {
	HL_AT_IGNORED,
	HL_AT_NAME,
	HL_AT_LINKAGE_NAME,
	HL_AT_ORIGIN, /* the abstract origin or the specification */
	HL_AT_LOW_PC,
	HL_AT_HIGH_PC,
	HL_AT_RANGES,
	HL_AT_CALL_FILE,
	HL_AT_CALL_LINE,
	HL_AT_CALL_COLUMN,
	HL_AT_STMT_LIST,
	HL_AT_COMP_DIR,
	HL_AT_DWO_NAME,
	HL_AT_DWO_ID,
	HL_AT_ADDR_BASE,
	HL_AT_RANGES_BASE,
	HL_AT_RNGLISTS_BASE,
	HL_AT_STR_OFFSETS_BASE,
	HL_AT_COUNT,
};

struct hl_dwarf_entry {
	uint32_t present; /* a bit for each attribute */
	struct hl_dwarf_value values[HL_AT_COUNT];
};

/* NULL if the entry lacks the attribute. */
static inline const struct hl_dwarf_value *hl_entry_value(const struct hl_dwarf_entry *entry,
							  enum hl_dwarf_attribute attribute)
{
	return entry->present & 1u << attribute ? &entry->values[attribute] : NULL;
}

/* 0 if the entry lacks the attribute. */
static inline uint64_t hl_entry_number(const struct hl_dwarf_entry *entry, enum hl_dwarf_attribute attribute)
{
	return entry->present & 1u << attribute ? entry->values[attribute].number : 0;
}

struct hl_abbrev {
	uint32_t first_field;
	uint32_t present; /* as in its entries */
	uint16_t field_count;
	int16_t size; /* of its entries, or HL_FORM_SIZE_VARIES */
	uint16_t tag;
	bool has_children;
};

struct hl_abbrev_field {
	uint16_t form;
	uint8_t attribute;
	int8_t size;
	uint32_t constant; /* for DW_FORM_implicit_const */
};

/* Decoded only as far as the codes that were asked for. */
struct hl_abbrevs {
	struct hl_dwarf_encoding encoding;
	struct hl_cursor rest;
	HL_VEC(struct hl_abbrev) in_order; /* codes 1, 2, 3... */
	HL_MAP(struct hl_abbrev) out_of_order;
	HL_VEC(struct hl_abbrev_field) fields;
};

/* NULL if memory runs out. */
struct hl_abbrevs *hl_abbrevs_create(struct hl_cursor table, struct hl_dwarf_encoding encoding);
void hl_abbrevs_destroy(struct hl_abbrevs *abbrevs);

const struct hl_abbrev *hl_abbrevs_search(struct hl_abbrevs *abbrevs, uint64_t code);

/* NULL for an unknown code. The result lasts until the next call. */
static inline const struct hl_abbrev *hl_abbrevs_find(struct hl_abbrevs *abbrevs, uint64_t code)
{
	return HL_LIKELY(code - 1 < abbrevs->in_order.count) ? &abbrevs->in_order.items[code - 1]
							     : hl_abbrevs_search(abbrevs, code);
}

/* Each steps over the attributes that follow an entry's code. */
void hl_entry_read(const struct hl_abbrevs *abbrevs, const struct hl_abbrev *abbrev, struct hl_cursor *c,
		   struct hl_dwarf_entry *out);
void hl_entry_skip(const struct hl_abbrevs *abbrevs, const struct hl_abbrev *abbrev, struct hl_cursor *c);
