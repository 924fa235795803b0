/* A live session, counted into a series of profiles: each holds the newest samples and what remains of
 * the one before. */
#pragma once

#include "cli/analysis.h"
#include "profile/section.h"
#include "record/session.h"

/* One of the series. It does not change. */
struct hl_snapshot {
	struct hl_profile *profile;
	struct hl_sections sections;
};

struct hl_watch {
	struct hl_analysis *analysis;
	struct hl_session *session; /* NULL once closed */
	struct hl_stream *stream;
	struct hl_snapshot shown; /* empty at first */
	struct hl_profile *arriving;
	unsigned dimensions;
	enum hl_grouping grouping;
};

/* Set `analysis`, `dimensions` and `grouping` first. With `silences_command`, its standard input and
 * outputs are /dev/null. */
struct hl_error *hl_watch_start(struct hl_watch *watch, const struct hl_session_options *options,
				bool silences_command) HL_MUST_USE;
void hl_watch_deinit(struct hl_watch *watch);

/* Waits as hl_session_wait() does, and counts the samples that have come, unless `discards`. */
struct hl_error *hl_watch_wait(struct hl_watch *watch, int other_fd, int timeout_ms, bool discards)
	HL_MUST_USE;
bool hl_watch_has_ended(const struct hl_watch *watch);
/* Replaces `shown`. */
struct hl_error *hl_watch_refresh(struct hl_watch *watch, bool keeps_history) HL_MUST_USE;
/* Ends the sampling, and the command if it still runs. `shown` stays. */
struct hl_ending hl_watch_close(struct hl_watch *watch);
