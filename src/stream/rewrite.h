/* The one sink from a stream's items to a perf.data file, which `record` and `inject` share.
 *
 * A sample is written with its final chain, merged and unwound, and with how that ended; the events'
 * attributes are changed to match. Entries of the recording's `files` are noted as they appear. */
#pragma once

#include "perfdata/writer.h"
#include "stream/stream.h"

struct hl_rewrite;

struct hl_rewrite_options {
	int fd; /* these four are as for the writer */
	const char *name;
	bool is_pipe;
	int compression_level;

	/* Keep registers and stack bytes, and chains as the kernel gave them. The stream should have
	 * `skip_stacks`; deferred chains are still merged. */
	bool raw_stacks;
	/* Write frames as build ID + offset where their file has an ID, and drop the mappings that this
	 * makes needless. Samples that the kernel gave in that form keep it anyway. */
	bool build_id_offsets;
	/* Look for each mapped file that the recording does not identify, and note its ID. */
	bool add_build_ids;
	const struct hl_frames *frames; /* the stream's; only the two options above need it */
};

/* Writes the header, so the stream's recording must be complete in the way that hl_writer_create() says.
 * One stream may feed several rewrites in turn: each notes all the `files` again. */
struct hl_error *hl_rewrite_create(struct hl_stream *stream, const struct hl_rewrite_options *options,
				   struct hl_rewrite **out) HL_MUST_USE;
void hl_rewrite_destroy(struct hl_rewrite *rewrite);
HL_DEFINE_OWNED(hl_rewrite)

/* `item` must be the stream's current one. */
struct hl_error *hl_rewrite_item(struct hl_rewrite *rewrite, const struct hl_item *item) HL_MUST_USE;

/* For checkpoints, finishing, the size so far, and records that pass through no stream. */
struct hl_writer *hl_rewrite_writer(struct hl_rewrite *rewrite);
uint64_t hl_rewrite_sample_count(const struct hl_rewrite *rewrite);
