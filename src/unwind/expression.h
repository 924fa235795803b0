/* DWARF expressions, as far as unwind tables use them: arithmetic on registers and words of the stack. */
#pragma once

#include "unwind/walk.h"

/* `cfa` is pushed first, unless it is NULL. On failure, `walk->end` says why. */
bool hl_evaluate_expression(struct hl_walk *walk, const struct hl_cfi_rule *rule, const uint64_t *cfa,
			    uint64_t *result);
