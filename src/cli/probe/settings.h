#pragma once

#include "cli/command.h"
#include "probe/plan.h"
#include "record/target.h"

struct hl_probe_settings {
	struct hl_probe_target_spec target;

	/* What to do. */
	struct hl_string_list additions, definitions, deletions, variable_places;
	const char *listed, *functions, *lines;

	const char *filter, *source_prefix;
	uint64_t max_points;
	bool force, dry_run, verbose, quiet, no_inlines, externs, mangled;

	/* For one step. */
	struct hl_target_spec watched;
	uint64_t duration_ns;
	bool latency, stacks;
};

/* These change nothing, and need no privilege. */
struct hl_error *hl_probe_show_functions(struct hl_cli *cli, const struct hl_probe_settings *settings,
					 struct hl_probe_target *target) HL_MUST_USE;
struct hl_error *hl_probe_show_lines(struct hl_cli *cli, const struct hl_probe_settings *settings,
				     struct hl_probe_target *target) HL_MUST_USE;
struct hl_error *hl_probe_show_variables(struct hl_cli *cli, const struct hl_probe_settings *settings,
					 struct hl_probe_target *target) HL_MUST_USE;

/* Defines the plan's probes, prints their hits or durations until the run ends, and removes them. */
struct hl_error *hl_probe_watch(struct hl_cli *cli, const struct hl_probe_settings *settings,
				const struct hl_probe_plan *plan, char **command) HL_MUST_USE;
