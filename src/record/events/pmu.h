/* The kernel describes each performance monitoring unit in sysfs, under bus/event_source/devices:
 *
 *	type		the attribute's type
 *	format/NAME	where a term's value goes: "config:0-7,32-35"
 *	events/NAME	a named set of terms: "event=0x3c,umask=1", with NAME.scale and NAME.unit beside it
 *	cpus		on the PMU of each kind of core
 *	cpumask		on a PMU outside the cores: one CPU of each socket */
#pragma once

#include "record/events/catalog.h"
#include "record/events/selection.h"

struct hl_sysfs_pmu {
	const char *name, *folder;
	uint32_t type;
	const char *cpus; /* or NULL */
	bool is_core, is_uncore;
};

struct hl_pmus {
	HL_VEC(struct hl_sysfs_pmu) all; /* sorted by name */
	size_t core_count;		 /* above one on a hybrid CPU */
};

/* `sysfs` may be NULL for the default. The strings go in `arena`. */
struct hl_error *hl_pmus_read(const char *sysfs, struct hl_arena *arena, struct hl_pmus *out) HL_MUST_USE;

/* Whether `pattern` means this PMU. "imc" and "uncore_imc" both mean uncore_imc_0, uncore_imc_1... */
bool hl_pmu_matches(const struct hl_sysfs_pmu *pmu, const char *pattern);
/* The terms that an event's name stands for, or NULL. Also gives `event` the unit and scale. */
const char *hl_pmu_alias(const struct hl_sysfs_pmu *pmu, struct hl_arena *arena, const char *name,
			 struct hl_selected_event *event);
/* Puts a value in the bits of `format`, such as "config1:0-7,32-35". */
struct hl_error *hl_pmu_place_bits(const char *format, uint64_t value, struct hl_selected_event *event)
	HL_MUST_USE;
/* Visits each alias of each PMU. */
struct hl_error *hl_pmu_event_each(const struct hl_catalog_visitor *visitor) HL_MUST_USE;
