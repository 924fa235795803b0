/* How far a profile can be trusted, in samples. */
#pragma once

#include "base/out.h"
#include "profile/names.h"
#include "profile/profile.h"

struct hl_trust {
	uint64_t samples;
	uint64_t named;	      /* the sampled function has a name */
	uint64_t unverified;  /* of those: from a file that could not be checked */
	uint64_t ambiguous;   /* of those: other code had the same address */
	uint64_t with_stacks; /* divided among `stacks` */
	uint64_t stacks[HL_STACK_END_COUNT];
	uint64_t lost;
};

/* Names the sampled frames, but not their callers. */
struct hl_error *hl_trust_measure(const struct hl_profile *profile, struct hl_names *names,
				  struct hl_trust *out) HL_MUST_USE;
/* The same, on top of what `out` already counts. */
struct hl_error *hl_trust_add(const struct hl_profile *profile, struct hl_names *names, struct hl_trust *out)
	HL_MUST_USE;
/* One line with no ending: "99.8% of samples named, 100.0% of stacks whole, 0 samples lost". */
void hl_trust_describe(const struct hl_trust *trust, struct hl_out *out);
/* A few words for a person: "whole", "the stack is deeper than the dump". */
const char *hl_stack_end_describe(enum hl_stack_end end);
