#include <signal.h>

#include "base/text.h"
#include "cli/help.h"

enum { EXIT_USAGE = 2 };

struct global_settings {
	const char *store;
	bool no_pager, version;
};

static const struct hl_option global_options[] = {
	{ 0, "buildid-dir", HL_OPTION_STRING, offsetof(struct global_settings, store), "DIR" },
	{ 0, "no-pager", HL_OPTION_FLAG, offsetof(struct global_settings, no_pager) },
	{ 'p', "paginate", HL_OPTION_IGNORED },
	{ 'v', "version", HL_OPTION_FLAG, offsetof(struct global_settings, version) },
	HL_END_OF_LIST,
};

static const struct hl_command global_command = {
	.groups = (const struct hl_option_group[]){ { .options = global_options }, HL_END_OF_LIST },
	.runs_a_command = true,
};

static int count_words(char **words)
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
	struct hl_error *error = hl_options_parse(command, count_words(words), words, settings, &operands);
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

static struct hl_error *run_command(struct hl_cli *cli, char **words)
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

static struct hl_error *dispatch(struct hl_cli *cli)
{
	/* getopt reorders the words, and a recording keeps them as they were typed. */
	HL_AUTO_VEC HL_VEC(char *) argv = { 0 };
	int argc = count_words(cli->argv);
	HL_TRY_ALLOC(hl_vec_extend(&argv, cli->argv, (size_t)argc + 1));

	struct global_settings settings = { 0 };
	char **words;
	HL_TRY(hl_options_parse(&global_command, argc, argv.items, &settings, &words));
	cli->store = settings.store;
	cli->console.no_pager = settings.no_pager;

	if (settings.version)
		return run_command(cli, (char *[]){ "version", NULL });
	bool wants_help = words && *words && hl_equal(*words, "help");
	if (wants_help && words[1])
		return run_command(cli, (char *[]){ words[1], "--help", NULL });
	if (words && *words && !wants_help)
		return run_command(cli, words);
	hl_help_overview(&cli->console.out);
	if (words && !*words)
		cli->exit_status = EXIT_USAGE;
	return NULL;
}

int main(int argc, char **argv)
{
	struct hl_cli cli = { .argv = argv };
	hl_console_init(&cli.console);

	HL_OWNED(hl_error) *error = dispatch(&cli);
	HL_OWNED(hl_error) *output_error = hl_console_finish(&cli.console);
	const struct hl_error *failure = error ? error : output_error;
	if (failure) {
		hl_console_error(&cli.console, failure);
		return failure->code == HL_USAGE ? EXIT_USAGE : EXIT_FAILURE;
	}
	if (cli.die_by_signal) {
		signal(cli.die_by_signal, SIG_DFL);
		raise(cli.die_by_signal);
	}
	return cli.exit_status;
}
