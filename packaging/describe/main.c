/* Writes the man pages and the shell completions from the tables that drive parsing and --help.
 * It runs during the build, and is not installed. */
#include <stdio.h>

#include "base/file.h"
#include "base/text.h"
#include "writers.h"

/* What the writer gives takes the place of the template's line that holds this. */
static const char marker[] = "@GENERATED@";

struct folders {
	const char *templates, *output;
};

static struct hl_error *describe(struct hl_out *out, writer *write_part, const struct hl_command *command)
{
	HL_CLEANUP(entries_deinit) struct entries entries = { 0 };
	HL_TRY(entries_collect(command, &entries));
	write_part(out, command, &entries);
	return NULL;
}

/* With no `command`, the file describes the program and all of its commands. */
static struct hl_error *write_file(const struct folders *folders, const char *template, const char *name,
				   writer *write_part, const struct hl_command *command)
{
	HL_AUTO_FREE char *template_path = hl_format("%s/%s", folders->templates, template);
	HL_AUTO_FREE char *path = hl_format("%s/%s", folders->output, name);
	HL_AUTO_FREE char *text = NULL;
	HL_TRY_ALLOC(template_path && path);
	HL_TRY(hl_read_text_file(template_path, &text));
	const char *mark = strstr(text, marker);
	if (!mark)
		return hl_error_new(HL_CORRUPT, "%s has no line with %s", template_path, marker);
	const char *line = mark;
	while (line > text && line[-1] != '\n')
		line--;
	const char *rest = strchr(mark, '\n');

	HL_OWNED(hl_new_file) *file = NULL;
	HL_TRY(hl_new_file_create(path, 0644, &file));
	hl_out_bytes(&file->out, text, (size_t)(line - text));
	HL_TRY(describe(&file->out, write_part, command ? command : &hl_program));
	for (const struct hl_command *const *each = hl_commands; !command && *each; each++)
		HL_TRY(describe(&file->out, write_part, *each));
	if (rest)
		hl_out_printf(&file->out, "%s\n", rest + 1);
	return hl_new_file_commit(file);
}

static struct hl_error *write_files(const struct folders *folders)
{
	HL_TRY(hl_make_directories(folders->output, 0777));
	HL_TRY(write_file(folders, "hotline.1", "hotline.1", write_man, &hl_program));
	for (const struct hl_command *const *command = hl_commands; *command; command++) {
		HL_AUTO_FREE char *name = hl_format("hotline-%s.1", (*command)->name);
		HL_TRY_ALLOC(name);
		HL_TRY(write_file(folders, "command.1", name, write_man, *command));
	}
	HL_TRY(write_file(folders, "hotline.bash", "hotline.bash", write_bash, NULL));
	HL_TRY(write_file(folders, "hotline.zsh", "_hotline", write_zsh, NULL));
	return write_file(folders, "hotline.fish", "hotline.fish", write_fish, NULL);
}

int main(int argc, char **argv)
{
	if (argc != 3) {
		fprintf(stderr, "Usage: describe TEMPLATE_FOLDER OUTPUT_FOLDER\n");
		return EXIT_FAILURE;
	}
	HL_OWNED(hl_error) *error = write_files(&(struct folders){ argv[1], argv[2] });
	if (error)
		fprintf(stderr, "%s\n", error->message);
	return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
