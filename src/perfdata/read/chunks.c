#include "perfdata/read/chunks.h"

#include <errno.h>
#include <fcntl.h>

#include "base/file.h"
#include "base/text.h"

enum {
	REREAD_BUDGET = (16 << 20) / HL_CHUNK_SIZE,
	SPILL_BUDGET = (64 << 20) / HL_CHUNK_SIZE, /* higher, since it costs a write too */
};

struct hl_error *hl_open_scratch_file(int *fd)
{
	const char *folder = secure_getenv("TMPDIR");
	HL_AUTO_FREE char *path = hl_format("%s/hotline-XXXXXX", folder && *folder ? folder : "/tmp");
	HL_TRY_ALLOC(path);
	*fd = mkostemp(path, O_CLOEXEC);
	if (*fd < 0)
		return hl_error_os(errno, "creating the temporary file %s", path);
	unlink(path);
	return NULL;
}

struct hl_error *hl_read_at(int fd, uint64_t offset, void *buffer, size_t size)
{
	ssize_t got = hl_read_up_to(fd, offset, buffer, size);
	if (got < 0)
		return hl_error_os(errno, "reading");
	return (size_t)got < size ? hl_error_new(HL_CORRUPT, "the file is cut short") : NULL;
}

void hl_chunks_deinit(struct hl_chunks *chunks)
{
	hl_vec_foreach (buffer, &chunks->spare_buffers)
		free(*buffer);
	hl_vec_deinit(&chunks->spare_buffers);
	hl_vec_deinit(&chunks->spare_spill_offsets);
	if (chunks->has_spill_file)
		close(chunks->spill_fd);
}

static bool take_buffer(struct hl_chunks *chunks, struct hl_chunk *chunk)
{
	chunk->bytes = chunks->spare_buffers.count
			       ? chunks->spare_buffers.items[--chunks->spare_buffers.count]
			       : malloc(HL_CHUNK_SIZE);
	chunks->in_memory += chunk->bytes != NULL;
	return chunk->bytes;
}

static void return_buffer(struct hl_chunks *chunks, struct hl_chunk *chunk)
{
	if (!chunk->bytes)
		return;
	if (!hl_vec_push(&chunks->spare_buffers, chunk->bytes))
		free(chunk->bytes);
	chunk->bytes = NULL;
	chunks->in_memory--;
}

struct hl_error *hl_chunk_create(struct hl_chunks *chunks, struct hl_chunk **out)
{
	HL_AUTO_FREE struct hl_chunk *chunk = malloc(sizeof *chunk);
	HL_TRY_ALLOC(chunk);
	*chunk = (struct hl_chunk){ .users = 1, .fd = -1 };
	HL_TRY_ALLOC(take_buffer(chunks, chunk));
	*out = HL_TAKE(chunk);
	return NULL;
}

void hl_chunk_release(struct hl_chunks *chunks, struct hl_chunk *chunk)
{
	if (!chunk || --chunk->users)
		return;
	if (chunk->is_spilled)
		(void)hl_vec_push(&chunks->spare_spill_offsets, chunk->offset);
	return_buffer(chunks, chunk);
	free(chunk);
}

/* Where there is no room on disk, the chunk just stays in memory. */
static void spill(struct hl_chunks *chunks, struct hl_chunk *chunk)
{
	if (!chunks->has_spill_file) {
		HL_OWNED(hl_error) *error = hl_open_scratch_file(&chunks->spill_fd);
		if (error)
			return;
		chunks->has_spill_file = true;
	}
	bool reuses = chunks->spare_spill_offsets.count;
	uint64_t offset = reuses ? hl_vec_last(&chunks->spare_spill_offsets) : chunks->spill_size;
	if (pwrite(chunks->spill_fd, chunk->bytes, chunk->size, (off_t)offset) != (ssize_t)chunk->size)
		return;
	chunks->spare_spill_offsets.count -= reuses;
	chunks->spill_size += reuses ? 0 : HL_CHUNK_SIZE;
	chunk->fd = chunks->spill_fd;
	chunk->offset = offset;
	chunk->is_spilled = true;
}

/* Of the chunks that wait, the one read last is needed last, so it is the one to leave. */
void hl_chunk_retire(struct hl_chunks *chunks, struct hl_chunk *chunk)
{
	if (chunk && chunk->users > 1) {
		if (chunk->fd < 0 && chunks->in_memory > SPILL_BUDGET)
			spill(chunks, chunk);
		if (chunk->fd >= 0 && chunks->in_memory > REREAD_BUDGET)
			return_buffer(chunks, chunk);
	}
	hl_chunk_release(chunks, chunk);
}

struct hl_error *hl_chunk_reload(struct hl_chunks *chunks, struct hl_chunk *chunk)
{
	HL_TRY_ALLOC(take_buffer(chunks, chunk));
	return hl_read_at(chunk->fd, chunk->offset, chunk->bytes, chunk->size);
}
