/* Which unit holds an address. Zero-initialised is empty. */
#pragma once

#include "binary/dwarf/spans.h"
#include "binary/dwarf/unit.h"

struct hl_unit_index {
	HL_VEC(uint64_t) offsets; /* of units, by their value in the spans */
	HL_MAP(bool) is_listed;	  /* by offset */
	struct hl_spans listed, unlisted;
	bool has_listed, has_unlisted;
};

/* NULL if no unit holds `address`. */
struct hl_dwarf_unit *hl_unit_index_find(struct hl_unit_index *index, struct hl_dwarf_file *file,
					 uint64_t address);
void hl_unit_index_deinit(struct hl_unit_index *index);
