/* The ranges of one image whose functions have been found, each with a frame that lies in it. Samples fall
 * close together, so one look here saves most searches of the symbols. Zero-initialised is empty. */
#pragma once

#include "stream/frames.h"

enum { HL_KNOWN_BLOCK_SIZE = 1024 };

/* The part of a range that lies in one block. */
struct hl_known_piece {
	uint16_t start, size;
	uint8_t cpu_mode;
	hl_frame_id frame;
	uint32_t next; /* in the same block, plus one */
};

struct hl_known_code {
	HL_MAP(uint32_t) first_by_block; /* plus one */
	HL_VEC(struct hl_known_piece) pieces;
};

/* Notes `symbol`, or of a very long one the part around `offset`. False if memory runs out. */
bool hl_known_code_add(struct hl_known_code *code, const struct hl_symbol *symbol, struct hl_file_off offset,
		       uint8_t cpu_mode, hl_frame_id frame) HL_MUST_USE;
void hl_known_code_deinit(struct hl_known_code *code);

/* HL_NO_ID if no range that was added holds `offset`. */
static inline hl_frame_id hl_known_code_find(const struct hl_known_code *code, struct hl_file_off offset,
					     uint8_t cpu_mode)
{
	const uint32_t *first = hl_map_find(&code->first_by_block, offset.v / HL_KNOWN_BLOCK_SIZE);
	for (uint32_t number = first ? *first : 0; number;) {
		const struct hl_known_piece *piece = &code->pieces.items[number - 1];
		if (offset.v % HL_KNOWN_BLOCK_SIZE - piece->start < piece->size &&
		    piece->cpu_mode == cpu_mode)
			return piece->frame;
		number = piece->next;
	}
	return HL_NO_ID;
}
