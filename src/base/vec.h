/* The typed growable array. Zero-initialised is empty. Growth moves the items.
 *
 *	HL_AUTO_VEC HL_VEC(struct row) rows = { 0 };
 *	HL_TRY_ALLOC(hl_vec_push(&rows, (struct row){ .cost = 1 }));
 *	hl_vec_foreach (row, &rows)
 *		total += row->cost;
 *
 * The macros evaluate `vec` more than once. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "base/compiler.h"

#define HL_VEC(type)                    \
	struct {                        \
		type *items;            \
		size_t count, capacity; \
	}

/* Frees a local vector's array at the end of its scope. */
#define HL_AUTO_VEC HL_CLEANUP(hl_free_pointer)

bool hl_vec_grow(void *items_field, size_t *capacity, size_t wanted, size_t item_size) HL_MUST_USE;
void hl_vec_shrink(void *items_field, size_t *capacity, size_t count, size_t item_size);

/* Makes room for `wanted` items in all. False if memory runs out, as for the macros below. */
#define hl_vec_reserve(vec, wanted)                \
	(HL_LIKELY((wanted) <= (vec)->capacity) || \
	 hl_vec_grow(&(vec)->items, &(vec)->capacity, (wanted), sizeof *(vec)->items))

#define hl_vec_push(vec, ...)                     \
	(hl_vec_reserve(vec, (vec)->count + 1) && \
	 ((vec)->items[(vec)->count] = (__VA_ARGS__), (vec)->count++, true))

/* Sets the count; items that this adds are zero. */
#define hl_vec_resize(vec, new_count)                                           \
	({                                                                      \
		size_t count_ = (new_count);                                    \
		bool fits_ = hl_vec_reserve(vec, count_);                       \
		if (fits_ && count_ > (vec)->count)                             \
			memset((vec)->items + (vec)->count, 0,                  \
			       (count_ - (vec)->count) * sizeof *(vec)->items); \
		if (fits_)                                                      \
			(vec)->count = count_;                                  \
		fits_;                                                          \
	})

#define hl_vec_extend(vec, source, source_count)                                                      \
	({                                                                                            \
		size_t added_ = (source_count);                                                       \
		bool room_ = hl_vec_reserve(vec, (vec)->count + added_);                              \
		if (room_ && added_) {                                                                \
			memcpy((vec)->items + (vec)->count, (source), added_ * sizeof *(vec)->items); \
			(vec)->count += added_;                                                       \
		}                                                                                     \
		room_;                                                                                \
	})

/* Gives back the room that is not in use. */
#define hl_vec_trim(vec) hl_vec_shrink(&(vec)->items, &(vec)->capacity, (vec)->count, sizeof *(vec)->items)

#define hl_vec_last(vec) ((vec)->items[(vec)->count - 1])

#define hl_vec_sort(vec, compare) \
	((vec)->count > 1 ? qsort((vec)->items, (vec)->count, sizeof *(vec)->items, compare) : (void)0)

/* `compare` is given `context` as its third argument. */
#define hl_vec_sort_with(vec, compare, context)                                                         \
	((vec)->count > 1 ? qsort_r((vec)->items, (vec)->count, sizeof *(vec)->items, compare, context) \
			  : (void)0)
#define hl_vec_foreach(item, vec) \
	for (__auto_type item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)

/* Drops each `item` of which `condition` is false. The rest keep their order. */
#define hl_vec_keep_if(item, vec, condition)                   \
	do {                                                   \
		size_t kept_ = 0;                              \
		hl_vec_foreach (item, vec) {                   \
			if (condition)                         \
				(vec)->items[kept_++] = *item; \
		}                                              \
		(vec)->count = kept_;                          \
	} while (0)
#define hl_vec_deinit(vec) (free((vec)->items), (void)memset((vec), 0, sizeof *(vec)))

/* The number of indexes below `count` for which `holds`, an expression in `index`, is true, given that those
 * come first. It has no branch to mispredict, and so can fetch both places that it may look at next. */
#define hl_partition_point(items, count, index, holds)                   \
	({                                                               \
		size_t low_ = 0, left_ = (count), index;                 \
		for (; left_ > 1; left_ -= left_ / 2) {                  \
			index = low_ + left_ / 2;                        \
			__builtin_prefetch(&(items)[low_ + left_ / 4]);  \
			__builtin_prefetch(&(items)[index + left_ / 4]); \
			low_ += -(size_t)(holds) & (left_ / 2);          \
		}                                                        \
		index = low_;                                            \
		low_ + (left_ && (holds));                               \
	})

/* Of `count` items sorted by `field`, how many have `field` <= `key`. The last of those, if there is
 * one, is the range that may hold `key`. */
#define hl_count_at_most(items, count, field, key) \
	hl_partition_point(items, count, at_, (items)[at_].field <= (key))
