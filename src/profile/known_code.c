#include "profile/known_code.h"

/* A symbol may claim gigabytes. It is noted in aligned stretches of this size, so no piece is added twice. */
enum { STRETCH_SIZE = 16 * HL_KNOWN_BLOCK_SIZE };

bool hl_known_code_add(struct hl_known_code *code, const struct hl_symbol *symbol, struct hl_file_off offset,
		       uint8_t cpu_mode, hl_frame_id frame)
{
	uint64_t into_symbol = offset.v - symbol->start.v;
	if (into_symbol >= symbol->size)
		return true;
	uint64_t into_stretch = offset.v % STRETCH_SIZE;
	uint64_t before = HL_MIN(into_symbol, into_stretch);
	uint64_t left = before + HL_MIN(symbol->size - into_symbol, STRETCH_SIZE - into_stretch);
	for (uint64_t at = offset.v - before; left;) {
		uint16_t start = at % HL_KNOWN_BLOCK_SIZE;
		uint16_t size = (uint16_t)HL_MIN(left, (uint64_t)HL_KNOWN_BLOCK_SIZE - start);
		uint32_t *first = hl_map_insert(&code->first_by_block, at / HL_KNOWN_BLOCK_SIZE);
		if (!first || !hl_vec_push(&code->pieces,
					   (struct hl_known_piece){ start, size, cpu_mode, frame, *first }))
			return false;
		*first = (uint32_t)code->pieces.count;
		at += size;
		left -= size;
	}
	return true;
}

void hl_known_code_deinit(struct hl_known_code *code)
{
	hl_map_deinit(&code->first_by_block);
	hl_vec_deinit(&code->pieces);
}
