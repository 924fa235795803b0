/* The names in each CPU's own manual, such as MEM_LOAD_RETIRED.L3_MISS, through libpfm4. */
#pragma once

#include "perfdata/abi.h"
#include "record/events/catalog.h"

/* Sets what is counted in `attr`. HL_NOT_FOUND if libpfm4 has no event of that name. */
struct hl_error *hl_pfm_encode(const char *name, struct perf_event_attr *attr) HL_MUST_USE;
struct hl_error *hl_pfm_event_each(const struct hl_catalog_visitor *visitor) HL_MUST_USE;
