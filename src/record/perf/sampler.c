/* The sampler that uses the kernel's perf events. */
#include "record/sampler.h"

#include "base/clock.h"
#include "base/text.h"
#include "record/describe.h"
#include "record/events/tracing_data.h"
#include "record/perf/opened.h"
#include "record/perf/waits.h"

enum { COMM_SIZE = 16 };

struct perf_sampler {
	struct hl_sampler sampler;
	struct hl_sampler_setup setup;
	struct hl_plan plan;
	struct hl_rings *rings;
	struct hl_opened *opened;
	struct hl_waits *waits;
	struct hl_out built; /* records of our own making, on their way to the queue */
	uint64_t reported_lost;
};

static const struct hl_event *first_event(const struct perf_sampler *self)
{
	return self->setup.recording->events.items[0];
}

static struct hl_error *list_processes(const struct hl_target *target, struct hl_pids *out)
{
	if (target->kind == HL_TARGET_TASKS)
		HL_TRY_ALLOC(
			hl_vec_extend(&out->ids, target->processes.ids.items, target->processes.ids.count));
	return target->kind == HL_TARGET_CPUS || target->kind == HL_TARGET_CGROUPS ? hl_proc_processes(out)
										   : NULL;
}

static bool samples_kernel(const struct perf_sampler *self)
{
	hl_vec_foreach (event, &self->setup.recording->events) {
		if (!(*event)->attr.exclude_kernel)
			return true;
	}
	return false;
}

/* The tracker already runs, so whatever changes after this is reported too. */
static struct hl_error *describe_present(struct perf_sampler *self)
{
	const struct hl_sampler_setup *setup = &self->setup;
	struct hl_describer describer = { &self->built, first_event(self),
					  .wants_data_mappings = first_event(self)->attr.mmap_data };
	if (samples_kernel(self))
		HL_TRY(hl_describe_kernel(&describer, ""));
	if (setup->sampling->all_cgroups)
		HL_TRY(hl_describe_cgroups(&describer));
	if (setup->target->kind == HL_TARGET_COMMAND) {
		/* Samples can begin a moment before exec names the process. */
		char name[COMM_SIZE] = "";
		strncat(name, hl_base_name(setup->child->program), sizeof name - 1);
		hl_describe_name(&describer, setup->child->pid, setup->child->pid, name, false);
	}
	HL_AUTO_VEC struct hl_pids processes = { 0 };
	HL_TRY(list_processes(setup->target, &processes));
	hl_vec_foreach (pid, &processes.ids) {
		HL_TRY(hl_describe_process(&describer, *pid));
		HL_TRY(hl_queue_push_built(setup->queue, &self->built));
	}
	return hl_queue_push_built(setup->queue, &self->built);
}

static struct hl_error *describe_waits(struct perf_sampler *self)
{
	const struct hl_target *target = self->setup.target;
	HL_AUTO_VEC struct hl_pids threads = { 0 };
	if (target->kind == HL_TARGET_TASKS) {
		HL_TRY_ALLOC(hl_vec_extend(&threads.ids, target->tasks.ids.items, target->tasks.ids.count));
	} else if (target->kind == HL_TARGET_COMMAND && self->setup.is_delayed) {
		HL_TRY(hl_proc_threads(self->setup.child->pid, &threads));
	}
	hl_vec_foreach (tid, &threads.ids) {
		HL_TRY(hl_describe_wait(self->plan.waiting, *tid, &self->built));
		HL_TRY(hl_queue_push_built(self->setup.queue, &self->built));
	}
	return NULL;
}

static struct hl_error *enable(struct hl_sampler *sampler)
{
	struct perf_sampler *self = (struct perf_sampler *)sampler;
	HL_TRY(hl_opened_enable(self->opened));
	return self->waits ? describe_waits(self) : NULL;
}

static struct hl_error *take_record(void *context, const struct perf_event_header *record)
{
	struct perf_sampler *self = context;
	if (hl_opened_is_echo(self->opened, record))
		return NULL;
	if (record->type == PERF_RECORD_LOST)
		self->reported_lost += ((const struct hl_lost_record *)(record + 1))->count;
	return hl_queue_push(self->setup.queue, (struct hl_bytes){ (const uint8_t *)record, record->size });
}

static struct hl_error *collect(struct hl_sampler *sampler, int wake_fd, int timeout_ms)
{
	struct perf_sampler *self = (struct perf_sampler *)sampler;
	if (timeout_ms) {
		hl_rings_wait(self->rings, wake_fd, timeout_ms);
		struct hl_target *target = self->setup.target;
		sampler->has_ended = target->kind == HL_TARGET_TASKS && hl_target_has_ended(target);
	}
	return hl_rings_drain(self->rings, take_record, self);
}

/* The kernel tells of a loss only with the next record that fits, so the last ones go untold. */
static struct hl_error *report_last_losses(struct perf_sampler *self)
{
	uint64_t lost = hl_opened_lost(self->opened);
	if (lost <= self->reported_lost)
		return NULL;
	const struct hl_event *event = first_event(self);
	struct hl_sample_id id = { .time = hl_clock_ns(event->attr.clockid), .id = event->ids.items[0] };
	struct hl_lost_record body = { id.id, lost - self->reported_lost };
	hl_encode_other(&(struct hl_encoder){ &self->built, event, HL_HOST_BIG_ENDIAN }, PERF_RECORD_LOST, 0,
			(struct hl_bytes){ (const uint8_t *)&body, sizeof body }, &id);
	return hl_queue_push_built(self->setup.queue, &self->built);
}

static struct hl_error *finish(struct hl_sampler *sampler)
{
	struct perf_sampler *self = (struct perf_sampler *)sampler;
	if (self->waits)
		hl_waits_stop(self->waits);
	hl_opened_disable(self->opened);
	HL_TRY(hl_rings_drain(self->rings, take_record, self));
	return report_last_losses(self);
}

static bool can_wait(const struct hl_sampler *sampler, uint64_t waited_ns)
{
	return hl_rings_can_wait(((const struct perf_sampler *)sampler)->rings, waited_ns);
}

static void destroy(struct hl_sampler *sampler)
{
	struct perf_sampler *self = (struct perf_sampler *)sampler;
	hl_waits_destroy(self->waits);
	hl_opened_destroy(self->opened);
	hl_rings_destroy(self->rings);
	hl_plan_deinit(&self->plan);
	hl_out_deinit(&self->built);
	free(self);
}

static struct hl_error *keep_tracing_data(const struct hl_sampler_setup *setup)
{
	HL_AUTO_OUT struct hl_out data = { 0 };
	HL_TRY(hl_tracing_data_build(setup->selection, &data));
	if (!data.size)
		return NULL;
	const uint8_t *copy = hl_arena_copy(&setup->recording->arena, data.data, data.size);
	HL_TRY_ALLOC(copy);
	setup->recording->tracing_data = (struct hl_bytes){ copy, data.size };
	return NULL;
}

static struct hl_error *set_up(struct perf_sampler *self)
{
	const struct hl_sampler_setup *setup = &self->setup;
	HL_TRY(hl_plan_make(setup, &self->plan));
	HL_TRY(keep_tracing_data(setup));
	HL_TRY(hl_rings_create(setup, hl_plan_data_rate(&self->plan), &self->rings));
	HL_TRY(hl_opened_create(setup, &self->plan, self->rings, &self->opened));
	hl_plan_publish(&self->plan);
	if (self->plan.waiting) {
		HL_TRY(hl_waits_create(hl_queue_source(setup->queue), self->plan.waiting,
				       setup->sampling->switch_events, &self->waits));
		self->sampler.source = hl_waits_source(self->waits);
	}
	return describe_present(self);
}

struct hl_error *hl_perf_sampler_create(const struct hl_sampler_setup *setup, struct hl_sampler **out)
{
	struct perf_sampler *self = malloc(sizeof *self);
	HL_TRY_ALLOC(self);
	*self = (struct perf_sampler){ { enable, collect, finish, destroy, can_wait }, *setup };
	struct hl_error *error = set_up(self);
	if (error)
		destroy(&self->sampler);
	else
		*out = &self->sampler;
	return error;
}
