/* A measure is a section with one column: one event, or running and waiting time together. Weights of
 * different measures are never added. */
#pragma once

#include "profile/section.h"

/* Fills an empty `measures`. If `event` is not NULL they are only the events of that name, which may leave
 * out modifiers: "cycles" finds "cycles:u". It is an error if there is none. */
struct hl_error *hl_measures_find(const struct hl_profile *profile, const char *event,
				  struct hl_sections *measures) HL_MUST_USE;
/* Whether its periods are nanoseconds. */
bool hl_measure_is_time(const struct hl_section *measure, const struct hl_profile *profile);
/* Whether two profiles' measures can be compared: their events differ only in modifiers, or are clocks of the
 * same kind of time. */
bool hl_measures_match(const struct hl_section *a, const struct hl_profile *profile_a,
		       const struct hl_section *b, const struct hl_profile *profile_b);
