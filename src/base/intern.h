/* Numbers distinct byte strings 0, 1, 2... in the order first seen: names, stacks, compound keys.
 * Zero-initialised is empty. A struct used as a key must have no padding. */
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "base/vec.h"

#define HL_NO_ID UINT32_MAX

struct hl_interned {
	const void *data; /* never moves; aligned to 8 and followed by a NUL */
	uint32_t size;
};

struct hl_interner {
	HL_VEC(struct hl_interned) keys; /* by number */
	struct hl_intern_slot *slots;
	size_t capacity;
	struct hl_arena arena;
};

/* The key's number, which equals the previous count if the key is new. HL_NO_ID if memory runs out. */
uint32_t hl_intern(struct hl_interner *interner, const void *key, size_t size) HL_MUST_USE;
/* Numbers a key without indexing it, for a caller that finds it again by other means. */
uint32_t hl_interner_append(struct hl_interner *interner, const void *key, size_t size) HL_MUST_USE;
/* The key's number, or HL_NO_ID if it was never interned. */
uint32_t hl_interner_find(const struct hl_interner *interner, const void *key, size_t size);
/* The one stored copy of `text`, so that equal strings are equal pointers. NULL if memory runs out. */
const char *hl_intern_string(struct hl_interner *interner, const char *text) HL_MUST_USE;
/* Keeps the keys, but frees all that finds them: only their numbers do so from now on. */
void hl_interner_seal(struct hl_interner *interner);
void hl_interner_deinit(struct hl_interner *interner);

static inline uint32_t hl_interner_count(const struct hl_interner *interner)
{
	return (uint32_t)interner->keys.count;
}

static inline const void *hl_interner_key(const struct hl_interner *interner, uint32_t id)
{
	return interner->keys.items[id].data;
}

static inline size_t hl_interner_key_size(const struct hl_interner *interner, uint32_t id)
{
	return interner->keys.items[id].size;
}
