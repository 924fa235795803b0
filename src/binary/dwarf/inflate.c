#include "binary/dwarf/inflate.h"

#include "base/vec.h"
#include "binary/dwarf/deflate.h"

enum {
	ZLIB_HEADER_SIZE = 2,
	INPUT_BLOCK = 64 << 10,
	/* A saved decoder takes 85 KiB, and going back decodes half this distance on average. */
	CHECKPOINT_SPACING = 512 << 10,
};

struct decoder {
	struct hl_deflate *state;
	uint64_t consumed, produced;
};

struct hl_inflater {
	const struct hl_elf *elf;
	struct hl_elf_zlib_stream stream;
	bool can_go_back;
	uint64_t damaged_at; /* nothing can be read from here on */
	struct decoder decoder;
	struct hl_deflate_buffers buffers;
	HL_VEC(struct decoder) checkpoints; /* at each multiple of the spacing */
	uint8_t input[INPUT_BLOCK];	    /* copied, as mapped pages would count as our memory */
	uint8_t skipped[CHECKPOINT_SPACING];
};

struct hl_inflater *hl_inflater_create(const struct hl_elf *elf, const struct hl_elf_zlib_stream *stream,
				       bool can_go_back)
{
	HL_AUTO_FREE struct hl_inflater *inflater = calloc(1, sizeof *inflater);
	if (!inflater)
		return NULL;
	inflater->elf = elf;
	inflater->stream = *stream;
	inflater->can_go_back = can_go_back;
	inflater->damaged_at = UINT64_MAX;
	inflater->decoder.state = hl_deflate_create();
	inflater->decoder.consumed = HL_MIN(ZLIB_HEADER_SIZE, stream->packed_size);
	return inflater->decoder.state ? HL_TAKE(inflater) : NULL;
}

void hl_inflater_destroy(struct hl_inflater *inflater)
{
	if (!inflater)
		return;
	hl_vec_foreach (checkpoint, &inflater->checkpoints)
		hl_deflate_destroy(checkpoint->state);
	hl_vec_deinit(&inflater->checkpoints);
	hl_deflate_destroy(inflater->decoder.state);
	free(inflater);
}

static bool save_checkpoint(struct hl_inflater *inflater)
{
	if (!hl_vec_reserve(&inflater->checkpoints, inflater->checkpoints.count + 1))
		return false;
	struct decoder copy = inflater->decoder;
	copy.state = hl_deflate_copy(copy.state);
	return copy.state && hl_vec_push(&inflater->checkpoints, copy);
}

static bool restore_checkpoint(struct hl_inflater *inflater, struct decoder checkpoint)
{
	checkpoint.state = hl_deflate_copy(checkpoint.state);
	if (!checkpoint.state)
		return false;
	hl_deflate_destroy(inflater->decoder.state);
	inflater->decoder = checkpoint;
	inflater->buffers.in_left = 0;
	return true;
}

static bool refill(struct hl_inflater *inflater)
{
	uint64_t consumed = inflater->decoder.consumed;
	size_t size = (size_t)HL_MIN(INPUT_BLOCK, inflater->stream.packed_size - consumed);
	struct hl_file_off offset = { inflater->stream.offset.v + consumed };
	inflater->buffers.in = inflater->input;
	inflater->buffers.in_left = (uint32_t)size;
	return hl_elf_copy(inflater->elf, offset, inflater->input, size);
}

static bool decode_block(struct hl_inflater *inflater, uint8_t *buffer, uint32_t size)
{
	struct hl_deflate_buffers *buffers = &inflater->buffers;
	buffers->out = buffer;
	buffers->out_left = size;
	while (buffers->out_left) {
		if (!buffers->in_left && !refill(inflater))
			return false;
		struct hl_deflate_buffers before = *buffers;
		if (!hl_deflate_decode(inflater->decoder.state, buffers) ||
		    (buffers->in_left == before.in_left && buffers->out_left == before.out_left))
			return false;
		inflater->decoder.consumed += before.in_left - buffers->in_left;
	}
	inflater->decoder.produced += size;
	return true;
}

/* Decodes the next `size` bytes, and drops them if `buffer` is NULL. */
static bool decode(struct hl_inflater *inflater, uint8_t *buffer, uint64_t size)
{
	for (uint64_t done = 0; done < size;) {
		uint64_t at = inflater->decoder.produced;
		if (inflater->can_go_back &&
		    at == (uint64_t)inflater->checkpoints.count * CHECKPOINT_SPACING &&
		    !save_checkpoint(inflater))
			return false;
		uint32_t block = (uint32_t)HL_MIN(size - done, CHECKPOINT_SPACING - at % CHECKPOINT_SPACING);
		if (!decode_block(inflater, buffer ? buffer + done : inflater->skipped, block)) {
			inflater->damaged_at = at;
			inflater->decoder.produced = UINT64_MAX; /* makes the next read go back */
			return false;
		}
		done += block;
	}
	return true;
}

bool hl_inflater_read(struct hl_inflater *inflater, uint64_t offset, uint8_t *buffer, size_t size)
{
	struct decoder *decoder = &inflater->decoder;
	if (offset + size > inflater->damaged_at)
		return false;
	if (inflater->checkpoints.count) {
		size_t index = (size_t)HL_MIN(offset / CHECKPOINT_SPACING, inflater->checkpoints.count - 1);
		struct decoder nearest = inflater->checkpoints.items[index];
		if ((decoder->produced > offset || decoder->produced < nearest.produced) &&
		    !restore_checkpoint(inflater, nearest))
			return false;
	}
	return decoder->produced <= offset && decode(inflater, NULL, offset - decoder->produced) &&
	       decode(inflater, buffer, size);
}
