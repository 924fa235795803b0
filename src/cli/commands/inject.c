#include "base/file.h"
#include "base/text.h"
#include "cli/analysis.h"
#include "stream/rewrite.h"

struct settings {
	struct hl_analysis_settings analysis;
	const char *output;
	bool build_ids, sample_build_ids, unwind, jit;
};

#define FIELD(name) offsetof(struct settings, name)

static const struct hl_option options[] = {
	{ 'o', "output", HL_OPTION_STRING, FIELD(output), "FILE",
	  "write here (default -, a pipe on standard output)" },
	{ 0, "unwind", HL_OPTION_FLAG, FIELD(unwind), NULL,
	  "turn registers and stack bytes into plain call chains" },
	{ 'b', "build-ids", HL_OPTION_FLAG, FIELD(build_ids), NULL,
	  "add the build ID of each mapped file that has none in the recording" },
	{ 0, "buildid-all", HL_OPTION_FLAG, FIELD(build_ids) },
	{ 'S', "sample-buildids", HL_OPTION_FLAG, FIELD(sample_build_ids), NULL,
	  "store frames as build ID + offset, and drop the mappings that this makes needless; implies "
	  "--unwind" },
	{ 'j', "jit", HL_OPTION_FLAG, FIELD(jit), NULL,
	  "accepted: hotline reads jitdump files without this step" },
	{ 'v', "verbose", HL_OPTION_IGNORED },
	HL_END_OF_LIST,
};

struct injection {
	const struct settings *settings;
	struct hl_rewrite_options options;
	struct hl_rewrite *rewrite;
};

static struct hl_error *begin(void *context, const struct hl_input *input)
{
	struct injection *injection = context;
	HL_TRY(hl_input_require_records(input));
	if (injection->settings->sample_build_ids &&
	    (hl_recording_sample_fields(input->recording) & HL_SAMPLE_OFFSET_FIELDS))
		return hl_error_new(HL_UNSUPPORTED,
				    "the samples of %s are already stored as build ID + offset", input->path);
	return hl_rewrite_create(input->stream, &injection->options, &injection->rewrite);
}

static struct hl_error *take_item(void *context, const struct hl_input *input, const struct hl_item *item)
{
	return hl_rewrite_item(((struct injection *)context)->rewrite, item);
}

static struct hl_error *end(void *context, const struct hl_input *input)
{
	return hl_writer_finish(hl_rewrite_writer(((struct injection *)context)->rewrite));
}

static struct hl_error *inject(struct hl_cli *cli, struct settings *settings, int fd, bool is_pipe)
{
	const char *path;
	HL_OWNED(hl_analysis) *analysis = NULL;
	settings->analysis.skip_stacks = !settings->unwind && !settings->sample_build_ids;
	HL_TRY(hl_analysis_only_input(&settings->analysis, &path));
	HL_TRY(hl_analysis_create(cli, &settings->analysis, &analysis));

	struct injection injection = {
		.settings = settings,
		.options = {
			.fd = fd,
			.name = hl_equal(settings->output, "-") ? "standard output" : settings->output,
			.is_pipe = is_pipe,
			.raw_stacks = settings->analysis.skip_stacks,
			.build_id_offsets = settings->sample_build_ids,
			.add_build_ids = settings->build_ids || settings->sample_build_ids,
			.frames = &analysis->frames,
		},
	};
	struct hl_visitor visitor = { .begin = begin, .item = take_item, .end = end, .context = &injection };
	struct hl_error *error = hl_analysis_read(analysis, path, NULL, &visitor);
	hl_rewrite_destroy(injection.rewrite);
	return error;
}

static struct hl_error *run(struct hl_cli *cli, void *untyped, char **operands)
{
	struct settings *settings = untyped;
	if (settings->jit)
		hl_console_notice(&cli->console, "--jit adds nothing: hotline reads jitdump files by itself, "
						 "and perf needs its own inject");
	if (hl_equal(settings->output, "-")) {
		if (isatty(STDOUT_FILENO))
			return hl_error_new(HL_USAGE,
					    "a recording is not for a terminal: give -o FILE, or a pipe");
		return inject(cli, settings, STDOUT_FILENO, true);
	}
	HL_OWNED(hl_new_file) *file = NULL;
	HL_TRY(hl_new_file_create(settings->output, S_IRUSR | S_IWUSR, &file));
	HL_TRY(inject(cli, settings, file->out.fd, !file->temporary_path));
	return hl_new_file_commit(file);
}

const struct hl_command hl_command_inject = {
	.name = "inject",
	.summary = "Rewrite a recording: unwind its stacks, or add build IDs",
	.usage = "[OPTIONS] [-i FILE] -o FILE",
	.description =
		"Copies a recording in time order, with deferred call chains merged and without any hardware "
		"trace. Run it where the recorded binaries are. The output may be the input's own name.\n\n"
		"No released perf can name the samples that -S writes.",
	.examples =
		"hotline inject --unwind -i perf.data -o small.data\nShrink a DWARF recording made by perf.\n"
		"hotline inject -S -i perf.data -o offsets.data\nMake the samples independent of mappings.\n"
		"perf record -o - ./program | hotline inject -b -o perf.data\nStore a pipe as a file with "
		"build IDs.\n",
	.groups =
		(const struct hl_option_group[]){
			{ "What to read", hl_input_options, FIELD(analysis) },
			{ "What to write", options },
			HL_END_OF_LIST,
		},
	.lacking = "aslr convert-callchain guest-data guestmount ignore-vmlinux itrace known-build-ids "
		   "mmap2-buildid-all mmap2-buildids sched-stat strip vm-time-correlation",
	.settings_size = sizeof(struct settings),
	.defaults = &(const struct settings){ .output = "-" },
	.run = run,
};
