/* The order of a table's rows: costliest first, and then by their keys. Only profile/ uses it. */
#pragma once

#include "profile/table.h"

struct hl_error *hl_sort_rows(struct hl_table *table) HL_MUST_USE;
