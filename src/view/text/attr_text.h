/* An event's attribute in perf's words. */
#pragma once

#include "base/out.h"
#include "perfdata/recording.h"

/* Each field that is not zero, as in "type: 1, size: 128", where `equals` is ": ". */
void hl_print_attr(const struct hl_event *event, const char *equals, struct hl_out *out);
/* "{a,b}" for the group that `leader` heads. */
void hl_print_group(const struct hl_recording *recording, const struct hl_event *leader, struct hl_out *out);
