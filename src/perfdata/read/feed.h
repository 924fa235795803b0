/* A stream of bytes cut into whole records, which lie in chunks. The bytes come from a descriptor, or out
 * of the compressed records of another feed: those are pieces of one zstd stream that never ends, and a
 * record may straddle them. */
#pragma once

#include <zstd.h>

#include "base/cursor.h"
#include "base/out.h"
#include "perfdata/abi.h"
#include "perfdata/read/chunks.h"

struct hl_feed {
	struct hl_chunks *chunks;
	struct hl_chunk *chunk; /* being filled; NULL at first */
	uint32_t at;		/* in the chunk: the first byte that has not been taken */

	int fd; /* borrowed; -1 for a feed that decompresses */
	bool is_seekable;
	uint64_t offset, end; /* of the next byte to read, and where to stop */

	ZSTD_DStream *zstd;
	ZSTD_inBuffer piece;
	uint64_t compressed_size, expanded_size;
};

/* Lets go of the chunk and the decompressor. */
void hl_feed_deinit(struct hl_feed *feed);

static inline size_t hl_feed_available(const struct hl_feed *feed)
{
	return feed->chunk ? feed->chunk->size - feed->at : 0;
}

/* The offset in the file of the first byte that has not been taken. */
static inline uint64_t hl_feed_position(const struct hl_feed *feed)
{
	return feed->offset - hl_feed_available(feed);
}

/* Adds bytes to those available, which must be less than a whole record and may move to a new chunk.
 * `*grew` is false at the end of the input, or of the current compressed piece. */
struct hl_error *hl_feed_fill(struct hl_feed *feed, bool *grew) HL_MUST_USE;
/* Takes the next `size` bytes, which are no record, and appends them to `copy` unless that is NULL. */
struct hl_error *hl_feed_take(struct hl_feed *feed, uint64_t size, struct hl_out *copy) HL_MUST_USE;
/* Gives a decompressing feed its next piece, which must last until the feed has stopped growing. */
struct hl_error *hl_feed_give(struct hl_feed *feed, struct hl_bytes piece) HL_MUST_USE;
