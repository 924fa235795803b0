/* Makes a table's rows and adds up their costs. Only profile/ uses it. */
#pragma once

#include "profile/table.h"

/* `table` has its options and columns, but no rows yet. It also gains its totals, and any trees. */
struct hl_error *hl_count_rows(struct hl_table *table, const struct hl_profile *profile,
			       struct hl_names *names, const struct hl_section *section) HL_MUST_USE;
