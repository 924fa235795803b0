/* A profile's tallies as one list for each context, linked by their indexes. Only profile/ uses it. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/vec.h"

struct hl_tally_group {
	uint32_t first, last, count;
	uint64_t period;
};

struct hl_tally_groups {
	HL_VEC(struct hl_tally_group) by_context;
	HL_VEC(uint32_t) next; /* by tally; set only where another of its group follows */
	uint64_t period;
};

struct hl_error *hl_tally_groups_init(struct hl_tally_groups *groups, size_t tally_count) HL_MUST_USE;
void hl_tally_groups_deinit(struct hl_tally_groups *groups);

/* Puts `tally` at the end of its context's list. */
struct hl_error *hl_tally_groups_add(struct hl_tally_groups *groups, uint32_t context, uint32_t tally,
				     uint64_t period) HL_MUST_USE;
