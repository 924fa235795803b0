/* How a run ends: we wait for the command, and then end as it did. */
#pragma once

#include "record/child.h"
#include "record/signals.h"

struct hl_ending {
	int exit_status;
	int signal; /* or 0 */
};

/* `child` may be NULL. With `terminates`, one that still runs gets SIGTERM, and its status does not count. */
struct hl_ending hl_await_ending(struct hl_child *child, struct hl_signals *signals, bool terminates);
