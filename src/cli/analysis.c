#include "cli/analysis.h"

#include "base/file.h"
#include "cli/heap.h"
#include "import/import.h"
#include "perfdata/reader.h"
#include "record/kernel.h"

struct hl_error *hl_analysis_create(struct hl_cli *cli, const struct hl_analysis_settings *settings,
				    struct hl_analysis **out)
{
	hl_prepare_heap();
	HL_OWNED(hl_analysis) *analysis = calloc(1, sizeof *analysis);
	HL_TRY_ALLOC(analysis);
	analysis->cli = cli;
	analysis->settings = settings;
	struct hl_images_options images = {
		.store = cli->store,
		.symfs = settings->symfs,
		.kallsyms = settings->kallsyms,
		.vmlinux = settings->vmlinux,
		.force = settings->force,
		.notifier = &cli->console.notifier,
	};
	struct hl_names_options names = {
		.inlines = hl_chosen(settings->inlines, true),
		.lines = settings->wants_lines,
		.mangled = settings->mangled,
	};
	HL_TRY(hl_images_create(&images, &analysis->images));
	HL_TRY(hl_names_create(&analysis->frames, names, &analysis->names));
	HL_TRY(hl_filter_create(&settings->filter, analysis->names, &analysis->filter));
	*out = HL_TAKE(analysis);
	return NULL;
}

void hl_analysis_destroy(struct hl_analysis *analysis)
{
	if (!analysis)
		return;
	hl_filter_destroy(analysis->filter);
	hl_names_destroy(analysis->names);
	hl_frames_deinit(&analysis->frames);
	hl_images_destroy(analysis->images);
	free(analysis);
}

struct hl_stream_options hl_analysis_stream_options(struct hl_analysis *analysis)
{
	const struct hl_analysis_settings *settings = analysis->settings;
	return (struct hl_stream_options){
		.images = analysis->images,
		.frames = &analysis->frames,
		.notifier = &analysis->cli->console.notifier,
		.max_stack = (uint32_t)HL_MIN(settings->max_stack, UINT32_MAX),
		.skip_stacks = settings->skip_stacks,
		.keep_deferred_apart = settings->keep_deferred_apart,
		.stitch_lbr = settings->stitch_lbr,
	};
}

static const char *default_input(void)
{
	struct stat status;
	return fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode) ? "-" : "perf.data";
}

struct hl_error *hl_analysis_only_input(const struct hl_analysis_settings *settings, const char **path)
{
	size_t count = settings->inputs.strings.count;
	if (count > 1)
		return hl_error_new(HL_USAGE, "this command reads one recording, and %zu were given", count);
	*path = count ? settings->inputs.strings.items[0] : default_input();
	return NULL;
}

const int hl_stop_at_once = 1;

struct hl_error *hl_input_require_records(const struct hl_input *input)
{
	return input->stream
		       ? NULL
		       : hl_error_new(HL_UNSUPPORTED,
				      "%s is another tool's profile, not a perf.data recording", input->path);
}

void hl_analysis_merge_leaves(struct hl_analysis *analysis, const struct hl_input *input)
{
	if (input->stream && hl_filter_passes_all(analysis->filter) && !analysis->settings->wants_lines)
		hl_stream_merge_leaves(input->stream, hl_names_by_function(analysis->names));
}

/* One pass over one input. */
struct reading {
	struct hl_analysis *analysis;
	struct hl_profile *profile;
	const struct hl_visitor *visitor;
	struct hl_input input;
	bool is_filtered;
};

static struct hl_error *begin_input(struct reading *reading)
{
	HL_TRY(hl_filter_begin_input(reading->analysis->filter, reading->input.recording));
	if (reading->profile)
		hl_profile_begin_input(reading->profile, reading->input.recording);
	return reading->visitor->begin ? reading->visitor->begin(reading->visitor->context, &reading->input)
				       : NULL;
}

static struct hl_error *end_input(struct reading *reading, uint64_t lost_samples)
{
	const char *machine = reading->input.recording->arch;
	reading->analysis->arch = machine ? hl_arch_by_name(machine) : NULL;
	if (reading->profile)
		HL_TRY(hl_profile_end_input(reading->profile, lost_samples));
	return reading->visitor->end ? reading->visitor->end(reading->visitor->context, &reading->input)
				     : NULL;
}

static inline struct hl_error *take_hit(struct reading *reading, const struct hl_hit *hit)
{
	enum hl_verdict verdict = HL_HIT_KEPT;
	if (reading->is_filtered)
		HL_TRY(hl_filter_judge(reading->analysis->filter, hit, &verdict));
	if (verdict != HL_HIT_KEPT)
		return verdict == HL_HIT_DROPPED && reading->profile ? hl_profile_drop(reading->profile, hit)
								     : NULL;
	struct hl_hit amended;
	if (reading->visitor->amend) {
		amended = *hit;
		hit = &amended;
		HL_TRY(reading->visitor->amend(reading->visitor->context, &reading->input, &amended));
	}
	uint32_t tally = HL_NO_ID;
	if (reading->profile)
		HL_TRY(hl_profile_add(reading->profile, hit, &tally));
	return reading->visitor->hit
		       ? reading->visitor->hit(reading->visitor->context, &reading->input, hit, tally)
		       : NULL;
}

static struct hl_error *read_stream(struct reading *reading)
{
	const struct hl_visitor *visitor = reading->visitor;
	HL_TRY(begin_input(reading));
	while (!visitor->stop || !*visitor->stop) {
		const struct hl_item *item;
		HL_TRY(hl_stream_next(reading->input.stream, &item));
		if (!item)
			break;
		if (visitor->item)
			HL_TRY(visitor->item(visitor->context, &reading->input, item));
		for (uint32_t i = 0; i < item->hit_count; i++)
			HL_TRY(take_hit(reading, &item->hits[i]));
		if (!item->sample && visitor->record)
			HL_TRY(visitor->record(visitor->context, &reading->input, item->record));
	}
	return end_input(reading, hl_stream_totals(reading->input.stream).lost_samples);
}

static struct hl_error *take_imported_hit(void *reading, const struct hl_hit *hit)
{
	return take_hit(reading, hit);
}

static struct hl_error *read_import(struct reading *reading, struct hl_import *import)
{
	reading->input.recording = hl_import_recording(import);
	HL_TRY(begin_input(reading));
	HL_TRY(hl_import_read(import, (struct hl_import_sink){ take_imported_hit, reading }));
	return end_input(reading, 0);
}

struct hl_error *hl_analysis_read(struct hl_analysis *analysis, const char *path, struct hl_profile *profile,
				  const struct hl_visitor *visitor)
{
	struct hl_stream_options options = hl_analysis_stream_options(analysis);
	struct reading reading = {
		.analysis = analysis,
		.profile = profile,
		.visitor = visitor ? visitor : &(const struct hl_visitor){ 0 },
		.input = { path },
		.is_filtered = !hl_filter_passes_all(analysis->filter),
	};
	HL_AUTO_CLOSE int fd = -1;
	HL_TRY(hl_open_input(path, &fd));
	/* Another tool's profile has no records, so it serves only those who count hits. */
	HL_OWNED(hl_import) *import = NULL;
	if (profile)
		HL_TRY(hl_import_open(path, fd, &options, &import));
	if (import)
		return read_import(&reading, import);

	/* Each JIT map and each binary with DWARF stays open, and a recording may name thousands. */
	hl_raise_file_limit();
	HL_OWNED(hl_reader) *reader = NULL;
	HL_OWNED(hl_stream) *stream = NULL;
	HL_TRY(hl_reader_open_fd(path, fd, options.notifier, &reader));
	HL_TRY(hl_stream_create(hl_reader_source(reader), &options, &stream));
	reading.input = (struct hl_input){ path, hl_stream_recording(stream), stream };
	return read_stream(&reading);
}

struct hl_error *hl_analysis_read_all(struct hl_analysis *analysis, struct hl_profile *profile,
				      const struct hl_visitor *visitor)
{
	if (!analysis->settings->inputs.strings.count)
		HL_TRY(hl_analysis_read(analysis, default_input(), profile, visitor));
	hl_vec_foreach (path, &analysis->settings->inputs.strings)
		HL_TRY(hl_analysis_read(analysis, *path, profile, visitor));
	if (profile)
		hl_profile_seal(profile);
	return NULL;
}
