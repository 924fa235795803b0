#include "record/events/catalog.h"

#include "base/text.h"
#include "record/events/generic.h"
#include "record/events/pfm.h"
#include "record/events/pmu.h"
#include "record/events/tracefs.h"

static struct hl_error *visit_tracepoint(void *context, const char *system, const char *name)
{
	const struct hl_catalog_visitor *visitor = context;
	HL_AUTO_FREE char *full_name = hl_format("%s:%s", system, name);
	HL_TRY_ALLOC(full_name);
	return visitor->visit(visitor->context, &(struct hl_known_event){ HL_EVENT_TRACEPOINT, full_name });
}

static struct hl_error *each_tracepoint(struct hl_catalog_visitor visitor)
{
	HL_AUTO_FREE char *tracefs = NULL;
	HL_TRY(hl_tracefs_find(&tracefs));
	return hl_tracefs_each(tracefs, "*", "*",
			       &(struct hl_tracepoint_visitor){ visit_tracepoint, &visitor });
}

struct hl_error *hl_catalog_each(enum hl_event_kind kind, const struct hl_catalog_visitor *visitor)
{
	switch (kind) {
	case HL_EVENT_PMU:
		return hl_pmu_event_each(visitor);
	case HL_EVENT_PFM:
		return hl_pfm_event_each(visitor);
	case HL_EVENT_TRACEPOINT:
		return each_tracepoint(*visitor);
	default:
		return hl_generic_event_each(kind, visitor);
	}
}
