#include "probe/dies.h"

#include "base/text.h"
#include "probe/place/names.h"

bool hl_die_number(Dwarf_Die *die, unsigned attribute, uint64_t *out)
{
	Dwarf_Attribute found;
	return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), out) == 0;
}

bool hl_die_reference(Dwarf_Die *die, unsigned attribute, Dwarf_Die *out)
{
	Dwarf_Attribute found;
	return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &found), out);
}

bool hl_die_is_named(Dwarf_Die *die, const char *name)
{
	const char *own = dwarf_diename(die);
	return own && hl_equal(own, name);
}

bool hl_attribute_is_expression(Dwarf_Attribute *attribute)
{
	unsigned form = dwarf_whatform(attribute);
	return form == DW_FORM_exprloc || form == DW_FORM_block || form == DW_FORM_block1 ||
	       form == DW_FORM_block2 || form == DW_FORM_block4;
}

/* A function with a cold part lists its entry's range first, though the other may have a lower address. */
bool hl_die_entry(Dwarf_Die *function, Dwarf_Addr *out)
{
	Dwarf_Addr base, end;
	return dwarf_entrypc(function, out) == 0 || dwarf_ranges(function, 0, &base, out, &end) > 0;
}

uint32_t hl_die_line(Dwarf_Die *die)
{
	uint64_t line;
	return hl_die_number(die, DW_AT_decl_line, &line) ? (uint32_t)line : 0;
}

/* dwarf_decl_file() of libdw 0.188 crashes in a split unit, and rejects DWARF 5's file 0. */
const char *hl_die_file(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	uint64_t index;
	Dwarf_Die root;
	Dwarf_Files *files;
	if (dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &attribute), &index) != 0 ||
	    dwarf_cu_info(attribute.cu, NULL, NULL, &root, NULL, NULL, NULL, NULL) != 0 ||
	    dwarf_getsrcfiles(&root, &files, NULL) != 0)
		return NULL;
	return dwarf_filesrc(files, index, NULL, NULL);
}

/* From a copy to what it is a copy of, and from a definition to its declaration. */
static Dwarf_Die declaration_of(Dwarf_Die die)
{
	Dwarf_Attribute link;
	for (int step = 0; step < HL_MAX_DIE_DEPTH; step++) {
		Dwarf_Die next;
		if ((!dwarf_attr(&die, DW_AT_abstract_origin, &link) &&
		     !dwarf_attr(&die, DW_AT_specification, &link)) ||
		    !dwarf_formref_die(&link, &next))
			break;
		die = next;
	}
	return die;
}

Dwarf_Die hl_die_home(Dwarf_Die *die)
{
	Dwarf_Die declaration = declaration_of(*die), root;
	return dwarf_diecu(&declaration, &root, NULL, NULL) ? root : declaration;
}

enum hl_language hl_die_language(Dwarf_Die *die)
{
	Dwarf_Die root = hl_die_home(die);
	switch (dwarf_srclang(&root)) {
	case DW_LANG_C_plus_plus:
	case DW_LANG_C_plus_plus_03:
	case DW_LANG_C_plus_plus_11:
	case DW_LANG_C_plus_plus_14:
		return HL_LANGUAGE_CPLUSPLUS;
	case DW_LANG_Rust:
		return HL_LANGUAGE_RUST;
	case DW_LANG_Go:
		return HL_LANGUAGE_GO;
	default:
		return HL_LANGUAGE_C;
	}
}

static const char *name_by_nesting(struct hl_arena *arena, Dwarf_Die *die, const char *name)
{
	Dwarf_Die declaration = declaration_of(*die);
	HL_AUTO_FREE Dwarf_Die *nesting = NULL;
	int count = dwarf_getscopes_die(&declaration, &nesting);
	/* The first is the entry itself, and the last its unit. */
	for (int i = 1; name && i < count - 1; i++)
		if (dwarf_diename(&nesting[i]))
			name = hl_arena_printf(arena, "%s::%s", dwarf_diename(&nesting[i]), name);
	return name;
}

const char *hl_die_linked_name(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	if (dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute) ||
	    dwarf_attr_integrate(die, DW_AT_MIPS_linkage_name, &attribute))
		return dwarf_formstring(&attribute);
	return dwarf_diename(die);
}

const char *hl_die_full_name(struct hl_arena *arena, Dwarf_Die *die)
{
	const char *name = dwarf_diename(die), *linked = hl_die_linked_name(die);
	if (linked && hl_is_mangled(linked))
		return hl_source_name(arena, linked);
	if (!name)
		return "";
	return hl_die_language(die) == HL_LANGUAGE_C ? name : name_by_nesting(arena, die, name);
}

static struct hl_error *each_global(Dwarf_Die *parent, int depth, const struct hl_die_visitor *visitor)
{
	hl_die_foreach_child(child, parent)
	{
		if (dwarf_tag(child) != DW_TAG_namespace)
			HL_TRY(visitor->visit(visitor->context, child));
		else if (depth < HL_MAX_DIE_DEPTH)
			HL_TRY(each_global(child, depth + 1, visitor));
	}
	return NULL;
}

struct hl_error *hl_unit_each_global(Dwarf_Die *root, const struct hl_die_visitor *visitor)
{
	return each_global(root, 0, visitor);
}

struct hl_error *hl_dwarf_each_global(struct hl_dwarf *dwarf, const struct hl_die_visitor *visitor)
{
	struct hl_libdw_unit unit;
	for (Dwarf_CU *position = NULL; hl_libdw_next_unit(dwarf, &position, &unit);)
		HL_TRY(hl_unit_each_global(&unit.root, visitor));
	return NULL;
}
