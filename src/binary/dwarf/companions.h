/* The other files that DWARF refers to. Each is used only if it has the identity that the reference gives.
 * They belong to the file that refers to them. */
#pragma once

#include "binary/dwarf/unit.h"

/* The file into which dwz moved what several programs have in common. NULL if it cannot be found. */
struct hl_dwarf_file *hl_dwarf_shared_file(struct hl_dwarf_file *file);
/* The rest of a skeleton unit, from a .dwp or .dwo file. NULL if it cannot be found. */
struct hl_dwarf_unit *hl_dwarf_split_unit(struct hl_dwarf_unit *skeleton);
