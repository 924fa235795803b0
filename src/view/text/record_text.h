/* One line about a record that is not a sample, as `script --show-mmap-events` and its kin print it. Other
 * tools parse these lines. */
#pragma once

#include "base/out.h"
#include "perfdata/record.h"

/* From "PERF_RECORD_" on, with no line end. Any type is accepted: at least its name is written. */
struct hl_error *hl_print_record_text(const struct hl_record *record, struct hl_out *out) HL_MUST_USE;
