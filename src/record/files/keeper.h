/* Sees to it that a live run's files are the right ones, now and whenever the recording is read: takes hold
 * of each when it is mapped, and once a frame falls in it, notes its identity and has it stored. */
#pragma once

#include "binary/images.h"
#include "perfdata/sideband.h"

struct hl_keeper;

struct hl_keeper_options {
	struct hl_recording *recording;
	bool stores_files;
	const char *store; /* NULL for the default */
	size_t max_open_files;
	const struct hl_notifier *notifier;
};

struct hl_error *hl_keeper_create(const struct hl_keeper_options *options, struct hl_keeper **out)
	HL_MUST_USE;
/* Completes the store's copies. */
void hl_keeper_destroy(struct hl_keeper *keeper);
HL_DEFINE_OWNED(hl_keeper)

/* As hl_queue_watcher.see. */
void hl_keeper_see(struct hl_keeper *keeper, struct hl_record *record, uint8_t *bytes);
/* As the live hooks first_use and found_jitdump. */
void hl_keeper_use(struct hl_keeper *keeper, const struct hl_mmap_record *mapping, struct hl_image *image);
void hl_keeper_use_jitdump(struct hl_keeper *keeper, uint32_t pid, struct hl_jitdump *dump);
/* As hl_jit_files_tend() and hl_jit_files_save(). */
void hl_keeper_tend(struct hl_keeper *keeper);
void hl_keeper_save_growing_files(struct hl_keeper *keeper);
