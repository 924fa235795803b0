#pragma once

#include "cli/command.h"

void hl_help_overview(struct hl_out *out);
void hl_help_command(struct hl_out *out, const struct hl_command *command);
