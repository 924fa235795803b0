/* Numbers some members of a larger set 0, 1, 2... in the order first seen. Zero-initialised is empty. */
#pragma once

#include "base/intern.h"
#include "base/map.h"

struct hl_subset {
	HL_MAP(uint32_t) numbers; /* counted from 1 */
	HL_VEC(uint64_t) members;
};

/* HL_NO_ID for what was never added. */
static inline uint32_t hl_subset_number(const struct hl_subset *subset, uint64_t member)
{
	const uint32_t *number = hl_map_find(&subset->numbers, member);
	return number ? *number - 1 : HL_NO_ID;
}

/* False if memory runs out. */
static inline HL_MUST_USE bool hl_subset_add(struct hl_subset *subset, uint64_t member)
{
	uint32_t *number = hl_map_insert(&subset->numbers, member);
	if (number && !*number && hl_vec_push(&subset->members, member))
		*number = (uint32_t)subset->members.count;
	return number && *number;
}

/* The same for a set of pointers, of which NULL is never a member. */
static inline HL_MUST_USE bool hl_subset_add_pointer(struct hl_subset *subset, const void *pointer)
{
	return !pointer || hl_subset_add(subset, (uintptr_t)pointer);
}

static inline uint32_t hl_subset_pointer_number(const struct hl_subset *subset, const void *pointer)
{
	return hl_subset_number(subset, (uintptr_t)pointer);
}

static inline const void *hl_subset_pointer_at(const struct hl_subset *subset, size_t number)
{
	return (const void *)(uintptr_t)subset->members.items[number];
}

static inline void hl_subset_deinit(struct hl_subset *subset)
{
	hl_map_deinit(&subset->numbers);
	hl_vec_deinit(&subset->members);
}
