/* The ranges of one image whose functions have been found, each with a frame that lies in it. Samples fall
 * close together, so one look here saves most searches of the symbols. Zero-initialised is empty.
 *
 * A lookup costs what its cache misses cost, so all is kept small and close: offsets are cut into regions,
 * each with a sorted array of a few dozen pieces, and an index of where each block's search begins. */
#pragma once

#include "stream/frames.h"

enum { HL_KNOWN_BLOCK_SIZE = 512, HL_KNOWN_REGION_BLOCKS = 64 };
enum { HL_KNOWN_REGION_SIZE = HL_KNOWN_BLOCK_SIZE * HL_KNOWN_REGION_BLOCKS };

/* The part of a range that lies in one region. */
struct hl_known_piece {
	uint16_t start, size;
	hl_frame_id frame;
};

struct hl_known_region {
	uint16_t first[HL_KNOWN_REGION_BLOCKS]; /* the last piece that starts at or before the block does */
	uint32_t count, capacity;
	struct hl_known_piece pieces[]; /* between an empty one at 0 and one past the end */
};

struct hl_known_code {
	HL_MAP(struct hl_known_region *) regions;
};

/* Notes `symbol`, or of a very long one the part around `offset`. False if memory runs out. */
bool hl_known_code_add(struct hl_known_code *code, const struct hl_symbol *symbol, struct hl_file_off offset,
		       uint8_t cpu_mode, hl_frame_id frame) HL_MUST_USE;
void hl_known_code_deinit(struct hl_known_code *code);

static inline uint64_t hl_known_region_key(struct hl_file_off offset, uint8_t cpu_mode)
{
	return offset.v / HL_KNOWN_REGION_SIZE << 8 | cpu_mode;
}

/* HL_NO_ID if no range that was added holds `offset`. */
static inline hl_frame_id hl_known_code_find(const struct hl_known_code *code, struct hl_file_off offset,
					     uint8_t cpu_mode)
{
	struct hl_known_region *const *region =
		hl_map_find(&code->regions, hl_known_region_key(offset, cpu_mode));
	if (!region)
		return HL_NO_ID;
	unsigned place = offset.v % HL_KNOWN_REGION_SIZE;
	const struct hl_known_piece *piece =
		&(*region)->pieces[(*region)->first[place / HL_KNOWN_BLOCK_SIZE]];
	piece += piece[1].start <= place; /* one step without a branch to mispredict */
	while (piece[1].start <= place)
		piece++;
	return place - piece->start < piece->size ? piece->frame : HL_NO_ID;
}
