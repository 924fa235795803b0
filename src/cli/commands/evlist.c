#include <inttypes.h>

#include "base/text.h"
#include "cli/analysis.h"
#include "view/text/attr_text.h"
#include "view/text/tracepoint.h"

struct settings {
	struct hl_analysis_settings analysis;
	bool verbose, rate, groups, trace_fields;
};

#define FIELD(name) offsetof(struct settings, name)

static const struct hl_option options[] = {
	{ 'i', "input", HL_OPTION_LIST, FIELD(analysis.inputs), "FILE",
	  "the recording (default perf.data; - is standard input)" },
	{ 'v', "verbose", HL_OPTION_FLAG, FIELD(verbose), NULL,
	  "show every field of each event's attribute" },
	{ 'F', "freq", HL_OPTION_FLAG, FIELD(rate), NULL, "show each event's frequency or period" },
	{ 'g', "group", HL_OPTION_FLAG, FIELD(groups), NULL, "show each group on one line" },
	{ 0, "trace-fields", HL_OPTION_FLAG, FIELD(trace_fields), NULL, "show the fields of tracepoints" },
	{ 'f', "force", HL_OPTION_IGNORED },
	HL_END_OF_LIST,
};

struct listing {
	const struct settings *settings;
	struct hl_analysis *analysis;
};

static struct hl_error *print_event(const struct settings *settings, const struct hl_event *event,
				    struct hl_tracepoints *tracepoints, struct hl_out *out)
{
	hl_out_text(out, event->name);
	if (settings->verbose) {
		hl_out_str(out, ": ");
		hl_print_attr(event, ": ", out);
	} else if (settings->rate) {
		hl_out_printf(out, ": sample_%s=%" PRIu64, event->attr.freq ? "freq" : "period",
			      (uint64_t)event->attr.sample_period);
	}
	if (!settings->trace_fields)
		return NULL;
	hl_out_str(out, settings->verbose || settings->rate ? ", " : ": ");
	hl_out_str(out, event->attr.type == PERF_TYPE_TRACEPOINT ? "trace_fields: " : "(not a tracepoint)");
	return hl_tracepoints_print_field_names(tracepoints, event, out);
}

static struct hl_error *list_events(void *context, const struct hl_input *input)
{
	const struct listing *listing = context;
	struct hl_console *console = &listing->analysis->cli->console;
	HL_OWNED(hl_tracepoints) *tracepoints = NULL;
	HL_TRY(hl_tracepoints_create(input->stream, &listing->analysis->frames, &console->notifier,
				     &tracepoints));
	hl_vec_foreach (item, &input->recording->events) {
		const struct hl_event *event = *item;
		if (listing->settings->groups && event->leader != event)
			continue;
		if (listing->settings->groups && event->group_size > 1)
			hl_print_group(input->recording, event, &console->out);
		else
			HL_TRY(print_event(listing->settings, event, tracepoints, &console->out));
		hl_out_char(&console->out, '\n');
	}
	return NULL;
}

static struct hl_error *run(struct hl_cli *cli, void *untyped, char **operands)
{
	const struct settings *settings = untyped;
	if (settings->groups && (settings->verbose || settings->rate))
		return hl_error_new(HL_USAGE, "--group goes with neither --verbose nor --freq");
	HL_OWNED(hl_analysis) *analysis = NULL;
	HL_TRY(hl_analysis_create(cli, &settings->analysis, &analysis));
	struct listing listing = { settings, analysis };
	struct hl_visitor visitor = { .begin = list_events, .context = &listing, .stop = &hl_stop_at_once };
	return hl_analysis_read_all(analysis, NULL, &visitor);
}

const struct hl_command hl_command_evlist = {
	.name = "evlist",
	.summary = "List the events of a recording",
	.usage = "[OPTIONS]",
	.description = "Prints one line for each event that was recorded, whether or not it has samples.",
	.examples = "hotline evlist\nThe events of perf.data.\n"
		    "hotline evlist -v -i old.data\nWhat the kernel was asked for.\n",
	.groups = (const struct hl_option_group[]){ { "Options", options }, HL_END_OF_LIST },
	.settings_size = sizeof(struct settings),
	.run = run,
};
