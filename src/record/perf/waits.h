/* Waiting time. The kernel samples a thread as it leaves the CPU, and reports when it comes back. This stage
 * holds each such sample until then, and lets it out with the length of the wait as its period. A thread
 * that was merely preempted was not waiting for anything, and its sample is dropped. */
#pragma once

#include "record/sampler.h"

struct hl_waits;

/* `waiting` is the event that samples switches. The switch records pass only if `keeps_switches`. */
struct hl_error *hl_waits_create(struct hl_source *input, const struct hl_event *waiting, bool keeps_switches,
				 struct hl_waits **out) HL_MUST_USE;
void hl_waits_destroy(struct hl_waits *waits);
HL_DEFINE_OWNED(hl_waits)

struct hl_source *hl_waits_source(struct hl_waits *waits);
/* The sampling stops now, so the waits that remain end now. */
void hl_waits_stop(struct hl_waits *waits);

/* A thread that was blocked before the sampling began never leaves the CPU, and so has no sample. This
 * appends the records that it would have had, from what /proc shows, if `tid` is such a thread. */
struct hl_error *hl_describe_wait(const struct hl_event *waiting, pid_t tid, struct hl_out *out) HL_MUST_USE;
