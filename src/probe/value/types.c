#include "probe/value/types.h"

#include "base/text.h"
#include "probe/dies.h"

enum { MAX_DECLARATOR_DEPTH = 32 };

static enum hl_type_kind kind_of_encoding(uint64_t encoding)
{
	switch (encoding) {
	case DW_ATE_signed:
	case DW_ATE_signed_char:
		return HL_TYPE_SIGNED;
	case DW_ATE_unsigned:
	case DW_ATE_unsigned_char:
	case DW_ATE_boolean:
	case DW_ATE_address:
	case DW_ATE_UTF:
		return HL_TYPE_UNSIGNED;
	case DW_ATE_float:
		return HL_TYPE_REAL;
	default:
		return HL_TYPE_VOID;
	}
}

/* DWARF 2 gives an enum no underlying type. It is signed if one of its values is negative. */
static enum hl_type_kind kind_of_enum(Dwarf_Die *die)
{
	Dwarf_Die base;
	uint64_t encoding;
	if (hl_die_reference(die, DW_AT_type, &base) && dwarf_peel_type(&base, &base) == 0 &&
	    hl_die_number(&base, DW_AT_encoding, &encoding))
		return kind_of_encoding(encoding);
	Dwarf_Attribute attribute;
	Dwarf_Sword value;
	hl_die_foreach_child(name, die) if (dwarf_whatform(dwarf_attr(name, DW_AT_const_value, &attribute)) ==
						    DW_FORM_sdata &&
					    dwarf_formsdata(&attribute, &value) == 0 &&
					    value < 0) return HL_TYPE_SIGNED;
	return HL_TYPE_UNSIGNED;
}

static enum hl_type_kind kind_of(Dwarf_Die *die)
{
	uint64_t encoding;
	switch (dwarf_tag(die)) {
	case DW_TAG_base_type:
		return hl_die_number(die, DW_AT_encoding, &encoding) ? kind_of_encoding(encoding)
								     : HL_TYPE_VOID;
	case DW_TAG_enumeration_type:
		return kind_of_enum(die);
	case DW_TAG_pointer_type:
		return HL_TYPE_POINTER;
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		return HL_TYPE_REFERENCE;
	case DW_TAG_array_type:
		return HL_TYPE_ARRAY;
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
		return HL_TYPE_RECORD;
	default:
		return HL_TYPE_VOID;
	}
}

/* 0 unless it is a constant. */
static uint64_t length_of(Dwarf_Die *subrange)
{
	uint64_t bound;
	if (hl_die_number(subrange, DW_AT_count, &bound))
		return bound;
	return hl_die_number(subrange, DW_AT_upper_bound, &bound) ? bound + 1 : 0;
}

static struct hl_type plain_type_of(Dwarf_Die *die)
{
	struct hl_type type = { HL_TYPE_VOID };
	if (!hl_die_reference(die, DW_AT_type, &type.die) || dwarf_peel_type(&type.die, &type.die) != 0)
		return type;
	/* With -fdebug-types-section, the entry only points to the type's own unit. */
	hl_die_reference(&type.die, DW_AT_signature, &type.die);
	type.kind = kind_of(&type.die);
	Dwarf_Die root;
	uint8_t address_size;
	if (!hl_die_number(&type.die, DW_AT_byte_size, &type.size) &&
	    (type.kind == HL_TYPE_POINTER || type.kind == HL_TYPE_REFERENCE) &&
	    dwarf_diecu(&type.die, &root, &address_size, NULL))
		type.size = address_size;
	return type;
}

/* Sets the length and size of what is left of an array. False if no dimension is left. */
static bool measure_array(struct hl_type *array)
{
	Dwarf_Die element;
	if (!hl_die_reference(&array->die, DW_AT_type, &element) ||
	    dwarf_aggregate_size(&element, &array->size) != 0)
		array->size = 0;
	unsigned dimension = 0;
	hl_die_foreach_child(subrange, &array->die)
	{
		if (dimension == array->dimension)
			array->length = length_of(subrange);
		if (dimension++ >= array->dimension)
			array->size *= length_of(subrange);
	}
	return dimension > array->dimension;
}

struct hl_type hl_type_of(Dwarf_Die *die)
{
	struct hl_type type = plain_type_of(die);
	if (type.kind == HL_TYPE_ARRAY)
		measure_array(&type);
	return type;
}

struct hl_type hl_type_element(const struct hl_type *type)
{
	struct hl_type rest = *type;
	rest.dimension++;
	return type->kind == HL_TYPE_ARRAY && measure_array(&rest) ? rest : hl_type_of(&rest.die);
}

bool hl_type_is_character(const struct hl_type *type)
{
	Dwarf_Die die = type->die;
	return type->size == 1 && hl_die_is_named(&die, "char");
}

struct definition_search {
	struct hl_arena *arena;
	const char *name, *full_name;
	Dwarf_Die found;
	uint64_t size;
};

static struct hl_error *consider_definition(void *context, Dwarf_Die *die)
{
	struct definition_search *search = context;
	uint64_t size;
	if (kind_of(die) != HL_TYPE_RECORD || !hl_die_is_named(die, search->name) ||
	    !hl_die_number(die, DW_AT_byte_size, &size))
		return NULL;
	const char *full_name = hl_die_full_name(search->arena, die);
	HL_TRY_ALLOC(full_name);
	if (!hl_equal(full_name, search->full_name))
		return NULL;
	if (search->found.addr && size != search->size)
		return hl_error_new(HL_UNSUPPORTED, "several types are named %s, and this file defines none",
				    full_name);
	search->found = *die;
	search->size = size;
	return NULL;
}

struct hl_error *hl_type_complete(struct hl_probe_target *target, struct hl_type *type)
{
	if (type->kind != HL_TYPE_RECORD || !dwarf_hasattr(&type->die, DW_AT_declaration))
		return NULL;
	struct definition_search search = { &target->arena, dwarf_diename(&type->die),
					    hl_die_full_name(&target->arena, &type->die) };
	HL_TRY_ALLOC(search.full_name);
	if (search.name)
		HL_TRY(hl_dwarf_each_global(target->dwarf,
					    &(struct hl_die_visitor){ consider_definition, &search }));
	if (!search.found.addr)
		return hl_error_new(HL_UNSUPPORTED,
				    "the debug information declares %s, but does not define it; with clang, "
				    "-fstandalone-debug would",
				    search.full_name);
	type->die = search.found;
	type->size = search.size;
	return NULL;
}

/* NULL for a type that has none. */
static const char *keyword_of(Dwarf_Die *type)
{
	switch (dwarf_tag(type)) {
	case DW_TAG_structure_type:
		return "struct";
	case DW_TAG_class_type:
		return "class";
	case DW_TAG_union_type:
		return "union";
	case DW_TAG_enumeration_type:
		return "enum";
	default:
		return NULL;
	}
}

static void write_dimensions(struct hl_out *out, Dwarf_Die *array)
{
	hl_die_foreach_child(subrange, array)
	{
		hl_out_char(out, '[');
		if (length_of(subrange))
			hl_out_unsigned(out, length_of(subrange), 0);
		hl_out_char(out, ']');
	}
}

/* Qualifiers are left out, as they change nothing about a fetch. */
static void write_type_of(struct hl_out *out, Dwarf_Die *die, int depth)
{
	Dwarf_Die type;
	if (depth == MAX_DECLARATOR_DEPTH || !hl_die_reference(die, DW_AT_type, &type)) {
		hl_out_str(out, "void");
		return;
	}
	hl_die_reference(&type, DW_AT_signature, &type);
	const char *name = dwarf_diename(&type), *keyword = keyword_of(&type);
	if (keyword)
		hl_out_printf(out, "%s %s", keyword, name ? name : "{...}");
	else if (name)
		hl_out_str(out, name);
	else
		write_type_of(out, &type, depth + 1);
	if (keyword || name)
		return;
	if (kind_of(&type) == HL_TYPE_POINTER)
		hl_out_char(out, '*');
	else if (kind_of(&type) == HL_TYPE_REFERENCE)
		hl_out_char(out, '&');
	else if (kind_of(&type) == HL_TYPE_ARRAY)
		write_dimensions(out, &type);
	else if (dwarf_tag(&type) == DW_TAG_subroutine_type)
		hl_out_str(out, "()");
}

void hl_type_write_declared(struct hl_out *out, Dwarf_Die *die)
{
	write_type_of(out, die, 0);
}

const char *hl_type_record_name(struct hl_arena *arena, const struct hl_type *record)
{
	Dwarf_Die die = record->die;
	const char *name = dwarf_diename(&die);
	return name ? hl_arena_printf(arena, "%s %s", keyword_of(&die), name)
		    : hl_arena_printf(arena, "the %s", keyword_of(&die));
}
