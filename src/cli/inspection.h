/* The options with which `report` and `script` show the file itself, and not its profile. */
#pragma once

#include "cli/analysis.h"

struct hl_inspection {
	bool header, header_only, with_topology;
	bool dump, stats;
};

/* For a struct hl_inspection. */
extern const struct hl_option hl_inspection_options[];

/* Whether hl_inspect() prints all that was asked for. */
static inline bool hl_inspection_is_all(const struct hl_inspection *inspection)
{
	return inspection->header_only || inspection->dump || inspection->stats;
}

struct hl_error *hl_inspect(struct hl_cli *cli, const struct hl_analysis_settings *settings,
			    const struct hl_inspection *inspection) HL_MUST_USE;
/* Prints the header, if that was asked for. */
void hl_inspection_print_header(const struct hl_inspection *inspection, const struct hl_recording *recording,
				struct hl_out *out);
