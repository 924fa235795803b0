/* The buffers through which the kernel hands over records: on each CPU, one for the tracker (plan.h) and
 * one for all the rest.
 *
 * Each belongs to an idle event on this very thread, and the real events are redirected to it. So there are
 * few descriptors to poll however many tasks are watched, and none hangs up when a task ends. */
#pragma once

#include "record/sampler.h"

struct hl_ring {
	int fd;
	struct perf_event_mmap_page *control; /* NULL if this CPU has no such ring */
	size_t mapped_size;
};

struct hl_rings;

/* The locked memory that each CPU's rings take at the default rate, unless they must shrink. */
size_t hl_rings_usual_size(void);

/* `data_rate` is in bytes a second. Rings shrink until they fit the limit on locked memory. */
struct hl_error *hl_rings_create(const struct hl_sampler_setup *setup, uint64_t data_rate,
				 struct hl_rings **out) HL_MUST_USE;
void hl_rings_destroy(struct hl_rings *rings);
HL_DEFINE_OWNED(hl_rings)

/* `cpu_index` counts the target's online CPUs. */
const struct hl_ring *hl_rings_get(const struct hl_rings *rings, size_t cpu_index, bool for_tracker);

/* Until a ring wants emptying, `wake_fd` is readable, or the time is up. */
void hl_rings_wait(struct hl_rings *rings, int wake_fd, int timeout_ms);

/* Whether they have room to spare, and no new mapping has waited long. */
bool hl_rings_can_wait(const struct hl_rings *rings, uint64_t waited_ns);

typedef struct hl_error *hl_ring_reader(void *context, const struct perf_event_header *record);
/* Empties every ring once. A record lasts for the call that is given it. */
struct hl_error *hl_rings_drain(struct hl_rings *rings, hl_ring_reader *read, void *context) HL_MUST_USE;
