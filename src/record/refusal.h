/* perf_event_open() has a few error numbers for dozens of causes. This finds the real one, and its cure. */
#pragma once

#include "base/error.h"
#include "record/kernel.h"

/* The error for an event that the kernel refused with `os_error`. Its code is HL_OS. */
struct hl_error *hl_refusal_explain(const struct hl_kernel *kernel, int os_error, const char *event_name,
				    const struct perf_event_attr *attr, const struct hl_event_place *place)
	HL_MUST_USE;

/* For HL_ACCESS_NONE: why every event is refused, and the cure, as a clause in lower case. */
const char *hl_refusal_of_everything(int os_error);

struct hl_error *hl_refusal_of_filter(const char *filter, const char *event_name) HL_MUST_USE;
