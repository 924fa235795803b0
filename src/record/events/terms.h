/* The terms between an event's slashes, as in "cpu/event=0x3c,period=1000/". */
#pragma once

#include "record/events/pmu.h"

/* Applies "event=0x3c,period=1000". `pmu` is NULL for an event that was not spelt with one. */
struct hl_error *hl_terms_apply(const char *terms, const struct hl_sysfs_pmu *pmu, struct hl_arena *arena,
				struct hl_selected_event *event) HL_MUST_USE;

/* Makes a generic hardware or cache event count on one kind of core. */
void hl_bind_to_core(struct perf_event_attr *attr, const struct hl_sysfs_pmu *core);
/* Whether `text` is a raw event, such as "r1a8". */
bool hl_parse_raw_event(const char *text, uint64_t *config);
