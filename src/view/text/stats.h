/* --stats: how many records of each type a recording has, and how many samples each event. */
#pragma once

#include "base/out.h"
#include "stream/stream.h"

/* Zero-initialised is empty. */
struct hl_stats {
	uint64_t total;
	uint64_t by_type[HL_RECORD_SCHEDSTAT_DOMAIN + 1]; /* the first stands for all unknown types */
	HL_VEC(struct hl_event_stats) by_event;
};

void hl_stats_deinit(struct hl_stats *stats);
struct hl_error *hl_stats_add(struct hl_stats *stats, const struct hl_item *item) HL_MUST_USE;
void hl_stats_print(const struct hl_stats *stats, const struct hl_recording *recording, struct hl_out *out);
