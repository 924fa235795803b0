#include "base/vec.h"

#include <stdint.h>

static bool reallocate(void *items_field, size_t *capacity, size_t wanted, size_t item_size)
{
	/* The field is some other pointer type, so it is copied and never read through a cast. */
	void *items;
	memcpy(&items, items_field, sizeof items);
	items = reallocarray(items, wanted, item_size);
	if (!items)
		return false;
	memcpy(items_field, &items, sizeof items);
	*capacity = wanted;
	return true;
}

bool hl_vec_grow(void *items_field, size_t *capacity, size_t wanted, size_t item_size)
{
	size_t grown = *capacity <= SIZE_MAX / 2 ? HL_MAX(*capacity * 2, 8) : wanted;
	return reallocate(items_field, capacity, HL_MAX(grown, wanted), item_size);
}

void hl_vec_shrink(void *items_field, size_t *capacity, size_t count, size_t item_size)
{
	if (count && count < *capacity)
		reallocate(items_field, capacity, count, item_size);
}
