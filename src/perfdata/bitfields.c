#include "perfdata/bitfields.h"

/* The width of the field that starts at each bit, where that is more than 1. */
static const uint8_t wide_fields[][64] = {
	[HL_ATTR_FLAG_FIELDS] = { [15] = 2 }, /* precise_ip */
	/* cycles, type, spec, new_type, priv, reserved */
	[HL_BRANCH_FLAG_FIELDS] = { [4] = 16, [20] = 4, [24] = 2, [26] = 4, [30] = 3, [33] = 31 },
	[HL_ONE_BIT_FIELDS] = { 0 },
};

uint64_t hl_mirror_bitfields(uint64_t word, enum hl_bitfields fields, bool from_big_endian)
{
	uint64_t mirrored = 0;
	for (unsigned little = 0; little < 64;) {
		unsigned width = wide_fields[fields][little] ? wide_fields[fields][little] : 1;
		unsigned big = 64 - little - width;
		uint64_t value = (word >> (from_big_endian ? big : little)) & ((UINT64_C(1) << width) - 1);
		mirrored |= value << (from_big_endian ? little : big);
		little += width;
	}
	return mirrored;
}
