#include "view/explain/explain.h"

#include "cli/analysis.h"

struct settings {
	struct hl_analysis_settings analysis;
	double percent_limit;
};

static const struct hl_option options[] = {
	{ 0, "percent-limit", HL_OPTION_REAL, offsetof(struct settings, percent_limit), "PERCENT",
	  "leave out what touches fewer samples than this" },
	HL_END_OF_LIST,
};

static struct hl_error *run(struct hl_cli *cli, void *untyped, char **operands)
{
	struct settings *settings = untyped;
	settings->analysis.wants_lines = true;
	HL_OWNED(hl_analysis) *analysis = NULL;
	HL_OWNED(hl_profile) *profile = NULL;
	HL_TRY(hl_analysis_create(cli, &settings->analysis, &analysis));
	HL_TRY(hl_profile_create(HL_BY_COMM, &profile));
	hl_images_stop_warning(analysis->images);
	HL_TRY(hl_analysis_read_all(analysis, profile, NULL));
	if (!profile->tallies.count && hl_filter_spec_narrows(&settings->analysis.filter))
		return hl_error_new(HL_NOT_FOUND, "no samples pass the filters");

	struct hl_trust trust;
	HL_AUTO_VEC struct hl_findings findings = { 0 };
	HL_TRY(hl_trust_measure(profile, analysis->names, &trust));
	HL_TRY(hl_findings_collect(profile, analysis->names, &findings));
	hl_console_page(&cli->console);
	struct hl_explanation explanation = { profile, &analysis->frames, &trust, &findings,
					      settings->percent_limit };
	hl_explanation_print(&explanation, &cli->console.out);
	return NULL;
}

const struct hl_command hl_command_explain = {
	.name = "explain",
	.summary = "Say what limits a profile, and how to cure it",
	.usage = "[options]",
	.description = "Lists what limits the profile, the costliest first: code without names or source "
		       "lines, cut stacks and lost samples. For each it gives the share of samples, the "
		       "places where hotline looked, and the cure.",
	.examples = "hotline explain\nFind out why perf.data has addresses in place of names.\n"
		    "hotline explain --comms java --percent-limit 1\nOnly what matters, for one program.\n",
	.groups =
		(const struct hl_option_group[]){
			{ "Input", hl_input_options, offsetof(struct settings, analysis) },
			{ "Output", options },
			{ "Filters", hl_filter_options, offsetof(struct settings, analysis) },
			HL_END_OF_LIST },
	.settings_size = sizeof(struct settings),
	.run = run,
};
