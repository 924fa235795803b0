/* A live run: events and a target in, a source of records out. It knows nothing of files or screens.
 *
 *	hl_session_create(&options, &session);
 *	stream_options.live = hl_session_hooks(session);
 *	hl_stream_create(hl_session_source(session), &stream_options, &stream);
 *	hl_session_start(session);
 *	while (!hl_session_source(session)->ended) {
 *		hl_session_wait(session, -1, timeout_ms);
 *		... hl_stream_next() until it gives NULL ...
 *	}
 *	hl_session_close(session, false, &ending);
 *
 * From its creation until it is destroyed, it takes over the signals of signals.h. */
#pragma once

#include "record/ending.h"
#include "record/events/selection.h"
#include "record/sampling.h"
#include "record/target.h"
#include "stream/stream.h"

struct hl_session;

/* Pointers must outlive the session. */
struct hl_session_options {
	struct hl_selection *selection; /* NULL or empty for the default event */
	struct hl_sampling sampling;
	struct hl_target_spec target;
	char *const *command; /* NULL-ended; NULL or empty for none */
	bool command_output_to_stderr;
	uint64_t delay_ns;
	uint64_t duration_ns; /* 0 for no limit */

	bool keeps_files;  /* copy the files that have samples to the store */
	const char *store; /* NULL for the default */

	const struct hl_kernel *kernel; /* NULL for the real one */
	const struct hl_notifier *notifier;
};

/* Forks the command and opens the events. On return the recording has its events. */
struct hl_error *hl_session_create(const struct hl_session_options *options, struct hl_session **out)
	HL_MUST_USE;
/* Destroy the stream first. A command that still runs is left to run. */
void hl_session_destroy(struct hl_session *session);
HL_DEFINE_OWNED(hl_session)

struct hl_source *hl_session_source(struct hl_session *session);
struct hl_live_hooks hl_session_hooks(struct hl_session *session);

/* Starts the sampling and the command. */
struct hl_error *hl_session_start(struct hl_session *session) HL_MUST_USE;
/* Waits for records, for `other_fd` (or -1) to be readable, or for at most `timeout_ms`; it may return
 * sooner. Read the source dry after each call. The source ends when the command or all the tasks have
 * ended, the duration is over, a signal says so, or hl_session_stop() was called. */
struct hl_error *hl_session_wait(struct hl_session *session, int other_fd, int timeout_ms) HL_MUST_USE;
/* Makes the next wait the last. */
void hl_session_stop(struct hl_session *session);
/* Whether SIGUSR2 has arrived since the last call. */
bool hl_session_take_usr2(struct hl_session *session);
/* Brings the store's copies of files that are still growing, as JIT maps are, up to date. */
void hl_session_save_files(struct hl_session *session);

/* Stops the sampling if need be, and waits for the command and for the store. If a signal, the duration or
 * hl_session_stop() ended the run, the command gets SIGTERM, unless `spares_command`. The source is gone
 * after it. */
void hl_session_close(struct hl_session *session, bool spares_command, struct hl_ending *out);
