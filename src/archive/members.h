/* What packing and unpacking agree on. Private to this folder. */
#pragma once

#include <fnmatch.h>
#include <stdbool.h>

#define HL_ARCHIVE_RECORDING "perf.data"
#define HL_ARCHIVE_FILES "files/"

/* Whether a recording that is a directory may hold a file of this name. */
static inline bool hl_is_recording_part(const char *name)
{
	return fnmatch("@(data|data.+([0-9])|kcore_dir/@(kcore|kallsyms|modules))", name, FNM_EXTMATCH) == 0;
}
