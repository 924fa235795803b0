/* The first half of `report`: from its settings to a counted profile, and what its tables should hold. */
#pragma once

#include "cli/report/settings.h"
#include "view/text/tracepoint.h"

struct hl_report_counts {
	const struct hl_report_settings *settings;
	struct hl_analysis *analysis;
	struct hl_profile *profile;
	struct hl_sections sections;
	struct hl_branch_counts branches;
	struct hl_branch_history history;
	regex_t parent;
	bool has_parent;
	bool is_for_browser;
	struct hl_visitor visitor;

	/* For rows by a tracepoint's fields. */
	bool has_only_tracepoints;
	struct hl_tracepoints *tracepoints; /* of the current input, if its fields are wanted */
	struct hl_interner traces;
	struct hl_out trace;
};

/* Settles what one option implies for others, and then reads every input. `settings` must outlive the
 * counts. The browser can zoom to a thread and annotate, so it needs more to be kept. */
struct hl_error *hl_report_counts_create(struct hl_cli *cli, struct hl_report_settings *settings,
					 bool for_browser, struct hl_report_counts **out) HL_MUST_USE;
void hl_report_counts_destroy(struct hl_report_counts *counts);
HL_DEFINE_OWNED(hl_report_counts)

struct hl_table_options hl_report_table_options(const struct hl_report_counts *counts,
						const struct hl_section *section);
