/* hotline itself, described as a command with an empty name: the options that precede a command's name. */
#pragma once

#include "cli/command.h"

struct hl_program_settings {
	const char *store;
	bool no_pager, version;
};

/* It has no `run`. */
extern const struct hl_command hl_program;
