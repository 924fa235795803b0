/* The planned events, opened for every task and CPU of the target and redirected to the rings. */
#pragma once

#include "record/perf/plan.h"
#include "record/perf/rings.h"

struct hl_opened;

/* Gives the recording's events their IDs. The arguments must outlive the result. */
struct hl_error *hl_opened_create(const struct hl_sampler_setup *setup, struct hl_plan *plan,
				  const struct hl_rings *rings, struct hl_opened **out) HL_MUST_USE;
void hl_opened_destroy(struct hl_opened *opened);
HL_DEFINE_OWNED(hl_opened)

struct hl_error *hl_opened_enable(struct hl_opened *opened) HL_MUST_USE;
void hl_opened_disable(struct hl_opened *opened);
/* How many records the kernel has dropped, as far as it tells. */
uint64_t hl_opened_lost(const struct hl_opened *opened);

/* A thread that starts while we attach may both inherit events and be given its own. Then each of its
 * records comes twice, and this is true of one of the two. */
bool hl_opened_is_echo(struct hl_opened *opened, const struct perf_event_header *header);
