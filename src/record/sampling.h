/* What to sample, how often, and what each sample holds. Zeros are the defaults. */
#pragma once

#include <time.h>

#include "base/error.h"
#include "perfdata/recording.h"

enum {
	HL_DEFAULT_FREQUENCY = 999,
	HL_DEFAULT_DUMP_SIZE = 32 << 10,
};

#define HL_FREQUENCY_MAX UINT64_MAX

enum hl_stack_mode {
	HL_STACKS_DEFAULT, /* unwound, but for tracepoints and where branches are recorded */
	HL_STACKS_NONE,
	HL_STACKS_UNWOUND, /* from registers and a dump of the stack */
	HL_STACKS_FRAME_POINTERS,
	HL_STACKS_LBR,
};

struct hl_stack_request {
	enum hl_stack_mode mode;
	uint32_t dump_size; /* UNWOUND */
	uint16_t max_depth; /* FRAME_POINTERS */
	bool is_deferred;   /* FRAME_POINTERS: the kernel walks once, on its way back to the program */
};

/* Parses the value of --call-graph. */
struct hl_error *hl_stack_request_parse(const char *text, struct hl_stack_request *out) HL_MUST_USE;

struct hl_sampling {
	uint64_t frequency, period; /* at most one */
	struct hl_stack_request stacks;
	uint64_t extra_fields;	/* PERF_SAMPLE_ bits */
	uint64_t branch_filter; /* PERF_SAMPLE_BRANCH_ bits */
	bool has_clock;		/* if not, it is CLOCK_MONOTONIC */
	clockid_t clock;
	bool user_only, kernel_only;
	bool no_inherit;
	bool switch_events;
	bool all_cgroups;
	bool off_cpu;
	bool raw_stacks;      /* the dumps will be kept, not unwound */
	bool build_id_offset; /* ask the kernel for that form of address, where it walks the stacks */
	uint64_t ring_size;   /* in bytes, for each CPU */
};

static inline clockid_t hl_sampling_clock(const struct hl_sampling *sampling)
{
	return sampling->has_clock ? sampling->clock : CLOCK_MONOTONIC;
}
