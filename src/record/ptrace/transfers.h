/* System calls that move many bytes, and that a stop makes return with only some of them moved. */
#pragma once

#include "record/ptrace/calls.h"

/* Whether the call moved less than it would have, left alone. If so, `rest` is a call that goes on from
 * there: to the end, or for a call with several buffers perhaps only to the end of one. */
bool hl_transfer_rest(pid_t tid, const struct hl_call *call, struct hl_call *rest);
