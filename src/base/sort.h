/* A stable radix sort by a number, such as an address. Symbol tables are sorted at every start, and on
 * 100,000 symbols qsort() alone takes longer than a small report may. Inline, so that moving an item is a few
 * instructions. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/large.h"

enum { HL_RADIX_BITS = 11, HL_RADIX = 1 << HL_RADIX_BITS };

/* The first field of an item is its uint64_t key. False if memory runs out. */
#define hl_vec_sort_by_key(vec) hl_radix_sort((vec)->items, (vec)->count, sizeof *(vec)->items)

static inline uint64_t hl_radix_key(const char *item)
{
	return *(const uint64_t *)item;
}

HL_ALWAYS_INLINE void hl_radix_pass(const char *from, char *to, size_t count, size_t size, unsigned shift)
{
	size_t next[HL_RADIX] = { 0 };
	for (size_t i = 0; i < count; i++)
		next[(hl_radix_key(from + i * size) >> shift) % HL_RADIX]++;
	for (size_t digit = 0, total = 0; digit < HL_RADIX; digit++) {
		total += next[digit];
		next[digit] = total - next[digit];
	}
	for (const char *item = from; item < from + count * size; item += size)
		memcpy(to + next[(hl_radix_key(item) >> shift) % HL_RADIX]++ * size, item, size);
}

HL_MUST_USE HL_ALWAYS_INLINE bool hl_radix_sort(void *items, size_t count, size_t size)
{
	char *from = items;
	uint64_t varying = 0;
	bool is_sorted = true;
	for (size_t i = 1; i < count; i++) {
		uint64_t key = hl_radix_key(from + i * size), previous = hl_radix_key(from + (i - 1) * size);
		varying |= key ^ previous;
		is_sorted &= previous <= key;
	}
	if (is_sorted)
		return true;
	HL_AUTO_FREE char *spare = hl_alloc_dense(count * size);
	if (!spare)
		return false;
	for (char *to = spare; varying;) {
		unsigned shift = (unsigned)__builtin_ctzll(varying);
		hl_radix_pass(from, to, count, size, shift);
		varying &= ~((uint64_t)(HL_RADIX - 1) << shift);
		char *sorted = to;
		to = from;
		from = sorted;
	}
	if (from != items)
		memcpy(items, from, count * size);
	return true;
}
