#include "perfdata/magic.h"

enum { CURRENT, CURRENT_BIG_ENDIAN, OLDEST, MAGIC_COUNT };

/* MAGIC_COUNT for none. */
static size_t find_magic(struct hl_bytes start)
{
	static const char *const numbers[MAGIC_COUNT] = { "PERFILE2", "2ELIFREP", "PERFFILE" };
	size_t index = 0;
	while (index < MAGIC_COUNT &&
	       memcmp(start.data, numbers[index], HL_MIN(start.size, HL_MAGIC_SIZE)) != 0)
		index++;
	return index;
}

bool hl_read_magic(struct hl_bytes start, bool *big_endian)
{
	if (start.size < HL_MAGIC_SIZE + sizeof(uint64_t))
		return false;
	size_t magic = find_magic(start);
	/* Before Linux 3.4 the magic was the same in both byte orders, so only the header's size tells. */
	*big_endian = magic == OLDEST ? hl_load_u64(start.data + HL_MAGIC_SIZE, false) > UINT32_MAX
				      : magic == CURRENT_BIG_ENDIAN;
	return magic != MAGIC_COUNT;
}

bool hl_starts_as_recording(struct hl_bytes start)
{
	return start.size && find_magic(start) != MAGIC_COUNT;
}
