/* A sample's fields in host byte order, with every form of call chain reduced to one. */
#pragma once

#include "perfdata/record.h"
#include "perfdata/stack_end.h"

/* Innermost first. A word is a context marker, an address, or a file offset where it has an ID. */
struct hl_chain {
	const uint64_t *words;
	const struct hl_build_id *ids; /* one per word, of size 0 for an address; NULL if none has one */
	uint32_t count;
};

static inline bool hl_is_context_marker(uint64_t word)
{
	return word >= (uint64_t)PERF_CONTEXT_MAX;
}

struct hl_branch {
	uint64_t from, to;
	uint64_t flags; /* laid out as on a little-endian CPU: bit 0 is "mispredicted" */
};

struct hl_branches {
	const struct hl_branch *items; /* newest first */
	uint32_t count;
	uint64_t hardware_index; /* UINT64_MAX if absent */
};

struct hl_counter {
	uint64_t value, id, lost;
};

struct hl_counters {
	const struct hl_counter *items;
	uint32_t count;
	uint64_t time_enabled, time_running;
};

struct hl_sample_regs {
	uint64_t abi;		/* PERF_SAMPLE_REGS_ABI_*; 0 if there are no values */
	uint64_t mask;		/* perf's numbering */
	const uint64_t *values; /* one for each bit of `mask`, lowest first */
};

/* Fields that the event lacks are zero, but for `pid`, `tid` and `cpu`, which are UINT32_MAX, and
 * `period`, which is the attribute's. */
struct hl_sample {
	const struct hl_event *event;
	uint16_t misc;
	uint32_t pid, tid, cpu;
	uint64_t time, period;
	uint64_t ip;			 /* a file offset if `ip_id` is set */
	const struct hl_build_id *ip_id; /* or NULL */
	uint64_t addr, id, stream_id;

	/* The build-ID chain if there is one, or else the classic one. A deferred chain ends in its
	 * marker; the cookie is not part of it. */
	struct hl_chain chain;
	bool chain_is_deferred, ip_is_deferred;
	uint64_t cookie;
	/* The classic fields as stored, where the build-ID ones beside them gave `ip` and `chain`. */
	uint64_t classic_ip;
	struct hl_chain classic_chain;

	struct hl_counters counters;
	struct hl_branches branches;
	struct hl_sample_regs user_regs, interrupt_regs;
	struct hl_bytes raw, aux; /* in the writer's byte order */
	struct hl_bytes stack;	  /* only the part that the kernel filled; the same order */
	uint64_t weight, data_source, transaction, physical_address, cgroup;
	uint64_t data_page_size, code_page_size;
};

/* A user stack that the kernel delivered after its samples. */
struct hl_deferred_chain {
	uint32_t pid, tid;
	uint64_t cookie;
	struct hl_chain chain; /* no markers; entry 0 is the sampled user address */
};

/* Holds the arrays that cannot be borrowed from a record as they are. What it decodes lasts until its
 * next use, and no longer than the record. After the first few records it does not allocate. */
struct hl_decoder;

struct hl_error *hl_decoder_create(struct hl_decoder **out) HL_MUST_USE;
void hl_decoder_destroy(struct hl_decoder *decoder);
HL_DEFINE_OWNED(hl_decoder)

struct hl_error *hl_decode_sample(struct hl_decoder *decoder, const struct hl_record *record,
				  struct hl_sample *out) HL_MUST_USE;
struct hl_error *hl_decode_deferred_chain(struct hl_decoder *decoder, const struct hl_record *record,
					  struct hl_deferred_chain *out) HL_MUST_USE;
