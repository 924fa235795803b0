/* A recording and every file that naming it needs, in one tar file compressed with zstd:
 *
 *	perf.data			the recording, or a folder with its parts
 *	files/ID/KIND/PATH		one item for the store
 */
#pragma once

#include "base/notify.h"
#include "binary/images.h"
#include "binary/store.h"

struct hl_archive_totals {
	size_t files; /* not counting the recording */
	uint64_t bytes;
};

/* Packs the recording at `recording` with the files of `images`, which must have read it. */
struct hl_error *hl_archive_pack(const char *path, const char *recording, struct hl_images *images,
				 const struct hl_notifier *notifier, struct hl_archive_totals *out)
	HL_MUST_USE;

/* Writes the recording to `recording` and adds the rest to the store. Whatever the archive says, nothing
 * else is written, and nothing that the store has is replaced. */
struct hl_error *hl_archive_unpack(const char *path, const char *recording, const struct hl_store *store,
				   const struct hl_notifier *notifier, struct hl_archive_totals *out)
	HL_MUST_USE;
