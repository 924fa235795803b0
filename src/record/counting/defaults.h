/* The events that `stat` counts without being given their names. */
#pragma once

#include "record/events/selection.h"

/* Time, switches, faults, cycles, instructions and branches. With `of_cpus`, the time is that of whole CPUs.
 */
struct hl_error *hl_select_usual_counts(struct hl_selection *selection, bool of_cpus) HL_MUST_USE;
/* At level 1 the data caches, at 2 also the code cache and the TLBs, and at 3 also prefetches. */
struct hl_error *hl_select_cache_counts(struct hl_selection *selection, uint64_t level) HL_MUST_USE;
