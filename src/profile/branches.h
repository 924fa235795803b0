/* The last branches that a CPU took before each sample (Intel's LBR and its like), counted in two ways:
 * each branch for itself, or all of a sample's as the path that led to it. Zero-initialised is empty. */
#pragma once

#include "base/map.h"
#include "base/out.h"
#include "profile/profile.h"
#include "stream/stream.h"

/* The bits of a struct hl_branch's flags that reports use. */
enum hl_branch_flag {
	HL_BRANCH_MISPREDICTED = 1 << 0,
	HL_BRANCH_PREDICTED = 1 << 1,
	HL_BRANCH_IN_TRANSACTION = 1 << 2,
	HL_BRANCH_ABORT = 1 << 3,
	HL_BRANCH_CYCLES_SHIFT = 4,
	HL_BRANCH_CYCLES = 0xffff << HL_BRANCH_CYCLES_SHIFT, /* since the branch before */
};

static inline uint32_t hl_branch_cycles(uint64_t flags)
{
	return (uint32_t)(flags & HL_BRANCH_CYCLES) >> HL_BRANCH_CYCLES_SHIFT;
}

/* Whether the event's samples hold branches, and not a call stack kept in the same registers. */
bool hl_attr_has_branches(const struct perf_event_attr *attr);

struct hl_branch_key {
	uint32_t tally; /* of the sample */
	hl_frame_id from, to;
	uint32_t flags;
};

struct hl_branch_counts {
	struct hl_interner keys; /* of struct hl_branch_key */
	HL_VEC(uint64_t) counts; /* by key */
};

struct hl_error *hl_branch_counts_add(struct hl_branch_counts *branches, struct hl_stream *stream,
				      const struct hl_hit *hit, uint32_t tally) HL_MUST_USE;
void hl_branch_counts_deinit(struct hl_branch_counts *branches);

/* What was seen of the branches that left one address, and of those that arrived there. */
struct hl_branch_site {
	uint64_t timed, cycles;	    /* leaving */
	uint64_t judged, predicted; /* arriving */
};

struct hl_branch_history {
	HL_MAP(struct hl_branch_site) sites; /* by frame */
	HL_VEC(hl_frame_id) path;	     /* private */
};

/* Gives `hit` this stack, which lasts until the next call: the sampled address; the target and source of
 * each branch, newest first; and then the callers. */
struct hl_error *hl_branch_history_trace(struct hl_branch_history *history, struct hl_stream *stream,
					 struct hl_hit *hit) HL_MUST_USE;
/* Writes " (predicted:77.1% cycles:4)", or as much of that as there is to say about the frame. */
void hl_branch_history_describe(const struct hl_branch_history *history, hl_frame_id frame,
				struct hl_out *out);
void hl_branch_history_deinit(struct hl_branch_history *history);
