#include "perfdata/magic.h"

bool hl_starts_as_recording(struct hl_bytes start)
{
	static const char *const magic_numbers[] = { "PERFILE2", "2ELIFREP", "PERFFILE" };
	for (size_t i = 0; start.size && i < HL_COUNT_OF(magic_numbers); i++) {
		if (memcmp(start.data, magic_numbers[i], HL_MIN(start.size, HL_MAGIC_SIZE)) == 0)
			return true;
	}
	return false;
}
