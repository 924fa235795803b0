#include "base/intern.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct hl_intern_slot {
	uint32_t hash;
	uint32_t id_plus_one; /* 0 when free */
};

/* The slot that holds the key, or the free one where it belongs. */
static inline struct hl_intern_slot *probe(const struct hl_interner *interner, const void *key, size_t size,
					   uint32_t hash)
{
	size_t mask = interner->capacity - 1;
	for (size_t index = hash & mask;; index = (index + 1) & mask) {
		struct hl_intern_slot *slot = &interner->slots[index];
		if (!slot->id_plus_one)
			return slot;
		if (slot->hash != hash)
			continue;
		const struct hl_interned *known = &interner->keys.items[slot->id_plus_one - 1];
		if (known->size == size && (!size || memcmp(known->data, key, size) == 0))
			return slot;
	}
}

static bool grow(struct hl_interner *interner)
{
	size_t capacity = HL_MAX(interner->capacity * 2, 16);
	struct hl_intern_slot *slots = calloc(capacity, sizeof *slots);
	if (!slots)
		return false;
	for (size_t old = 0; old < interner->capacity; old++) {
		if (!interner->slots[old].id_plus_one)
			continue;
		size_t index = interner->slots[old].hash & (capacity - 1);
		while (slots[index].id_plus_one)
			index = (index + 1) & (capacity - 1);
		slots[index] = interner->slots[old];
	}
	free(interner->slots);
	interner->slots = slots;
	interner->capacity = capacity;
	return true;
}

uint32_t hl_interner_append(struct hl_interner *interner, const void *key, size_t size)
{
	if (size >= UINT32_MAX || interner->keys.count >= HL_NO_ID - 1)
		return HL_NO_ID;
	struct hl_interned copy = { hl_arena_copy(&interner->arena, key, size), (uint32_t)size };
	return copy.data && hl_vec_push(&interner->keys, copy) ? hl_interner_count(interner) - 1 : HL_NO_ID;
}

uint32_t hl_intern(struct hl_interner *interner, const void *key, size_t size)
{
	if (HL_UNLIKELY(interner->keys.count >= interner->capacity / 2) && !grow(interner))
		return HL_NO_ID;
	uint32_t hash = (uint32_t)XXH3_64bits(key, size);
	struct hl_intern_slot *slot = probe(interner, key, size, hash);
	if (HL_LIKELY(slot->id_plus_one))
		return slot->id_plus_one - 1;

	uint32_t id = hl_interner_append(interner, key, size);
	if (id != HL_NO_ID)
		*slot = (struct hl_intern_slot){ hash, id + 1 };
	return id;
}

uint32_t hl_interner_find(const struct hl_interner *interner, const void *key, size_t size)
{
	if (!interner->capacity)
		return HL_NO_ID;
	const struct hl_intern_slot *slot = probe(interner, key, size, (uint32_t)XXH3_64bits(key, size));
	return slot->id_plus_one ? slot->id_plus_one - 1 : HL_NO_ID;
}

const char *hl_intern_string(struct hl_interner *interner, const char *text)
{
	uint32_t id = hl_intern(interner, text, strlen(text));
	return id == HL_NO_ID ? NULL : hl_interner_key(interner, id);
}

void hl_interner_seal(struct hl_interner *interner)
{
	hl_vec_trim(&interner->keys);
	free(HL_TAKE(interner->slots));
	interner->capacity = 0;
}

void hl_interner_deinit(struct hl_interner *interner)
{
	hl_vec_deinit(&interner->keys);
	hl_arena_deinit(&interner->arena);
	free(interner->slots);
	*interner = (struct hl_interner){ 0 };
}
