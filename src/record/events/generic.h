/* The events that the kernel numbers alike on every CPU: hardware, software and cache. */
#pragma once

#include "perfdata/abi.h"
#include "record/events/catalog.h"

/* Sets `type` and `config` if `name` is such an event. */
bool hl_generic_event_find(const char *name, struct perf_event_attr *attr);
/* `kind` is HL_EVENT_HARDWARE, _SOFTWARE or _CACHE. */
struct hl_error *hl_generic_event_each(enum hl_event_kind kind, const struct hl_catalog_visitor *visitor)
	HL_MUST_USE;
