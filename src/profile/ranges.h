/* Sets of numbers and of times, as users type them in filters. Zero-initialised is empty. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/vec.h"

struct hl_range {
	uint64_t first, last;
};

struct hl_ranges {
	HL_VEC(struct hl_range) list;
};

/* "1,4-7" */
struct hl_error *hl_ranges_parse_numbers(const char *text, struct hl_ranges *ranges) HL_MUST_USE;
/* Slices of `whole`, separated by commas: "10%/2" is its second tenth, "0%-10%" and "10%" its first. */
struct hl_error *hl_ranges_parse_slices(const char *text, struct hl_range whole, struct hl_ranges *ranges)
	HL_MUST_USE;
/* "START,END" in seconds, of which either may be empty; several are separated by spaces. Gives nanoseconds.
 */
struct hl_error *hl_ranges_parse_times(const char *text, struct hl_ranges *ranges) HL_MUST_USE;

/* An empty set lets everything pass. */
static inline bool hl_ranges_allow(const struct hl_ranges *ranges, uint64_t value)
{
	hl_vec_foreach (range, &ranges->list) {
		if (value >= range->first && value <= range->last)
			return true;
	}
	return !ranges->list.count;
}
