/* Source files, found and read on first need. */
#pragma once

#include "annotate/annotator.h"

struct hl_source_file {
	const char *path;	/* as the debug information gives it */
	const char *clean_path; /* relative, and with no "." or "..": safe to put under a folder */
	bool was_found;
	bool is_newer;		    /* than the binary, so that its lines may not be the ones compiled */
	HL_VEC(const char *) lines; /* with no line ends, and with tabs expanded */
};

/* The file lasts as long as the annotator. One that is newer is also warned about, once. */
struct hl_error *hl_source_file_get(struct hl_annotator *annotator, struct hl_image *image, const char *path,
				    const struct hl_source_file **out) HL_MUST_USE;

/* The same with no annotator. `file` has its `path` and is otherwise zero. The caller frees its `lines`. */
struct hl_error *hl_source_file_read(const struct hl_annotate_options *options, struct hl_arena *arena,
				     struct hl_image *image, struct hl_source_file *file) HL_MUST_USE;

/* Lines count from 1. NULL if the file was not found, or is shorter. */
static inline const char *hl_source_line(const struct hl_source_file *file, uint32_t line)
{
	return line && line <= file->lines.count ? file->lines.items[line - 1] : NULL;
}
