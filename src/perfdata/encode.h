/* Appends records to a buffer: the reverse of sample.h and sideband.h. */
#pragma once

#include "base/out.h"
#include "perfdata/sample.h"
#include "perfdata/sideband.h"

struct hl_encoder {
	struct hl_out *out;	      /* to memory; it remembers a failure to allocate */
	const struct hl_event *event; /* decides a sample's fields, and another record's trailer */
	bool big_endian;
};

/* Fails with HL_LIMIT, having written nothing, if the record would pass 64 KiB. */
struct hl_error *hl_encode_sample(const struct hl_encoder *encoder, const struct hl_sample *sample)
	HL_MUST_USE;
/* Writes MMAP2. */
void hl_encode_mmap(const struct hl_encoder *encoder, const struct hl_mmap_record *mmap,
		    const struct hl_sample_id *id);
void hl_encode_comm(const struct hl_encoder *encoder, const struct hl_comm_record *comm,
		    const struct hl_sample_id *id);
/* `type` is PERF_RECORD_FORK or PERF_RECORD_EXIT. */
void hl_encode_task(const struct hl_encoder *encoder, uint32_t type, uint16_t misc,
		    const struct hl_task_record *task, const struct hl_sample_id *id);
/* Any other kernel record: `body` is already in the right byte order, and is padded to 8. */
void hl_encode_other(const struct hl_encoder *encoder, uint32_t type, uint16_t misc, struct hl_bytes body,
		     const struct hl_sample_id *id);
