#include "perfdata/read/feed.h"

#include <errno.h>
#include <unistd.h>

/* Stack dumps of an idle program shrink by some hundreds of times. Only a bomb does much better. */
enum { MAX_EXPANSION = 2000, EXPANSION_ALLOWANCE = 64 << 20 };

void hl_feed_deinit(struct hl_feed *feed)
{
	hl_chunk_retire(feed->chunks, HL_TAKE(feed->chunk));
	ZSTD_freeDStream(HL_TAKE(feed->zstd));
}

/* Makes sure that the largest record would fit in the chunk from `at` on. */
static struct hl_error *make_room(struct hl_feed *feed)
{
	struct hl_chunk *old = feed->chunk;
	if (old && HL_CHUNK_SIZE - feed->at > UINT16_MAX)
		return NULL;
	struct hl_chunk *chunk = NULL;
	HL_TRY(hl_chunk_create(feed->chunks, &chunk));
	chunk->size = (uint32_t)hl_feed_available(feed);
	if (old)
		memcpy(chunk->bytes, old->bytes + feed->at, chunk->size);
	if (feed->is_seekable) {
		chunk->fd = feed->fd;
		chunk->offset = hl_feed_position(feed);
	}
	feed->chunk = chunk;
	feed->at = 0;
	hl_chunk_retire(feed->chunks, old);
	return NULL;
}

static struct hl_error *read_more(struct hl_feed *feed, uint8_t *buffer, size_t *size)
{
	size_t wanted = (size_t)HL_MIN(*size, feed->end - feed->offset);
	ssize_t got;
	do
		got = feed->is_seekable ? pread(feed->fd, buffer, wanted, (off_t)feed->offset)
					: read(feed->fd, buffer, wanted);
	while (got < 0 && errno == EINTR);
	if (got < 0)
		return hl_error_os(errno, "reading");
	*size = (size_t)got;
	feed->offset += *size;
	return NULL;
}

static struct hl_error *expand_more(struct hl_feed *feed, void *buffer, size_t *size)
{
	ZSTD_outBuffer expanded = { .dst = buffer, .size = *size };
	do {
		size_t result = ZSTD_decompressStream(feed->zstd, &expanded, &feed->piece);
		if (ZSTD_isError(result))
			return hl_error_new(HL_CORRUPT, "decompressing: %s", ZSTD_getErrorName(result));
	} while (!expanded.pos && feed->piece.pos < feed->piece.size);
	*size = expanded.pos;
	feed->expanded_size += expanded.pos;
	if (feed->expanded_size > EXPANSION_ALLOWANCE + feed->compressed_size * MAX_EXPANSION)
		return hl_error_new(HL_LIMIT,
				    "compressed records expand past the limit of %d times their size",
				    MAX_EXPANSION);
	return NULL;
}

struct hl_error *hl_feed_fill(struct hl_feed *feed, bool *grew)
{
	HL_TRY(make_room(feed));
	struct hl_chunk *chunk = feed->chunk;
	uint8_t *buffer = chunk->bytes + chunk->size;
	size_t size = HL_CHUNK_SIZE - chunk->size;
	HL_TRY(feed->zstd ? expand_more(feed, buffer, &size) : read_more(feed, buffer, &size));
	chunk->size += (uint32_t)size;
	*grew = size;
	return NULL;
}

struct hl_error *hl_feed_take(struct hl_feed *feed, uint64_t size, struct hl_out *copy)
{
	for (bool grew = true; grew;) {
		size_t part = (size_t)HL_MIN(size, hl_feed_available(feed));
		if (copy && part)
			hl_out_bytes(copy, feed->chunk->bytes + feed->at, part);
		feed->at += (uint32_t)part;
		size -= part;
		if (!size)
			return copy ? hl_out_flush(copy) : NULL;
		HL_TRY(hl_feed_fill(feed, &grew));
	}
	return hl_error_new(HL_CORRUPT, "the data that follows a record is cut short");
}

struct hl_error *hl_feed_give(struct hl_feed *feed, struct hl_bytes piece)
{
	if (!feed->zstd)
		HL_TRY_ALLOC(feed->zstd = ZSTD_createDStream());
	feed->piece = (ZSTD_inBuffer){ .src = piece.data, .size = piece.size };
	feed->compressed_size += piece.size;
	return NULL;
}
