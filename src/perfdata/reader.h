/* Reads a perf.data file, pipe or directory as a source of records in time order.
 *
 * Damage ends the records early, with one warning that gives the byte offset. It is an error only
 * when nothing can be read at all. One thread per reader. */
#pragma once

#include "base/notify.h"
#include "perfdata/record.h"

struct hl_reader;

/* `path` may be "-" for standard input. `notifier` must outlive the reader. On return the recording
 * holds all that precedes the first kernel record, so a pipe's events are known too. */
struct hl_error *hl_reader_open(const char *path, const struct hl_notifier *notifier, struct hl_reader **out)
	HL_MUST_USE;
/* The same for a `path` that hl_open_input() has opened already. `fd` stays the caller's. */
struct hl_error *hl_reader_open_fd(const char *path, int fd, const struct hl_notifier *notifier,
				   struct hl_reader **out) HL_MUST_USE;
void hl_reader_destroy(struct hl_reader *reader);
HL_DEFINE_OWNED(hl_reader)

/* Belongs to the reader, as does its recording. */
struct hl_source *hl_reader_source(struct hl_reader *reader);
