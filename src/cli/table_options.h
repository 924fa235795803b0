/* The options with which `report` and `top` shape their tables. */
#pragma once

#include "cli/options.h"
#include "view/text/report.h"

struct hl_table_settings {
	struct hl_sort_keys keys;
	enum hl_choice children;
	enum hl_choice callers_first;
	enum hl_call_identity calls;
	bool needs_stacks; /* a call graph was asked for by name */
	bool stdio;
	struct hl_report_style style;
};

#define HL_DEFAULT_GRAPH_PERCENT 0.5

/* For a struct hl_table_settings. */
extern const struct hl_option hl_table_options[];

/* Takes perf's list, such as "graph,0.5,caller", or NULL. `field` is a struct hl_table_settings. */
struct hl_error *hl_parse_call_graph(void *field, const char *value) HL_MUST_USE;

/* The chosen keys, or else comm, dso and symbol. */
const struct hl_sort_keys *hl_table_settings_keys(const struct hl_table_settings *settings);
bool hl_table_settings_need_lines(const struct hl_table_settings *settings);
/* How to build the table for text, given whether there are stacks to build it from. */
struct hl_table_options hl_table_settings_apply(const struct hl_table_settings *settings, bool has_stacks);
