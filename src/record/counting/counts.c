#include "record/counting/counts.h"

#include <math.h>

/* Welford's method, which loses no precision to large counts that are nearly equal. */
static void add_to_mean(struct hl_mean *mean, double value)
{
	double deviation = value - mean->value;
	mean->value += deviation / (double)++mean->count;
	mean->squared_deviations += deviation * (value - mean->value);
}

double hl_mean_error(const struct hl_mean *mean)
{
	double count = (double)mean->count;
	return mean->count < 2 ? 0 : sqrt(mean->squared_deviations / (count - 1) / count);
}

void hl_summary_deinit(struct hl_summary *summary)
{
	hl_vec_deinit(&summary->events);
}

struct hl_error *hl_summary_add(struct hl_summary *summary, const struct hl_counts *counts, bool scales)
{
	HL_TRY_ALLOC(hl_vec_resize(&summary->events, counts->events.count));
	for (size_t i = 0; i < counts->events.count; i++) {
		struct hl_event_summary *event = &summary->events.items[i];
		struct hl_reading before = event->count.reading;
		struct hl_reading now = counts->events.items[i].reading;
		event->count = counts->events.items[i];
		event->count.reading =
			(struct hl_reading){ before.value + now.value, before.enabled_ns + now.enabled_ns,
					     before.running_ns + now.running_ns };
		if (!now.running_ns)
			continue;
		double sharing = scales ? (double)now.enabled_ns / (double)now.running_ns : 1;
		add_to_mean(&event->mean, (double)now.value * sharing * event->count.event->scale);
	}
	add_to_mean(&summary->elapsed_ns, (double)counts->elapsed_ns);
	summary->user_ns = counts->user_ns;
	summary->system_ns = counts->system_ns;
	return NULL;
}
