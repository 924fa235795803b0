/* Gives a sample its final chain: the kernel's part, then the user's from the best source that it has. */
#pragma once

#include "stream/chain_builder.h"
#include "stream/lbr.h"
#include "stream/resolver.h"
#include "stream/stream.h"

struct hl_stacks {
	const struct hl_stream_options *options;
	const struct hl_recording *recording;
	struct hl_resolver *resolver;

	/* Zero until they are needed. */
	const struct hl_arch *arch;
	struct hl_unwinder *unwinder;
	bool warned_of_arch;
	struct hl_lbr lbr;
	uint32_t lbr_size;
	struct hl_chain_builder builder;
};

void hl_stacks_deinit(struct hl_stacks *stacks);

/* Tells `hit` how it went. The new chain lasts until the next call. The resolver must be set for this sample.
 */
struct hl_error *hl_stacks_complete(struct hl_stacks *stacks, struct hl_sample *sample, struct hl_hit *hit)
	HL_MUST_USE;
