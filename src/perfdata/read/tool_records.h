/* Applies to a recording the records that tools write to describe it. */
#pragma once

#include "base/notify.h"
#include "perfdata/read/feed.h"
#include "perfdata/record.h"

/* Zero-initialised, but for the first two, is the start of a recording. */
struct hl_tool_records {
	struct hl_recording *recording;
	const struct hl_notifier *notifier;
	struct hl_out note_pieces;
	bool has_skipped_trace;
};

void hl_tool_records_deinit(struct hl_tool_records *state);

/* `feed` has just given `record`. Data that follows it outside its size is taken from there, after which
 * the record's bytes may be gone. */
struct hl_error *hl_tool_record_apply(struct hl_tool_records *state, const struct hl_record *record,
				      struct hl_feed *feed) HL_MUST_USE;
