/* The signals that end or steer a run, as a descriptor to poll: no handler, and so no global state. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

struct hl_signals {
	int fd;		     /* readable when hl_signals_read() has work */
	int stop_signal;     /* the last SIGINT, SIGTERM or SIGHUP, or 0 */
	unsigned stop_count; /* of those */
	bool got_usr2;	     /* the reader clears it */
};

/* Blocks those signals and SIGCHLD in this thread, and so in the threads that it starts later. SIGPIPE and
 * SIGXFSZ are blocked too, so that a write fails with an error instead. Destroying restores the mask. */
struct hl_error *hl_signals_create(struct hl_signals **out) HL_MUST_USE;
void hl_signals_destroy(struct hl_signals *signals);
HL_DEFINE_OWNED(hl_signals)

/* Takes note of the signals that have arrived. It does not wait. */
void hl_signals_read(struct hl_signals *signals);
