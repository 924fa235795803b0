#include "record/counting/counters.h"

#include <errno.h>
#include <sys/ioctl.h>

#include "base/file.h"
#include "record/refusal.h"

/* One event on one thread or CPU. */
struct counter {
	uint32_t event;
	int fd;
	bool needs_start;
	struct hl_reading previous;
};

struct hl_counter_set {
	const struct hl_counter_options *options;
	const struct hl_target *target; /* while opening */
	enum hl_kernel_access access;
	HL_VEC(struct counter) counters;
	HL_VEC(struct hl_count) counts; /* by event, with no readings */
};

void hl_counter_set_destroy(struct hl_counter_set *set)
{
	if (!set)
		return;
	hl_vec_foreach (counter, &set->counters)
		close(counter->fd);
	hl_vec_deinit(&set->counters);
	hl_vec_deinit(&set->counts);
	free(set);
}

static struct hl_selected_event attr_to_count(const struct hl_counter_set *set, struct hl_count *count,
					      const struct hl_event_place *place)
{
	const struct hl_counter_options *options = set->options;
	struct hl_selected_event event = *count->event;
	struct perf_event_attr *attr = &event.attr;
	attr->sample_period = attr->freq = attr->precise_ip = 0;
	attr->branch_sample_type = 0;
	attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	attr->inherit = place->task != -1 && !place->is_cgroup && !options->no_inherit;
	attr->disabled = place->group_fd < 0; /* members follow their leader */
	attr->enable_on_exec = attr->disabled && set->target->kind == HL_TARGET_COMMAND && place->task != -1;
	if (event.wishes.has_privilege)
		return event;
	count->is_user_only = set->access == HL_ACCESS_USER && !options->kernel_only;
	attr->exclude_kernel = attr->exclude_hv = options->user_only || count->is_user_only;
	attr->exclude_user = options->kernel_only;
	return event;
}

static bool means_unsupported(int os_error)
{
	return os_error == ENOENT || os_error == EOPNOTSUPP || os_error == ENXIO || os_error == EINVAL;
}

/* The first of a group that opens becomes the leader, in `place->group_fd`. */
static struct hl_error *open_counter(struct hl_counter_set *set, uint32_t index, struct hl_event_place *place)
{
	const struct hl_kernel *kernel = set->options->kernel;
	struct hl_count *count = &set->counts.items[index];
	struct hl_selected_event event = attr_to_count(set, count, place);
	int fd = hl_kernel_open(kernel, &event.attr, false, place);
	bool misfits_group = fd == -EINVAL && place->group_fd >= 0 && !hl_kernel_try(kernel, event.attr);
	if (misfits_group && event.wishes.weak_group) {
		place->group_fd = -1;
		event = attr_to_count(set, count, place);
		fd = hl_kernel_open(kernel, &event.attr, false, place);
		misfits_group = false;
	}
	if (fd == -ESRCH || (fd == -EACCES && set->target->skips_forbidden) ||
	    (means_unsupported(-fd) && !misfits_group))
		return NULL;
	if (fd < 0)
		return hl_refusal_explain(kernel, -fd, event.name, &event.attr, place);

	if (!hl_vec_push(&set->counters,
			 (struct counter){ index, fd, event.attr.disabled && !event.attr.enable_on_exec })) {
		close(fd);
		return hl_error_nomem();
	}
	count->is_supported = true;
	if (place->group_fd < 0)
		place->group_fd = fd;
	if (event.filter && kernel->control(kernel, fd, PERF_EVENT_IOC_SET_FILTER, (uintptr_t)event.filter))
		return hl_refusal_of_filter(event.filter, event.name);
	return NULL;
}

static struct hl_error *open_members(struct hl_counter_set *set, uint32_t leader, struct hl_event_place place)
{
	const struct hl_count *counts = set->counts.items;
	for (uint32_t i = leader; i < set->counts.count && counts[i].event->leader == leader; i++) {
		if (!counts[i].event->tool)
			HL_TRY(open_counter(set, i, &place));
	}
	return NULL;
}

static struct hl_error *open_group(struct hl_counter_set *set, uint32_t leader)
{
	const struct hl_target *target = set->target;
	const struct hl_selected_event *event = set->counts.items[leader].event;
	HL_AUTO_VEC struct hl_cpus allowed = { 0 };
	if (event->cpus)
		HL_TRY(hl_cpus_parse(event->cpus, &allowed));
	if (event->is_uncore) {
		hl_vec_foreach (cpu, &allowed.numbers)
			HL_TRY(open_members(set, leader, (struct hl_event_place){ -1, *cpu, -1 }));
		return NULL;
	}
	/* One counter follows a thread to any CPU, unless -C narrows that. */
	bool follows_threads = (target->kind == HL_TARGET_COMMAND || target->kind == HL_TARGET_TASKS) &&
			       target->cpus.numbers.count == target->online.numbers.count;
	for (size_t task = 0; task < target->tasks.ids.count; task++) {
		if (follows_threads) {
			HL_TRY(open_members(set, leader, hl_target_place(target, task, -1)));
			continue;
		}
		hl_vec_foreach (cpu, &target->cpus.numbers) {
			if (!event->cpus || hl_cpus_contain(&allowed, *cpu))
				HL_TRY(open_members(set, leader, hl_target_place(target, task, *cpu)));
		}
	}
	return NULL;
}

struct hl_error *hl_counter_set_create(const struct hl_counter_options *options,
				       const struct hl_target *target, struct hl_counter_set **out)
{
	HL_OWNED(hl_counter_set) *set = malloc(sizeof *set);
	HL_TRY_ALLOC(set);
	int os_error;
	*set = (struct hl_counter_set){ options, target, hl_kernel_access(options->kernel, &os_error) };
	hl_vec_foreach (event, &options->selection->events)
		HL_TRY_ALLOC(
			hl_vec_push(&set->counts, (struct hl_count){ event, .is_supported = event->tool }));
	for (uint32_t i = 0; i < set->counts.count; i++) {
		if (set->counts.items[i].event->leader == i)
			HL_TRY(open_group(set, i));
	}
	*out = HL_TAKE(set);
	return NULL;
}

void hl_counter_set_start(struct hl_counter_set *set)
{
	const struct hl_kernel *kernel = set->options->kernel;
	hl_vec_foreach (counter, &set->counters) {
		if (counter->needs_start)
			kernel->control(kernel, counter->fd, PERF_EVENT_IOC_ENABLE, 0);
	}
}

struct hl_error *hl_counter_set_read(struct hl_counter_set *set, struct hl_counts *out)
{
	out->events.count = 0;
	HL_TRY_ALLOC(hl_vec_extend(&out->events, set->counts.items, set->counts.count));
	hl_vec_foreach (counter, &set->counters) {
		struct hl_reading now;
		/* A pinned event that could not keep its counter reads as nothing, and stays uncounted. */
		if (read(counter->fd, &now, sizeof now) != sizeof now)
			continue;
		struct hl_reading *sum = &out->events.items[counter->event].reading;
		sum->value += now.value - counter->previous.value;
		sum->enabled_ns += now.enabled_ns - counter->previous.enabled_ns;
		sum->running_ns += now.running_ns - counter->previous.running_ns;
		counter->previous = now;
	}
	return NULL;
}
