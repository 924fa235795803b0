/* The one form that every format is written from: weighted stacks in a tree of names. */
#pragma once

#include "annotate/annotator.h"
#include "profile/diff/diff.h"
#include "profile/timeline.h"
#include "profile/trust.h"
#include "view/amount.h"
#include "view/export/stack_tree.h"

/* What to put at the root of each stack. */
enum hl_root { HL_ROOT_NOTHING, HL_ROOT_COMM, HL_ROOT_THREAD, HL_ROOT_HOST };

struct hl_export_options {
	const char *title;
	enum hl_detail detail;
	enum hl_root root;
	bool hides_inlined;
	bool marks_cuts;	      /* give a cut stack a label in place of its missing callers */
	struct hl_annotator *sources; /* html: finds the source to include; NULL for none */
	bool per_stack;		      /* jsonl: a row for each distinct stack */
};

/* Weights that may be added together, or one side of a comparison. */
struct hl_export_measure {
	const char *name;
	enum hl_unit unit;
	double scale; /* from periods to that unit */
};

/* IDs are UINT32_MAX and strings NULL where the profile does not have them. */
struct hl_export_thread {
	const char *comm; /* its last */
	const char *host;
	uint32_t pid, tid;
};

struct hl_export_stack {
	uint32_t node, measure, thread;
	struct hl_weight weight;
	const struct hl_tally *tally;
	const struct hl_profile_event *event;
};

/* It borrows from the profiles and the names. */
struct hl_export {
	struct hl_export_options options;
	struct hl_stack_tree tree;
	HL_VEC(struct hl_export_measure) measures;
	HL_VEC(struct hl_export_thread) threads;
	HL_VEC(struct hl_export_stack) stacks;
	struct hl_timeline timeline;	      /* its moments' tallies are indexes into `stacks` */
	const struct hl_diff *diff;	      /* if not NULL, the measures are its sides */
	struct hl_trust trust[HL_SIDE_COUNT]; /* only the first, unless there is a diff */

	/* private */
	bool has_several_hosts;
	struct hl_interner thread_keys;
	struct hl_out text;
};

/* Takes over the moments of `timeline`, which may have none. */
struct hl_error *hl_export_from_profile(const struct hl_profile *profile, const struct hl_sections *measures,
					struct hl_timeline *timeline, struct hl_names *names,
					const struct hl_export_options *options, struct hl_export **out)
	HL_MUST_USE;
struct hl_error *hl_export_from_diff(const struct hl_diff *diff, const struct hl_diff_run *runs,
				     size_t run_count, struct hl_names *names,
				     const struct hl_export_options *options, struct hl_export **out)
	HL_MUST_USE;
void hl_export_destroy(struct hl_export *export);
HL_DEFINE_OWNED(hl_export)

/* Writes "comm tid", and the host if there are several. Not escaped. */
void hl_export_thread_name(const struct hl_export *export, uint32_t thread, struct hl_out *out);

/* For each node, the period of the stacks that end in it, or with `total` of all that pass through it.
 * The caller frees the array. NULL if memory runs out. */
uint64_t *hl_export_node_periods(const struct hl_export *export, uint32_t measure, bool total) HL_MUST_USE;
