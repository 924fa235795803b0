/* Every event name that selection.h accepts on this machine. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

enum hl_event_kind {
	HL_EVENT_HARDWARE,
	HL_EVENT_SOFTWARE,
	HL_EVENT_CACHE,
	HL_EVENT_PMU, /* an alias in sysfs */
	HL_EVENT_PFM, /* from libpfm4's tables for this CPU */
	HL_EVENT_TRACEPOINT,
};

/* It lasts for one visit. */
struct hl_known_event {
	enum hl_event_kind kind;
	const char *name;
	const char *alias;	 /* a second name, or NULL */
	const char *description; /* or NULL */
};

struct hl_catalog_visitor {
	struct hl_error *(*visit)(void *context, const struct hl_known_event *event);
	void *context;
};

/* Visits the events of one kind. Generic hardware and cache events are listed whether or not the CPU has
 * them: only opening one tells. Tracepoints give an error that names the cure if tracefs cannot be read. */
struct hl_error *hl_catalog_each(enum hl_event_kind kind, const struct hl_catalog_visitor *visitor)
	HL_MUST_USE;
