/* How a live profile forgets. Each old sample survives a round with a fixed chance, so that shares stay
 * true on average, and what is no longer sampled leaves the profile altogether. */
#pragma once

#include "profile/profile.h"

/* As in perf top. */
enum { HL_DECAY_KEPT = 7, HL_DECAY_OF = 8 };

/* Adds the survivors of `old` to `profile`, whose input must be open. Both count `recording`, and nothing
 * else, by the same dimensions. */
struct hl_error *hl_profile_add_decayed(struct hl_profile *profile, const struct hl_profile *old,
					const struct hl_recording *recording) HL_MUST_USE;
