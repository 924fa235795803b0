#pragma once

#include <errno.h>

#include "base/error.h"

/* From archive_errno() and archive_error_string(), whose text leaves the system's cause out. libarchive
 * gives EILSEQ, EINVAL or -1 for troubles of its own. */
static inline struct hl_error *hl_archive_error(int os_error, const char *text)
{
	if (os_error > 0 && os_error != EILSEQ && os_error != EINVAL)
		return hl_error_os(os_error, "%s", text ?: "failed");
	return hl_error_new(HL_CORRUPT, "%s", text ?: "it is damaged");
}
