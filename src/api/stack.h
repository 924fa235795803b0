/* The one stack that a handle lends its caller. Zero-initialised is empty. */
#pragma once

#include "api/boundary.h"
#include "base/vec.h"
#include "perfdata/stack_end.h"

struct hl_lent_stack {
	HL_VEC(const struct hotline_frame *) frames;
	struct hotline_stack public;
};

/* The stack of the frames that are now in `frames`. */
const struct hotline_stack *hl_lend_stack(struct hl_lent_stack *stack, enum hl_stack_end end);
