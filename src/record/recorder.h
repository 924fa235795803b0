/* The whole of `hotline record`: runs a session, unwinds, and writes perf.data. */
#pragma once

#include "record/session.h"

/* When to go on in a new file. Zeros mean never. */
struct hl_switch_rule {
	bool on_signal;
	uint64_t size, interval_ns;
};

struct hl_recorder_options {
	struct hl_session_options session;
	const char *path;   /* "-" for standard output */
	char *const *argv;  /* the command line to keep in the file, NULL-ended */
	int compression;    /* a zstd level, or 0 */
	uint64_t max_size;  /* 0 for no limit */
	bool with_kcore;    /* `path` becomes a folder that also holds the kernel's code */
	bool names_by_time; /* append a time stamp to `path`, as switching does */
	struct hl_switch_rule switch_rule;
	uint64_t max_files; /* of those switched from; 0 for no limit */

	/* Called for each file once it is complete. May be NULL. */
	void (*wrote_file)(void *context, const char *path, uint64_t size, uint64_t samples);
	void *context;
};

struct hl_recorder_result {
	uint64_t samples, lost_samples, throttles;
	struct hl_ending ending;
};

struct hl_error *hl_recorder_run(const struct hl_recorder_options *options, struct hl_recorder_result *out)
	HL_MUST_USE;
