/* Holds samples whose user stack the kernel will deliver later, and merges the two. Zero-initialised is
 * empty. */
#pragma once

#include "base/map.h"
#include "stream/chain_builder.h"

struct hl_held_sample;

struct hl_held_list {
	struct hl_held_sample *first, *last;
	uint32_t count;
};

struct hl_deferred {
	HL_MAP(struct hl_held_list) waiting; /* by thread */
	struct hl_held_list released;
	struct hl_held_sample *current;

	/* What released the samples. Its cookie is known only if it came. */
	struct hl_chain_builder arrived_storage, merged;
	struct hl_deferred_chain arrived;
};

void hl_deferred_deinit(struct hl_deferred *deferred);

/* Call these only while nothing released is left to take. */
struct hl_error *hl_deferred_hold(struct hl_deferred *deferred, const struct hl_record *record, uint32_t tid)
	HL_MUST_USE;
/* Releases all of that thread's samples: those with another cookie have missed their own chain. */
struct hl_error *hl_deferred_arrive(struct hl_deferred *deferred, const struct hl_deferred_chain *chain)
	HL_MUST_USE;
/* Releases samples whose chain can no longer come. */
void hl_deferred_give_up_thread(struct hl_deferred *deferred, uint32_t tid);
struct hl_error *hl_deferred_give_up_all(struct hl_deferred *deferred) HL_MUST_USE;

/* The next released sample's record, which lasts until the next call; or NULL. */
const struct hl_record *hl_deferred_take(struct hl_deferred *deferred);
/* Completes the sample that was taken. It keeps `chain_is_deferred` if its chain never came. */
struct hl_error *hl_deferred_merge(struct hl_deferred *deferred, struct hl_sample *sample) HL_MUST_USE;
