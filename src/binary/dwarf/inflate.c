#include "binary/dwarf/inflate.h"

#include <isa-l/igzip_lib.h>

#include "base/vec.h"

enum {
	ZLIB_HEADER_SIZE = 2,
	INPUT_BLOCK = 64 << 10,
	/* A saved decoder takes 85 KiB, and going back decodes half this distance on average. */
	CHECKPOINT_SPACING = 512 << 10,
};

struct decoder {
	struct inflate_state state;
	uint64_t consumed; /* input that was handed to `state` */
	uint64_t produced;
};

struct hl_inflater {
	const struct hl_elf *elf;
	struct hl_elf_zlib_stream stream;
	bool can_go_back;
	uint64_t damaged_at; /* nothing can be read from here on */
	struct decoder decoder;
	HL_VEC(struct decoder *) checkpoints; /* at each multiple of the spacing */
	uint8_t input[INPUT_BLOCK];	      /* copied, as mapped pages would count as our memory */
	uint8_t skipped[CHECKPOINT_SPACING];
};

struct hl_inflater *hl_inflater_create(const struct hl_elf *elf, const struct hl_elf_zlib_stream *stream,
				       bool can_go_back)
{
	struct hl_inflater *inflater = calloc(1, sizeof *inflater);
	if (!inflater)
		return NULL;
	inflater->elf = elf;
	inflater->stream = *stream;
	inflater->can_go_back = can_go_back;
	inflater->damaged_at = UINT64_MAX;
	isal_inflate_init(&inflater->decoder.state);
	inflater->decoder.consumed = HL_MIN(ZLIB_HEADER_SIZE, stream->packed_size);
	return inflater;
}

void hl_inflater_destroy(struct hl_inflater *inflater)
{
	if (!inflater)
		return;
	hl_vec_foreach (checkpoint, &inflater->checkpoints)
		free(*checkpoint);
	hl_vec_deinit(&inflater->checkpoints);
	free(inflater);
}

static bool save_checkpoint(struct hl_inflater *inflater)
{
	HL_AUTO_FREE struct decoder *copy = malloc(sizeof *copy);
	if (!copy || !hl_vec_reserve(&inflater->checkpoints, inflater->checkpoints.count + 1))
		return false;
	*copy = inflater->decoder;
	copy->consumed -= copy->state.avail_in;
	copy->state.avail_in = 0;
	return hl_vec_push(&inflater->checkpoints, HL_TAKE(copy));
}

static bool refill(struct hl_inflater *inflater)
{
	struct decoder *decoder = &inflater->decoder;
	size_t size = (size_t)HL_MIN(INPUT_BLOCK, inflater->stream.packed_size - decoder->consumed);
	struct hl_file_off offset = { inflater->stream.offset.v + decoder->consumed };
	decoder->state.next_in = inflater->input;
	decoder->state.avail_in = (uint32_t)size;
	decoder->consumed += size;
	return hl_elf_copy(inflater->elf, offset, inflater->input, size);
}

static bool decode_block(struct hl_inflater *inflater, uint8_t *buffer, uint32_t size)
{
	struct inflate_state *state = &inflater->decoder.state;
	state->next_out = buffer;
	state->avail_out = size;
	while (state->avail_out) {
		if (!state->avail_in && !refill(inflater))
			return false;
		uint64_t pending = (uint64_t)state->avail_in + state->avail_out;
		if (isal_inflate(state) != ISAL_DECOMP_OK ||
		    (uint64_t)state->avail_in + state->avail_out == pending)
			return false;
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
		const struct decoder *nearest = inflater->checkpoints.items[index];
		if (decoder->produced > offset || decoder->produced < nearest->produced)
			*decoder = *nearest;
	}
	return decoder->produced <= offset && decode(inflater, NULL, offset - decoder->produced) &&
	       decode(inflater, buffer, size);
}
