#include <math.h>

#include "base/text.h"
#include "cli/exporting.h"
#include "profile/measure.h"
#include "view/text/diff.h"

#define SIDE_SEPARATOR "vs"

enum { MOST_WITHIN_NOISE = 10 };

struct settings {
	struct hl_analysis_settings analysis;
	const char *event, *format, *output;
	bool relative, json, all;
	double noise, fail_above; /* in percent */
};

#define FIELD(name) offsetof(struct settings, name)

HL_DEFINE_CHOICES(graph_formats, "svg", "html")

static const struct hl_option options[] = {
	{ 'e', "event", HL_OPTION_STRING, FIELD(event), "NAME", "the event to compare (default: the first)" },
	{ 0, "relative", HL_OPTION_FLAG, FIELD(relative), NULL, "compare shares of the whole, not costs" },
	{ 0, "noise", HL_OPTION_REAL, FIELD(noise), "PERCENT",
	  "how much runs differ, where there are too few to measure it (default 10)" },
	{ 0, "fail-above", HL_OPTION_REAL, FIELD(fail_above), "PERCENT",
	  "exit with status 1 if the whole or one function grew, beyond noise, by more than this share of "
	  "the whole" },
	{ 0, "inline", HL_OPTION_CHOICE, FIELD(analysis.inlines), NULL,
	  "give inlined functions rows of their own (default: count them in their callers)" },
	{ 0, "all", HL_OPTION_FLAG, FIELD(all), NULL, "list every function that is within noise" },
	{ 0, "json", HL_OPTION_FLAG, FIELD(json), NULL, "write every function as JSON" },
	{ 'o', "output", HL_OPTION_STRING, FIELD(output), "FILE",
	  "write a differential flame graph, as .svg or .html" },
	{ 0, "format", HL_OPTION_STRING, FIELD(format), "FORMAT",
	  "svg or html; without -o, the graph takes the table's place", .choice = graph_formats },
	HL_END_OF_LIST,
};

struct input {
	const char *path;
	enum hl_side side;
	struct hl_profile *profile;
	struct hl_sections measures;
};

struct comparison {
	HL_VEC(struct input) inputs;
	HL_VEC(struct hl_diff_run) runs;
};

static void comparison_deinit(struct comparison *comparison)
{
	hl_vec_foreach (input, &comparison->inputs) {
		hl_sections_deinit(&input->measures);
		hl_profile_destroy(input->profile);
	}
	hl_vec_deinit(&comparison->inputs);
	hl_vec_deinit(&comparison->runs);
}

static struct hl_error *list_inputs(const struct hl_string_list *words, struct comparison *comparison)
{
	enum hl_side side = HL_BEFORE;
	hl_vec_foreach (word, &words->strings) {
		if (side == HL_BEFORE && hl_equal(*word, SIDE_SEPARATOR))
			side = HL_AFTER;
		else
			HL_TRY_ALLOC(hl_vec_push(&comparison->inputs, (struct input){ *word, side }));
	}
	if (!words->strings.count)
		HL_TRY_ALLOC(hl_vec_push(&comparison->inputs, (struct input){ "perf.data.old" }) &&
			     hl_vec_push(&comparison->inputs, (struct input){ "perf.data" }));
	size_t count = comparison->inputs.count;
	if (side == HL_BEFORE && count == HL_SIDE_COUNT)
		comparison->inputs.items[1].side = HL_AFTER;
	if (!count || comparison->inputs.items[0].side == hl_vec_last(&comparison->inputs).side)
		return hl_error_new(HL_USAGE, "give two recordings, or two groups with '" SIDE_SEPARATOR
					      "' between them");
	return NULL;
}

/* The measure of `input` that is most like the first input's first. */
static struct hl_error *find_measure(const struct input *first, const struct input *input,
				     const struct hl_section **out)
{
	const struct hl_section *wanted = first->measures.list.items;
	*out = NULL;
	hl_vec_foreach (measure, &input->measures.list) {
		if (hl_measures_match(wanted, first->profile, measure, input->profile) &&
		    (!*out || hl_equal(measure->name, wanted->name)))
			*out = measure;
	}
	return *out ? NULL
		    : hl_error_new(HL_UNSUPPORTED, "%s measures %s, but %s measures %s", first->path,
				   wanted->name, input->path, input->measures.list.items[0].name);
}

static struct hl_error *read_runs(struct hl_analysis *analysis, const char *event,
				  struct comparison *comparison)
{
	const struct input *first = comparison->inputs.items;
	hl_vec_foreach (input, &comparison->inputs) {
		HL_TRY(hl_profile_create(0, &input->profile));
		HL_TRY(hl_analysis_read(analysis, input->path, input->profile, NULL));
		HL_TRY(hl_error_wrap(hl_measures_find(input->profile, event, &input->measures), "%s",
				     input->path));
		struct hl_diff_run run = { input->profile, .side = input->side };
		HL_TRY(find_measure(first, input, &run.measure));
		HL_TRY_ALLOC(hl_vec_push(&comparison->runs, run));
		if (!hl_equal(run.measure->name, first->measures.list.items->name))
			hl_warn(&analysis->cli->console.notifier, "comparing %s with %s's %s",
				first->measures.list.items->name, input->path, run.measure->name);
	}
	return NULL;
}

static struct hl_error *choose_graph(const struct settings *settings, const struct hl_export_format **format)
{
	*format = NULL;
	if (!settings->format && !settings->output)
		return NULL;
	HL_OWNED(hl_error) *unknown = hl_export_format_find(settings->format, settings->output, format);
	if (unknown || !(*format)->is_graph)
		return hl_error_new(HL_USAGE, "a differential flame graph is written as svg or html");
	if (settings->json && hl_is_standard_output(settings->output))
		return hl_error_new(HL_USAGE, "with --json, the graph needs a file: name one with -o");
	return NULL;
}

static struct hl_error *write_graph(struct hl_analysis *analysis, const struct comparison *comparison,
				    const struct hl_diff *diff, const struct hl_export_format *format,
				    const char *path)
{
	HL_AUTO_FREE char *title =
		hl_format("%s " SIDE_SEPARATOR " %s", hl_base_name(comparison->inputs.items[0].path),
			  hl_base_name(hl_vec_last(&comparison->inputs).path));
	HL_TRY_ALLOC(title);
	struct hl_export_options how = { title, HL_DETAIL_PAIRING_NAME, .marks_cuts = true };
	HL_OWNED(hl_export) *export = NULL;
	HL_TRY(hl_export_from_diff(diff, comparison->runs.items, comparison->runs.count, analysis->names,
				   &how, &export));
	return hl_write_export(analysis->cli, path, format, export);
}

static void judge(struct hl_cli *cli, const struct hl_diff *diff, double limit)
{
	const struct hl_diff_row *culprit;
	double growth = 100 * hl_diff_worst_growth(diff, &culprit);
	if (growth <= limit)
		return;
	const char *name = culprit ? culprit->name : "The program";
	if (isinf(growth))
		hl_console_notice(&cli->console, "%s grew, and there were no samples before.", name);
	else
		hl_console_notice(&cli->console, "%s grew by %.1f%% of the whole, which is above %g%%.", name,
				  growth, limit);
	cli->exit_status = EXIT_FAILURE;
}

static struct hl_error *run(struct hl_cli *cli, void *untyped, char **operands)
{
	struct settings *settings = untyped;
	if (settings->noise < 0 || settings->fail_above < 0)
		return hl_error_new(HL_USAGE, "a percentage cannot be negative");
	const struct hl_export_format *graph;
	HL_TRY(choose_graph(settings, &graph));
	HL_TRY(hl_string_list_extend(&settings->analysis.inputs, operands));

	HL_OWNED(hl_analysis) *analysis = NULL;
	HL_CLEANUP(comparison_deinit) struct comparison comparison = { 0 };
	HL_TRY(list_inputs(&settings->analysis.inputs, &comparison));
	HL_TRY(hl_analysis_create(cli, &settings->analysis, &analysis));
	HL_TRY(read_runs(analysis, settings->event, &comparison));
	HL_OWNED(hl_diff) *diff = NULL;
	HL_TRY(hl_diff_create(comparison.runs.items, comparison.runs.count, analysis->names,
			      (struct hl_diff_options){ settings->relative, settings->noise / 100 }, &diff));

	if (graph)
		HL_TRY(write_graph(analysis, &comparison, diff, graph, settings->output));
	judge(cli, diff, settings->fail_above);
	if (settings->json) {
		hl_diff_write_json(diff, &cli->console.out);
	} else if (!graph || !hl_is_standard_output(settings->output)) {
		hl_console_page(&cli->console);
		hl_diff_write_table(diff, settings->all ? SIZE_MAX : MOST_WITHIN_NOISE, &cli->console.out);
	}
	return NULL;
}

const struct hl_command hl_command_diff = {
	.name = "diff",
	.summary = "Show which functions became slower or faster, and by how much",
	.usage = "[OPTION...] [BEFORE AFTER]\n[OPTION...] BEFORE... " SIDE_SEPARATOR " AFTER...",
	.description =
		"Compares each function's cost, pairing functions by name, and sets apart the changes that "
		"chance could explain. Several runs of the same work on each side show how much runs differ. "
		"The default is perf.data.old against perf.data.",
	.examples = "hotline diff old.data new.data\nList what changed, largest first.\n"
		    "hotline diff --fail-above 5 old-*.data vs new-*.data\nFail a CI job on a slowdown of "
		    "over 5%.\n"
		    "hotline diff -o diff.html old.data new.data\nAlso write a differential flame graph.\n",
	.groups =
		(const struct hl_option_group[]){
			{ "Comparison", options, 0 },
			{ "Input", hl_input_options, FIELD(analysis) },
			{ "Stacks", hl_stack_options, FIELD(analysis) },
			{ "Filters", hl_filter_options, FIELD(analysis) },
			HL_END_OF_LIST,
		},
	.lacking = "baseline-only compute cycles-hist dump-raw-trace field-separator formula modules order "
		   "percentage period sort stream",
	.takes_operands = true,
	.takes_files = true,
	.settings_size = sizeof(struct settings),
	.defaults = &(const struct settings){ .analysis.inlines = HL_CHOICE_NO,
					      .noise = 10,
					      .fail_above = INFINITY },
	.run = run,
};
