/* Writes a perf.data file or pipe, in the recording's byte order. docs/file-format.md has the layout.
 *
 * All that naming needs goes into the stream of records before its first use, and the closing features
 * only repeat it. So a file is readable, with names, up to its last checkpoint, whatever happens next.
 *
 * Failure sticks: once a write has failed, as on a full disk, the file ends at its last whole record and
 * every call gives that error. */
#pragma once

#include "perfdata/encode.h"

struct hl_writer;

struct hl_writer_options {
	int fd;		       /* borrowed; an empty file, unless `is_pipe` */
	bool is_pipe;	       /* the layout that needs no seeking */
	int compression_level; /* zstd's; 0 for none */
	/* Changes an event's attribute to the one that describes its samples as written. May be NULL. */
	void (*adapt)(void *context, struct perf_event_attr *attr);
	void *context;
	const char *name; /* of the file, for errors; borrowed, and may be NULL */
};

/* Writes the header. `recording` must outlive the writer, and must by now have all its events, their ids,
 * and whatever it will say about the machine and tracepoints. Only its `files` may grow afterwards: each
 * new one is noted ahead of the next record. */
struct hl_error *hl_writer_create(const struct hl_recording *recording,
				  const struct hl_writer_options *options, struct hl_writer **out)
	HL_MUST_USE;
/* Writes nothing more, so an unfinished file is left as a killed recorder would leave it. */
void hl_writer_destroy(struct hl_writer *writer);
HL_DEFINE_OWNED(hl_writer)

/* Where to append records of one of the recording's events. Call hl_writer_commit() after them. */
struct hl_encoder hl_writer_encoder(struct hl_writer *writer, const struct hl_event *event);
/* Widens the span of sample times that the closing features give. */
void hl_writer_saw_sample(struct hl_writer *writer, uint64_t time);
/* Writes out the buffer when it is full. Records are taken to be in time order: round markers are added. */
struct hl_error *hl_writer_commit(struct hl_writer *writer) HL_MUST_USE;
/* Appends and commits one whole record as it is. */
struct hl_error *hl_writer_copy(struct hl_writer *writer, const struct hl_record *record) HL_MUST_USE;

/* Writes out the buffer, and makes the header cover it. A recorder calls this every second. */
struct hl_error *hl_writer_checkpoint(struct hl_writer *writer) HL_MUST_USE;
/* A last checkpoint, then the features, and only then the bitmap that announces them. */
struct hl_error *hl_writer_finish(struct hl_writer *writer) HL_MUST_USE;

/* The bytes written so far, with those that wait in the buffer. */
uint64_t hl_writer_size(const struct hl_writer *writer);
