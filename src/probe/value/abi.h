/* Where the calling convention and the dynamic linker know better than DWARF. */
#pragma once

#include "probe/value/location.h"

/* At a function's first instruction, DWARF may not cover a parameter yet, or give the place that it will be
 * stored in later. Replaces `location` with the place that the caller put it in, or with none if that is not
 * certain.
 */
struct hl_error *hl_abi_locate_parameter(struct hl_probe_target *target, const struct hl_site *site,
					 Dwarf_Die *parameter, struct hl_value_location *location)
	HL_MUST_USE;

/* A library's variable may be moved into the program, leaving a stale copy where DWARF says. If the code
 * reaches a global through the global offset table, makes `location` do the same. */
struct hl_error *hl_abi_follow_relocation(struct hl_probe_target *target, const struct hl_site *site,
					  Dwarf_Die *global, struct hl_value_location *location) HL_MUST_USE;
