/* `report` as text. Outside the lines that begin with `#`, the layout is perf's. */
#pragma once

#include "profile/trust.h"
#include "view/text/call_graph.h"

enum { HL_REPORT_MAX_COLUMNS = HL_SORT_KEY_COUNT + 4, HL_REPORT_MAX_WIDTH = 65535 };

struct hl_report_style {
	bool show_samples, show_period;
	bool no_comments;
	const char *separator;			/* between columns, or NULL for spaces */
	uint32_t widths[HL_REPORT_MAX_COLUMNS]; /* from the left; 0 fits the contents */
	bool hidden[HL_SORT_KEY_COUNT];		/* keys that get no column */
	double min_percent;			/* of a row */
	uint64_t max_rows;			/* 0 for no limit */
	struct hl_graph_style graph;
};

/* The comment that heads a report. */
void hl_report_print_trust(const struct hl_trust *trust, struct hl_out *out);
struct hl_error *hl_report_print_section(const struct hl_profile *profile, const struct hl_section *section,
					 const struct hl_table *table, const struct hl_report_style *style,
					 struct hl_out *out) HL_MUST_USE;

/* Whether a row reaches the style's limit. */
static inline bool hl_report_shows(const struct hl_report_style *style, const struct hl_table *table,
				   const struct hl_row *row)
{
	return hl_percent(row->costs[0].total.period, table->totals[0].period) >= style->min_percent;
}
