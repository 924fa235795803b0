/* Lets a thread finish a transfer that we have restarted, even if we are no longer there. */
#pragma once

#include "record/ptrace/calls.h"

/* Makes `rest` return to code that adds the count of `broken` to its own, and then returns as `broken` would
 * have. Gives that code's address, or 0, with `rest` unchanged, if there is no room for it. */
uint64_t hl_detour_place(pid_t tid, const struct hl_call *broken, struct hl_call *rest);
/* The thread must be stopped, and out of the detour. */
void hl_detour_remove(pid_t tid, uint64_t address);
