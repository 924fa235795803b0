/* From a place, as the user wrote it, to the instructions that get a probe. */
#pragma once

#include "probe/site.h"
#include "probe/spec.h"

struct hl_place_options {
	bool no_inlines;
	bool reads_variables; /* then the site must be past the prologue, and have its scopes */
};

/* Appends at least one site, or fails. */
struct hl_error *hl_place_resolve(struct hl_probe_target *target, const struct hl_place_spec *place,
				  struct hl_place_options options, struct hl_sites *out) HL_MUST_USE;
