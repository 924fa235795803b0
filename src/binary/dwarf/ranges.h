/* The addresses that an entry covers. */
#pragma once

#include "binary/dwarf/spans.h"
#include "binary/dwarf/unit.h"

/* Adds the entry's ranges to `spans` under `value`, less those of discarded code. False if they do not fit.
 */
bool hl_entry_add_ranges(struct hl_dwarf_unit *unit, const struct hl_dwarf_entry *entry,
			 struct hl_spans *spans, uint32_t value) HL_MUST_USE;
