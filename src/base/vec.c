#include "base/vec.h"

#include <stdint.h>

bool hl_vec_grow(void *items_field, size_t *capacity, size_t wanted, size_t item_size)
{
	size_t grown = *capacity <= SIZE_MAX / 2 ? HL_MAX(*capacity * 2, 8) : wanted;
	grown = HL_MAX(grown, wanted);

	/* The field is some other pointer type, so it is copied and never read through a cast. */
	void *items;
	memcpy(&items, items_field, sizeof items);
	items = reallocarray(items, grown, item_size);
	if (!items)
		return false;
	memcpy(items_field, &items, sizeof items);
	*capacity = grown;
	return true;
}
