/* From source lines to the instructions where they begin. */
#pragma once

#include "probe/site.h"
#include "probe/spec.h"

/* The lines that a range means in one file, and those of them that can be probed. */
struct hl_source_range {
	const char *path;
	const char *function; /* NULL if the range named a file */
	uint32_t origin;      /* the line that the user counts from */
	uint32_t first, last;
	struct hl_sites sites; /* by line: one for each copy of the line's function */
};

struct hl_source_ranges {
	HL_VEC(struct hl_source_range) all;
};

void hl_source_ranges_deinit(struct hl_source_ranges *ranges);
#define HL_AUTO_SOURCE_RANGES HL_CLEANUP(hl_source_ranges_deinit)

/* A range for each file or function that `place` names. There is at least one, but it may have no sites. */
struct hl_error *hl_lines_find(struct hl_probe_target *target, const struct hl_place_spec *place,
			       struct hl_source_ranges *out) HL_MUST_USE;
/* The sites of all lines of the function, or the inlined copy, that `site` lies in. */
struct hl_error *hl_lines_around(struct hl_probe_target *target, const struct hl_site *site,
				 struct hl_sites *out) HL_MUST_USE;
/* Writes "3-5, 8" for sites in order of line, counting from `origin`. */
void hl_lines_write(struct hl_out *out, const struct hl_sites *sites, uint32_t origin);
