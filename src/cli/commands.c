#include "cli/command.h"

#define COMMAND(name) extern const struct hl_command hl_command_##name;
#include "cli/commands.def"
#undef COMMAND

const struct hl_command *const hl_commands[] = {
#define COMMAND(name) &hl_command_##name,
#include "cli/commands.def"
	NULL,
};
