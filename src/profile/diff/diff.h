/* How each function's cost changed between two sets of runs. */
#pragma once

#include "profile/diff/noise.h"
#include "profile/names.h"
#include "profile/section.h"
#include "profile/trust.h"

/* One recording, and what of it is compared. */
struct hl_diff_run {
	const struct hl_profile *profile;
	const struct hl_section *measure;
	enum hl_side side;
};

struct hl_diff_options {
	bool relative;		  /* compare shares, from 0 to 1 */
	double assumed_run_noise; /* as in struct hl_noise_model */
};

enum hl_diff_verdict {
	HL_DIFF_CHANGED,
	HL_DIFF_CALLEES_CHANGED, /* only its total did */
	HL_DIFF_WITHIN_NOISE,
};

struct hl_diff_row {
	const char *name; /* from hl_pairing_name() */
	const char *dso;  /* where it was last seen */
	struct hl_change self, total;
	enum hl_diff_verdict verdict;
};

struct hl_diff {
	HL_VEC(struct hl_diff_row) rows; /* by verdict, then the largest change first */
	struct hl_change whole;		 /* never relative */
	struct hl_diff_options options;
	struct hl_noise_model noise;
	struct hl_trust trust[HL_SIDE_COUNT];
	const char *measure;
	bool is_time;

	/* private */
	struct hl_interner names;
	HL_VEC(uint32_t) row_of_name;
};

/* Each side must have a run. The result borrows from the runs and the names. */
struct hl_error *hl_diff_create(const struct hl_diff_run *runs, size_t run_count, struct hl_names *names,
				struct hl_diff_options options, struct hl_diff **out) HL_MUST_USE;
void hl_diff_destroy(struct hl_diff *diff);
HL_DEFINE_OWNED(hl_diff)

/* NULL if there is no such row. */
const struct hl_diff_row *hl_diff_find(const struct hl_diff *diff, const char *name);
/* The largest growth beyond noise, of the whole or of one function's self cost, as a fraction of the whole
 * before. `*culprit` is that function, or NULL for the whole. */
double hl_diff_worst_growth(const struct hl_diff *diff, const struct hl_diff_row **culprit);
