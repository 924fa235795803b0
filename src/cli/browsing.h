/* What the commands that open the browser share. */
#pragma once

#include "cli/analysis.h"
#include "cli/table_options.h"
#include "view/tui/browser.h"

/* The dimensions that the browser needs a profile counted by, beyond those of its keys. */
#define HL_BROWSER_DIMENSIONS (HL_BY_COMM | HL_BY_PID | HL_BY_TID)

/* For a browser over the analysis, whose tables follow `settings`. */
struct hl_browser_options hl_browsing_options(struct hl_analysis *analysis,
					      const struct hl_table_settings *settings);
