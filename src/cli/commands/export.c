#include "cli/exporting.h"

#define FIELD(name) offsetof(struct hl_export_settings, name)

HL_DEFINE_CHOICES(roots, "comm", "thread", "host", "none")

static const struct hl_option options[] = {
	{ 0, "format", HL_OPTION_STRING, FIELD(format), "FORMAT",
	  "folded, svg, html, pprof, speedscope, firefox, callgrind or jsonl (default: from the output's "
	  "name)",
	  .choice = hl_export_format_name },
	{ 'o', "output", HL_OPTION_STRING, FIELD(output), "FILE",
	  "where to write (default: standard output)" },
	{ 'e', "event", HL_OPTION_STRING, FIELD(event), "NAME",
	  "only this event (default: all, kept apart; for folded and svg, the first)" },
	{ 0, "root", HL_OPTION_STRING, FIELD(root), "WHAT", "begin each stack with its comm, thread or host",
	  .choice = roots },
	{ 0, "title", HL_OPTION_STRING, FIELD(title), "TEXT",
	  "what to call the profile (default: the input's name)" },
	{ 0, "no-source", HL_OPTION_FLAG, FIELD(no_source), NULL, "html: leave the source code out" },
	{ 0, "per-stack", HL_OPTION_FLAG, FIELD(per_stack), NULL,
	  "jsonl: one row for each distinct stack of a thread, not for each sample" },
	HL_END_OF_LIST,
};

static struct hl_error *run(struct hl_cli *cli, void *untyped, char **operands)
{
	struct hl_export_settings *settings = untyped;
	const struct hl_export_format *format;
	HL_TRY(hl_export_format_find(settings->format, settings->output, &format));
	HL_TRY(hl_string_list_extend(&settings->analysis.inputs, operands));
	return hl_export_run(cli, settings, format);
}

const struct hl_command hl_command_export = {
	.name = "export",
	.summary = "Write a flame graph, or a profile in another tool's format",
	.usage = "[--format FORMAT] [-o OUTPUT] [OPTION...] [INPUT...]",
	.description = "Inputs are recordings, folded stacks, the text of `perf script` or pprof files, and "
		       "several are merged. Weights are periods. Different events are never added together, "
		       "apart from running and waiting time.\n\n"
		       "These endings of the output's name give the format: .folded, .svg, .html, .pprof or "
		       ".pb.gz, .speedscope.json, .json (firefox), .callgrind, .jsonl.",
	.examples = "hotline export -o profile.html\nOne page with a flame graph, tables, a timeline and "
		    "source.\n"
		    "hotline export --format folded --root comm\nFolded stacks, each beginning with its "
		    "thread's name.\n"
		    "hotline export -o fleet.pb.gz hosts/*.data\nMany recordings as one pprof profile.\n",
	.groups =
		(const struct hl_option_group[]){
			{ "Output", options, 0 },
			{ "Input", hl_input_options, FIELD(analysis) },
			{ "Stacks", hl_stack_options, FIELD(analysis) },
			{ "Filters", hl_filter_options, FIELD(analysis) },
			HL_END_OF_LIST,
		},
	.takes_operands = true,
	.takes_files = true,
	.settings_size = sizeof(struct hl_export_settings),
	.run = run,
};
