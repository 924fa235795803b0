#include "cli/exporting.h"

#include "base/file.h"
#include "base/text.h"
#include "perfdata/magic.h"
#include "profile/measure.h"

enum { OUTPUT_MODE = 0666 };

bool hl_is_standard_output(const char *path)
{
	return !path || hl_equal(path, "-");
}

static bool holds_recording(const char *path)
{
	HL_AUTO_CLOSE int fd = -1;
	hl_error_destroy(hl_open_regular(path, NULL, &fd));
	uint8_t start[HL_MAGIC_SIZE];
	return fd >= 0 && read(fd, start, sizeof start) == sizeof start &&
	       hl_starts_as_recording((struct hl_bytes){ start, sizeof start });
}

struct hl_error *hl_write_export(struct hl_cli *cli, const char *path, const struct hl_export_format *format,
				 const struct hl_export *export)
{
	if (hl_is_standard_output(path))
		return format->write(export, &cli->console.out);
	if (holds_recording(path))
		return hl_error_new(HL_USAGE, "%s is a recording, which the output would replace", path);
	HL_OWNED(hl_new_file) *file = NULL;
	HL_TRY(hl_new_file_create(path, OUTPUT_MODE, &file));
	HL_TRY(format->write(export, &file->out));
	return hl_new_file_commit(file);
}

static struct hl_error *parse_root(const char *name, enum hl_root *root, unsigned *dimensions)
{
	static const struct {
		const char *name;
		unsigned dimensions;
	} roots[] = {
		[HL_ROOT_NOTHING] = { "none", 0 },
		[HL_ROOT_COMM] = { "comm", HL_BY_COMM },
		[HL_ROOT_THREAD] = { "thread", HL_BY_COMM | HL_BY_PID | HL_BY_TID | HL_BY_HOST },
		[HL_ROOT_HOST] = { "host", HL_BY_HOST },
	};
	for (*root = 0; *root < HL_COUNT_OF(roots); ++*root) {
		if (!name || hl_equal(name, roots[*root].name)) {
			*dimensions |= roots[*root].dimensions;
			return NULL;
		}
	}
	return hl_error_new(HL_USAGE, "--root takes comm, thread, host or none, not '%s'", name);
}

static struct hl_error *check_settings(const struct hl_export_settings *settings,
				       const struct hl_export_format *format, enum hl_root root)
{
	if (root != HL_ROOT_NOTHING && format->has_labels)
		return hl_error_new(HL_USAGE, "--root does not apply to %s, which labels each sample",
				    format->name);
	if (settings->per_stack && format->write != hl_write_jsonl)
		return hl_error_new(HL_USAGE, "--per-stack applies only to jsonl");
	if (format->is_binary && hl_is_standard_output(settings->output) && isatty(STDOUT_FILENO))
		return hl_error_new(HL_USAGE, "%s is not text; name a file with -o", format->name);
	return NULL;
}

struct reading {
	struct hl_timeline timeline;
	struct hl_out title;
	size_t inputs;
};

static void reading_deinit(struct reading *reading)
{
	hl_timeline_deinit(&reading->timeline);
	hl_out_deinit(&reading->title);
}

static struct hl_error *note_hit(void *context, const struct hl_input *input, const struct hl_hit *hit,
				 uint32_t tally)
{
	return hl_timeline_add(&((struct reading *)context)->timeline, hit, tally);
}

static struct hl_error *note_end(void *context, const struct hl_input *input)
{
	struct reading *reading = context;
	hl_timeline_end_input(&reading->timeline);
	if (!reading->inputs++)
		hl_out_str(&reading->title,
			   hl_equal(input->path, "-") ? "standard input" : hl_base_name(input->path));
	return NULL;
}

static struct hl_error *read_inputs(struct hl_analysis *analysis, const struct hl_export_format *format,
				    struct hl_profile *profile, struct reading *reading)
{
	reading->timeline.keeps_clock = format->keeps_clock;
	struct hl_visitor visitor = { .hit = format->needs_timeline ? note_hit : NULL,
				      .end = note_end,
				      .context = reading };
	HL_TRY(hl_analysis_read_all(analysis, profile, &visitor));
	if (reading->inputs > 1)
		hl_out_printf(&reading->title, " and %zu more", reading->inputs - 1);
	HL_TRY_ALLOC(hl_out_string(&reading->title));
	return NULL;
}

static bool has_samples(const struct hl_section *measure, const struct hl_profile *profile)
{
	for (uint32_t i = 0; i < measure->event_count; i++) {
		if (profile->events.items[measure->events[i]].total.samples)
			return true;
	}
	return false;
}

static struct hl_error *choose_measures(struct hl_cli *cli, const struct hl_profile *profile,
					const char *event, const struct hl_export_format *format,
					struct hl_sections *measures)
{
	HL_TRY(hl_measures_find(profile, event, measures));
	hl_vec_keep_if(measure, &measures->list, has_samples(measure, profile));
	if (!measures->list.count)
		return hl_error_new(HL_NOT_FOUND, "no samples pass the filters");
	if (format->has_one_measure && measures->list.count > 1) {
		hl_console_notice(&cli->console, "Showing %s. --event chooses another, such as %s.",
				  measures->list.items[0].name, measures->list.items[1].name);
		measures->list.count = 1;
	}
	return NULL;
}

struct hl_error *hl_export_run(struct hl_cli *cli, const struct hl_export_settings *settings,
			       const struct hl_export_format *format)
{
	struct hl_export_options options = {
		.detail = format->detail,
		.marks_cuts = format->is_graph,
		.per_stack = settings->per_stack,
	};
	unsigned dimensions = format->dimensions;
	HL_TRY(parse_root(settings->root, &options.root, &dimensions));
	HL_TRY(check_settings(settings, format, options.root));
	bool wants_source = format->write == hl_write_html && !settings->no_source;
	struct hl_analysis_settings analysis_settings = settings->analysis;
	analysis_settings.wants_lines = format->needs_lines || wants_source;
	/* Without its inlined frames, an address would be given a line of some other function. */
	options.hides_inlined = analysis_settings.inlines == HL_CHOICE_NO;
	if (analysis_settings.wants_lines)
		analysis_settings.inlines = HL_CHOICE_YES;

	HL_OWNED(hl_analysis) *analysis = NULL;
	HL_OWNED(hl_profile) *profile = NULL;
	HL_CLEANUP(reading_deinit) struct reading reading = { 0 };
	HL_TRY(hl_analysis_create(cli, &analysis_settings, &analysis));
	HL_TRY(hl_profile_create(dimensions, &profile));
	HL_TRY(read_inputs(analysis, format, profile, &reading));
	options.title = settings->title ? settings->title : reading.title.data;

	HL_CLEANUP(hl_sections_deinit) struct hl_sections measures = { 0 };
	HL_TRY(choose_measures(cli, profile, settings->event, format, &measures));
	HL_OWNED(hl_annotator) *annotator = NULL;
	if (wants_source) {
		struct hl_annotate_options where = { .symfs = analysis_settings.symfs,
						     .notifier = &cli->console.notifier };
		HL_TRY(hl_annotator_create(profile, measures.list.items, analysis->names, &where,
					   &annotator));
		options.sources = annotator;
	}
	HL_OWNED(hl_export) *export = NULL;
	HL_TRY(hl_export_from_profile(profile, &measures, &reading.timeline, analysis->names, &options,
				      &export));
	return hl_write_export(cli, settings->output, format, export);
}
