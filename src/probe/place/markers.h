/* SDT markers: places that a program names itself, through <sys/sdt.h>. */
#pragma once

#include "probe/site.h"

/* Appends the site of each marker that matches the two patterns. There may be none. */
struct hl_error *hl_markers_find(struct hl_probe_target *target, const char *provider, const char *name,
				 struct hl_sites *out) HL_MUST_USE;
/* The kernel raises a semaphore in the first writable mapping of its page of the file. Some linkers let an
 * earlier segment end in that page, and then it raises the wrong copy while the program starts. */
bool hl_marker_has_shadowed_semaphore(const struct hl_probe_target *target, const struct hl_site *site);
