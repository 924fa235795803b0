/* Keeps the files in which runtimes name their generated code: /tmp/perf-PID.map and jitdumps. These grow
 * while the program runs, and a map may not even exist until its end. So each is noted under a key of its
 * own, and copied again as it grows. */
#pragma once

#include "perfdata/sideband.h"
#include "record/files/saver.h"

struct hl_jit_files {
	struct hl_recording *recording;
	struct hl_saver *saver;
	HL_MAP(struct hl_jit_file *) files; /* private; by process and kind */
};

void hl_jit_files_deinit(struct hl_jit_files *jit);

/* A process has executable memory of its own: take hold of the /tmp that it sees. */
struct hl_error *hl_jit_files_expect_map(struct hl_jit_files *jit, uint32_t pid) HL_MUST_USE;
/* A frame has fallen in that memory. `path` is what the recording calls the map. */
struct hl_error *hl_jit_files_need_map(struct hl_jit_files *jit, uint32_t pid, const char *path) HL_MUST_USE;
/* A runtime maps its jitdump, just so that profilers learn of it. */
struct hl_error *hl_jit_files_need_dump(struct hl_jit_files *jit, const struct hl_mmap_record *mapping)
	HL_MUST_USE;

/* Copies what has grown: by any amount if `exactly`, or else by enough to be worth it. Lets go of the files
 * of processes that have ended. */
void hl_jit_files_save(struct hl_jit_files *jit, bool exactly);
