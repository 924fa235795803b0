/* Completes stacks that are deeper than the sample's dump, from copies of the living thread's stack. */
#pragma once

#include "unwind/unwind.h"

/* All that the reconstructor knows of the outside. Times are on the samples' clock, in nanoseconds. */
struct hl_thread_access {
	uint64_t (*now)(void *context);
	/* Returns how many bytes could be copied. */
	size_t (*read)(void *context, uint32_t tid, struct hl_addr start, void *buffer, size_t size);
	/* The CPU time that a thread has used, perhaps only as of its last tick. False if it is blocked. */
	bool (*run_time)(void *context, uint32_t pid, uint32_t tid, uint64_t *ns);
	/* Sleeps, unless holding up the caller any longer than `waited_ns` would lose samples. */
	bool (*pause)(void *context, uint64_t waited_ns, uint64_t ns);
	void *context;
};

struct hl_reconstructor;

struct hl_error *hl_reconstructor_create(const struct hl_thread_access *access, struct hl_reconstructor **out)
	HL_MUST_USE;
void hl_reconstructor_destroy(struct hl_reconstructor *reconstructor);
HL_DEFINE_OWNED(hl_reconstructor)

/* As hl_unwind(). Give it a thread's samples in time order. */
void hl_reconstruct(struct hl_reconstructor *reconstructor, struct hl_unwinder *unwinder,
		    const struct hl_unwind_input *input, struct hl_unwound *out);
