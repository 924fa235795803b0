/* Where a member lies in its struct, through base classes and anonymous structs and unions. */
#pragma once

#include "probe/value/types.h"

struct hl_member {
	struct hl_type type;
	/* From the start of the struct, in memory order: a big-endian CPU counts from the highest bit. */
	uint64_t bit_offset;
	uint64_t bit_size; /* 0 unless it is a bit field */
};

/* If there is no such member, the error is HL_USAGE and lists those that there are. */
struct hl_error *hl_member_find(struct hl_probe_target *target, struct hl_type record, const char *name,
				struct hl_member *out) HL_MUST_USE;
/* Writes the members' names, separated by commas. */
struct hl_error *hl_members_write(struct hl_probe_target *target, struct hl_type record, struct hl_out *out)
	HL_MUST_USE;
