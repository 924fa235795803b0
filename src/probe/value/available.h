/* What `probe -V` lists. */
#pragma once

#include "probe/site.h"

struct hl_listed_variable {
	const char *name, *type;
};

struct hl_listed_variables {
	HL_VEC(struct hl_listed_variable) all;
};

/* The variables of which something can be fetched at the site, sorted by name. */
struct hl_error *hl_probe_list_variables(struct hl_probe_target *target, const struct hl_site *site,
					 bool with_globals, struct hl_listed_variables *out) HL_MUST_USE;
