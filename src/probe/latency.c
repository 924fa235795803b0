/* A return is paired with its call by thread and stack pointer, not by nesting: longjmp leaves calls that
 * never return, and the kernel drops returns past a depth of 64. */
#include "probe/latency.h"

#include "base/folder.h"
#include "base/text.h"

#define STACK_FIELD "stack"

struct hl_latency_event {
	uint64_t id;
	uint32_t function;
	bool is_return;
	uint64_t stack_offset; /* in the raw data */
};

void hl_latency_deinit(struct hl_latency *latency)
{
	hl_vec_deinit(&latency->functions);
	hl_vec_deinit(&latency->events);
	hl_map_deinit(&latency->started);
}

struct hl_error *hl_latency_plan(struct hl_probe_plan *plan, const struct hl_probe_spec *spec)
{
	if (spec->place.kind != HL_PLACE_ENTRY || spec->argument_count)
		return hl_error_new(HL_USAGE, "--latency takes a function's name alone");
	struct hl_argument_spec stack = { STACK_FIELD, "$stack", "x64" };
	struct hl_probe_spec edge = *spec;
	edge.arguments = &stack;
	edge.argument_count = 1;
	plan->no_inlines = true;
	HL_TRY(hl_probe_plan_add(plan, &edge));
	edge.place.kind = HL_PLACE_RETURN;
	return hl_probe_plan_add(plan, &edge);
}

static struct hl_error *find_stack_offset(const struct hl_selection *selection,
					  const struct hl_selected_event *event, uint64_t *out)
{
	static const char before_offset[] = " " STACK_FIELD ";\toffset:";
	HL_CLEANUP(hl_arena_deinit) struct hl_arena arena = { 0 };
	const char *format = hl_folder_text(&arena, "%s/events/%s/%s/format", selection->tracefs,
					    event->trace_system, event->trace_name);
	const char *field = format ? strstr(format, before_offset) : NULL;
	if (!field)
		return hl_error_new(HL_CORRUPT, "cannot read the format of %s", event->name);
	*out = strtoull(field + strlen(before_offset), NULL, 10);
	return NULL;
}

/* Each probe's entry events are planned first, and then its return events in the same order. */
struct hl_error *hl_latency_init(struct hl_latency *latency, const struct hl_temporary_probes *probes)
{
	const struct hl_probe_plan *plan = probes->plan;
	const struct hl_arch *arch = plan->target->arch;
	latency->popped_by_return = hl_arch_has_link_register(arch) ? 0 : arch->word_size;
	uint32_t returns = 0;
	for (size_t i = 0; i < plan->events.count; i++) {
		const struct hl_selected_event *selected = &probes->selection.events.items[i];
		struct hl_latency_event event = { selected->attr.config,
						  .is_return = plan->events.items[i].is_return };
		event.function = event.is_return ? returns++ : (uint32_t)latency->functions.count;
		HL_TRY(find_stack_offset(&probes->selection, selected, &event.stack_offset));
		HL_TRY_ALLOC(hl_vec_push(&latency->events, event));
		struct hl_function_latency function = { plan->events.items[i].name,
							.shortest_ns = UINT64_MAX };
		HL_TRY_ALLOC(event.is_return || hl_vec_push(&latency->functions, function));
	}
	return NULL;
}

static void count_duration(struct hl_function_latency *function, uint64_t duration)
{
	function->returns++;
	function->total_ns += duration;
	function->shortest_ns = HL_MIN(function->shortest_ns, duration);
	function->longest_ns = HL_MAX(function->longest_ns, duration);
	function->buckets[63 - __builtin_clzll(duration | 1)]++;
}

struct hl_error *hl_latency_add(struct hl_latency *latency, const struct hl_hit *hit)
{
	const struct hl_sample *sample = hit->sample;
	const struct hl_latency_event *event = NULL;
	hl_vec_foreach (candidate, &latency->events)
		if (candidate->id == hit->event->attr.config)
			event = candidate;
	if (!event || sample->raw.size < event->stack_offset + sizeof(uint64_t))
		return NULL;
	struct hl_function_latency *function = &latency->functions.items[event->function];
	uint64_t stack = hl_load_u64(sample->raw.data + event->stack_offset, HL_HOST_BIG_ENDIAN);
	if (event->is_return)
		stack -= latency->popped_by_return;
	uint64_t key = hl_hash_u64(stack) ^ hl_pair_key(sample->tid, event->function);

	uint64_t *start = event->is_return ? hl_map_find(&latency->started, key)
					   : hl_map_insert(&latency->started, key);
	if (!event->is_return) {
		HL_TRY_ALLOC(start);
		*start = sample->time;
		function->calls++;
	} else if (start) {
		count_duration(function, sample->time - *start);
		hl_map_remove(&latency->started, key);
	}
	return NULL;
}
