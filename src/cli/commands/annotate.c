#include <unistd.h>

#include "annotate/find.h"
#include "base/text.h"
#include "cli/browsing.h"
#include "view/text/annotation.h"

enum { DEFAULT_FUNCTION_COUNT = 10 };

struct settings {
	struct hl_analysis_settings analysis;
	struct hl_annotate_options annotate;
	struct hl_annotation_style style;
	const char *symbol, *output_directory;
	double percent_limit; /* negative if not given */
	enum hl_choice group, colour;
	bool stdio, source_only, show_samples, show_period, quiet;
};

static struct hl_error *parse_syntax(void *intel, const char *value)
{
	*(bool *)intel = hl_equal(value, "intel");
	if (!*(bool *)intel && !hl_equal(value, "att"))
		return hl_error_new(HL_USAGE, "'%s' is neither att nor intel", value);
	return NULL;
}

static struct hl_error *parse_percent_type(void *field, const char *value)
{
	struct hl_annotation_style *style = field;
	style->share_of_all = hl_starts_with(value, "global-");
	const char *rest = style->share_of_all || hl_starts_with(value, "local-") ? strchr(value, '-') : "";
	style->share_of_samples = hl_equal(rest, "-hits");
	if (!style->share_of_samples && !hl_equal(rest, "-period"))
		return hl_error_new(HL_USAGE,
				    "'%s' is not local-period, local-hits, global-period or global-hits",
				    value);
	return NULL;
}

static struct hl_error *parse_colour(void *field, const char *value)
{
	static const char *const modes[] = {
		[HL_CHOICE_UNSET] = "auto", [HL_CHOICE_YES] = "always", [HL_CHOICE_NO] = "never"
	};
	for (size_t mode = 0; mode < HL_COUNT_OF(modes); mode++) {
		if (hl_equal(value, modes[mode])) {
			*(enum hl_choice *)field = (enum hl_choice)mode;
			return NULL;
		}
	}
	return hl_error_new(HL_USAGE, "'%s' is not always, never or auto", value);
}

#define FIELD(name) offsetof(struct settings, name)

HL_DEFINE_CHOICES(syntaxes, "att", "intel")

HL_DEFINE_CHOICES(percent_types, "local-period", "local-hits", "global-period", "global-hits")

HL_DEFINE_CHOICES(colour_modes, "always", "never", "auto")

static const struct hl_option options[] = {
	{ 's', "symbol", HL_OPTION_STRING, FIELD(symbol), "SYMBOL", "the function to annotate" },
	{ 0, "percent-limit", HL_OPTION_REAL, FIELD(percent_limit), "PERCENT",
	  "with no SYMBOL, all functions with this share, not just the hottest ten" },
	{ 0, "stdio", HL_OPTION_FLAG, FIELD(stdio), NULL, "print text, also on a terminal" },
	{ 0, "tui", HL_OPTION_IGNORED },
	{ 0, "stdio2", HL_OPTION_FLAG, FIELD(stdio) },
	{ 0, "source-only", HL_OPTION_FLAG, FIELD(source_only), NULL,
	  "show the source with each line's cost, and no instructions" },
	{ 0, "output-dir", HL_OPTION_STRING, FIELD(output_directory), "DIR",
	  "write every sampled source file, whole, under DIR" },
	{ 0, "no-source", HL_OPTION_FLAG, FIELD(style.hide_source), NULL, "show only the instructions" },
	{ 'M', "disassembler-style", HL_OPTION_CUSTOM, FIELD(annotate.intel_syntax), "STYLE",
	  "x86 syntax: att (the default) or intel", parse_syntax, syntaxes },
	{ 0, "asm-raw", HL_OPTION_FLAG, FIELD(style.show_bytes), NULL, "show each instruction's bytes" },
	{ 'n', "show-nr-samples", HL_OPTION_FLAG, FIELD(show_samples), NULL,
	  "show counts of samples, not shares" },
	{ 0, "show-total-period", HL_OPTION_FLAG, FIELD(show_period), NULL,
	  "show sums of periods, not shares" },
	{ 0, "percent-type", HL_OPTION_CUSTOM, FIELD(style), "TYPE",
	  "local-period (the default), local-hits, global-period or global-hits", parse_percent_type,
	  percent_types },
	{ 0, "group", HL_OPTION_CHOICE, FIELD(group), NULL,
	  "show events side by side (the default); --no-group shows one after another" },
	{ 0, "prefix", HL_OPTION_STRING, FIELD(annotate.prefix), "DIR", "look for source files under DIR" },
	{ 0, "prefix-strip", HL_OPTION_UNSIGNED, FIELD(annotate.prefix_strip), "N",
	  "first drop N folders from the start of their paths" },
	{ 0, "no-demangle", HL_OPTION_FLAG, FIELD(analysis.mangled), NULL,
	  "show C++ and Rust names as they were linked" },
	{ 0, "stdio-color", HL_OPTION_CUSTOM, FIELD(colour), "MODE", "always, never or auto", parse_colour,
	  colour_modes },
	{ 'q', "quiet", HL_OPTION_FLAG, FIELD(quiet), NULL, "print no warnings" },
	{ 'm', "modules", HL_OPTION_IGNORED },
	{ 0, "demangle-kernel", HL_OPTION_IGNORED },
	{ 0, "skip-missing", HL_OPTION_IGNORED },
	HL_END_OF_LIST,
};

/* The work on one section of the profile. */
struct job {
	struct hl_console *console;
	const struct settings *settings;
	struct hl_annotator *annotator;
	struct hl_annotation_view view;
};

static struct hl_error *print_subject(const struct job *job, const struct hl_subject *subject)
{
	if (job->settings->source_only) {
		HL_OWNED(hl_excerpts) *excerpts = NULL;
		HL_TRY(hl_excerpts_of_function(job->annotator, subject, &excerpts));
		if (!excerpts->list.count)
			return hl_error_new(HL_NOT_FOUND,
					    "%s has no source lines; `hotline explain` says why",
					    subject->name);
		hl_console_page(job->console);
		hl_annotation_print_source(&job->view, subject, excerpts, &job->console->out);
	} else {
		HL_OWNED(hl_listing) *listing = NULL;
		HL_TRY(hl_listing_create(job->annotator, subject, &listing));
		hl_console_page(job->console);
		hl_annotation_print_listing(&job->view, listing, &job->console->out);
	}
	return NULL;
}

static struct hl_error *print_named(const struct job *job)
{
	HL_AUTO_VEC struct hl_subjects subjects = { 0 };
	HL_TRY(hl_find_named(job->annotator, job->settings->symbol, &subjects));
	HL_AUTO_MAP HL_MAP(bool) was_shown = { 0 };
	hl_vec_foreach (found, &subjects.list) {
		/* The source of an inlined function sums up all its copies in an image. */
		bool *shown = hl_map_insert(&was_shown, (uintptr_t)found->subject.image);
		HL_TRY_ALLOC(shown);
		if (!*shown || !job->settings->source_only)
			HL_TRY(print_subject(job, &found->subject));
		*shown = true;
	}
	return NULL;
}

static struct hl_error *print_hottest(const struct job *job)
{
	HL_AUTO_VEC struct hl_subjects subjects = { 0 };
	HL_TRY(hl_find_sampled(job->annotator, &subjects));
	double limit = job->settings->percent_limit;
	double whole = (double)hl_section_total(job->view.section, job->view.profile, 0).period;
	size_t printed = 0;
	size_t skipped = 0;
	HL_OWNED(hl_error) *first_failure = NULL;
	hl_vec_foreach (found, &subjects.list) {
		bool is_wanted = limit < 0 ? printed < DEFAULT_FUNCTION_COUNT
					   : 100 * (double)found->weight.period >= limit * whole;
		if (!is_wanted || job->console->out.os_error)
			break;
		HL_OWNED(hl_error) *error = print_subject(job, &found->subject);
		*(error ? &skipped : &printed) += 1;
		first_failure = first_failure ?: HL_TAKE(error);
	}
	if (!printed)
		return HL_TAKE(first_failure)
			       ?: hl_error_new(HL_NOT_FOUND,
					       "no known function has enough samples to annotate");
	if (skipped)
		hl_console_notice(job->console, "%zu left out; the hottest: %s", skipped,
				  first_failure->message);
	return NULL;
}

static struct hl_error *write_files(const struct job *job, const struct hl_sections *sections)
{
	const char *root = job->settings->output_directory;
	HL_AUTO_FREE char *directory =
		sections->list.count > 1
			? hl_format("%s/%td", root, job->view.section - sections->list.items + 1)
			: strdup(root);
	HL_TRY_ALLOC(directory);
	HL_OWNED(hl_excerpts) *files = NULL;
	HL_TRY(hl_excerpts_of_files(job->annotator, &files));
	size_t written = 0;
	HL_TRY(hl_annotation_write_files(&job->view, files, directory, &written));
	if (!written)
		return hl_error_new(HL_NOT_FOUND,
				    "no sampled source file was found; see --prefix and `hotline explain`");
	hl_console_notice(job->console, "wrote %zu of %zu sampled source files under %s", written,
			  files->list.count, directory);
	return NULL;
}

static struct hl_error *annotate_section(const struct hl_analysis *analysis, const struct settings *settings,
					 const struct hl_profile *profile, const struct hl_sections *sections,
					 const struct hl_section *section)
{
	HL_OWNED(hl_annotator) *annotator = NULL;
	HL_TRY(hl_annotator_create(profile, section, analysis->names, &settings->annotate, &annotator));
	struct job job = {
		&analysis->cli->console, settings, annotator, { profile, section, settings->style }
	};
	if (settings->output_directory)
		return write_files(&job, sections);
	return settings->symbol ? print_named(&job) : print_hottest(&job);
}

/* A function need not have samples of every event. */
static struct hl_error *annotate_sections(const struct hl_analysis *analysis, const struct settings *settings,
					  const struct hl_profile *profile,
					  const struct hl_sections *sections)
{
	HL_OWNED(hl_error) *absence = NULL;
	bool has_result = false;
	hl_vec_foreach (section, &sections->list) {
		HL_OWNED(hl_error) *error = annotate_section(analysis, settings, profile, sections, section);
		if (error && error->code != HL_NOT_FOUND)
			return HL_TAKE(error);
		has_result |= !error;
		absence = absence ?: HL_TAKE(error);
	}
	if (has_result)
		return NULL;
	return HL_TAKE(absence) ?: hl_error_new(HL_NOT_FOUND, "there are no samples to annotate");
}

static struct hl_error *settle(struct hl_cli *cli, struct settings *settings, char **operands)
{
	if (operands[0] && (operands[1] || settings->symbol))
		return hl_error_new(HL_USAGE, "annotate takes one symbol; give the recording with -i");
	settings->symbol = settings->symbol ?: operands[0];
	if (settings->symbol && settings->output_directory)
		return hl_error_new(HL_USAGE, "--output-dir writes whole files, and takes no symbol");
	cli->console.quiet = settings->quiet;
	settings->style.cost = settings->show_period	? HL_SHOW_PERIOD
			       : settings->show_samples ? HL_SHOW_SAMPLES
							: HL_SHOW_SHARE;
	settings->style.colour = hl_chosen(settings->colour, isatty(STDOUT_FILENO) && !getenv("NO_COLOR"));
	settings->annotate.mangled = settings->analysis.mangled;
	settings->annotate.symfs = settings->analysis.symfs;
	settings->annotate.notifier = &cli->console.notifier;
	return NULL;
}

static struct hl_error *browse(struct hl_analysis *analysis, const struct settings *settings,
			       const struct hl_profile *profile)
{
	HL_CLEANUP(hl_sections_deinit) struct hl_sections sections = { 0 };
	HL_TRY(hl_sections_find(profile, HL_GROUP_WALL_CLOCK, &sections));
	if (!sections.list.count)
		return hl_error_new(HL_NOT_FOUND, "there are no samples to annotate");
	const struct hl_table_settings table = { .style = { .show_samples = settings->show_samples,
							    .graph.min_percent = HL_DEFAULT_GRAPH_PERCENT } };
	struct hl_browser_options browsing = hl_browsing_options(analysis, &table);
	browsing.source.annotate = settings->annotate;
	browsing.hides_source = settings->style.hide_source;
	HL_OWNED(hl_browser) *browser = NULL;
	HL_TRY(hl_browser_create(&browsing, &browser));
	HL_TRY(hl_browser_show(browser, profile, &sections));
	HL_TRY(hl_browser_start_in(browser, settings->symbol));
	return hl_browser_run(browser);
}

static struct hl_error *run(struct hl_cli *cli, void *untyped, char **operands)
{
	struct settings *settings = untyped;
	HL_TRY(settle(cli, settings, operands));
	HL_OWNED(hl_analysis) *analysis = NULL;
	HL_OWNED(hl_profile) *profile = NULL;
	HL_CLEANUP(hl_sections_deinit) struct hl_sections sections = { 0 };
	HL_TRY(hl_analysis_create(cli, &settings->analysis, &analysis));
	bool asks_for_text = settings->stdio || settings->source_only || settings->output_directory;
	bool browses = !asks_for_text && hl_terminal_is_usable();
	HL_TRY(hl_profile_create(browses ? HL_BROWSER_DIMENSIONS : 0, &profile));
	HL_TRY(hl_analysis_read_all(analysis, profile, NULL));
	settings->annotate.arch = analysis->arch;
	if (browses)
		return browse(analysis, settings, profile);
	HL_TRY(hl_sections_find(profile, hl_chosen(settings->group, true) ? HL_GROUP_ALL : HL_GROUP_NONE,
				&sections));
	return annotate_sections(analysis, settings, profile, &sections);
}

const struct hl_command hl_command_annotate = {
	.name = "annotate",
	.summary = "Show the hot lines and instructions of a function",
	.usage = "[OPTIONS] [SYMBOL]",
	.description =
		"Lists a function's instructions, each with its share of the function's samples, between the "
		"source lines that they came from. With no SYMBOL, it lists the hottest functions.\n"
		"SYMBOL may leave out a namespace, name a function that exists only inlined, or be an "
		"address such as 0x1180.",
	.examples = "hotline annotate --stdio parse_line\nList one function.\n"
		    "hotline annotate --source-only main\nShow what each line of main costs, with all that "
		    "it calls.\n"
		    "hotline annotate --output-dir hot\nWrite every sampled source file, with costs, under "
		    "hot/.\n"
		    "hotline annotate --prefix ~/src/app --prefix-strip 2\nFind /build/app/lib/a.c at "
		    "~/src/app/lib/a.c.\n",
	.groups =
		(const struct hl_option_group[]){
			{ "What to show", options, 0 },
			{ "What to read", hl_input_options, FIELD(analysis) },
			{ "Filters", hl_filter_options, FIELD(analysis) },
			HL_END_OF_LIST,
		},
	.lacking = "dump-raw-trace full-paths gtk ignore-vmlinux itrace objdump print-line verbose",
	.takes_operands = true,
	.settings_size = sizeof(struct settings),
	.defaults = &(const struct settings){ .percent_limit = -1 },
	.run = run,
};
