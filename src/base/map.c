#include "base/map.h"

static uint64_t *free_entry_for(const struct hl_map *map, size_t entry_size, uint64_t key)
{
	if (!key)
		return hl_map_entry(map, entry_size, map->capacity);
	size_t mask = map->capacity - 1;
	size_t index = (size_t)hl_hash_u64(key) & mask;
	while (*hl_map_entry(map, entry_size, index))
		index = (index + 1) & mask;
	return hl_map_entry(map, entry_size, index);
}

static bool grow(struct hl_map *map, size_t entry_size)
{
	struct hl_map grown = *map;
	grown.capacity = HL_MAX(map->capacity * 2, 8);
	grown.entries = calloc(grown.capacity + 1, entry_size);
	if (!grown.entries)
		return false;
	for (const uint64_t *entry = NULL; (entry = hl_map_raw_next(map, entry_size, entry));)
		memcpy(free_entry_for(&grown, entry_size, *entry), entry, entry_size);
	free(map->entries);
	*map = grown;
	return true;
}

void *hl_map_raw_add(struct hl_map *map, size_t entry_size, uint64_t key)
{
	if (map->count >= map->capacity / 8 * 5 && !grow(map, entry_size))
		return NULL;
	uint64_t *entry = free_entry_for(map, entry_size, key);
	*entry = key;
	map->has_zero |= !key;
	map->count++;
	return entry + 1;
}

/* Pulls back the entries that had probed past `hole`, so that no tombstone is needed. */
static size_t close_gap(struct hl_map *map, size_t entry_size, size_t hole)
{
	size_t mask = map->capacity - 1;
	for (size_t index = (hole + 1) & mask;; index = (index + 1) & mask) {
		const uint64_t *entry = hl_map_entry(map, entry_size, index);
		if (!*entry)
			return hole;
		size_t home = (size_t)hl_hash_u64(*entry) & mask;
		if (((index - home) & mask) >= ((index - hole) & mask)) {
			memcpy(hl_map_entry(map, entry_size, hole), entry, entry_size);
			hole = index;
		}
	}
}

static size_t index_of(const struct hl_map *map, size_t entry_size, const void *inside_entry)
{
	return (size_t)((const char *)inside_entry - (const char *)map->entries) / entry_size;
}

void hl_map_raw_remove(struct hl_map *map, size_t entry_size, uint64_t key)
{
	const void *value = hl_map_raw_find(map, entry_size, key);
	if (!value)
		return;
	size_t hole = index_of(map, entry_size, value);
	if (key)
		hole = close_gap(map, entry_size, hole);
	else
		map->has_zero = false;
	memset(hl_map_entry(map, entry_size, hole), 0, entry_size);
	map->count--;
}

void *hl_map_raw_next(const struct hl_map *map, size_t entry_size, const void *previous)
{
	size_t index = previous ? index_of(map, entry_size, previous) + 1 : 0;
	for (; index < map->capacity; index++) {
		if (*hl_map_entry(map, entry_size, index))
			return hl_map_entry(map, entry_size, index);
	}
	return index == map->capacity && map->has_zero ? hl_map_entry(map, entry_size, index) : NULL;
}
