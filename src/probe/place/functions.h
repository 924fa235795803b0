/* Finding functions by name, in DWARF and in the symbol table. */
#pragma once

#include "probe/site.h"
#include "probe/spec.h"

/* Appends the start of each function and inlined copy that `place` names, in address order. It fails
 * with HL_NOT_FOUND if there is none. */
struct hl_error *hl_functions_find(struct hl_probe_target *target, const struct hl_place_spec *place,
				   struct hl_sites *out) HL_MUST_USE;

struct hl_function_names {
	HL_VEC(const char *) names;
};

/* The sorted names of the functions that can be probed. A "!" before the pattern reverses it. */
struct hl_error *hl_functions_list(struct hl_probe_target *target, const char *pattern, bool mangled,
				   struct hl_function_names *out) HL_MUST_USE;
