#include "profile/known_code.h"

enum { FIRST_CAPACITY = 14 };

/* `*region` may be NULL, and may move. */
static bool make_room(struct hl_known_region **region)
{
	const struct hl_known_region *old = *region;
	if (old && old->count < old->capacity)
		return true;
	bool is_new = !old;
	uint32_t capacity = is_new ? FIRST_CAPACITY : 2 * old->capacity;
	struct hl_known_region *grown = realloc(*region, sizeof *grown + capacity * sizeof *grown->pieces);
	if (!grown)
		return false;
	if (is_new) {
		*grown = (struct hl_known_region){ .count = 2 };
		grown->pieces[0] = (struct hl_known_piece){ 0 };
		grown->pieces[1] = (struct hl_known_piece){ .start = UINT16_MAX };
	}
	grown->capacity = capacity;
	*region = grown;
	return true;
}

static void insert(struct hl_known_region *region, struct hl_known_piece piece)
{
	unsigned at = region->first[piece.start / HL_KNOWN_BLOCK_SIZE];
	while (region->pieces[at].start <= piece.start)
		at++;
	memmove(&region->pieces[at + 1], &region->pieces[at], (region->count++ - at) * sizeof piece);
	region->pieces[at] = piece;
	for (unsigned block = 0; block < HL_KNOWN_REGION_BLOCKS; block++)
		region->first[block] += (uint16_t)(block * HL_KNOWN_BLOCK_SIZE) >= piece.start;
}

bool hl_known_code_add(struct hl_known_code *code, const struct hl_symbol *symbol, struct hl_file_off offset,
		       uint8_t cpu_mode, hl_frame_id frame)
{
	uint64_t into_symbol = offset.v - symbol->start.v;
	if (into_symbol >= symbol->size)
		return true;
	uint64_t key = hl_known_region_key(offset, cpu_mode);
	struct hl_known_region **region = hl_map_insert(&code->regions, key);
	if (!region || !make_room(region)) {
		if (region && !*region)
			hl_map_remove(&code->regions, key);
		return false;
	}
	if ((*region)->count == UINT16_MAX) /* only if a damaged file's symbols hide each other */
		return true;
	uint64_t place = offset.v % HL_KNOWN_REGION_SIZE;
	uint64_t before = HL_MIN(into_symbol, place);
	uint64_t size = before + HL_MIN(symbol->size - into_symbol, HL_KNOWN_REGION_SIZE - place);
	insert(*region, (struct hl_known_piece){ (uint16_t)(place - before), (uint16_t)size, frame });
	return true;
}

void hl_known_code_deinit(struct hl_known_code *code)
{
	hl_map_foreach (region, &code->regions)
		free(region->value);
	hl_map_deinit(&code->regions);
}
