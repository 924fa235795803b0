/* Reading the small files and folders of /proc, sysfs and tracefs into an arena. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"

struct hl_folder_names {
	HL_VEC(const char *) names; /* borrowed from an arena */
};

/* The sorted entries of `folder` that match a shell pattern. A missing folder has none. */
struct hl_error *hl_folder_list(struct hl_arena *arena, const char *folder, const char *pattern,
				struct hl_folder_names *out) HL_MUST_USE;
/* The text of a file, less the white space at its end; NULL if it cannot be read. */
const char *hl_folder_text(struct hl_arena *arena, const char *path_format, ...) HL_PRINTF(2, 3);
