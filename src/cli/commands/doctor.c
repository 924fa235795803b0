#include "base/text.h"
#include "cli/command.h"
#include "record/checkup.h"

enum { STATUS_WIDTH = 9, TOPIC_WIDTH = 22 };

static void print_finding(const struct hl_finding *finding, struct hl_out *out)
{
	hl_out_printf(out, "%-*s%-*s", STATUS_WIDTH, finding->is_limited ? "limited" : "ok", TOPIC_WIDTH,
		      finding->topic);
	hl_out_text(out, finding->fact);
	hl_out_char(out, '\n');
	if (finding->cure)
		hl_out_printf(out, "%*s$ %s\n", STATUS_WIDTH + TOPIC_WIDTH, "", finding->cure);
}

static struct hl_error *run(struct hl_cli *cli, void *settings, char **operands)
{
	HL_CLEANUP(hl_checkup_deinit) struct hl_checkup checkup = { 0 };
	HL_TRY(hl_checkup_run(&hl_linux, cli->store, &checkup));
	hl_vec_foreach (finding, &checkup.findings)
		print_finding(finding, &cli->console.out);
	return NULL;
}

const struct hl_command hl_command_doctor = {
	.name = "doctor",
	.summary = "Say what this machine and user can record",
	.usage = "",
	.description = "Checks events, kernel samples, probes, locked memory, containers and debug files, "
		       "and gives the "
		       "command that lifts each limit. It changes nothing. A `sysctl` lasts until the next "
		       "boot; to keep "
		       "it, put its setting in a file in /etc/sysctl.d.",
	.examples = "hotline doctor\nCheck, as the user who will record.\n",
	.run = run,
};
