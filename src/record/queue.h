/* The records of a live run: a sampler pushes them in rounds, and they come out in time order. */
#pragma once

#include "base/out.h"
#include "perfdata/record.h"

struct hl_queue;

/* Sees each record as it is pushed, which may be long before it comes out. It may amend the record,
 * and `bytes`, which are the record's. */
struct hl_queue_watcher {
	void (*see)(void *context, struct hl_record *record, uint8_t *bytes);
	void *context;
};

/* `recording` must outlive the queue. */
struct hl_error *hl_queue_create(struct hl_recording *recording, struct hl_queue_watcher watcher,
				 struct hl_queue **out) HL_MUST_USE;
void hl_queue_destroy(struct hl_queue *queue);
HL_DEFINE_OWNED(hl_queue)

/* Copies whole records, laid back to back. Those with time 0 come out before all others. */
struct hl_error *hl_queue_push(struct hl_queue *queue, struct hl_bytes records) HL_MUST_USE;
/* The same for the records in a buffer, which it empties. */
struct hl_error *hl_queue_push_built(struct hl_queue *queue, struct hl_out *records) HL_MUST_USE;

/* Releases what no later push can precede (perfdata/order.h), or everything if this round is the last.
 * Read the source dry before pushing again. */
struct hl_error *hl_queue_end_round(struct hl_queue *queue, bool is_last) HL_MUST_USE;
/* Whether another round would release more, even with no push. */
bool hl_queue_holds_records(const struct hl_queue *queue);

struct hl_source *hl_queue_source(struct hl_queue *queue);
