/* What `export`, `flame` and `diff` share: their output, and the steps from recordings to a file. */
#pragma once

#include "cli/analysis.h"
#include "view/export/formats.h"

struct hl_export_settings {
	struct hl_analysis_settings analysis;
	const char *format, *output;
	const char *event, *root, *title;
	bool no_source, per_stack;
};

/* True for NULL and "-". */
bool hl_is_standard_output(const char *path);
/* A file appears whole or not at all, and never in place of a recording. */
struct hl_error *hl_write_export(struct hl_cli *cli, const char *path, const struct hl_export_format *format,
				 const struct hl_export *export) HL_MUST_USE;

/* Reads the inputs and writes them in `format`. */
struct hl_error *hl_export_run(struct hl_cli *cli, const struct hl_export_settings *settings,
			       const struct hl_export_format *format) HL_MUST_USE;
