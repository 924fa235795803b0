/* Where a recording goes: a file, a series of files, a folder, or a pipe. */
#pragma once

#include "record/recorder.h"

struct hl_output {
	int fd;
	bool is_pipe;
	const char *path; /* of the file, to show; it changes when the file is completed */

	/* private */
	const struct hl_recorder_options *options;
	char *open_path, *old_path, *last_stamped_path;
	HL_VEC(char *) stamped_paths; /* oldest first; kept only to limit their number */
};

/* `options` must outlive the output. */
struct hl_error *hl_output_create(const struct hl_recorder_options *options, struct hl_output **out)
	HL_MUST_USE;
void hl_output_destroy(struct hl_output *output);
HL_DEFINE_OWNED(hl_output)

/* Opens a new file. One that is in its way gets ".old" added to its name. */
struct hl_error *hl_output_open(struct hl_output *output) HL_MUST_USE;
/* Closes it, and gives it its final name. */
struct hl_error *hl_output_complete(struct hl_output *output) HL_MUST_USE;
/* Undoes hl_output_open(), for a run that never began. */
void hl_output_discard(struct hl_output *output);
