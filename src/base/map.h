/* The typed hash map from a 64-bit integer to a value. Zero-initialised is empty. Inserting and
 * removing move the entries. For other keys, number them with base/intern.h and use a vector.
 *
 *	HL_MAP(struct thread *) threads = { 0 };
 *	struct thread **slot = hl_map_insert(&threads, tid);
 *
 * It is on the per-sample path, so it is open addressing with the lookup inline. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/compiler.h"

/* An entry is a key and then its value. Key 0 marks a free entry, so the real key 0 has an entry of
 * its own after the others. */
struct hl_map {
	void *entries;
	size_t count, capacity;
	bool has_zero;
};

#define HL_MAP(type)                  \
	union {                       \
		struct hl_map raw;    \
		struct {              \
			uint64_t key; \
			type value;   \
		} * entries;          \
	}

/* Frees a local map at the end of its scope. */
#define HL_AUTO_MAP HL_CLEANUP(hl_free_pointer)

static inline uint64_t hl_hash_u64(uint64_t value)
{
	value = (value ^ (value >> 32)) * 0x9e3779b97f4a7c15u;
	return value ^ (value >> 32);
}

/* Two 32-bit numbers as one key. */
static inline uint64_t hl_pair_key(uint32_t high, uint32_t low)
{
	return (uint64_t)high << 32 | low;
}

static inline uint64_t *hl_map_entry(const struct hl_map *map, size_t entry_size, size_t index)
{
	return (uint64_t *)((char *)map->entries + index * entry_size);
}

static inline void *hl_map_raw_find(const struct hl_map *map, size_t entry_size, uint64_t key)
{
	if (HL_UNLIKELY(!key || !map->count))
		return map->has_zero ? hl_map_entry(map, entry_size, map->capacity) + 1 : NULL;
	size_t mask = map->capacity - 1;
	for (size_t index = (size_t)hl_hash_u64(key) & mask;; index = (index + 1) & mask) {
		uint64_t *entry = hl_map_entry(map, entry_size, index);
		if (*entry == key)
			return entry + 1;
		if (!*entry)
			return NULL;
	}
}

void *hl_map_raw_add(struct hl_map *map, size_t entry_size, uint64_t key);
void hl_map_raw_remove(struct hl_map *map, size_t entry_size, uint64_t key);
void *hl_map_raw_next(const struct hl_map *map, size_t entry_size, const void *previous);

static inline void *hl_map_raw_insert(struct hl_map *map, size_t entry_size, uint64_t key)
{
	void *value = hl_map_raw_find(map, entry_size, key);
	return HL_LIKELY(value) ? value : hl_map_raw_add(map, entry_size, key);
}

/* The key's value, or NULL. */
#define hl_map_find(map, key) \
	((__typeof__(&(map)->entries->value))hl_map_raw_find(&(map)->raw, sizeof *(map)->entries, key))
/* The key's value, which is zero if the key is new. NULL if memory runs out. */
#define hl_map_insert(map, key) \
	((__typeof__(&(map)->entries->value))hl_map_raw_insert(&(map)->raw, sizeof *(map)->entries, key))
#define hl_map_remove(map, key) hl_map_raw_remove(&(map)->raw, sizeof *(map)->entries, key)
#define hl_map_count(map) ((map)->raw.count)
/* `entry` has `key` and `value`. The order is arbitrary, and the loop must not insert or remove. */
#define hl_map_foreach(entry, map)                      \
	for (__typeof__(&*(map)->entries) entry = NULL; \
	     (entry = hl_map_raw_next(&(map)->raw, sizeof *(map)->entries, entry));)
#define hl_map_deinit(map) (free((map)->raw.entries), (void)((map)->raw = (struct hl_map){ 0 }))
