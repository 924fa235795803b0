/* Ranges of JIT code, which may overlap because a runtime reuses addresses. Zero-initialised is empty. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/vec.h"

struct hl_code_range {
	uint64_t start, size;
	uint64_t time;	   /* when it appeared; raised to that of the range before, if it is earlier */
	uint64_t identity; /* equal for ranges that are the same code */
};

struct hl_code_ranges {
	HL_VEC(struct hl_code_range) all; /* in the order added */

	/* private: indexes of the first `indexed`, each for the ranges after the last one's */
	size_t indexed;
	HL_VEC(struct hl_range_index) indexes;
};

struct hl_error *hl_code_ranges_add(struct hl_code_ranges *ranges, struct hl_code_range range) HL_MUST_USE;
/* Call after adding a batch. Lookups are right without it, but slow. */
struct hl_error *hl_code_ranges_index(struct hl_code_ranges *ranges) HL_MUST_USE;
void hl_code_ranges_deinit(struct hl_code_ranges *ranges);

struct hl_code_match {
	size_t index;	/* in `all` */
	bool is_shared; /* other code had the address too, at any time */
};

/* The last range to hold `address` that had appeared by `time`. */
bool hl_code_ranges_find(const struct hl_code_ranges *ranges, uint64_t address, uint64_t time,
			 struct hl_code_match *out);
