#include "view/text/count_ratios.h"

#include "base/clock.h"
#include "perfdata/attr.h"

/* A cache event's config is its cache, then its operation (0 for loads), then whether it counts misses. */
#define LOAD_MISSES(cache, unit)                                                                       \
	{                                                                                              \
		PERF_TYPE_HW_CACHE, (cache) | PERF_COUNT_HW_CACHE_RESULT_MISS << 16, cache, unit, true \
	}

static const struct relation {
	uint32_t type, config, base_config;
	const char *unit;
	bool is_percent;
} relations[] = {
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CPU_CYCLES, "insn per cycle" },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
	  "of all branches", true },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, PERF_COUNT_HW_CACHE_REFERENCES, "of all cache refs",
	  true },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, PERF_COUNT_HW_CPU_CYCLES,
	  "frontend cycles idle", true },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND, PERF_COUNT_HW_CPU_CYCLES,
	  "backend cycles idle", true },
	LOAD_MISSES(PERF_COUNT_HW_CACHE_L1D, "of all L1-dcache accesses"),
	LOAD_MISSES(PERF_COUNT_HW_CACHE_L1I, "of all L1-icache accesses"),
	LOAD_MISSES(PERF_COUNT_HW_CACHE_LL, "of all LL-cache accesses"),
	LOAD_MISSES(PERF_COUNT_HW_CACHE_DTLB, "of all dTLB cache accesses"),
	LOAD_MISSES(PERF_COUNT_HW_CACHE_ITLB, "of all iTLB cache accesses"),
};

bool hl_is_clock_event(const struct hl_selected_event *event)
{
	return !event->tool && hl_attr_is_clock(&event->attr);
}

/* The count of the event that is `attr`'s but for the low half of its config; the high half is the kind of
 * core. 0 if there is none. */
static double related_count(const struct hl_summary *summary, const struct perf_event_attr *attr,
			    uint32_t config)
{
	hl_vec_foreach (other, &summary->events) {
		const struct perf_event_attr *found = &other->count.event->attr;
		if (!other->count.event->tool && found->type == attr->type &&
		    found->config == (attr->config >> 32 << 32 | config) &&
		    found->exclude_user == attr->exclude_user &&
		    found->exclude_kernel == attr->exclude_kernel)
			return other->mean.value;
	}
	return 0;
}

static double cpu_time_ns(const struct hl_summary *summary)
{
	hl_vec_foreach (event, &summary->events) {
		if (hl_is_clock_event(event->count.event))
			return event->mean.value;
	}
	return 0;
}

static struct hl_ratio rate(double per_second)
{
	static const char *const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	size_t unit = 0;
	for (; per_second >= 1000 && unit + 1 < HL_COUNT_OF(units); unit++)
		per_second /= 1000;
	return (struct hl_ratio){ per_second, units[unit], 3 };
}

struct hl_ratio hl_ratio_of(const struct hl_summary *summary, const struct hl_event_summary *event)
{
	static const struct hl_ratio none;
	const struct hl_selected_event *selected = event->count.event;
	const struct perf_event_attr *attr = &selected->attr;
	double value = event->mean.value;
	if (!event->mean.count || *selected->unit)
		return none;
	if (hl_is_clock_event(selected))
		return (struct hl_ratio){ value / summary->elapsed_ns.value, "CPUs utilized", 3 };

	for (const struct relation *relation = relations; relation < relations + HL_COUNT_OF(relations);
	     relation++) {
		if (relation->type != attr->type || relation->config != (uint32_t)attr->config)
			continue;
		double base = related_count(summary, attr, relation->base_config) /
			      (relation->is_percent ? 100 : 1);
		return base > 0 ? (struct hl_ratio){ value / base, relation->unit, 2, relation->is_percent }
				: none;
	}
	double cpu_ns = cpu_time_ns(summary);
	if (cpu_ns <= 0)
		return none;
	if (attr->type == PERF_TYPE_HARDWARE && (uint32_t)attr->config == PERF_COUNT_HW_CPU_CYCLES)
		return (struct hl_ratio){ value / cpu_ns, "GHz", 3 };
	return rate(value / cpu_ns * HL_NS_PER_SECOND);
}
