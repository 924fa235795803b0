#include "base/text.h"
#include "cli/browsing.h"
#include "cli/report/counts.h"
#include "view/text/report_json.h"

#define FIELD(name) offsetof(struct hl_report_settings, name)

static struct hl_error *parse_percentage(void *is_relative, const char *value)
{
	*(bool *)is_relative = hl_equal(value, "relative");
	if (!*(bool *)is_relative && !hl_equal(value, "absolute"))
		return hl_error_new(HL_USAGE, "'%s' is neither relative nor absolute", value);
	return NULL;
}

HL_DEFINE_CHOICES(graph_styles, "graph", "fractal", "flat", "folded", "none", "caller", "callee", "function",
		  "srcline", "address", "percent", "period", "count")

HL_DEFINE_CHOICES(percentage_kinds, "absolute", "relative")

static const struct hl_option report_options[] = {
	{ 'g', "call-graph", HL_OPTION_CUSTOM, FIELD(table), "[STYLE,...]",
	  "any of these, with commas: graph, fractal, flat, folded or none; a threshold in percent (0.5), "
	  "then a limit on entries; caller or callee; function, srcline or address; percent, period or count",
	  hl_parse_call_graph, graph_styles },
	{ 'G', "inverted", HL_OPTION_FLAG, FIELD(inverted), NULL, "the same as -g caller" },
	{ 'p', "parent", HL_OPTION_STRING, FIELD(parent), "REGEX",
	  "add a column for the caller that matches" },
	{ 'x', "exclude-other", HL_OPTION_FLAG, FIELD(exclude_other), NULL,
	  "leave out samples with no such caller" },
	{ 0, "percentage", HL_OPTION_CUSTOM, FIELD(is_relative), "KIND",
	  "shares of all samples (absolute, the default) or of those that pass the filters (relative)",
	  parse_percentage, percentage_kinds },
	{ 0, "group", HL_OPTION_CHOICE, FIELD(group), NULL,
	  "show events side by side (the default for a group); --no-group gives each its own table" },
	{ 'b', "branch-stack", HL_OPTION_CHOICE, FIELD(branch_stack), NULL,
	  "count branches, not samples (the default where they were recorded; --no-branch-stack)" },
	{ 0, "branch-history", HL_OPTION_FLAG, FIELD(branch_history), NULL,
	  "show the branches that led to each sample as its call graph" },
	{ 't', "field-separator", HL_OPTION_STRING, FIELD(table.style.separator), "TEXT",
	  "put this between the columns of text" },
	{ 0, "json", HL_OPTION_FLAG, FIELD(json), NULL, "print the table as JSON" },
	{ 'q', "quiet", HL_OPTION_FLAG, FIELD(quiet), NULL, "print no comments and no warnings" },
	{ 0, "skip-empty", HL_OPTION_IGNORED },
	{ 'm', "modules", HL_OPTION_IGNORED },
	HL_END_OF_LIST,
};

/* As in perf, a filter that lets one value pass makes its column a comment. */
static void hide_filtered_columns(struct hl_report_style *style, const struct hl_filter_spec *filter,
				  const struct hl_sort_keys *keys, struct hl_out *out)
{
	const char *values[HL_SORT_KEY_COUNT] = { [HL_SORT_COMM] = filter->comms,
						  [HL_SORT_DSO] = filter->dsos,
						  [HL_SORT_SYMBOL] = filter->symbols };
	bool hides_all = true;
	for (uint32_t i = 0; i < keys->count; i++) {
		const char *value = values[keys->items[i]];
		hides_all &= style->hidden[keys->items[i]] = value && !strchr(value, ',');
	}
	for (uint32_t i = 0; i < keys->count; i++) {
		enum hl_sort_key key = keys->items[i];
		style->hidden[key] &= !hides_all;
		if (!style->hidden[key] || style->no_comments)
			continue;
		hl_out_printf(out, "# %s: ", hl_sort_key_name(key));
		hl_out_text(out, values[key]);
		hl_out_str(out, "\n#\n");
	}
}

static struct hl_error *print_section(const struct hl_report_counts *counts, const struct hl_section *section,
				      struct hl_out *out)
{
	const struct hl_report_settings *settings = counts->settings;
	struct hl_table_options options = hl_report_table_options(counts, section);
	struct hl_report_style style = settings->table.style;
	options.min_tree_share = hl_graph_min_row_share(&style.graph);
	HL_OWNED(hl_table) *table = NULL;
	HL_TRY(hl_table_create(counts->profile, counts->analysis->names, section, &options, &table));
	hl_console_page(&counts->analysis->cli->console);
	if (settings->json)
		return hl_report_json_section(section, table, &style, section == counts->sections.list.items,
					      out);
	if (settings->branch_history)
		style.graph.history = &counts->history;
	if (!options.children)
		hide_filtered_columns(&style, &settings->analysis.filter, &options.keys, out);
	return hl_report_print_section(counts->profile, section, table, &style, out);
}

static struct hl_error *print_report(const struct hl_report_counts *counts, struct hl_out *out)
{
	struct hl_trust trust;
	if (!counts->settings->quiet || counts->settings->json)
		HL_TRY(hl_trust_measure(counts->profile, counts->analysis->names, &trust));
	if (counts->settings->json)
		HL_TRY(hl_report_json_begin(&trust, out));
	else if (!counts->settings->quiet)
		hl_report_print_trust(&trust, out);
	hl_vec_foreach (section, &counts->sections.list)
		HL_TRY(print_section(counts, section, out));
	if (counts->settings->json)
		hl_report_json_end(out);
	return NULL;
}

static struct hl_table_options table_options(const void *counts, const struct hl_section *section)
{
	return hl_report_table_options(counts, section);
}

static struct hl_error *browse(const struct hl_report_counts *counts)
{
	struct hl_browser_options options = hl_browsing_options(counts->analysis, &counts->settings->table);
	options.source.table_options = table_options;
	options.source.context = counts;
	HL_OWNED(hl_browser) *browser = NULL;
	HL_TRY(hl_browser_create(&options, &browser));
	HL_TRY(hl_browser_show(browser, counts->profile, &counts->sections));
	return hl_browser_run(browser);
}

static bool asks_for_text(const struct hl_report_settings *settings)
{
	return settings->table.stdio || settings->json || settings->inspection.header ||
	       settings->table.style.separator;
}

static const char *why_empty(const struct hl_filter_spec *filter)
{
	if (filter->symbols)
		return "no samples pass the filters; -S keeps those taken in a function itself, and -p NAME "
		       "-x those under it";
	return hl_filter_spec_narrows(filter) ? "no samples pass the filters"
					      : "there are no samples to show";
}

static struct hl_error *run(struct hl_cli *cli, void *untyped, char **operands)
{
	struct hl_report_settings *settings = untyped;
	cli->console.quiet = settings->quiet;
	HL_TRY(hl_string_list_extend(&settings->analysis.inputs, operands));

	if (hl_inspection_is_all(&settings->inspection))
		return hl_inspect(cli, &settings->analysis, &settings->inspection);

	bool browses = !asks_for_text(settings) && hl_terminal_is_usable();
	HL_OWNED(hl_report_counts) *counts = NULL;
	HL_TRY(hl_report_counts_create(cli, settings, browses, &counts));
	if (!counts->profile->tallies.count)
		hl_console_notice(&cli->console, "%s", why_empty(&settings->analysis.filter));
	else if (browses)
		return browse(counts);
	return print_report(counts, &cli->console.out);
}

const struct hl_command hl_command_report = {
	.name = "report",
	.summary = "Show where the time went",
	.usage = "[OPTIONS] [FILE...]",
	.description = "Sums up one or more recordings by function, or by the keys of --sort, with the calls "
		       "that led there. On a terminal it opens a browser, in which ? lists the keys; "
		       "otherwise it prints text.",
	.examples =
		"hotline report\nBrowse perf.data.\n"
		"hotline report --stdio --no-children\nList functions by their own cost, each with its "
		"callers.\n"
		"hotline report --stdio --no-children -g none --sort srcline\nList the hottest source "
		"lines.\n"
		"hotline report --sort host,sym web1.data web2.data\nMerge the recordings of two machines.\n"
		"hotline report --json --percent-limit 1\nGive a script the rows of 1% or more.\n",
	.groups =
		(const struct hl_option_group[]){
			{ "What to read", hl_input_options, FIELD(analysis) },
			{ "The table", hl_table_options, FIELD(table) },
			{ "Call graphs, branches and formats", report_options, 0 },
			{ "The file itself", hl_inspection_options, FIELD(inspection) },
			{ "Stacks", hl_stack_options, FIELD(analysis) },
			{ "Filters", hl_filter_options, FIELD(analysis) },
			HL_END_OF_LIST,
		},
	.lacking = "asm-raw disable-order disassembler-style fields full-source-path group-sort-idx gtk "
		   "hide-unresolved hierarchy ignore-callees ignore-vmlinux itrace mem-mode mmaps ns objdump "
		   "percent-type prefix prefix-strip pretty raw-trace samples show-cpu-utilization "
		   "show-on-off-events show-ref-call-graph socket-filter source stdio-color switch-off "
		   "switch-on symbol-filter tasks threads time-quantum total-cycles verbose",
	.takes_operands = true,
	.takes_files = true,
	.settings_size = sizeof(struct hl_report_settings),
	.defaults = &(const struct hl_report_settings){ .table.style.graph.min_percent =
								HL_DEFAULT_GRAPH_PERCENT },
	.run = run,
};
