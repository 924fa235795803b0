#include "base/text.h"
#include "cli/command.h"
#include "record/checkup.h"

enum { STATUS_WIDTH = 9, TOPIC_WIDTH = 22 };

static void print_result(const struct hl_check_result *result, struct hl_out *out)
{
	hl_out_printf(out, "%-*s%-*s", STATUS_WIDTH, result->is_limited ? "limited" : "ok", TOPIC_WIDTH,
		      result->topic);
	hl_out_text(out, result->fact);
	hl_out_char(out, '\n');
	if (result->cure)
		hl_out_printf(out, "%*s$ %s\n", STATUS_WIDTH + TOPIC_WIDTH, "", result->cure);
}

static struct hl_error *run(struct hl_cli *cli, void *settings, char **operands)
{
	HL_CLEANUP(hl_checkup_deinit) struct hl_checkup checkup = { 0 };
	HL_TRY(hl_checkup_run(&hl_linux, cli->store, &checkup));
	hl_vec_foreach (result, &checkup.results)
		print_result(result, &cli->console.out);
	return NULL;
}

const struct hl_command hl_command_doctor = {
	.name = "doctor",
	.summary = "Say what this machine and user can record",
	.usage = "",
	.description = "Checks events, kernel samples, probes, locked memory, containers and debug files, "
		       "and gives the command that lifts each limit. It changes nothing. A `sysctl` lasts "
		       "until the next boot; to keep it, put its setting in a file in /etc/sysctl.d.",
	.examples = "hotline doctor\nCheck, as the user who will record.\n",
	.run = run,
};
