/* Compares two completions of one sample's stack. */
#pragma once

#include "unwind/unwind.h"

/* A thread that has returned leaves its old frames below the stack pointer, and its next call overwrites
 * only the top ones. A walk through such remains is stale: it joins frames that were never there together. */
enum hl_likeness { HL_CHAINS_SAME, HL_CHAINS_DIFFER, HL_FIRST_IS_STALE, HL_SECOND_IS_STALE };

enum hl_likeness hl_compare_chains(const struct hl_unwind_input *input, struct hl_chain first,
				   struct hl_chain second);
