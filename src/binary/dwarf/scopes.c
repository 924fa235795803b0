/* Every entry is visited, since a function may lie under a namespace, a class or another function. Most
 * have a fixed size, so passing one costs a few nanoseconds. */
#include "binary/dwarf/scopes.h"

#include "binary/dwarf/ranges.h"

/* Real chains go from an inlined call to its abstract origin, and on to the declaration. */
enum { MAX_ORIGIN_CHAIN = 8 };

struct hl_scopes {
	struct hl_dwarf_unit *unit;
	HL_VEC(struct hl_scope) all; /* a caller comes before what was inlined into it */
	struct hl_spans spans;
};

/* The linkage name is preferred, wherever along the chain it is: only it says which class or module. */
static const char *find_name(struct hl_dwarf_unit *unit, uint64_t entry_offset)
{
	const char *plain = NULL;
	struct hl_dwarf_entry entry;
	for (int i = 0; i < MAX_ORIGIN_CHAIN && unit && hl_unit_entry(unit, entry_offset, &entry); i++) {
		const char *linked = hl_unit_string(unit, hl_entry_value(&entry, HL_AT_LINKAGE_NAME));
		if (linked)
			return linked;
		plain = plain ?: hl_unit_string(unit, hl_entry_value(&entry, HL_AT_NAME));
		const struct hl_dwarf_value *origin = hl_entry_value(&entry, HL_AT_ORIGIN);
		unit = origin ? hl_unit_follow(unit, origin, &entry_offset) : NULL;
	}
	return plain;
}

const char *hl_scope_name(const struct hl_scopes *scopes, struct hl_scope *scope)
{
	if (!scope->is_named)
		scope->name = find_name(scopes->unit, scope->entry_offset);
	scope->is_named = true;
	return scope->name;
}

/* `*current` is the scope around the entry, and becomes the scope around its children. */
static bool add_scope(struct hl_scopes *scopes, const struct hl_dwarf_entry *entry, uint64_t entry_offset,
		      uint32_t *current)
{
	uint32_t index = (uint32_t)scopes->all.count;
	size_t spans_before = scopes->spans.added.count;
	if (!hl_entry_add_ranges(scopes->unit, entry, &scopes->spans, index))
		return false;
	/* A discarded function takes its inlined calls with it, whatever addresses they claim. */
	if (*current == HL_NO_ID && scopes->spans.added.count == spans_before)
		return true;

	uint64_t column = hl_entry_number(entry, HL_AT_CALL_COLUMN);
	struct hl_scope scope = {
		.entry_offset = entry_offset,
		.caller = *current,
		.call_file = hl_entry_value(entry, HL_AT_CALL_FILE)
				     ? (uint32_t)hl_entry_number(entry, HL_AT_CALL_FILE)
				     : HL_NO_ID,
		.call_line = (uint32_t)hl_entry_number(entry, HL_AT_CALL_LINE),
		.call_column = column <= UINT16_MAX ? (uint16_t)column : 0,
	};
	*current = index;
	return hl_dwarf_fits(scopes->unit->file, hl_vec_push(&scopes->all, scope));
}

static bool is_scope(const struct hl_abbrev *abbrev, uint32_t current)
{
	if (abbrev->tag == DW_TAG_subprogram)
		return abbrev->present & (1u << HL_AT_LOW_PC | 1u << HL_AT_RANGES);
	return abbrev->tag == DW_TAG_inlined_subroutine && current != HL_NO_ID;
}

static bool walk(struct hl_scopes *scopes)
{
	struct hl_dwarf_unit *unit = scopes->unit;
	HL_AUTO_VEC HL_VEC(uint32_t) enclosing = { 0 };
	struct hl_cursor c = hl_unit_read_from(unit, unit->root_offset);
	while (c.left) {
		uint64_t offset = unit->size - c.left;
		uint64_t code = hl_read_uleb(&c);
		if (!code) {
			enclosing.count -= enclosing.count > 0;
			continue;
		}
		const struct hl_abbrev *abbrev = hl_abbrevs_find(unit->abbrevs, code);
		if (!abbrev)
			return hl_dwarf_damaged(unit->file, HL_DEBUG_INFO, unit->offset + offset);

		uint32_t current = enclosing.count && abbrev->tag != DW_TAG_subprogram
					   ? hl_vec_last(&enclosing)
					   : HL_NO_ID;
		if (is_scope(abbrev, current)) {
			struct hl_dwarf_entry entry;
			hl_entry_read(unit->abbrevs, abbrev, &c, &entry);
			if (!c.overrun && !add_scope(scopes, &entry, offset, &current))
				return false;
		} else {
			hl_entry_skip(unit->abbrevs, abbrev, &c);
		}
		if (c.overrun)
			return hl_dwarf_damaged(unit->file, HL_DEBUG_INFO, unit->offset + offset);
		if (abbrev->has_children && !hl_vec_push(&enclosing, current))
			return hl_dwarf_fits(unit->file, false);
	}
	return true;
}

struct hl_scopes *hl_scopes_create(struct hl_dwarf_unit *unit)
{
	struct hl_scopes *scopes = calloc(1, sizeof *scopes);
	if (!hl_dwarf_fits(unit->file, scopes))
		return NULL;
	scopes->unit = unit;
	walk(scopes);
	hl_dwarf_fits(unit->file, hl_spans_finish(&scopes->spans, HL_HIGHER_VALUE_WINS));
	/* Names wait for their first use, unless the bytes would have to be inflated again. */
	if (unit->copy)
		hl_vec_foreach (scope, &scopes->all)
			hl_scope_name(scopes, scope);
	return scopes;
}

void hl_scopes_destroy(struct hl_scopes *scopes)
{
	if (!scopes)
		return;
	hl_vec_deinit(&scopes->all);
	hl_spans_deinit(&scopes->spans);
	free(scopes);
}

static struct hl_scope *scope_at(const struct hl_scopes *scopes, uint32_t index)
{
	return index < scopes->all.count ? &scopes->all.items[index] : NULL;
}

struct hl_scope *hl_scopes_innermost(const struct hl_scopes *scopes, uint64_t address)
{
	return scope_at(scopes, hl_spans_find(&scopes->spans, address));
}

struct hl_scope *hl_scope_caller(const struct hl_scopes *scopes, const struct hl_scope *scope)
{
	return scope_at(scopes, scope->caller);
}
