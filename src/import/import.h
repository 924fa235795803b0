/* Reads other tools' profiles: folded stacks, the text of `perf script`, and pprof, each plain or gzipped.
 * They become hits whose frames lie in IMPORTED images, so that nothing later tells them from a recording. */
#pragma once

#include "stream/stream.h"

struct hl_import;

struct hl_import_sink {
	struct hl_error *(*hit)(void *context, const struct hl_hit *hit);
	void *context;
};

/* Sets `*out` to NULL, having consumed nothing, if `path` is not for us to read: it may be a recording.
 * `fd` is from hl_open_input(), and stays the caller's. `path` must outlive the import, as must what
 * `options` points to. */
struct hl_error *hl_import_open(const char *path, int fd, const struct hl_stream_options *options,
				struct hl_import **out) HL_MUST_USE;
void hl_import_destroy(struct hl_import *import);
HL_DEFINE_OWNED(hl_import)

/* It gains events as they are met. */
struct hl_recording *hl_import_recording(const struct hl_import *import);

/* A line of text that cannot be read is skipped, with a warning that gives its number. It is an error only
 * when no sample can be read. */
struct hl_error *hl_import_read(struct hl_import *import, struct hl_import_sink sink) HL_MUST_USE;
