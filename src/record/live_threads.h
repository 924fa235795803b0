/* The reconstructor's view (unwind/reconstruct.h) of this machine's threads. */
#pragma once

#include "record/sampler.h"
#include "unwind/reconstruct.h"

struct hl_live_threads {
	clockid_t clock; /* of the samples */
	const struct hl_sampler *sampler;
};

/* `threads` must outlive the result. */
struct hl_thread_access hl_live_threads_access(struct hl_live_threads *threads);
