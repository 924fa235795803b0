#include <signal.h>

#include "base/mishap.h"
#include "base/text.h"
#include "cli/guards/signals.h"
#include "cli/help.h"
#include "cli/program.h"

enum { EXIT_USAGE = 2 };

static struct hl_error *dispatch(struct hl_cli *cli)
{
	/* getopt reorders the words, and a recording keeps them as they were typed. */
	HL_AUTO_VEC HL_VEC(char *) argv = { 0 };
	int argc = hl_count_words(cli->argv);
	HL_TRY_ALLOC(hl_vec_extend(&argv, cli->argv, (size_t)argc + 1));

	struct hl_program_settings settings = { 0 };
	char **words;
	HL_TRY(hl_options_parse(&hl_program, argc, argv.items, &settings, &words));
	cli->store = settings.store;
	cli->console.no_pager = settings.no_pager;

	if (settings.version)
		return hl_command_run(cli, (char *[]){ "version", NULL });
	bool wants_help = words && *words && hl_equal(*words, "help");
	if (wants_help && words[1])
		return hl_command_run(cli, (char *[]){ words[1], "--help", NULL });
	if (words && *words && !wants_help)
		return hl_command_run(cli, words);
	hl_help_overview(&cli->console.out);
	if (words && !*words)
		cli->exit_status = EXIT_USAGE;
	return NULL;
}

int main(int argc, char **argv)
{
	struct hl_cli cli = { .argv = argv };
	hl_mishaps_heed();
	hl_guard_against_signals();
	hl_console_init(&cli.console);

	HL_OWNED(hl_error) *error = dispatch(&cli);
	HL_OWNED(hl_error) *output_error = hl_console_finish(&cli.console);
	const struct hl_error *failure = hl_mishap() ?: error ?: output_error;
	if (hl_lost_pages() && !hl_mishap())
		hl_warn(&cli.console.notifier, "%s, so stacks and names in it may be missing",
			hl_lost_pages()->message);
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
