#pragma once

#include "view/explain/explain.h"

/* Writes what would remove the finding: one sentence, with the command in backquotes. */
void hl_print_cure(const struct hl_explanation *explanation, const struct hl_finding *finding,
		   struct hl_out *out);
