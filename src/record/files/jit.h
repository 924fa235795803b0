/* Keeps the files in which runtimes name their generated code: /tmp/perf-PID.map and jitdumps. These grow
 * while the program runs, and a map may not even exist until its end. So each is noted under a key of its
 * own, and copied again as it grows. */
#pragma once

#include "binary/images.h"
#include "perfdata/sideband.h"
#include "record/files/saver.h"

struct hl_jit_files {
	struct hl_recording *recording;
	struct hl_saver *saver;		    /* NULL if nothing is stored */
	HL_MAP(struct hl_jit_file *) files; /* private; by process and kind */
};

void hl_jit_files_deinit(struct hl_jit_files *jit);

/* A process has executable memory of its own: take hold of the /tmp that it sees. */
struct hl_error *hl_jit_files_expect_map(struct hl_jit_files *jit, uint32_t pid) HL_MUST_USE;
/* A frame has fallen in that memory. `image` is given the map, now or once it appears. */
struct hl_error *hl_jit_files_use_map(struct hl_jit_files *jit, uint32_t pid, struct hl_image *image)
	HL_MUST_USE;
/* A runtime maps its jitdump, just so that profilers learn of it. */
struct hl_error *hl_jit_files_hold_dump(struct hl_jit_files *jit, const struct hl_mmap_record *mapping)
	HL_MUST_USE;
struct hl_error *hl_jit_files_use_dump(struct hl_jit_files *jit, uint32_t pid, struct hl_jitdump *dump)
	HL_MUST_USE;

/* For every second or so: looks for maps that have appeared, copies the files that have grown by enough to
 * be worth it, and lets go of those whose process has ended. */
struct hl_error *hl_jit_files_tend(struct hl_jit_files *jit) HL_MUST_USE;
/* Copies every file that has changed at all. It touches no image. */
void hl_jit_files_save(struct hl_jit_files *jit);
