/* One unit's line table. */
#pragma once

#include "binary/dwarf/unit.h"

/* NULL if the unit has none, or its header is damaged. */
struct hl_line_table *hl_line_table_create(struct hl_dwarf_unit *unit);
void hl_line_table_destroy(struct hl_line_table *table);

/* Fills the file, line and column of `out`. False if no row covers `address`. */
bool hl_line_table_find(struct hl_line_table *table, uint64_t address, struct hl_source_frame *out);
/* The path of a file as entries number it, which lasts as long as the unit. NULL for a wrong number. */
const char *hl_line_table_path(struct hl_line_table *table, uint32_t number);
