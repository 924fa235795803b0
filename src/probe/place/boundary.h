#pragma once

#include "probe/target.h"

/* Fails unless an instruction begins `distance` bytes into the function at `start`. The kernel does not check
 * this for a program, and a breakpoint inside an instruction corrupts it. */
struct hl_error *hl_check_instruction_boundary(struct hl_probe_target *target, struct hl_file_off start,
					       uint64_t distance) HL_MUST_USE;
