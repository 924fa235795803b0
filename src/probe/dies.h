/* Small questions to DWARF entries. An attribute is also sought in the entries that one refers back to. */
#pragma once

#include <dwarf.h>

#include "base/arena.h"
#include "binary/dwarf/libdw.h"

/* How deep entries may nest, and how long a chain of references may be. Only damage reaches it. */
enum { HL_MAX_DIE_DEPTH = 256 };

#define hl_die_foreach_child(child, parent)                                                     \
	for (Dwarf_Die child##_storage, *child = hl_die_first(parent, &child##_storage); child; \
	     child = dwarf_siblingof(child, child) == 0 ? child : NULL)

static inline Dwarf_Die *hl_die_first(Dwarf_Die *parent, Dwarf_Die *child)
{
	return dwarf_child(parent, child) == 0 ? child : NULL;
}

static inline bool hl_die_is_function(Dwarf_Die *die)
{
	return dwarf_tag(die) == DW_TAG_subprogram || dwarf_tag(die) == DW_TAG_inlined_subroutine;
}

bool hl_die_number(Dwarf_Die *die, unsigned attribute, uint64_t *out);
/* `out` may be `die`. */
bool hl_die_reference(Dwarf_Die *die, unsigned attribute, Dwarf_Die *out);
bool hl_die_is_named(Dwarf_Die *die, const char *name);
/* Whether the attribute holds one DWARF expression, as opposed to a list of them or a number. */
bool hl_attribute_is_expression(Dwarf_Attribute *attribute);

/* Where a function or an inlined copy begins. False if it has no code. */
bool hl_die_entry(Dwarf_Die *function, Dwarf_Addr *out);
/* 0 if unknown. */
uint32_t hl_die_line(Dwarf_Die *die);
/* The file that declares it, as the line table spells it; or NULL. */
const char *hl_die_file(Dwarf_Die *die);
/* Its symbol, or NULL. */
const char *hl_die_linked_name(Dwarf_Die *die);
/* The name with its namespaces and classes, or "" if it has none. NULL if memory runs out. */
const char *hl_die_full_name(struct hl_arena *arena, Dwarf_Die *die);

/* The root of the unit that declares it. Under link-time optimisation, its code is in another. */
Dwarf_Die hl_die_home(Dwarf_Die *die);

enum hl_language { HL_LANGUAGE_C, HL_LANGUAGE_CPLUSPLUS, HL_LANGUAGE_RUST, HL_LANGUAGE_GO };

/* That of the unit which declares it. Any other counts as C. */
enum hl_language hl_die_language(Dwarf_Die *die);

struct hl_die_visitor {
	struct hl_error *(*visit)(void *context, Dwarf_Die *die);
	void *context;
};

/* Visits what is declared outside functions and classes, in every namespace. */
struct hl_error *hl_unit_each_global(Dwarf_Die *root, const struct hl_die_visitor *visitor) HL_MUST_USE;
/* The same in every unit. */
struct hl_error *hl_dwarf_each_global(struct hl_dwarf *dwarf, const struct hl_die_visitor *visitor)
	HL_MUST_USE;
