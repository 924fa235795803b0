#include "record/perf/plan.h"

#include <inttypes.h>

#include "arch/arch.h"
#include "base/text.h"
#include "perfdata/attr.h"

/* Enough of the stack to hold the return address of a function that has made no frame. */
enum { LEAF_DUMP_SIZE = 512 };

#define TRAILER_FIELDS                                                                                   \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | \
	 PERF_SAMPLE_IDENTIFIER)
#define BUILD_ID_FIELDS (HL_SAMPLE_BUILD_ID_OFFSET | HL_SAMPLE_CALLCHAIN_BUILD_ID_OFFSET)

struct planner {
	const struct hl_sampler_setup *setup;
	const struct hl_sampling *sampling;
	struct hl_plan *plan;
	struct hl_stack_request stacks;
	uint64_t frequency;
	bool may_see_kernel, can_defer, kernel_gives_build_ids;
};

static const struct perf_event_attr dummy_attr = {
	.type = PERF_TYPE_SOFTWARE,
	.config = PERF_COUNT_SW_DUMMY,
	.exclude_kernel = 1,
	.exclude_hv = 1,
	.exclude_callchain_kernel = 1,
};

static void choose_frequency(struct planner *planner)
{
	uint64_t asked = planner->sampling->frequency;
	uint64_t most = (uint64_t)hl_kernel_setting("perf_event_max_sample_rate", HL_DEFAULT_FREQUENCY);
	planner->frequency = HL_MIN(asked ? asked : HL_DEFAULT_FREQUENCY, most);
	if (asked > most && asked != HL_FREQUENCY_MAX)
		hl_warn(planner->setup->notifier,
			"sampling at %" PRIu64 " Hz, the most that kernel.perf_event_max_sample_rate allows",
			most);
}

/* The kernel knows only the frames that it finds itself, so where we unwind, we convert. */
static void choose_address_form(struct planner *planner)
{
	struct perf_event_attr attr = dummy_attr;
	attr.sample_type = BUILD_ID_FIELDS;
	if (planner->stacks.mode == HL_STACKS_UNWOUND || planner->stacks.mode == HL_STACKS_LBR)
		hl_warn(planner->setup->notifier, "the kernel walks only frame pointers, so hotline converts "
						  "the addresses to build ID + offset itself");
	else if (hl_kernel_try(planner->setup->kernel, attr))
		hl_warn(planner->setup->notifier, "this kernel cannot give build ID + offset, so hotline "
						  "converts the addresses itself");
	else
		planner->kernel_gives_build_ids = true;
}

static void learn_about_kernel(struct planner *planner)
{
	const struct hl_kernel *kernel = planner->setup->kernel;
	int os_error;
	planner->may_see_kernel = hl_kernel_access(kernel, &os_error) == HL_ACCESS_KERNEL;
	choose_frequency(planner);
	if (planner->sampling->build_id_offset)
		choose_address_form(planner);

	struct perf_event_attr deferring = dummy_attr;
	hl_attr_set_flag(&deferring, HL_ATTR_DEFER_OUTPUT, true);
	planner->can_defer = !hl_kernel_try(kernel, deferring);
	if (planner->stacks.is_deferred && !planner->can_defer)
		hl_warn(planner->setup->notifier, "this kernel cannot defer call chains (that needs Linux "
						  "6.19), so it walks them at once");
}

static void set_common(const struct planner *planner, struct perf_event_attr *attr)
{
	const struct hl_sampler_setup *setup = planner->setup;
	bool is_of_tasks = setup->target->kind == HL_TARGET_COMMAND || setup->target->kind == HL_TARGET_TASKS;
	attr->size = sizeof *attr;
	attr->sample_id_all = 1;
	attr->inherit = is_of_tasks && !planner->sampling->no_inherit;
	attr->disabled = 1;
	attr->enable_on_exec = setup->target->kind == HL_TARGET_COMMAND && !setup->is_delayed;
	attr->use_clockid = 1;
	attr->clockid = hl_sampling_clock(planner->sampling);
	attr->read_format = PERF_FORMAT_ID | PERF_FORMAT_LOST;
	attr->sample_type |= PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			     (is_of_tasks ? 0 : PERF_SAMPLE_CPU);
}

static void set_rate(const struct planner *planner, struct perf_event_attr *attr)
{
	const struct hl_sampling *sampling = planner->sampling;
	bool samples_every_hit = attr->type == PERF_TYPE_TRACEPOINT || attr->type == PERF_TYPE_BREAKPOINT;
	if (!attr->sample_period) {
		attr->freq = sampling->frequency || (!sampling->period && !samples_every_hit);
		attr->sample_period = attr->freq ? planner->frequency : HL_MAX(sampling->period, 1);
	}
	/* Given a fixed period and this field, the kernel would sample every software event. */
	if (attr->freq || attr->sample_period == 1)
		attr->sample_type |= PERF_SAMPLE_PERIOD;
}

static void ask_for_dump(struct perf_event_attr *attr, uint32_t size)
{
	attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
	attr->sample_regs_user = hl_arch_host()->unwind_regs;
	attr->sample_stack_user = size;
}

static void set_stacks(const struct planner *planner, const struct hl_stack_request *stacks,
		       struct perf_event_attr *attr)
{
	if (stacks->mode == HL_STACKS_NONE)
		return;
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->exclude_callchain_kernel = attr->exclude_kernel;
	if (stacks->mode == HL_STACKS_LBR) {
		attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr->branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK |
					   PERF_SAMPLE_BRANCH_NO_CYCLES | PERF_SAMPLE_BRANCH_NO_FLAGS |
					   PERF_SAMPLE_BRANCH_HW_INDEX;
	} else if (stacks->mode == HL_STACKS_UNWOUND && hl_arch_host()) {
		attr->exclude_callchain_user = 1;
		ask_for_dump(attr, stacks->dump_size ? stacks->dump_size : HL_DEFAULT_DUMP_SIZE);
	} else {
		if (!attr->sample_max_stack)
			attr->sample_max_stack = stacks->max_depth;
		hl_attr_set_flag(attr, HL_ATTR_DEFER_CALLCHAIN, stacks->is_deferred && planner->can_defer);
		if (hl_arch_host() && !planner->sampling->raw_stacks && !planner->kernel_gives_build_ids)
			ask_for_dump(attr, LEAF_DUMP_SIZE);
	}
}

static void use_build_id_fields(const struct planner *planner, struct perf_event_attr *attr)
{
	bool has_chain = attr->sample_type & PERF_SAMPLE_CALLCHAIN;
	if (attr->sample_type & (PERF_SAMPLE_STACK_USER | PERF_SAMPLE_BRANCH_STACK))
		return;
	attr->sample_type &= ~(uint64_t)(PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN);
	attr->sample_type |= has_chain ? BUILD_ID_FIELDS : HL_SAMPLE_BUILD_ID_OFFSET;
	/* Only on its way back to the program can the kernel wait for a file's header. */
	hl_attr_set_flag(attr, HL_ATTR_DEFER_CALLCHAIN,
			 planner->can_defer && (has_chain || !attr->exclude_user));
}

static void set_fields(const struct planner *planner, struct perf_event_attr *attr)
{
	const struct hl_sampling *sampling = planner->sampling;
	attr->sample_type |= PERF_SAMPLE_IP | sampling->extra_fields;
	if (attr->type == PERF_TYPE_TRACEPOINT)
		attr->sample_type |= PERF_SAMPLE_RAW | PERF_SAMPLE_CPU;
	if (sampling->all_cgroups)
		attr->sample_type |= PERF_SAMPLE_CGROUP;
	if (!attr->branch_sample_type)
		attr->branch_sample_type = sampling->branch_filter;
	if (attr->branch_sample_type)
		attr->sample_type |= PERF_SAMPLE_BRANCH_STACK;
}

/* Returns whether the event was narrowed to user mode without being asked. */
static bool set_privilege(const struct planner *planner, struct hl_planned_event *planned)
{
	bool must_narrow = !planner->may_see_kernel && !planned->wishes.has_privilege;
	if (planner->sampling->kernel_only) {
		planned->attr.exclude_kernel = 0;
		planned->attr.exclude_user = 1;
		return false;
	}
	if (planner->sampling->user_only || must_narrow) {
		planned->attr.exclude_user = 0;
		planned->attr.exclude_kernel = 1;
		planned->attr.exclude_hv |= must_narrow;
	}
	return must_narrow;
}

static bool is_cycles_without_counters(const struct planner *planner,
				       const struct hl_selected_event *selected)
{
	const struct perf_event_attr *attr = &selected->attr;
	struct perf_event_attr trial = { .sample_period = 1000000, .exclude_kernel = 1 };
	return attr->type == PERF_TYPE_HARDWARE && attr->config == PERF_COUNT_HW_CPU_CYCLES &&
	       !planner->sampling->branch_filter && planner->stacks.mode != HL_STACKS_LBR &&
	       hl_kernel_try(planner->setup->kernel, trial);
}

static const char *fall_back_to_clock(const struct planner *planner, struct perf_event_attr *attr)
{
	hl_warn(planner->setup->notifier, "there are no hardware counters here, so the event is cpu-clock");
	attr->type = PERF_TYPE_SOFTWARE;
	attr->config = PERF_COUNT_SW_CPU_CLOCK;
	attr->precise_ip = 0;
	if (attr->exclude_kernel != attr->exclude_user)
		return attr->exclude_kernel ? "cpu-clock:u" : "cpu-clock:k";
	return "cpu-clock";
}

static struct hl_error *stacks_of(const struct planner *planner, const struct hl_selected_event *selected,
				  struct hl_stack_request *out)
{
	const struct hl_event_wishes *wishes = &selected->wishes;
	*out = planner->stacks;
	/* A tracepoint can fire a million times a second, and its fields are usually what is wanted. */
	if (selected->trace_system && planner->sampling->stacks.mode == HL_STACKS_DEFAULT)
		out->mode = HL_STACKS_NONE;
	if (wishes->call_graph)
		HL_TRY(hl_stack_request_parse(wishes->call_graph, out));
	if (wishes->stack_size)
		out->dump_size = HL_ALIGN_UP(wishes->stack_size, sizeof(uint64_t));
	return NULL;
}

/* With `S`, only a group's leader samples, and its samples carry every member's count. */
static void set_group(const struct planner *planner, const struct hl_selected_event *selected,
		      struct perf_event_attr *attr)
{
	const struct hl_selected_event *leader = &planner->setup->selection->events.items[selected->leader];
	if (leader != selected)
		attr->disabled = attr->enable_on_exec = 0;
	if (!leader->wishes.sample_read && !selected->wishes.sample_read)
		return;
	attr->sample_type |= PERF_SAMPLE_READ;
	attr->read_format = PERF_FORMAT_ID | (leader->group_size > 1 ? PERF_FORMAT_GROUP : 0);
	if (leader != selected && leader->wishes.sample_read)
		attr->sample_period = attr->freq = 0;
}

static struct hl_error *add_sampled(struct planner *planner, const struct hl_selected_event *selected)
{
	if (selected->wishes.overwrite == HL_TERM_ON)
		return hl_error_new(HL_USAGE, "%s: the term `overwrite` is not supported", selected->name);
	struct hl_stack_request stacks;
	HL_TRY(stacks_of(planner, selected, &stacks));
	HL_TRY_ALLOC(
		hl_vec_push(&planner->plan->events, (struct hl_planned_event){ .attr = selected->attr,
									       .wishes = selected->wishes,
									       .leader = selected->leader,
									       .filter = selected->filter }));
	struct hl_planned_event *planned = &hl_vec_last(&planner->plan->events);
	struct perf_event_attr *attr = &planned->attr;
	if (selected->cpus)
		HL_TRY(hl_cpus_parse(selected->cpus, &planned->cpus));

	const char *name = is_cycles_without_counters(planner, selected) ? fall_back_to_clock(planner, attr)
									 : selected->name;
	bool was_narrowed = set_privilege(planner, planned);
	set_common(planner, attr);
	set_rate(planner, attr);
	set_fields(planner, attr);
	set_stacks(planner, &stacks, attr);
	set_group(planner, selected, attr);
	if (selected->wishes.inherit != HL_TERM_UNSET)
		attr->inherit = selected->wishes.inherit == HL_TERM_ON;
	if (planner->kernel_gives_build_ids)
		use_build_id_fields(planner, attr);

	HL_AUTO_FREE char *full_name =
		hl_format("%s%s", name, was_narrowed ? hl_user_mode_suffix(selected, name) : "");
	HL_TRY_ALLOC(full_name);
	return hl_recording_add_event(planner->setup->recording, attr, full_name, &planned->event);
}

static struct hl_error *add_unselected(struct planner *planner, enum hl_event_role role,
				       const struct perf_event_attr *attr, struct hl_event *event)
{
	struct hl_plan *plan = planner->plan;
	struct hl_planned_event planned = { role, *attr, event, .leader = plan->events.count };
	HL_TRY_ALLOC(hl_vec_push(&plan->events, planned));
	return NULL;
}

/* One sample for each switch; waits.c gives it the length of the wait that follows. */
static struct hl_error *add_waiting(struct planner *planner)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_CONTEXT_SWITCHES,
					.sample_period = 1,
					.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD };
	if (planner->sampling->all_cgroups)
		attr.sample_type |= PERF_SAMPLE_CGROUP;
	/* A thread that is still blocked at the end would never deliver a deferred chain. */
	struct hl_stack_request stacks = planner->stacks;
	stacks.is_deferred = false;
	if (stacks.mode == HL_STACKS_LBR)
		stacks.mode = HL_STACKS_UNWOUND;
	set_common(planner, &attr);
	set_stacks(planner, &stacks, &attr);
	/* Every switch happens in the kernel, so only its frames can be left out, not its samples. */
	attr.exclude_callchain_kernel = planner->sampling->user_only;

	struct hl_event *event;
	HL_TRY(hl_recording_add_event(planner->setup->recording, &attr, HL_WAITING_EVENT_NAME, &event));
	event->is_waiting = true;
	planner->plan->waiting = event;
	return add_unselected(planner, HL_ROLE_SAMPLES, &attr, event);
}

static struct perf_event_attr reporter_attr(const struct planner *planner)
{
	struct perf_event_attr attr = dummy_attr;
	attr.sample_period = 1;
	attr.sample_type = planner->plan->events.items[0].attr.sample_type & TRAILER_FIELDS;
	set_common(planner, &attr);
	return attr;
}

static struct hl_error *add_bulk_reports(struct planner *planner)
{
	struct perf_event_attr attr = reporter_attr(planner);
	attr.context_switch = planner->sampling->switch_events || planner->sampling->off_cpu;
	bool defers = false;
	hl_vec_foreach (planned, &planner->plan->events) {
		defers |= hl_attr_has_flag(&planned->attr, HL_ATTR_DEFER_CALLCHAIN);
		/* The form of a deferred chain follows the event that delivers it. */
		attr.sample_type |= planned->attr.sample_type & BUILD_ID_FIELDS;
	}
	if (!defers && !attr.context_switch)
		return NULL;
	hl_attr_set_flag(&attr, HL_ATTR_DEFER_OUTPUT, defers);
	/* Some kernels pass over a CPU-wide event unless it asks for a report of an older kind too. */
	attr.text_poke = defers && !attr.inherit;
	return add_unselected(planner, HL_ROLE_BULK_REPORTS, &attr, planner->plan->events.items[0].event);
}

static struct hl_error *add_tracker(struct planner *planner)
{
	struct perf_event_attr attr = reporter_attr(planner);
	/* It runs from the start, whenever the sampling begins. */
	attr.disabled = attr.enable_on_exec = planner->setup->target->kind == HL_TARGET_COMMAND;
	attr.mmap = attr.mmap2 = attr.build_id = attr.comm = attr.comm_exec = attr.task = 1;
	/* perf finds the unwind tables for raw stacks through the data mappings. */
	attr.mmap_data =
		(planner->sampling->extra_fields & PERF_SAMPLE_ADDR) || planner->sampling->raw_stacks;
	attr.ksymbol = planner->may_see_kernel;
	attr.cgroup = planner->sampling->all_cgroups;
	return add_unselected(planner, HL_ROLE_TRACKER, &attr, planner->plan->events.items[0].event);
}

struct hl_error *hl_plan_make(const struct hl_sampler_setup *setup, struct hl_plan *out)
{
	const struct hl_sampling *sampling = setup->sampling;
	struct planner planner = { setup, sampling, out, sampling->stacks };
	if (planner.stacks.mode == HL_STACKS_DEFAULT)
		planner.stacks.mode = sampling->branch_filter ? HL_STACKS_NONE : HL_STACKS_UNWOUND;
	if (planner.stacks.mode == HL_STACKS_LBR && sampling->branch_filter)
		return hl_error_new(HL_USAGE,
				    "--call-graph lbr uses the same records as -b and -j; choose one");
	learn_about_kernel(&planner);

	/* Running time adds up with waiting time only if it is in nanoseconds too. */
	if (!setup->selection->events.count)
		HL_TRY(hl_selection_add(setup->selection, sampling->off_cpu ? "cpu-clock" : "cycles"));
	hl_vec_foreach (selected, &setup->selection->events)
		HL_TRY(add_sampled(&planner, selected));
	hl_vec_foreach (selected, &setup->selection->events) {
		if (selected->group_size > 1)
			hl_recording_group_events(setup->recording, selected->leader, selected->group_size,
						  selected->group_name);
	}
	if (sampling->off_cpu)
		HL_TRY(add_waiting(&planner));
	HL_TRY(add_bulk_reports(&planner));
	return add_tracker(&planner);
}

void hl_plan_publish(const struct hl_plan *plan)
{
	hl_vec_foreach (planned, &plan->events) {
		struct perf_event_attr *shown = &planned->event->attr;
		const struct perf_event_attr *opened = &planned->attr;
		if (planned->role == HL_ROLE_SAMPLES) {
			*shown = *opened;
		} else if (planned->role == HL_ROLE_BULK_REPORTS) {
			shown->context_switch = opened->context_switch;
			hl_attr_set_flag(shown, HL_ATTR_DEFER_OUTPUT,
					 hl_attr_has_flag(opened, HL_ATTR_DEFER_OUTPUT));
		} else {
			shown->mmap = shown->mmap2 = shown->comm = shown->comm_exec = shown->task = 1;
			shown->mmap_data = opened->mmap_data;
			shown->build_id = opened->build_id;
			shown->ksymbol = opened->ksymbol;
			shown->cgroup = opened->cgroup;
		}
	}
}

uint64_t hl_plan_data_rate(const struct hl_plan *plan)
{
	/* Events with a period, such as switches, come in bursts that nothing limits. */
	enum { BURST_RATE = 3000, SAMPLE_SIZE_WITHOUT_DUMP = 256 };
	uint64_t rate = 0;
	hl_vec_foreach (planned, &plan->events) {
		const struct perf_event_attr *attr = &planned->attr;
		if (planned->role == HL_ROLE_SAMPLES && attr->sample_period)
			rate += (attr->freq ? attr->sample_freq : BURST_RATE) *
				(attr->sample_stack_user + SAMPLE_SIZE_WITHOUT_DUMP);
	}
	return rate;
}

void hl_plan_deinit(struct hl_plan *plan)
{
	hl_vec_foreach (planned, &plan->events)
		hl_vec_deinit(&planned->cpus.numbers);
	hl_vec_deinit(&plan->events);
}
