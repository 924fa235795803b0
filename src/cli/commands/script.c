#include "view/script/script.h"

#include <inttypes.h>

#include "cli/inspection.h"

struct settings {
	struct hl_analysis_settings analysis;
	struct hl_script_options script;
	struct hl_inspection inspection;
};

static struct hl_error *parse_fields(void *choice, const char *value)
{
	return hl_fields_parse(value, choice);
}

#define FIELD(name) offsetof(struct settings, name)

static const struct hl_option format_options[] = {
	{ 'F', "fields", HL_OPTION_CUSTOM, FIELD(script.fields), "FIELD,...",
	  "print these fields, or add and remove some with +FIELD and -FIELD; after hw:, sw:, trace: or "
	  "raw:, only for those events. The fields: comm, pid, tid, cpu, misc, tod, time, period, event, "
	  "trace, addr, data_src, weight, ins_lat, ip, sym, symoff, dso, srcline, iregs, uregs, brstack, "
	  "brstacksym, brstackoff, phys_addr, data_page_size, code_page_size",
	  parse_fields, hl_field_name },
	{ 'G', "hide-call-graph", HL_OPTION_FLAG, FIELD(script.hide_chains), NULL,
	  "one line for each sample, with no stack" },
	{ 0, "ns", HL_OPTION_FLAG, FIELD(script.nanoseconds), NULL, "show times to the nanosecond" },
	{ 0, "reltime", HL_OPTION_FLAG, FIELD(script.time_since_first), NULL,
	  "show times since the first sample" },
	{ 0, "deltatime", HL_OPTION_FLAG, FIELD(script.time_since_previous), NULL,
	  "show times since the previous sample" },
	{ 0, "full-source-path", HL_OPTION_FLAG, FIELD(script.full_source_paths), NULL,
	  "with srcline, show the folders too" },
	{ 0, "no-merge-callchains", HL_OPTION_FLAG, FIELD(analysis.keep_deferred_apart), NULL,
	  "show deferred user stacks apart from their samples" },
	{ 'a', "all-cpus", HL_OPTION_IGNORED },
	HL_END_OF_LIST,
};

static const struct hl_option record_options[] = {
	{ 0, "show-mmap-events", HL_OPTION_FLAG, FIELD(script.records.mappings), NULL,
	  "also print mappings" },
	{ 0, "show-task-events", HL_OPTION_FLAG, FIELD(script.records.tasks), NULL,
	  "also print forks, exits and renamings" },
	{ 0, "show-lost-events", HL_OPTION_FLAG, FIELD(script.records.losses), NULL,
	  "also print where samples were lost" },
	{ 0, "show-switch-events", HL_OPTION_FLAG, FIELD(script.records.switches), NULL,
	  "also print context switches" },
	{ 0, "show-cgroup-events", HL_OPTION_FLAG, FIELD(script.records.cgroups), NULL,
	  "also print new cgroups" },
	{ 0, "show-round-events", HL_OPTION_FLAG, FIELD(script.records.rounds), NULL,
	  "also print the recorder's round markers" },
	HL_END_OF_LIST,
};

struct printer {
	const struct settings *settings;
	struct hl_analysis *analysis;
	struct hl_console *console;
	struct hl_script *script;
};

static struct hl_error *begin(void *context, const struct hl_input *input)
{
	struct printer *printer = context;
	HL_TRY(hl_script_create(&printer->settings->script, input->stream, printer->analysis->names,
				&printer->console->out, &printer->script));
	if (hl_script_names_every_leaf(printer->script))
		hl_analysis_merge_leaves(printer->analysis, input);
	hl_console_page(printer->console);
	hl_inspection_print_header(&printer->settings->inspection, input->recording, &printer->console->out);
	return NULL;
}

static struct hl_error *print_hit(void *context, const struct hl_input *input, const struct hl_hit *hit,
				  uint32_t tally)
{
	return hl_script_write_hit(((struct printer *)context)->script, hit);
}

static struct hl_error *print_record(void *context, const struct hl_input *input,
				     const struct hl_record *record)
{
	return hl_script_write_record(((struct printer *)context)->script, record);
}

static struct hl_error *end(void *context, const struct hl_input *input)
{
	struct printer *printer = context;
	uint64_t lost = hl_stream_totals(input->stream).lost_samples;
	if (lost)
		hl_warn(&printer->console->notifier, "%" PRIu64 " samples were lost while recording", lost);
	return NULL;
}

static struct hl_error *run(struct hl_cli *cli, void *untyped, char **operands)
{
	struct settings *settings = untyped;
	if (hl_inspection_is_all(&settings->inspection))
		return hl_inspect(cli, &settings->analysis, &settings->inspection);
	settings->script.notifier = &cli->console.notifier;
	const struct hl_field_choice *fields = &settings->script.fields;
	settings->analysis.wants_lines = hl_fields_may_include(fields, HL_FIELD_SOURCE_LINE);
	settings->analysis.skip_stacks =
		settings->script.hide_chains || !hl_fields_may_include(fields, HL_FIELD_IP);

	const char *path;
	HL_OWNED(hl_analysis) *analysis = NULL;
	HL_TRY(hl_analysis_only_input(&settings->analysis, &path));
	HL_TRY(hl_analysis_create(cli, &settings->analysis, &analysis));
	struct printer printer = { settings, analysis, &cli->console };
	struct hl_visitor visitor = {
		.begin = begin,
		.hit = print_hit,
		.record = print_record,
		.end = end,
		.context = &printer,
		.stop = &cli->console.out.os_error,
	};
	struct hl_error *error = hl_analysis_read(analysis, path, NULL, &visitor);
	hl_script_destroy(printer.script);
	return error;
}

const struct hl_command hl_command_script = {
	.name = "script",
	.summary = "Print every sample of a recording, with its stack",
	.usage = "[OPTIONS]",
	.description =
		"Prints the samples in time order, in the text that `perf script` gives and that flame graph "
		"tools, BOLT and others parse. Warnings go to standard error.",
	.examples = "hotline script\nEvery sample of perf.data, with its stack.\n"
		    "hotline script -F +pid,+srcline\nAdd the process, and each frame's source line.\n"
		    "hotline script -G -F time,ip,sym\nOne short line for each sample.\n",
	.groups =
		(const struct hl_option_group[]){
			{ "Input", hl_input_options, FIELD(analysis) },
			{ "Format", format_options },
			{ "Other records", record_options },
			{ "The file itself", hl_inspection_options, FIELD(inspection) },
			{ "Stacks and names", hl_stack_options, FIELD(analysis) },
			{ "Filters", hl_filter_options, FIELD(analysis) },
			HL_END_OF_LIST,
		},
	.lacking = "addr-range call-ret-trace call-trace debug-mode dlarg dlfilter gen-script "
		   "dump-unsorted-raw-trace graph-function guest-code guestkallsyms guestmodules guestmount "
		   "guestvmlinux insn-trace itrace list list-dlfilters max-blocks per-event-dump script "
		   "show-bpf-events show-kernel-path show-on-off-events show-text-poke-events stop-bt "
		   "show-namespace-events switch-off switch-on xed",
	.settings_size = sizeof(struct settings),
	.run = run,
};
