/* The same debug information through libdw, for callers that need types, variables and locations.
 * The first call here inflates every section. Entries last as long as the struct hl_dwarf. */
#pragma once

#include <elfutils/libdw.h>

#include "base/vec.h"
#include "binary/dwarf/dwarf.h"

/* With sections inflated and relocated, and any shared debug file attached. Borrowed; NULL if libdw
 * refuses the file. */
Dwarf *hl_dwarf_handle(struct hl_dwarf *dwarf);

/* One compilation unit. The two entries differ only for split DWARF. */
struct hl_libdw_unit {
	Dwarf_Die root;	    /* its children are the functions, variables and types */
	Dwarf_Die skeleton; /* for dwarf_getsrclines(), dwarf_getsrcfiles() and the unit's ranges */
};

/* The unit whose code holds `vaddr`. HL_NOT_FOUND if there is none, or its split half cannot be read. */
struct hl_error *hl_libdw_unit_at(struct hl_dwarf *dwarf, struct hl_elf_vaddr vaddr,
				  struct hl_libdw_unit *out) HL_MUST_USE;
/* Steps through the compilation units. `*position` starts as NULL. False at the end. A unit whose split
 * half cannot be read is skipped, and noted for hl_dwarf_problem(). */
bool hl_libdw_next_unit(struct hl_dwarf *dwarf, Dwarf_CU **position, struct hl_libdw_unit *out);

struct hl_libdw_scopes {
	HL_VEC(Dwarf_Die) dies;
};

/* Replaces the contents of `scopes` with the blocks, inlined calls and function that hold `vaddr`,
 * innermost first, and then the unit's root. Unlike dwarf_getscopes(), it works under LTO and in namespaces.
 */
struct hl_error *hl_libdw_scopes_at(struct hl_libdw_unit *unit, struct hl_elf_vaddr vaddr,
				    struct hl_libdw_scopes *scopes) HL_MUST_USE;
