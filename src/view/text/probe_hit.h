/* Corrects libtraceevent's text for a probe's hit. The library knows nothing of our hints (probe/hint.h),
 * shows s8 and s16 without their sign, and shows zeros for the elements of an array. */
#pragma once

#include "base/cursor.h"
#include "base/out.h"

struct tep_event;

/* Writes `text`, escaped, and destroys it. That of another kind of tracepoint is written as it is. */
void hl_probe_hit_write(struct hl_out *out, char *text, const struct tep_event *format, struct hl_cursor raw);
