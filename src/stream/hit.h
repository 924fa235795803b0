/* A hit is a sample once its thread and frames are known: what profiles count and `script` prints. */
#pragma once

#include "perfdata/sample.h"
#include "stream/frames.h"

/* It lasts until the next one, but its strings last as long as its stream. */
struct hl_hit {
	/* With its final chain: merged, unwound and joined. Never NULL; an import fills what it knows. */
	const struct hl_sample *sample;
	/* A sample with counter values makes one hit for each, with that counter's event and increase. */
	const struct hl_event *event;
	uint64_t period;
	uint64_t repeats; /* further samples that it stands for, in an import that has merged them */

	/* Within one stream, equal strings are equal pointers. */
	const char *comm;   /* the thread's name at that time; ":TID" if it has none yet */
	const char *cgroup; /* or NULL */
	const char *trace;  /* a tracepoint's fields as text; the stream leaves it NULL */
	/* For a thread with no name yet, where its first will be stored; it may stay NULL. Else NULL. */
	const char *const *first_comm;

	hl_frame_id leaf;      /* the sampled address */
	struct hl_stack stack; /* begins with the leaf, unless it is empty as the sample has no chain */
	/* The chain alone. It differs where the chain does not begin at the sampled address: a precise event
	 * corrects that address but not the chain, and a chain may leave out the kernel. */
	struct hl_stack recorded_stack;
	enum hl_stack_end stack_end;
	/* After hl_stream_merge_leaves(), `leaf` may stand for another offset than the sampled one. */
	struct hl_file_off sampled_offset; /* if `leaf_is_merged` */
	bool leaf_is_merged;
	bool was_unwound; /* just now, from the sample's stack bytes */
};
