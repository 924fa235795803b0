/* The ways to move a walk from a frame to its caller. Each returns false, with `walk->end` set, if it
 * cannot. None checks that the new frame is a plausible one. */
#pragma once

#include "unwind/rules.h"
#include "unwind/walk.h"

bool hl_step_by_compact_rule(struct hl_walk *walk, const struct hl_rule *rule);
/* Restores every register. */
bool hl_step_by_row(struct hl_walk *walk, const struct hl_cfi_row *row);
bool hl_step_by_frame_pointer(struct hl_walk *walk);
bool hl_step_by_sigreturn(struct hl_walk *walk, const struct hl_sigreturn *frame);
