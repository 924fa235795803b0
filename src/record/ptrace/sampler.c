/* The sampler for where perf events are refused: it stops threads on a timer, through ptrace. */
#include "record/sampler.h"

#include <poll.h>
#include <unistd.h>

#include "record/ptrace/tracer.h"

struct ptrace_sampler {
	struct hl_sampler sampler;
	struct hl_tracer tracer;
	uint64_t next_tick;
};

static struct hl_error *enable(struct hl_sampler *sampler)
{
	struct ptrace_sampler *self = (struct ptrace_sampler *)sampler;
	hl_map_foreach (entry, &self->tracer.tracees)
		hl_tracee_begin_accounting(entry->value);
	self->tracer.is_sampling = true;
	self->next_tick = hl_tracer_now() + self->tracer.output.interval_ns;
	return NULL;
}

static struct hl_error *tick_if_due(struct ptrace_sampler *self)
{
	uint64_t now = hl_tracer_now(), interval = self->tracer.output.interval_ns;
	if (!self->tracer.is_sampling || now < self->next_tick)
		return NULL;
	self->next_tick = HL_MAX(self->next_tick + interval, now + interval / 2);
	return hl_tracer_tick(&self->tracer);
}

static void wait_for_stop(const struct ptrace_sampler *self, int wake_fd, int timeout_ms)
{
	uint64_t now = hl_tracer_now();
	uint64_t ns = timeout_ms < 0 ? HL_NS_PER_SECOND : (uint64_t)timeout_ms * HL_NS_PER_MS;
	if (self->tracer.is_sampling)
		ns = HL_MIN(ns, HL_MAX(self->next_tick, now) - now);
	struct timespec timeout = hl_timespec_of(ns);
	ppoll(&(struct pollfd){ .fd = wake_fd, .events = POLLIN }, 1, &timeout, NULL);
}

static bool is_over(const struct hl_tracer *tracer)
{
	return !hl_map_count(&tracer->tracees) || (tracer->setup.child && tracer->setup.child->has_ended);
}

static struct hl_error *collect(struct hl_sampler *sampler, int wake_fd, int timeout_ms)
{
	struct ptrace_sampler *self = (struct ptrace_sampler *)sampler;
	bool is_done;
	HL_TRY(hl_tracer_reap(&self->tracer, &is_done));
	HL_TRY(tick_if_due(self));
	if (is_done && !is_over(&self->tracer)) {
		wait_for_stop(self, wake_fd, timeout_ms);
		HL_TRY(hl_tracer_reap(&self->tracer, &is_done));
	}
	sampler->has_ended = !hl_map_count(&self->tracer.tracees);
	return hl_output_flush(&self->tracer.output);
}

static struct hl_error *finish(struct hl_sampler *sampler)
{
	struct ptrace_sampler *self = (struct ptrace_sampler *)sampler;
	HL_TRY(hl_tracer_leave(&self->tracer));
	return hl_output_flush(&self->tracer.output);
}

/* Meanwhile any thread that stops stays stopped. */
static bool can_wait(const struct hl_sampler *sampler, uint64_t waited_ns)
{
	return waited_ns < 10 * HL_NS_PER_MS;
}

static void destroy(struct hl_sampler *sampler)
{
	struct ptrace_sampler *self = (struct ptrace_sampler *)sampler;
	if (!self->tracer.is_leaving)
		hl_error_destroy(hl_tracer_leave(&self->tracer));
	hl_tracer_deinit(&self->tracer);
	free(self);
}

static struct hl_error *check_machine_and_target(const struct hl_target *target)
{
	struct hl_thread_times times;
	if (!HL_PTRACE_IS_SUPPORTED)
		return hl_error_new(HL_UNSUPPORTED, "sampling through ptrace needs an x86-64 machine");
	if (!hl_thread_times(getpid(), gettid(), &times))
		return hl_error_new(HL_UNSUPPORTED, "sampling through ptrace needs /proc/PID/schedstat");
	if (target->kind != HL_TARGET_COMMAND && target->kind != HL_TARGET_TASKS)
		return hl_error_new(HL_UNSUPPORTED,
				    "ptrace can sample processes, but not whole CPUs or cgroups");
	return NULL;
}

static struct hl_error *set_up(struct hl_tracer *tracer)
{
	const struct hl_target *target = tracer->setup.target;
	HL_TRY(check_machine_and_target(target));
	HL_TRY(hl_output_init(&tracer->output, &tracer->setup));
	HL_TRY(hl_tracer_attach(tracer));
	if (target->kind == HL_TARGET_COMMAND)
		return NULL;
	hl_vec_foreach (pid, &target->processes.ids)
		HL_TRY(hl_output_process(&tracer->output, *pid));
	return hl_output_flush(&tracer->output);
}

struct hl_error *hl_ptrace_sampler_create(const struct hl_sampler_setup *setup, struct hl_sampler **out)
{
	struct ptrace_sampler *self = malloc(sizeof *self);
	HL_TRY_ALLOC(self);
	*self = (struct ptrace_sampler){ { enable, collect, finish, destroy, can_wait, .reaps_child = true },
					 { *setup } };
	struct hl_error *error = set_up(&self->tracer);
	if (error)
		destroy(&self->sampler);
	else
		*out = &self->sampler;
	return error;
}
