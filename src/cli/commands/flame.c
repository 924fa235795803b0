#include <errno.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/exporting.h"
#include "cli/recording.h"

struct settings {
	struct hl_export_settings export;
	struct hl_recording_settings recording;
	const char *keep;
};

#define FIELD(name) offsetof(struct settings, name)

static const struct hl_option options[] = {
	{ 'o', "output", HL_OPTION_STRING, FIELD(export.output), "FILE",
	  "where to write (default flame.html); its ending gives the format, as for `export`" },
	{ 0, "format", HL_OPTION_STRING, FIELD(export.format), "FORMAT", "any of `export`'s formats",
	  .choice = hl_export_format_name },
	{ 0, "title", HL_OPTION_STRING, FIELD(export.title), "TEXT",
	  "what to call the profile (default: the command)" },
	{ 0, "no-source", HL_OPTION_FLAG, FIELD(export.no_source), NULL,
	  "leave the source code out of the page" },
	{ 0, "keep", HL_OPTION_STRING, FIELD(keep), "FILE", "also keep the recording, as FILE" },
	HL_END_OF_LIST,
};

/* A private folder for a recording that nobody keeps. */
struct scratch {
	char *folder, *path;
};

static void scratch_deinit(struct scratch *scratch)
{
	if (scratch->path) {
		unlink(scratch->path);
		rmdir(scratch->folder);
	}
	free(scratch->path);
	free(scratch->folder);
}

static struct hl_error *scratch_init(struct scratch *scratch)
{
	const char *parent = getenv("TMPDIR");
	HL_TRY_ALLOC(scratch->folder = hl_format("%s/hotline-XXXXXX", parent && *parent ? parent : "/tmp"));
	if (!mkdtemp(scratch->folder))
		return hl_error_os(errno, "cannot make %s", scratch->folder);
	HL_TRY_ALLOC(scratch->path = hl_format("%s/recording", scratch->folder));
	return NULL;
}

/* Better to learn now than after a long run. */
static struct hl_error *check_output(const char *path)
{
	struct stat status;
	HL_OWNED(hl_new_file) *trial = NULL;
	if (hl_is_standard_output(path) || (stat(path, &status) == 0 && S_ISFIFO(status.st_mode)))
		return NULL;
	return hl_new_file_create(path, S_IRUSR | S_IWUSR, &trial);
}

static struct hl_error *record(struct hl_cli *cli, const struct settings *settings, char **command,
			       const char *path)
{
	HL_AUTO_SELECTION struct hl_selection selection = { 0 };
	struct hl_recorder_options recorder = { .path = path, .argv = cli->argv };
	HL_TRY(hl_recording_session_options(cli, &settings->recording, command, &selection,
					    &recorder.session));
	/* The program may be gone, with its container, by the time that names are needed. */
	recorder.session.keeps_files = true;
	return hl_recording_run(cli, &recorder);
}

static struct hl_error *run(struct hl_cli *cli, void *untyped, char **command)
{
	struct settings *settings = untyped;
	struct hl_export_settings export = settings->export;
	if (!*command && !hl_target_spec_names_any(&settings->recording.target))
		return hl_error_new(HL_USAGE, "give a command to run, -p PID, or -a for the whole machine");
	if (!export.output && export.format && !hl_equal(export.format, "html"))
		return hl_error_new(HL_USAGE, "name the %s file with -o", export.format);
	if (!export.output)
		export.output = "flame.html";
	const struct hl_export_format *format;
	HL_TRY(hl_export_format_find(export.format, export.output, &format));
	HL_TRY(check_output(export.output));

	HL_CLEANUP(scratch_deinit) struct scratch scratch = { 0 };
	if (!settings->keep)
		HL_TRY(scratch_init(&scratch));
	const char *path = settings->keep ? settings->keep : scratch.path;
	HL_TRY(record(cli, settings, command, path));

	HL_AUTO_OUT struct hl_out title = { 0 };
	for (char **word = *command ? command : cli->argv; *word; word++)
		hl_out_printf(&title, "%s%s", title.size ? " " : "", *word);
	if (!export.title)
		HL_TRY_ALLOC(export.title = hl_out_string(&title));
	export.analysis.inputs = (struct hl_string_list){ { &path, 1, 1 } };
	HL_TRY(hl_export_run(cli, &export, format));
	if (!hl_is_standard_output(export.output))
		hl_console_notice(&cli->console, "wrote %s", export.output);
	return NULL;
}

const struct hl_command hl_command_flame = {
	.name = "flame",
	.summary = "Run a command and write its flame graph",
	.usage = "[-o FILE] [OPTION...] [--] COMMAND [ARGUMENT...]\n[-o FILE] [OPTION...] -p PID",
	.description =
		"Does `record` and then `export` in one step. The page is one file that works offline. "
		"The exit status is the command's own.",
	.examples = "hotline flame -- ./server --bench\nWrite flame.html.\n"
		    "hotline flame --off-cpu -o wall.svg -p 4242 --duration 10\n"
		    "Ten seconds of a running process, waiting included, as SVG.\n",
	.groups =
		(const struct hl_option_group[]){
			{ "Output", options, 0 },
			HL_RECORDING_GROUPS(struct settings, recording),
			HL_END_OF_LIST,
		},
	.takes_operands = true,
	.runs_a_command = true,
	.settings_size = sizeof(struct settings),
	.run = run,
};
