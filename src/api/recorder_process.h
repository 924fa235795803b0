/* The recorder behaves as if it owned its process: it takes over signals, raises the limit on open files,
 * starts a thread, and as a tracer reaps every child. None of that can be hidden from a host's other
 * threads, so the library gives it a process of its own. */
#pragma once

#include "record/recorder.h"

/* As hl_recorder_run(), in a forked process. Warnings reach the notifier on this thread; no other callback
 * does. The result does not depend on the process's wait status, which the host may take. */
struct hl_error *hl_recorder_run_apart(const struct hl_recorder_options *options,
				       struct hl_recorder_result *out) HL_MUST_USE;
