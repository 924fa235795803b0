#include "view/text/stats.h"

#include <inttypes.h>

#include "base/text.h"

struct hl_event_stats {
	uint64_t samples, lost_samples;
};

void hl_stats_deinit(struct hl_stats *stats)
{
	hl_vec_deinit(&stats->by_event);
}

static struct hl_event_stats *stats_of(struct hl_stats *stats, const struct hl_event *event)
{
	if (event->index >= stats->by_event.count &&
	    !hl_vec_resize(&stats->by_event, (size_t)event->index + 1))
		return NULL;
	return &stats->by_event.items[event->index];
}

struct hl_error *hl_stats_add(struct hl_stats *stats, const struct hl_item *item)
{
	const struct hl_record *record = item->record;
	struct hl_event_stats *of_event;
	stats->total++;
	stats->by_type[hl_record_type_name(record->type) ? record->type : 0]++;
	for (uint32_t i = 0; i < item->hit_count; i++) {
		HL_TRY_ALLOC(of_event = stats_of(stats, item->hits[i].event));
		of_event->samples++;
	}
	if (record->type == PERF_RECORD_LOST_SAMPLES) {
		struct hl_lost_record lost;
		HL_TRY(hl_decode_lost(record, &lost));
		HL_TRY_ALLOC(of_event = stats_of(stats, record->event));
		of_event->lost_samples += lost.count;
	}
	return NULL;
}

/* `total` is 0 to leave the share out. */
static void print_count(const char *name, uint64_t count, uint64_t total, struct hl_out *out)
{
	if (!count)
		return;
	hl_out_printf(out, "%16s events: %10" PRIu64, name, count);
	if (total)
		hl_out_printf(out, "  (%4.1f%%)", 100.0 * (double)count / (double)total);
	hl_out_char(out, '\n');
}

void hl_stats_print(const struct hl_stats *stats, const struct hl_recording *recording, struct hl_out *out)
{
	hl_out_str(out, "\nAggregated stats:\n");
	print_count("TOTAL", stats->total, 0, out);
	for (uint32_t type = 1; type < HL_COUNT_OF(stats->by_type); type++)
		print_count(hl_record_type_name(type), stats->by_type[type], stats->total, out);
	print_count("UNKNOWN", stats->by_type[0], stats->total, out);

	for (size_t i = 0; i < stats->by_event.count; i++) {
		const struct hl_event_stats *of_event = &stats->by_event.items[i];
		if (!of_event->samples && !of_event->lost_samples)
			continue;
		hl_out_text(out, recording->events.items[i]->name);
		hl_out_str(out, " stats:\n");
		print_count("SAMPLE", of_event->samples, 0, out);
		print_count("LOST_SAMPLES", of_event->lost_samples, 0, out);
	}
}
