/* Turns addresses into frames. This runs for every word of every chain, so a cache answers nearly all of
 * them, and the mappings are searched only for an address that is new. */
#pragma once

#include <time.h>

#include "process/machine.h"
#include "stream/hit.h"

enum { HL_RESOLVER_CACHE_BITS = 15, HL_RESOLVER_SPANS = 256 };

struct hl_resolver {
	struct hl_machine *machine;
	struct hl_frames *frames;

	/* Whose addresses, and when: set for each sample. */
	const struct hl_process *process;
	uint64_t monotonic_time;

	/* A lookup that fails gives HL_NO_ID and leaves its error here, so that a chain is checked once. */
	struct hl_error *error;

	HL_VEC(hl_frame_id) stack, corrected_stack;
	struct hl_cached_frame {
		uint64_t address;
		uint32_t tag; /* the address space's version, and whether it is a return address */
		hl_frame_id frame;
	} * cache;
	/* Where the cache has no answer, or no frame is wanted, these nearly always do. */
	struct hl_cached_span {
		uint64_t first, reach; /* the last address is their sum */
		uint64_t shift;	       /* from an address to its offset */
		struct hl_image *image;
		uint32_t tag;
	} spans[HL_RESOLVER_SPANS];
};

struct hl_error *hl_resolver_init(struct hl_resolver *resolver, struct hl_machine *machine,
				  struct hl_frames *frames) HL_MUST_USE;
void hl_resolver_deinit(struct hl_resolver *resolver);

/* Makes the addresses that follow those of this thread at this time. NULL if memory runs out. */
static inline struct hl_thread *hl_resolver_enter(struct hl_resolver *resolver, const struct hl_event *event,
						  uint32_t pid, uint32_t tid, uint16_t misc, uint64_t time)
{
	struct hl_tasks *tasks = &resolver->machine->tasks;
	struct hl_thread *thread = hl_tasks_thread(tasks, pid, tid);
	if (HL_UNLIKELY(!thread))
		return NULL;
	if (HL_UNLIKELY(thread->process->space_before_exec) &&
	    (misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER)
		hl_tasks_finish_exec(tasks, thread->process);
	resolver->process = thread->process;
	resolver->monotonic_time =
		event->attr.use_clockid && event->attr.clockid == CLOCK_MONOTONIC ? time : 0;
	return thread;
}

/* Tells the address space as it is now from all others. The lowest bit is left clear. */
static inline uint32_t hl_resolver_tag(const struct hl_resolver *resolver, uint8_t cpu_mode)
{
	/* Other modes have nothing mapped, and are never cached; no entry has their tag. */
	uint32_t version = UINT32_MAX;
	if (cpu_mode == PERF_RECORD_MISC_USER)
		version = resolver->process->version;
	else if (cpu_mode == PERF_RECORD_MISC_KERNEL)
		version = resolver->machine->host.version;
	else if (cpu_mode == PERF_RECORD_MISC_GUEST_KERNEL)
		version = resolver->machine->guest.version;
	return version << 1;
}

struct hl_location hl_resolver_locate_uncached(struct hl_resolver *resolver, uint8_t cpu_mode,
					       struct hl_addr address, struct hl_cached_span *span);

/* These two make no frames, but the images that they reach count as used. */
static inline struct hl_location hl_resolver_locate(struct hl_resolver *resolver, uint8_t cpu_mode,
						    struct hl_addr address)
{
	enum { SLOT_SHIFT = 19, TAG_STRIDE = 37 }; /* keeps a program's slots apart from the next one's */
	uint32_t tag = hl_resolver_tag(resolver, cpu_mode);
	struct hl_cached_span *span =
		&resolver->spans[((address.v >> SLOT_SHIFT) + (uint64_t)tag * TAG_STRIDE) %
				 HL_RESOLVER_SPANS];
	if (HL_LIKELY(address.v - span->first <= span->reach && span->tag == tag))
		return (struct hl_location){ span->image, { address.v + span->shift }, true };
	return hl_resolver_locate_uncached(resolver, cpu_mode, address, span);
}
void hl_resolver_visit(struct hl_resolver *resolver, const struct hl_hit *hit);

hl_frame_id hl_resolve_address(struct hl_resolver *resolver, uint8_t cpu_mode, struct hl_addr address);
/* The result lasts until the next chain. `max_stack` is 0 for no limit. */
struct hl_stack hl_resolve_chain(struct hl_resolver *resolver, struct hl_chain chain, uint32_t max_stack);
/* Fills the hit's leaf from its sample. */
void hl_resolve_leaf(struct hl_resolver *resolver, struct hl_hit *hit);
/* Then fills its stacks, which last until the next chain. */
void hl_resolve_stack(struct hl_resolver *resolver, uint32_t max_stack, struct hl_hit *hit);
