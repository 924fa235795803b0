#include "record/perf/opened.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "perfdata/sideband.h"
#include "record/refusal.h"

/* A program that makes threads without pause would keep us looking for new ones for ever. */
enum { MAX_ATTACH_PASSES = 8 };

/* One planned event for one task on one CPU. */
struct instance {
	const struct hl_planned_event *planned;
	int fd;
};

struct hl_opened {
	const struct hl_sampler_setup *setup;
	struct hl_plan *plan;
	const struct hl_rings *rings;
	HL_VEC(struct instance) instances;
	HL_VEC(int) latest_fds; /* by planned event, for the task and CPU in hand */

	/* A slot is a planned event on a CPU. For each thread, one ID may speak in each slot. */
	bool may_echo;
	HL_MAP(uint32_t) slots_by_id;
	HL_MAP(uint64_t) speakers; /* by thread and slot */
};

static int control(const struct hl_opened *opened, int fd, unsigned long request, uintptr_t argument)
{
	return opened->setup->kernel->control(opened->setup->kernel, fd, request, argument);
}

static struct hl_error *connect_instance(struct hl_opened *opened, const struct instance *instance,
					 const struct hl_ring *ring, uint32_t slot)
{
	const struct hl_planned_event *planned = instance->planned;
	if (planned->filter &&
	    control(opened, instance->fd, PERF_EVENT_IOC_SET_FILTER, (uintptr_t)planned->filter))
		return hl_refusal_of_filter(planned->filter, planned->event->name);
	uint64_t id = 0;
	int result = control(opened, instance->fd, PERF_EVENT_IOC_ID, (uintptr_t)&id);
	if (!result)
		result = control(opened, instance->fd, PERF_EVENT_IOC_SET_OUTPUT, (uintptr_t)ring->fd);
	if (result)
		return hl_error_os(-result, "connecting %s to its buffer", planned->event->name);
	uint32_t *known_slot = hl_map_insert(&opened->slots_by_id, id);
	HL_TRY_ALLOC(known_slot);
	*known_slot = slot;
	return hl_recording_add_id(opened->setup->recording, planned->event, id);
}

static int open_in_group(struct hl_opened *opened, struct hl_planned_event *planned,
			 struct hl_event_place *place)
{
	const struct hl_kernel *kernel = opened->setup->kernel;
	place->group_fd = opened->latest_fds.items[planned->leader];
	int fd = hl_kernel_open(kernel, &planned->attr, planned->wishes.most_precise, place);
	if (fd != -EINVAL || place->group_fd < 0 || !planned->wishes.weak_group)
		return fd;
	const struct perf_event_attr *leader = &opened->plan->events.items[planned->leader].attr;
	planned->attr.disabled = leader->disabled;
	planned->attr.enable_on_exec = leader->enable_on_exec;
	planned->leader = (size_t)(planned - opened->plan->events.items);
	place->group_fd = -1;
	return hl_kernel_open(kernel, &planned->attr, planned->wishes.most_precise, place);
}

static bool is_excusable(const struct hl_target *target, int os_error)
{
	return target->kind == HL_TARGET_TASKS &&
	       (os_error == ESRCH || (target->skips_forbidden && (os_error == EACCES || os_error == EPERM)));
}

/* A process can map a file on any CPU, or before it joins a cgroup: so the tracker looks everywhere. */
static bool choose_place(const struct hl_target *target, const struct hl_planned_event *planned,
			 size_t task_index, struct hl_event_place *place)
{
	if (planned->role != HL_ROLE_TRACKER)
		return hl_cpus_contain(&target->cpus, place->cpu) &&
		       (!planned->cpus.numbers.count || hl_cpus_contain(&planned->cpus, place->cpu));
	if (!place->is_cgroup)
		return true;
	*place = (struct hl_event_place){ .task = -1, .cpu = place->cpu };
	return task_index == 0;
}

static struct hl_error *open_plan_at(struct hl_opened *opened, size_t task_index, size_t cpu_index)
{
	const struct hl_target *target = opened->setup->target;
	size_t count = opened->plan->events.count;
	memset(opened->latest_fds.items, -1, count * sizeof(int));
	HL_TRY_ALLOC(hl_vec_reserve(&opened->instances, opened->instances.count + count));
	for (size_t i = 0; i < count; i++) {
		struct hl_planned_event *planned = &opened->plan->events.items[i];
		struct hl_event_place place =
			hl_target_place(target, task_index, target->online.numbers.items[cpu_index]);
		if (!choose_place(target, planned, task_index, &place))
			continue;
		int fd = open_in_group(opened, planned, &place);
		if (fd < 0 && is_excusable(target, -fd))
			return NULL;
		if (fd < 0)
			return hl_refusal_explain(opened->setup->kernel, -fd, planned->event->name,
						  &planned->attr, &place);
		opened->latest_fds.items[i] = fd;
		const struct hl_ring *ring =
			hl_rings_get(opened->rings, cpu_index, planned->role == HL_ROLE_TRACKER);
		struct instance *instance = &opened->instances.items[opened->instances.count++];
		*instance = (struct instance){ planned, fd };
		HL_TRY(connect_instance(opened, instance, ring, (uint32_t)(cpu_index * count + i)));
	}
	return NULL;
}

/* A thread that was started by one that had no events yet has inherited none, so look again. */
static struct hl_error *open_tasks(struct hl_opened *opened)
{
	struct hl_target *target = opened->setup->target;
	size_t done = 0;
	for (int pass = 0; pass < MAX_ATTACH_PASSES && done < target->tasks.ids.count; pass++) {
		opened->may_echo = pass > 0;
		for (; done < target->tasks.ids.count; done++) {
			for (size_t cpu_index = 0; cpu_index < target->online.numbers.count; cpu_index++)
				HL_TRY(open_plan_at(opened, done, cpu_index));
		}
		HL_TRY(hl_target_find_new_threads(target));
	}
	if (opened->instances.count)
		return NULL;
	return hl_error_new(HL_NOT_FOUND,
			    target->skips_forbidden
				    ? "none of that user's processes may be watched; run as root"
				    : "the process has ended");
}

struct hl_error *hl_opened_create(const struct hl_sampler_setup *setup, struct hl_plan *plan,
				  const struct hl_rings *rings, struct hl_opened **out)
{
	HL_OWNED(hl_opened) *opened = calloc(1, sizeof *opened);
	HL_TRY_ALLOC(opened);
	*opened = (struct hl_opened){ setup, plan, rings };
	HL_TRY_ALLOC(hl_vec_resize(&opened->latest_fds, plan->events.count));
	HL_TRY(open_tasks(opened));
	*out = HL_TAKE(opened);
	return NULL;
}

void hl_opened_destroy(struct hl_opened *opened)
{
	if (!opened)
		return;
	hl_vec_foreach (instance, &opened->instances)
		close(instance->fd);
	hl_vec_deinit(&opened->instances);
	hl_vec_deinit(&opened->latest_fds);
	hl_map_deinit(&opened->slots_by_id);
	hl_map_deinit(&opened->speakers);
	free(opened);
}

struct hl_error *hl_opened_enable(struct hl_opened *opened)
{
	hl_vec_foreach (instance, &opened->instances) {
		const struct perf_event_attr *attr = &instance->planned->attr;
		if (!attr->disabled || attr->enable_on_exec)
			continue;
		int result = control(opened, instance->fd, PERF_EVENT_IOC_ENABLE, 0);
		if (result)
			return hl_error_os(-result, "starting %s", instance->planned->event->name);
	}
	return NULL;
}

void hl_opened_disable(struct hl_opened *opened)
{
	hl_vec_foreach (instance, &opened->instances)
		control(opened, instance->fd, PERF_EVENT_IOC_DISABLE, 0);
}

uint64_t hl_opened_lost(const struct hl_opened *opened)
{
	uint64_t total = 0;
	hl_vec_foreach (instance, &opened->instances) {
		struct {
			uint64_t value, id, lost;
		} counts;
		if ((instance->planned->attr.read_format & PERF_FORMAT_LOST) &&
		    read(instance->fd, &counts, sizeof counts) == sizeof counts)
			total += counts.lost;
	}
	return total;
}

/* Every event has the identifier and the thread, and only the address can come between them. */
static struct hl_sample_id origin_of(const struct hl_record *record)
{
	struct hl_sample_id origin = { 0 };
	if (record->type != PERF_RECORD_SAMPLE) {
		hl_decode_sample_id(record, &origin);
		return origin;
	}
	struct hl_cursor fields = hl_cursor_over(record->bytes, record->size, record->big_endian);
	hl_read_bytes(&fields, sizeof(struct perf_event_header));
	origin.id = hl_read_u64(&fields);
	if (record->event->attr.sample_type & PERF_SAMPLE_IP)
		hl_read_u64(&fields);
	origin.pid = hl_read_u32(&fields);
	origin.tid = hl_read_u32(&fields);
	return origin;
}

static void forget_thread(struct hl_opened *opened, uint32_t tid)
{
	size_t slot_count = opened->plan->events.count * opened->setup->target->online.numbers.count;
	for (uint32_t slot = 0; slot < slot_count; slot++)
		hl_map_remove(&opened->speakers, hl_pair_key(tid, slot));
}

bool hl_opened_is_echo(struct hl_opened *opened, const struct perf_event_header *header)
{
	if (HL_LIKELY(!opened->may_echo) || header->type == PERF_RECORD_LOST)
		return false;
	struct hl_record record;
	HL_OWNED(hl_error) *damaged =
		hl_record_parse(opened->setup->recording, header, header->size, &record);
	if (damaged)
		return false;
	struct hl_sample_id origin = origin_of(&record);
	if (record.type == PERF_RECORD_EXIT) {
		forget_thread(opened, origin.tid);
		return false;
	}
	const uint32_t *slot = hl_map_find(&opened->slots_by_id, origin.id);
	uint64_t *speaker = slot ? hl_map_insert(&opened->speakers, hl_pair_key(origin.tid, *slot)) : NULL;
	if (speaker && !*speaker)
		*speaker = origin.id;
	return speaker && *speaker != origin.id;
}
