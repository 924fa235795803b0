/* Registers and stack bytes in, addresses out. The unwinder does no I/O of its own. */
#pragma once

#include "arch/arch.h"
#include "binary/image.h"
#include "perfdata/sample.h"

/* Where the code at an address came from. `image` is NULL if nothing is mapped there. */
struct hl_code_place {
	struct hl_image *image;
	struct hl_file_off offset;
};

/* More of a thread's stack, copied at another moment than the sample. */
struct hl_stack_copy {
	struct hl_addr start;
	struct hl_bytes bytes;
};

struct hl_unwind_input {
	const struct hl_arch *arch; /* the recording's; `regs.abi` may select its 32-bit twin */
	bool big_endian;
	struct hl_sample_regs regs;
	struct hl_bytes stack; /* from the stack pointer up */
	/* Optional. It is used where `stack` ends, provided that the return addresses in both agree. A stack
	 * that it completes is HL_STACK_RECONSTRUCTED. */
	struct hl_stack_copy beyond;
	uint32_t pid, tid;
	uint64_t time;

	struct hl_code_place (*locate)(void *context, struct hl_addr address);
	void *context;
};

/* Innermost first and unadjusted, as a chain stores them: PERF_CONTEXT_USER comes first, and again before
 * each other address that is exact and not a return address. It lasts until the unwinder's next use. */
struct hl_unwound {
	struct hl_chain chain;
	enum hl_stack_end end;
};

/* Holds the cache of rules. One thread per unwinder. */
struct hl_unwinder;

struct hl_error *hl_unwinder_create(struct hl_unwinder **out) HL_MUST_USE;
void hl_unwinder_destroy(struct hl_unwinder *unwinder);
HL_DEFINE_OWNED(hl_unwinder)

/* The sample's stack pointer, or 0 if it has none. */
struct hl_addr hl_unwind_stack_pointer(const struct hl_unwind_input *input);

void hl_unwind(struct hl_unwinder *unwinder, const struct hl_unwind_input *input, struct hl_unwound *out);

/* The caller of the sampled function, if the kernel's frame-pointer walk must have skipped it because
 * that function has no frame there. It needs only the registers or stack bytes that the rule uses. */
bool hl_unwind_skipped_caller(struct hl_unwinder *unwinder, const struct hl_unwind_input *input,
			      struct hl_addr sampled, struct hl_addr *caller);
