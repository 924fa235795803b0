/* Our own facts, in records that other readers pass over: EVENT_UPDATE records of a private kind.
 * docs/file-format.md specifies them. */
#pragma once

#include "perfdata/put.h"
#include "perfdata/record.h"

enum { HL_NOTES_VERSION = 1 };

/* Each appends one note, in as many records as it takes. */
void hl_note_version(struct hl_put put);
void hl_note_file(struct hl_put put, const struct hl_recorded_file *file);
void hl_note_feature(struct hl_put put, enum hl_feature feature, struct hl_bytes section);
void hl_note_waiting_event(struct hl_put put, const struct hl_event *event);
/* The event's ids from the `first` on, for which a pipe's HEADER_ATTR record has no room. */
void hl_note_ids(struct hl_put put, const struct hl_event *event, size_t first);

bool hl_record_is_note(const struct hl_record *record);
/* `pieces` is a buffer, empty at first, that holds the start of a note until its last record comes. */
struct hl_error *hl_note_apply(struct hl_recording *recording, const struct hl_record *record,
			       struct hl_out *pieces) HL_MUST_USE;
