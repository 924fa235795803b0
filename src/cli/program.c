#include "cli/program.h"

#define FIELD(name) offsetof(struct hl_program_settings, name)

static const struct hl_option options[] = {
	{ 0, "buildid-dir", HL_OPTION_STRING, FIELD(store), "DIR",
	  "keep the store of binaries here (default ~/.debug)" },
	{ 0, "no-pager", HL_OPTION_FLAG, FIELD(no_pager), NULL, "print straight to the terminal" },
	{ 'p', "paginate", HL_OPTION_IGNORED },
	{ 'v', "version", HL_OPTION_FLAG, FIELD(version), NULL, "print hotline's version" },
	HL_END_OF_LIST,
};

const struct hl_command hl_program = {
	.name = "",
	.summary = "Sampling profiler that reads and writes perf.data",
	.usage = "[--buildid-dir DIR] [--no-pager] COMMAND [OPTIONS]",
	.description =
		"hotline shows where a Linux program spends its time. `hotline COMMAND --help` gives a "
		"command's options, with examples.",
	.examples = "hotline record ./program\nSample a program until it ends.\n"
		    "hotline report\nSee where its time went.\n",
	.groups = (const struct hl_option_group[]){ { "Options", options }, HL_END_OF_LIST },
	.runs_a_command = true,
};
