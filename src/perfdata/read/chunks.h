/* The memory that records are read into, and borrowed from until their turn in time comes.
 *
 * Round markers normally keep a few chunks waiting. Without them the whole input must wait, so past a
 * budget a chunk gives up its memory and is read again when it is needed: from the recording itself, or,
 * if it came from a pipe or was decompressed, from a temporary file. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/vec.h"

/* Small enough to stay in the CPU's cache between read() and use. */
enum { HL_CHUNK_SIZE = 256 << 10 };

struct hl_chunk {
	uint8_t *bytes; /* NULL while it is out of memory */
	uint32_t size, users;
	int fd; /* with `offset`, where the bytes can be read again; or -1 */
	uint64_t offset;
	bool is_spilled;
};

/* Zero-initialised is empty. */
struct hl_chunks {
	HL_VEC(uint8_t *) spare_buffers;
	size_t in_memory;
	bool has_spill_file;
	int spill_fd;
	uint64_t spill_size;
	HL_VEC(uint64_t) spare_spill_offsets;
};

/* Every chunk must have been released. */
void hl_chunks_deinit(struct hl_chunks *chunks);

/* An empty chunk with one user. */
struct hl_error *hl_chunk_create(struct hl_chunks *chunks, struct hl_chunk **out) HL_MUST_USE;
void hl_chunk_release(struct hl_chunks *chunks, struct hl_chunk *chunk);
/* Releases a chunk that will grow no more. If it has other users, it may have to leave memory. */
void hl_chunk_retire(struct hl_chunks *chunks, struct hl_chunk *chunk);
/* Brings back a chunk whose `bytes` is NULL. */
struct hl_error *hl_chunk_reload(struct hl_chunks *chunks, struct hl_chunk *chunk) HL_MUST_USE;

/* A private file with no name, in $TMPDIR or /tmp. */
struct hl_error *hl_open_scratch_file(int *fd) HL_MUST_USE;
/* Fails with HL_CORRUPT if the file ends first. */
struct hl_error *hl_read_at(int fd, uint64_t offset, void *buffer, size_t size) HL_MUST_USE;
