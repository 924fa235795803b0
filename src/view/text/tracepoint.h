/* A tracepoint's fields as text, by the formats that the recording holds. libtraceevent does the work,
 * and is loaded only once there is a sample to print. */
#pragma once

#include "base/out.h"
#include "stream/stream.h"

struct hl_tracepoints;

/* For one input. The stream and its frames give names to the kernel addresses that formats print. */
struct hl_error *hl_tracepoints_create(struct hl_stream *stream, const struct hl_frames *frames,
				       const struct hl_notifier *notifier, struct hl_tracepoints **out)
	HL_MUST_USE;
void hl_tracepoints_destroy(struct hl_tracepoints *tracepoints);
HL_DEFINE_OWNED(hl_tracepoints)

/* Such as `(401136) a=42 d="hello"`, escaped and with no line end. `sample` must be the stream's current
 * one. Writes nothing for another kind of event; a missing format costs one warning. */
struct hl_error *hl_tracepoints_print(struct hl_tracepoints *tracepoints, const struct hl_sample *sample,
				      struct hl_out *out) HL_MUST_USE;
/* The names of the event's own fields, with commas between them. */
struct hl_error *hl_tracepoints_print_field_names(struct hl_tracepoints *tracepoints,
						  const struct hl_event *event, struct hl_out *out)
	HL_MUST_USE;
