/* User stacks from the CPU's branch recorder in call-stack mode. Zero-initialised is ready.
 *
 * The recorder is a ring of the latest calls that have not returned, so a deep stack loses its outer
 * part. Stitching takes that part from the thread's previous sample, when the oldest call now in the ring
 * was in the same slot then. Two paths can share that call, so this is done only on request. */
#pragma once

#include "base/map.h"
#include "perfdata/sample.h"

struct hl_lbr_stack {
	HL_VEC(struct hl_branch) calls; /* newest first: those in the ring, then those stitched on */
	uint32_t in_ring;
	uint64_t newest_slot;
};

struct hl_lbr {
	HL_MAP(struct hl_lbr_stack) latest; /* by thread */
	struct hl_lbr_stack spare;
};

void hl_lbr_deinit(struct hl_lbr *lbr);

/* The sample's calls, with older ones after them where there is evidence. They last until the next call. */
struct hl_error *hl_lbr_stitch(struct hl_lbr *lbr, const struct hl_sample *sample, uint32_t ring_size,
			       struct hl_branches *out) HL_MUST_USE;
void hl_lbr_forget_thread(struct hl_lbr *lbr, uint32_t tid);
