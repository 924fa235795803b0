#include "record/counting/defaults.h"

#include "record/kernel.h"

static struct hl_error *add_if_present(struct hl_selection *selection, const char *name, uint64_t config)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE, .config = config, .exclude_kernel = 1, .exclude_hv = 1
	};
	return hl_kernel_try(&hl_linux, attr) ? NULL : hl_selection_add(selection, name);
}

struct hl_error *hl_select_usual_counts(struct hl_selection *selection, bool of_cpus)
{
	HL_TRY(hl_selection_add(selection, of_cpus ? "cpu-clock" : "task-clock"));
	HL_TRY(hl_selection_add(selection, "context-switches,cpu-migrations,page-faults,cycles"));
	HL_TRY(add_if_present(selection, "stalled-cycles-frontend", PERF_COUNT_HW_STALLED_CYCLES_FRONTEND));
	HL_TRY(add_if_present(selection, "stalled-cycles-backend", PERF_COUNT_HW_STALLED_CYCLES_BACKEND));
	return hl_selection_add(selection, "instructions,branches,branch-misses");
}

struct hl_error *hl_select_cache_counts(struct hl_selection *selection, uint64_t level)
{
	static const char *const levels[] = {
		"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
		("L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,"
		 "iTLB-loads,iTLB-load-misses"),
		"L1-dcache-prefetches,L1-dcache-prefetch-misses",
	};
	for (size_t i = 0; i < HL_MIN(level, HL_COUNT_OF(levels)); i++)
		HL_TRY(hl_selection_add(selection, levels[i]));
	return NULL;
}
