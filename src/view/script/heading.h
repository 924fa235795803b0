/* How each of `script`'s lines begins: the thread, the CPU and the time. */
#pragma once

#include "view/script/script.h"

struct hl_heading {
	const char *comm;
	uint32_t pid, tid, cpu;
	uint64_t time;
	uint32_t record_type;
	uint16_t misc;
};

/* Set the first two fields; the rest start as zeros. */
struct hl_heading_writer {
	const struct hl_script_options *options;
	const struct hl_recording *recording;

	uint64_t first_time, previous_time;
	uint64_t second; /* the latest that was shown, in nanoseconds */
	struct hl_out second_text;

	/* The start of the latest line, which the next one most likely shares, and what it was made from. */
	struct hl_out thread_text;
	struct hl_heading latest;
	unsigned latest_fields;
	bool latest_had_chain;
};

void hl_heading_writer_deinit(struct hl_heading_writer *writer);
/* Names are lined up unless a chain follows. */
void hl_heading_write(struct hl_heading_writer *writer, const struct hl_heading *heading, unsigned fields,
		      bool chain_follows, struct hl_out *out);
