/* What `report` was asked for. */
#pragma once

#include "cli/inspection.h"
#include "cli/table_options.h"

struct hl_report_settings {
	struct hl_analysis_settings analysis;
	struct hl_table_settings table;
	struct hl_inspection inspection;
	enum hl_choice group, branch_stack;
	const char *parent;
	bool is_relative, exclude_other, inverted, branch_history;
	bool json, quiet;
};
