/* Which events of a profile are shown together. Each section of a report is one table. */
#pragma once

#include "profile/profile.h"

enum hl_section_kind {
	HL_SECTION_EVENT,      /* one event */
	HL_SECTION_GROUP,      /* several, each in a column of its own */
	HL_SECTION_WALL_CLOCK, /* running and waiting time, added up in one column */
};

struct hl_section {
	enum hl_section_kind kind;
	const char *name;	/* "cycles", "anon group { cycles, instructions }" */
	const uint32_t *events; /* indexes into the profile's events */
	uint32_t event_count;
};

enum hl_grouping {
	HL_GROUP_AS_RECORDED,
	HL_GROUP_NONE,
	HL_GROUP_WALL_CLOCK, /* only running and waiting time go together, so every section has one column */
	HL_GROUP_ALL,	     /* where no groups were recorded, all events form one */
};

/* Zero-initialised is empty. */
struct hl_sections {
	HL_VEC(struct hl_section) list;
	struct hl_arena arena;
};

/* Fills an empty `sections`, in the order of the events. Those with no samples are left out. */
struct hl_error *hl_sections_find(const struct hl_profile *profile, enum hl_grouping grouping,
				  struct hl_sections *sections) HL_MUST_USE;
void hl_sections_deinit(struct hl_sections *sections);

static inline uint32_t hl_section_column_count(const struct hl_section *section)
{
	return section->kind == HL_SECTION_GROUP ? section->event_count : 1;
}

bool hl_counts_running_time(const struct hl_profile_event *event);

/* The column that an event counts in, or HL_NO_ID if it belongs to another section. */
uint32_t hl_section_column(const struct hl_section *section, uint32_t event);
/* What shares in a column refer to. It includes the hits that filters dropped. */
struct hl_weight hl_section_total(const struct hl_section *section, const struct hl_profile *profile,
				  uint32_t column);
bool hl_section_has_stacks(const struct hl_section *section, const struct hl_profile *profile);
