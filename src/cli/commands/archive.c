#include "archive/archive.h"

#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/analysis.h"

#define DEFAULT_RECORDING "perf.data"
#define SUFFIX ".tar.zst"

struct settings {
	struct hl_analysis_settings analysis;
	const char *output;
	bool unpack;
};

static const struct hl_option options[] = {
	{ 'o', "output", HL_OPTION_STRING, offsetof(struct settings, output), "FILE",
	  "the archive to write (default RECORDING" SUFFIX
	  "); with --unpack, the recording (default perf.data)" },
	{ 0, "unpack", HL_OPTION_FLAG, offsetof(struct settings, unpack), NULL,
	  "write the archive's recording, and put its other files in the store" },
	{ 0, "all", HL_OPTION_IGNORED, 0, NULL, "accepted: the recording is always packed too" },
	HL_END_OF_LIST,
};

/* Branches can end in files that have no samples. */
static struct hl_error *resolve_branches(void *context, const struct hl_input *input,
					 const struct hl_hit *hit, uint32_t tally)
{
	const struct hl_sample *sample = hit->sample;
	for (size_t i = 0; input->stream && i < sample->branches.count; i++) {
		const uint64_t ends[] = { sample->branches.items[i].from, sample->branches.items[i].to };
		for (size_t end = 0; end < HL_COUNT_OF(ends); end++)
			HL_TRY_ALLOC(hl_stream_frame(input->stream, sample, PERF_RECORD_MISC_USER,
						     (struct hl_addr){ ends[end] }) != HL_NO_ID);
	}
	return NULL;
}

/* Looking up every frame shows which files matter. */
static struct hl_error *use_files(struct hl_analysis *analysis, const char *recording)
{
	HL_TRY(hl_analysis_read(analysis, recording, NULL, &(struct hl_visitor){ .hit = resolve_branches }));
	for (hl_frame_id frame = 0; frame < analysis->frames.by_id.count; frame++) {
		struct hl_places places;
		HL_TRY(hl_names_places(analysis->names, frame, &places));
	}
	return NULL;
}

static struct hl_error *pack(struct hl_cli *cli, const struct settings *settings, const char *recording)
{
	if (hl_equal(recording, "-"))
		return hl_error_new(HL_USAGE, "a pipe cannot be packed: save it to a file first");
	int name_size = (int)strlen(recording) - hl_ends_with(recording, "/");
	HL_AUTO_FREE char *path =
		settings->output ? strdup(settings->output) : hl_format("%.*s" SUFFIX, name_size, recording);
	HL_TRY_ALLOC(path);
	if (hl_is_same_file(path, recording))
		return hl_error_new(HL_USAGE, "the archive would replace its own recording");
	HL_OWNED(hl_analysis) *analysis = NULL;
	HL_TRY(hl_analysis_create(cli, &settings->analysis, &analysis));
	HL_TRY(use_files(analysis, recording));
	struct hl_archive_totals totals;
	HL_TRY(hl_error_wrap(
		hl_archive_pack(path, recording, analysis->images, &cli->console.notifier, &totals),
		"writing %s", path));
	hl_console_notice(&cli->console,
			  "packed %s and %zu files; on the other machine: hotline archive --unpack %s",
			  recording, totals.files, hl_base_name(path));
	return NULL;
}

static struct hl_error *unpack(struct hl_cli *cli, const struct settings *settings, const char *path)
{
	const char *recording = settings->output ?: DEFAULT_RECORDING;
	if (!settings->analysis.force && access(recording, F_OK) == 0)
		return hl_error_new(HL_UNSUPPORTED,
				    "%s exists: give another name with -o, or replace it with -f", recording);
	HL_OWNED(hl_store) *store = NULL;
	HL_TRY(hl_store_create(cli->store, &store));
	struct hl_archive_totals totals;
	HL_TRY(hl_error_wrap(hl_archive_unpack(path, recording, store, &cli->console.notifier, &totals),
			     "unpacking %s", path));
	hl_console_notice(&cli->console, "unpacked %s; its %zu files are in %s", recording, totals.files,
			  hl_store_directory(store));
	return NULL;
}

static struct hl_error *run(struct hl_cli *cli, void *untyped, char **operands)
{
	const struct settings *settings = untyped;
	size_t inputs = settings->analysis.inputs.strings.count;
	if (inputs + (operands[0] != NULL) > 1 || (operands[0] && operands[1]))
		return hl_error_new(HL_USAGE, "give one file");
	const char *input = inputs ? settings->analysis.inputs.strings.items[0] : operands[0];
	return settings->unpack ? unpack(cli, settings, input ?: DEFAULT_RECORDING SUFFIX)
				: pack(cli, settings, input ?: DEFAULT_RECORDING);
}

const struct hl_command hl_command_archive = {
	.name = "archive",
	.summary = "Pack a recording with its binaries, to read it on another machine",
	.usage = "[options] [RECORDING]\n--unpack [options] [ARCHIVE]",
	.description = "Packs a recording into one file with all that its names and lines come from: "
		       "binaries, debug files, the kernel's symbols and JIT maps. Source files are not "
		       "included.\n\nUnpacking replaces an existing recording only with --force.",
	.examples =
		"hotline archive\nPack perf.data into perf.data.tar.zst.\n"
		"hotline archive --unpack perf.data.tar.zst\nMake it readable on a machine that has none of "
		"the files.\n",
	.groups = (const struct hl_option_group[]){ { "Options", options },
						    { "Input", hl_input_options,
						      offsetof(struct settings, analysis) },
						    HL_END_OF_LIST },
	.takes_operands = true,
	.takes_files = true,
	.settings_size = sizeof(struct settings),
	.run = run,
};
