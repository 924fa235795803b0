#include "cli/command.h"

static struct hl_error *run(struct hl_cli *cli, void *settings, char **operands)
{
	hl_out_str(&cli->console.out, "hotline version " HL_VERSION "\n");
	return NULL;
}

const struct hl_command hl_command_version = {
	.name = "version",
	.summary = "Print hotline's version",
	.usage = "",
	.description = "Prints one line, as `hotline --version` does.",
	.examples = "hotline version\nPrint the version.\n",
	.run = run,
};
