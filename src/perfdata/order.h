/* Puts records from several buffers into time order.
 *
 * CPUs fill separate buffers, which are emptied one after another in a round. A record can still be
 * older than one from the round before, but not than one from the round before that. Only small keys
 * are sorted; the owner keeps each record's bytes alive until it has been popped. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

struct hl_order;

struct hl_error *hl_order_create(struct hl_order **out) HL_MUST_USE;
void hl_order_destroy(struct hl_order *order);
HL_DEFINE_OWNED(hl_order)

/* Equal times keep the order of their pushes. False if memory runs out. */
bool hl_order_push(struct hl_order *order, uint64_t time, const void *item) HL_MUST_USE;
/* Releases the items no newer than the newest one pushed before the previous call. So every item is
 * released by the end of the round after its own. */
struct hl_error *hl_order_end_round(struct hl_order *order) HL_MUST_USE;
struct hl_error *hl_order_release_all(struct hl_order *order) HL_MUST_USE;
/* The oldest released item, or NULL. Pop them all before pushing again. */
const void *hl_order_pop(struct hl_order *order);

/* An item may also stand for a whole run of records that are already in order, from the time `first` to
 * `last`. Then: peek, take one record of the run, and either delay the run to its next record's time or,
 * when it is used up, pop it. A run of time 0 is released at once. */
bool hl_order_push_run(struct hl_order *order, uint64_t first, uint64_t last, const void *item) HL_MUST_USE;
const void *hl_order_peek(const struct hl_order *order);
/* Gives the oldest item a later time, and returns what hl_order_peek() now would. */
const void *hl_order_delay(struct hl_order *order, uint64_t time);
/* The oldest item would stay the one to peek at for any time below this, so it need not be delayed. */
uint64_t hl_order_horizon(const struct hl_order *order);
