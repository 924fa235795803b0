/* Which hits a command looks at. */
#pragma once

#include "profile/names.h"
#include "stream/hit.h"

/* Each is as typed, or NULL to let everything pass. Lists are separated by commas. */
struct hl_filter_spec {
	const char *comms, *pids, *tids;
	const char *cpus;  /* "0,2-3" */
	const char *times; /* "START,END" in seconds; either may be empty; several, separated by spaces */
	const char *dsos, *symbols; /* of the sampled address */
	bool only_running, only_waiting;
};

static inline bool hl_filter_spec_narrows(const struct hl_filter_spec *spec)
{
	return spec->comms || spec->pids || spec->tids || spec->cpus || spec->times || spec->dsos ||
	       spec->symbols || spec->only_running || spec->only_waiting;
}

struct hl_filter;

/* `names` must outlive the filter. */
struct hl_error *hl_filter_create(const struct hl_filter_spec *spec, struct hl_names *names,
				  struct hl_filter **out) HL_MUST_USE;
void hl_filter_destroy(struct hl_filter *filter);
HL_DEFINE_OWNED(hl_filter)

bool hl_filter_passes_all(const struct hl_filter *filter);

enum hl_verdict {
	HL_HIT_KEPT,
	HL_HIT_DROPPED, /* not shown, but still part of the total that shares refer to */
	HL_HIT_IGNORED, /* as if it had not been recorded */
};

/* Call before each input's hits. */
struct hl_error *hl_filter_begin_input(struct hl_filter *filter, const struct hl_recording *recording)
	HL_MUST_USE;
struct hl_error *hl_filter_judge(struct hl_filter *filter, const struct hl_hit *hit, enum hl_verdict *out)
	HL_MUST_USE;
