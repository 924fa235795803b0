/* Turns addresses into frames. This runs for every word of every chain, so a cache answers nearly all of
 * them, and the mappings are searched only for an address that is new. */
#pragma once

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

/* These two make no frames, but the images that they reach count as used. */
struct hl_location hl_resolver_locate(struct hl_resolver *resolver, uint8_t cpu_mode, struct hl_addr address);
void hl_resolver_visit(struct hl_resolver *resolver, const struct hl_hit *hit);

hl_frame_id hl_resolve_address(struct hl_resolver *resolver, uint8_t cpu_mode, struct hl_addr address);
/* The result lasts until the next chain. `max_stack` is 0 for no limit. */
struct hl_stack hl_resolve_chain(struct hl_resolver *resolver, struct hl_chain chain, uint32_t max_stack);
/* Fills the hit's leaf from its sample. */
void hl_resolve_leaf(struct hl_resolver *resolver, struct hl_hit *hit);
void hl_resolve_merged_leaf(struct hl_resolver *resolver, struct hl_frame_numberer numberer,
			    struct hl_hit *hit);
/* Then fills its stacks, which last until the next chain. */
void hl_resolve_stack(struct hl_resolver *resolver, uint32_t max_stack, struct hl_hit *hit);
