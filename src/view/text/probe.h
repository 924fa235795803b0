/* What `hotline probe` prints. Where perf has the same view, the layout is perf's. */
#pragma once

#include "annotate/sources.h"
#include "probe/latency.h"
#include "probe/place/lines.h"
#include "probe/value/available.h"

/* "  GROUP:NAME (on DESCRIPTION)" */
struct hl_error *hl_probe_write_event(struct hl_out *out, const char *group, const char *name,
				      const char *description) HL_MUST_USE;
/* The plan's events, each with its place and its fields. */
struct hl_error *hl_probe_write_plan(struct hl_out *out, const struct hl_probe_plan *plan) HL_MUST_USE;
/* The lines for the kernel. */
struct hl_error *hl_probe_write_definitions(struct hl_out *out, const struct hl_probe_plan *plan) HL_MUST_USE;

/* The source, with a number on each line that can be probed. */
void hl_probe_write_range(struct hl_out *out, const struct hl_source_range *range,
			  const struct hl_source_file *source);
void hl_probe_write_variables(struct hl_out *out, const char *label,
			      const struct hl_listed_variables *variables);
void hl_probe_write_latency(struct hl_out *out, const struct hl_function_latency *function);
