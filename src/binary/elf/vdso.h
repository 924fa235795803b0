#pragma once

#include "binary/elf/elf.h"
#include "binary/symbols.h"

/* A vDSO is stripped, and in many kernels its clock_gettime is one jump to a static function, where all the
 * time goes. This adds the jump's name at its target to `functions`, which is not yet sorted. */
struct hl_error *hl_vdso_name_bodies(const struct hl_elf *vdso, struct hl_symbols *functions) HL_MUST_USE;
