/* Option values with units. Each is an option's `parse`, for a uint64_t field, and refuses zero. */
#pragma once

#include "base/error.h"

/* In bytes: "4096", "64K", "1.5G". */
struct hl_error *hl_parse_size(void *field, const char *value) HL_MUST_USE;
/* In nanoseconds: "2.5" (seconds), "500ms", "10s", "2m", "1h", "1d". */
struct hl_error *hl_parse_duration(void *field, const char *value) HL_MUST_USE;
