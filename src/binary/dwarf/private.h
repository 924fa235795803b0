/* What dwarf.c and libdw.c share. */
#pragma once

#include "binary/dwarf/index.h"

struct hl_dwarf {
	struct hl_dwarf_context context;
	struct hl_dwarf_file *file;
	struct hl_unit_index index;
	struct hl_spans stubs;
	HL_VEC(struct hl_source_frame) frames; /* of the last lookup */

	struct Dwarf *handle, *shared_handle;
	bool tried_handle;
};
