/* What limits a profile, each with the samples that it touches. */
#pragma once

#include "profile/names.h"
#include "profile/profile.h"

/* Among findings of equal cost, this is the order of importance. */
enum hl_finding_kind {
	HL_FINDING_LOST,
	HL_FINDING_NO_NAMES,
	HL_FINDING_UNMAPPED, /* addresses in no known mapping */
	HL_FINDING_CUT,
	HL_FINDING_INTERPRETED, /* Python's functions do not show */
	HL_FINDING_AMBIGUOUS,
	HL_FINDING_UNVERIFIED,
	HL_FINDING_RECONSTRUCTED,
	HL_FINDING_UNCHECKED,
	HL_FINDING_NO_STACKS,
	HL_FINDING_NO_LINES,
	HL_FINDING_PARTIAL_DWARF, /* a file that the DWARF refers to is missing or damaged */
};

struct hl_finding {
	enum hl_finding_kind kind;
	/* The image that it is about; for cut stacks, the one that they end in. May be NULL. */
	struct hl_image *image;
	enum hl_stack_end stack_end; /* of cut stacks */

	uint64_t samples;
	uint64_t as_caller; /* further samples, in which it touches only callers */
	/* The first sample that it touches, as a clue to the runtime. */
	const struct hl_tally *example;
};

struct hl_findings {
	HL_VEC(struct hl_finding) all; /* the costliest first */
};

/* `names` must give lines. The result borrows from both. */
struct hl_error *hl_findings_collect(const struct hl_profile *profile, struct hl_names *names,
				     struct hl_findings *out) HL_MUST_USE;
