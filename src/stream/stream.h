/* The one chain of stages from any source of records to hits:
 *
 *	source -> merge deferred chains -> track processes -> unwind, join LBR -> frames
 *
 * One thread per stream. */
#pragma once

#include "binary/images.h"
#include "perfdata/sideband.h"
#include "stream/hit.h"
#include "unwind/unwind.h"

struct hl_machine;
struct hl_stream;

/* What a source with living processes can add. Any callback may be NULL. */
struct hl_live_hooks {
	/* A frame has fallen in a mapping for the first time. Called before `image` is used, so that it can
	 * be given the file (hl_image_attach_file) and noted in the recording. */
	void (*first_use)(void *context, const struct hl_mmap_record *mapping, struct hl_image *image);
	/* Takes the place of hl_unwind(), to go beyond the sample's stack bytes. */
	void (*unwind)(void *context, struct hl_unwinder *unwinder, const struct hl_unwind_input *input,
		       struct hl_unwound *out);
	/* A process has mapped its jitdump, which can now be given its file (hl_jitdump_attach_file). */
	void (*found_jitdump)(void *context, uint32_t pid, struct hl_jitdump *dump);
	void *context;
};

/* Pointers must outlive the stream. */
struct hl_stream_options {
	struct hl_images *images;
	struct hl_frames *frames;
	const struct hl_notifier *notifier;
	struct hl_live_hooks live;
	uint32_t max_stack; /* 0 for no limit */
	bool skip_stacks;   /* leave chains as recorded, and give only the leaf */
	bool skip_frames;   /* complete the chains, but give hits no frames: all that a recorder needs */
	bool keep_deferred_apart;
	bool stitch_lbr;
};

/* A record, after it has taken effect. It lasts until the next one. */
struct hl_item {
	const struct hl_record *record;
	const struct hl_sample *sample; /* for a sample; with its final chain */
	const struct hl_hit *hits;	/* usually one for a sample, and none for other records */
	uint32_t hit_count;
};

struct hl_stream_totals {
	uint64_t lost_samples;
	uint64_t throttles;
};

struct hl_error *hl_stream_create(struct hl_source *source, const struct hl_stream_options *options,
				  struct hl_stream **out) HL_MUST_USE;
void hl_stream_destroy(struct hl_stream *stream);
HL_DEFINE_OWNED(hl_stream)

/* Sets `*out` to the next item, or to NULL if there is none now: the end, unless the source is live and
 * has not ended. A record that cannot be decoded is damage, and ends the stream with a warning.
 * A deferred chain that is merged into its samples is not an item. */
struct hl_error *hl_stream_next(struct hl_stream *stream, const struct hl_item **out) HL_MUST_USE;

/* For those who need less than the exact address of a plain sample (perfdata/plain.h). From now on its leaf
 * is whatever frame `numberer` gives, and its item has no record. Not for a live source. */
void hl_stream_merge_leaves(struct hl_stream *stream, struct hl_frame_numberer numberer);

struct hl_recording *hl_stream_recording(const struct hl_stream *stream);
struct hl_stream_totals hl_stream_totals(const struct hl_stream *stream);

/* These answer for the time of the current item. */

/* All the tasks and mappings: see process/machine.h. */
const struct hl_machine *hl_stream_machine(const struct hl_stream *stream);
/* The frame of any exact address in `sample`'s process or the kernel: a branch's end, a data address.
 * It looks where `cpu_mode` says first, and then in the other place. HL_NO_ID if memory runs out. */
hl_frame_id hl_stream_frame(struct hl_stream *stream, const struct hl_sample *sample, uint8_t cpu_mode,
			    struct hl_addr address) HL_MUST_USE;
/* The frames of a deferred chain that was kept apart. They last until the next item. */
struct hl_error *hl_stream_deferred_stack(struct hl_stream *stream, const struct hl_record *record,
					  uint64_t *cookie, struct hl_stack *out) HL_MUST_USE;
/* As a hit's `comm`. NULL if memory runs out. */
const char *hl_stream_comm(struct hl_stream *stream, uint32_t pid, uint32_t tid);
