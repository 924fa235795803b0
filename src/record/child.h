/* A command that is forked first and runs later, so that events can be opened on it in between. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

struct hl_child {
	pid_t pid;
	const char *program;
	bool has_ended; /* and has been reaped; a tracer that reaps it sets these two */
	int wait_status;
	int gate; /* private */
};

/* Forks a process that waits. Call it before blocking signals or changing limits, which it would inherit.
 * `argv` must outlive it. With `output_to_stderr`, our own standard output stays free for data. */
struct hl_error *hl_child_create(char *const *argv, bool output_to_stderr, struct hl_child **out) HL_MUST_USE;
/* A child that was never started ends. One that runs is left to run. */
void hl_child_destroy(struct hl_child *child);
HL_DEFINE_OWNED(hl_child)

/* Lets it exec, and fails if it cannot. */
struct hl_error *hl_child_start(struct hl_child *child) HL_MUST_USE;
/* Reaps it if it has ended, and returns `has_ended`. */
bool hl_child_poll(struct hl_child *child);
/* Does nothing if it has ended. */
void hl_child_signal(struct hl_child *child, int signal);
/* Sends `signal`, unless that is 0 or the child has ended, and waits for its end. */
void hl_child_finish(struct hl_child *child, int signal);
