/* The description of tracepoints' fields that a recording carries, so that any host can print them. */
#pragma once

#include "base/out.h"
#include "record/events/selection.h"

/* Appends the blob for the selection's tracepoints, unpadded; or nothing, if it has none. */
struct hl_error *hl_tracing_data_build(const struct hl_selection *selection, struct hl_out *out) HL_MUST_USE;
