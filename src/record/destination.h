/* Where a recording goes: a file, a series of files, a folder, or a pipe. */
#pragma once

#include "record/recorder.h"

struct hl_destination {
	int fd;
	bool is_pipe;
	const char *path; /* of the file, to show; it changes when the file is completed */

	/* private */
	const struct hl_recorder_options *options;
	char *open_path, *old_path, *last_stamped_path;
	uint64_t last_stamp;
	HL_VEC(char *) stamped_paths; /* oldest first; kept only to limit their number */
};

/* `options` must outlive the result. */
struct hl_error *hl_destination_create(const struct hl_recorder_options *options, struct hl_destination **out)
	HL_MUST_USE;
void hl_destination_destroy(struct hl_destination *destination);
HL_DEFINE_OWNED(hl_destination)

/* Opens a new file. One that is in its way gets ".old" added to its name. */
struct hl_error *hl_destination_open(struct hl_destination *destination) HL_MUST_USE;
/* Closes it, and gives it its final name. */
struct hl_error *hl_destination_complete(struct hl_destination *destination) HL_MUST_USE;
/* Undoes hl_destination_open(), for a run that never began. */
void hl_destination_discard(struct hl_destination *destination);
