/* What a command is, and what it is given. */
#pragma once

#include "cli/console.h"
#include "cli/options.h"

struct hl_cli {
	struct hl_console console;
	char **argv;	   /* the whole command line as typed, NULL-ended */
	const char *store; /* --buildid-dir, or NULL */

	/* How to end if the command returns no error. An error gives status 1, or 2 for HL_USAGE. */
	int exit_status;
	int die_by_signal;
};

struct hl_command {
	const char *name;
	const char *summary;	 /* one line, for the list of commands */
	const char *usage;	 /* what follows the name; one form on each line */
	const char *description; /* paragraphs */
	const char *examples;	 /* pairs of lines: a command, then what it does */

	const struct hl_option_group *groups;
	const char *lacking; /* perf's long options that we refuse, separated by spaces */
	bool takes_operands;
	bool takes_files;    /* among its operands, for shells to complete */
	bool runs_a_command; /* options end at the first operand */

	size_t settings_size;
	const void *defaults; /* or NULL for zeros */
	struct hl_error *(*run)(struct hl_cli *cli, void *settings, char **operands);
};

/* NULL-ended, in the order that the help lists them. */
extern const struct hl_command *const hl_commands[];

/* `words` is NULL-ended, here and below. */
int hl_count_words(char **words);
/* Runs the command that the first word names, with the rest as its options. It reorders them. */
struct hl_error *hl_command_run(struct hl_cli *cli, char **words) HL_MUST_USE;
