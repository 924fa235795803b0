#include "base/text.h"
#include "cli/command.h"
#include "cli/help.h"

#define COMMAND(name) extern const struct hl_command hl_command_##name;
#include "cli/commands.def"
#undef COMMAND

const struct hl_command *const hl_commands[] = {
#define COMMAND(name) &hl_command_##name,
#include "cli/commands.def"
	NULL,
};

int hl_count_words(char **words)
{
	int count = 0;
	while (words[count])
		count++;
	return count;
}

static struct hl_error *find_command(const char *name, const struct hl_command **out)
{
	for (const struct hl_command *const *command = hl_commands; *command; command++) {
		if (hl_equal((*command)->name, name)) {
			*out = *command;
			return NULL;
		}
	}
	return hl_error_new(HL_USAGE, "'%s' is not a hotline command; `hotline --help` lists them", name);
}

static struct hl_error *parse_and_run(struct hl_cli *cli, const struct hl_command *command, void *settings,
				      char **words)
{
	char **operands;
	struct hl_error *error = hl_options_parse(command, hl_count_words(words), words, settings, &operands);
	if (error)
		return hl_error_wrap(error, "%s", command->name);
	if (!operands) {
		hl_help_command(&cli->console.out, command);
		return NULL;
	}
	if (*operands && !command->takes_operands && !command->runs_a_command)
		return hl_error_new(HL_USAGE, "%s: unexpected argument '%s'", command->name, *operands);
	return command->run(cli, settings, operands);
}

struct hl_error *hl_command_run(struct hl_cli *cli, char **words)
{
	const struct hl_command *command = NULL;
	HL_TRY(find_command(words[0], &command));
	HL_AUTO_FREE void *settings = calloc(1, HL_MAX(command->settings_size, 1));
	HL_TRY_ALLOC(settings);
	if (command->defaults)
		memcpy(settings, command->defaults, command->settings_size);
	struct hl_error *error = parse_and_run(cli, command, settings, words);
	hl_options_deinit(command, settings);
	return error;
}
