/* Which variable a name means at a site, and where it is. */
#pragma once

#include "probe/value/location.h"

struct hl_variable {
	Dwarf_Die die;
	const char *name;
	bool is_parameter, is_global;
};

struct hl_variables {
	HL_VEC(struct hl_variable) all;
};

/* Appends the parameters and locals that are in scope, in order of declaration, less those that others hide.
 */
struct hl_error *hl_variables_in_scope(const struct hl_site *site, struct hl_variables *out) HL_MUST_USE;
/* Appends the global variables that the site's unit defines. */
struct hl_error *hl_variables_of_unit(struct hl_probe_target *target, const struct hl_site *site,
				      struct hl_variables *out) HL_MUST_USE;
/* Prefers the unit that declares the site's function. HL_NOT_FOUND if there is none; HL_USAGE if the name
 * fits several. */
struct hl_error *hl_variable_find_global(struct hl_probe_target *target, const struct hl_site *site,
					 const char *name, struct hl_variable *out) HL_MUST_USE;

/* A name comes into scope where it is declared, but DWARF gives it the whole of its block. */
bool hl_variable_is_declared_later(const struct hl_site *site, struct hl_variable *variable);
/* Unlike hl_value_location_find(), it knows where a location does not hold yet, or no longer. */
struct hl_error *hl_variable_locate(struct hl_probe_target *target, const struct hl_site *site,
				    struct hl_variable *variable, struct hl_value_location *out) HL_MUST_USE;
