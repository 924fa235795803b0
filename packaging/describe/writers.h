/* Each writer gives the part of a file that describes one command. For hl_program it describes the options
 * that precede a command, and lists the commands. */
#pragma once

#include "cli/program.h"
#include "entries.h"

typedef void writer(struct hl_out *out, const struct hl_command *command, const struct entries *entries);

writer write_man, write_bash, write_zsh, write_fish;
