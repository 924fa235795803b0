#include "cli/report/counts.h"

#include "cli/browsing.h"

#define DEFAULT_PARENT "^sys_|^do_page_fault"

static const struct hl_sort_keys default_trace_keys = { { HL_SORT_TRACE }, 1 };
static const struct hl_sort_keys default_history_keys = { { HL_SORT_SRCLINE, HL_SORT_SYMBOL, HL_SORT_DSO },
							  3 };
static const struct hl_sort_keys default_branch_keys = {
	{ HL_SORT_COMM, HL_SORT_DSO_FROM, HL_SORT_SYMBOL_FROM, HL_SORT_SYMBOL_TO, HL_SORT_CYCLES }, 5
};

static bool sorts_by_parent(const struct hl_report_settings *settings)
{
	return settings->parent || hl_sort_keys_have(&settings->table.keys, HL_SORT_PARENT);
}

static struct hl_error *settle(struct hl_report_settings *settings, bool for_browser)
{
	struct hl_table_settings *table = &settings->table;
	if (settings->inverted)
		table->callers_first = HL_CHOICE_YES;
	if (settings->branch_history) {
		settings->branch_stack = HL_CHOICE_NO;
		table->calls = HL_CALLS_BY_ADDRESS;
		if (!table->keys.count)
			table->keys = default_history_keys;
		if (table->children == HL_CHOICE_UNSET)
			table->children = HL_CHOICE_NO;
	}
	if (hl_sort_keys_need_branches(&table->keys)) {
		if (settings->branch_stack == HL_CHOICE_NO)
			return hl_error_new(HL_USAGE,
					    "these sort keys are for a table of branches, which -b gives");
		settings->branch_stack = HL_CHOICE_YES;
	}
	if (settings->json && settings->inspection.header)
		return hl_error_new(HL_USAGE, "--header is text, and cannot go with --json");
	table->style.no_comments = settings->quiet;
	settings->analysis.wants_lines = hl_table_settings_need_lines(table);

	bool shows_graphs = !settings->json && table->style.graph.layout != HL_GRAPH_NONE;
	/* The trust summary needs the stacks even where the table does not. */
	settings->analysis.skip_stacks = settings->quiet && !for_browser && !shows_graphs &&
					 !settings->json && table->children == HL_CHOICE_NO &&
					 !sorts_by_parent(settings);
	return NULL;
}

static struct hl_error *compile_parent(struct hl_report_counts *counts)
{
	const char *pattern = counts->settings->parent ? counts->settings->parent : DEFAULT_PARENT;
	int status = regcomp(&counts->parent, pattern, REG_EXTENDED | REG_NOSUB);
	counts->has_parent = !status;
	if (!status)
		return NULL;
	char reason[128];
	regerror(status, &counts->parent, reason, sizeof reason);
	return hl_error_new(HL_USAGE, "--parent '%s': %s", pattern, reason);
}

static struct hl_error *count_branches(void *context, const struct hl_input *input, const struct hl_hit *hit,
				       uint32_t tally)
{
	struct hl_report_counts *counts = context;
	if (!hit->sample->branches.count || !hl_attr_has_branches(&hit->event->attr))
		return NULL;
	return hl_branch_counts_add(&counts->branches, input->stream, hit, tally);
}

static struct hl_error *amend_hit(void *context, const struct hl_input *input, struct hl_hit *hit)
{
	struct hl_report_counts *counts = context;
	if (counts->settings->branch_history && hl_attr_has_branches(&hit->event->attr))
		HL_TRY(hl_branch_history_trace(&counts->history, input->stream, hit));
	if (!counts->tracepoints || hit->event->attr.type != PERF_TYPE_TRACEPOINT)
		return NULL;
	counts->trace.size = 0;
	HL_TRY(hl_tracepoints_print(counts->tracepoints, hit->sample, &counts->trace));
	HL_TRY_ALLOC(hl_out_string(&counts->trace) &&
		     (hit->trace = hl_intern_string(&counts->traces, counts->trace.data)));
	return NULL;
}

/* A leaf without a stack shows its inlined functions only in a table that also has stacks. */
static bool needs_only_functions(const struct hl_report_counts *counts, const struct hl_recording *recording)
{
	const struct hl_report_settings *settings = counts->settings;
	bool may_have_stacks =
		recording->is_pipe || settings->analysis.inputs.strings.count > 1 ||
		(hl_recording_sample_fields(recording) & (HL_SAMPLE_ANY_CHAIN | PERF_SAMPLE_STACK_USER));
	bool names_leaves = !settings->quiet || hl_sort_keys_have(&settings->table.keys, HL_SORT_SYMBOL) ||
			    (!settings->table.keys.count && !counts->has_only_tracepoints);
	return names_leaves && !may_have_stacks && !counts->is_for_browser && !settings->branch_history;
}

static struct hl_error *begin_input(void *context, const struct hl_input *input)
{
	struct hl_report_counts *counts = context;
	const struct hl_sort_keys *keys = &counts->settings->table.keys;
	hl_vec_foreach (event, &input->recording->events)
		counts->has_only_tracepoints &= (*event)->attr.type == PERF_TYPE_TRACEPOINT;
	counts->has_only_tracepoints &= input->recording->events.count > 0;
	if (needs_only_functions(counts, input->recording))
		hl_analysis_merge_leaves(counts->analysis, input);

	bool wants_fields =
		keys->count ? hl_sort_keys_have(keys, HL_SORT_TRACE) : counts->has_only_tracepoints;
	if (wants_fields && input->stream)
		HL_TRY(hl_tracepoints_create(input->stream, &counts->analysis->frames,
					     &counts->analysis->cli->console.notifier, &counts->tracepoints));
	counts->visitor.amend = counts->tracepoints || counts->settings->branch_history ? amend_hit : NULL;
	return NULL;
}

static struct hl_error *end_input(void *context, const struct hl_input *input)
{
	struct hl_report_counts *counts = context;
	hl_tracepoints_destroy(HL_TAKE(counts->tracepoints));
	struct hl_console *console = &counts->analysis->cli->console;
	if (counts->settings->inspection.header)
		hl_console_page(console);
	hl_inspection_print_header(&counts->settings->inspection, input->recording, &console->out);
	return NULL;
}

static bool section_has_branches(const struct hl_report_counts *counts, const struct hl_section *section)
{
	for (uint32_t i = 0; i < section->event_count; i++) {
		if (hl_attr_has_branches(&counts->profile->events.items[section->events[i]].attr))
			return true;
	}
	return false;
}

static struct hl_error *check_contents(const struct hl_report_counts *counts)
{
	const struct hl_report_settings *settings = counts->settings;
	bool has_stacks = false;
	bool has_branches = false;
	hl_vec_foreach (section, &counts->sections.list) {
		has_stacks |= hl_section_has_stacks(section, counts->profile);
		has_branches |= section_has_branches(counts, section);
	}
	if (!counts->profile->tallies.count)
		return NULL;
	if (!has_branches && (settings->branch_stack == HL_CHOICE_YES || settings->branch_history))
		return hl_error_new(HL_NOT_FOUND,
				    "the recording has no branch stacks; `record -b` takes them");
	if (!has_stacks && (sorts_by_parent(settings) || settings->table.needs_stacks))
		return hl_error_new(
			HL_NOT_FOUND,
			"%s needs call chains, and the recording has none; `record -g` takes them",
			sorts_by_parent(settings) ? "--sort parent" : "-g");
	return NULL;
}

static enum hl_grouping grouping(const struct hl_report_settings *settings, bool for_browser)
{
	if (settings->group == HL_CHOICE_NO)
		return HL_GROUP_NONE;
	if (settings->json || for_browser)
		return HL_GROUP_WALL_CLOCK;
	return settings->group == HL_CHOICE_YES ? HL_GROUP_ALL : HL_GROUP_AS_RECORDED;
}

struct hl_error *hl_report_counts_create(struct hl_cli *cli, struct hl_report_settings *settings,
					 bool for_browser, struct hl_report_counts **out)
{
	HL_OWNED(hl_report_counts) *counts = calloc(1, sizeof *counts);
	HL_TRY_ALLOC(counts);
	counts->settings = settings;
	counts->is_for_browser = for_browser;
	counts->has_only_tracepoints = true;
	HL_TRY(settle(settings, for_browser));
	if (sorts_by_parent(settings))
		HL_TRY(compile_parent(counts));

	unsigned dimensions = hl_sort_keys_dimensions(hl_table_settings_keys(&settings->table)) |
			      HL_BY_TRACE | (for_browser ? HL_BROWSER_DIMENSIONS : 0);
	counts->visitor = (struct hl_visitor){
		.begin = begin_input,
		.hit = settings->branch_stack != HL_CHOICE_NO ? count_branches : NULL,
		.end = end_input,
		.context = counts,
	};
	HL_TRY(hl_analysis_create(cli, &settings->analysis, &counts->analysis));
	HL_TRY(hl_profile_create(dimensions, &counts->profile));
	HL_TRY(hl_analysis_read_all(counts->analysis, counts->profile, &counts->visitor));
	HL_TRY(hl_sections_find(counts->profile, grouping(settings, for_browser), &counts->sections));
	HL_TRY(check_contents(counts));
	*out = HL_TAKE(counts);
	return NULL;
}

void hl_report_counts_destroy(struct hl_report_counts *counts)
{
	if (!counts)
		return;
	if (counts->has_parent)
		regfree(&counts->parent);
	hl_tracepoints_destroy(counts->tracepoints);
	hl_interner_deinit(&counts->traces);
	hl_out_deinit(&counts->trace);
	hl_branch_history_deinit(&counts->history);
	hl_branch_counts_deinit(&counts->branches);
	hl_sections_deinit(&counts->sections);
	hl_profile_destroy(counts->profile);
	hl_analysis_destroy(counts->analysis);
	free(counts);
}

struct hl_table_options hl_report_table_options(const struct hl_report_counts *counts,
						const struct hl_section *section)
{
	const struct hl_report_settings *settings = counts->settings;
	bool has_branches = section_has_branches(counts, section);
	bool of_branches = hl_chosen(settings->branch_stack, has_branches);
	struct hl_table_options options = hl_table_settings_apply(
		&settings->table, !of_branches && hl_section_has_stacks(section, counts->profile));
	if (of_branches && !settings->table.keys.count)
		options.keys = default_branch_keys;
	else if (counts->has_only_tracepoints && !settings->table.keys.count)
		options.keys = default_trace_keys;
	if (counts->has_parent)
		hl_sort_keys_add(&options.keys, HL_SORT_PARENT);
	options.trees &= !settings->json;
	options.is_relative = settings->is_relative;
	options.parent = &counts->parent;
	options.only_with_parent = settings->exclude_other;
	options.branches = of_branches ? &counts->branches : NULL;
	options.leaf_is_apart = settings->branch_history && has_branches;
	return options;
}
