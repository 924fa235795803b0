#include "record/counting/run.h"

#include <poll.h>
#include <sys/resource.h>

#include "base/clock.h"

#define NEVER UINT64_MAX
#define TASK_CHECK_NS (50 * HL_NS_PER_MS) /* the end of a process that is not our child wakes nobody */

struct run {
	const struct hl_counting_options *options;
	struct hl_child *child;
	struct hl_signals *signals;
	struct hl_target target;
	struct hl_counter_set *counters;
	struct hl_counts counts;
	struct rlimit file_limit; /* as it was, for the commands of later runs */
	struct rusage earlier_children;
	uint64_t start_time, report_time;
};

static void run_deinit(struct run *run)
{
	hl_vec_deinit(&run->counts.events);
	hl_counter_set_destroy(run->counters);
	hl_target_deinit(&run->target);
	hl_child_destroy(run->child);
	hl_signals_destroy(run->signals);
	setrlimit(RLIMIT_NOFILE, &run->file_limit);
}

static void add_own_measures(struct run *run, uint64_t now)
{
	struct hl_counts *counts = &run->counts;
	struct rusage children;
	getrusage(RUSAGE_CHILDREN, &children);
	counts->elapsed_ns = now - run->report_time;
	counts->user_ns = hl_timeval_ns(children.ru_utime) - hl_timeval_ns(run->earlier_children.ru_utime);
	counts->system_ns = hl_timeval_ns(children.ru_stime) - hl_timeval_ns(run->earlier_children.ru_stime);

	const uint64_t values[HL_TOOL_END] = { 0, counts->elapsed_ns, counts->user_ns, counts->system_ns };
	hl_vec_foreach (count, &counts->events) {
		enum hl_tool_event tool = count->event->tool;
		if (tool == HL_TOOL_DURATION || (tool && run->child && run->child->has_ended))
			count->reading =
				(struct hl_reading){ values[tool], counts->elapsed_ns, counts->elapsed_ns };
	}
}

static struct hl_error *report(struct run *run)
{
	uint64_t now = hl_clock_ns(CLOCK_MONOTONIC);
	HL_TRY(hl_counter_set_read(run->counters, &run->counts));
	add_own_measures(run, now);
	run->report_time = now;
	return run->options->report(run->options->context, &run->counts, now - run->start_time);
}

static bool is_over(struct run *run)
{
	hl_signals_read(run->signals);
	if (run->child && hl_child_poll(run->child))
		return true;
	return run->signals->stop_signal ||
	       (run->target.kind == HL_TARGET_TASKS && hl_target_has_ended(&run->target));
}

static void wait_until(const struct run *run, uint64_t now, uint64_t deadline)
{
	uint64_t wait_ns = HL_MIN(deadline - now,
				  run->target.kind == HL_TARGET_TASKS ? TASK_CHECK_NS : HL_NS_PER_SECOND);
	struct timespec timeout = hl_timespec_of(wait_ns);
	ppoll(&(struct pollfd){ run->signals->fd, POLLIN }, 1, &timeout, NULL);
}

static struct hl_error *count_to_the_end(struct run *run)
{
	const struct hl_counting_options *options = run->options;
	uint64_t stop = options->duration_ns ? options->duration_ns : NEVER;
	uint64_t due = options->interval_ns ? options->interval_ns : NEVER;
	for (uint64_t intervals = 0; !is_over(run);) {
		uint64_t now = hl_clock_ns(CLOCK_MONOTONIC) - run->start_time;
		if (now >= stop || (now >= due && ++intervals == options->interval_limit))
			break;
		if (now >= due) {
			HL_TRY(report(run));
			due = now - now % options->interval_ns + options->interval_ns;
		}
		wait_until(run, now, HL_MIN(stop, due));
	}
	return report(run);
}

struct hl_error *hl_counting_run(const struct hl_counting_options *options, struct hl_ending *ending,
				 bool *was_interrupted)
{
	HL_CLEANUP(run_deinit) struct run run = { options };
	getrlimit(RLIMIT_NOFILE, &run.file_limit);
	getrusage(RUSAGE_CHILDREN, &run.earlier_children);
	if (*options->command)
		HL_TRY(hl_child_create(options->command, false, &run.child));
	hl_raise_file_limit();
	HL_TRY(hl_signals_create(&run.signals));
	HL_TRY(hl_target_resolve(&options->target, run.child ? run.child->pid : 0, &run.target));
	HL_TRY(hl_counter_set_create(&options->counters, &run.target, &run.counters));

	run.start_time = run.report_time = hl_clock_ns(CLOCK_MONOTONIC);
	hl_counter_set_start(run.counters);
	if (run.child)
		HL_TRY(hl_child_start(run.child));
	struct hl_error *error = count_to_the_end(&run);
	/* Our troubles are no reason to end the user's program, though one that only bounds the run may go.
	 */
	*ending =
		hl_await_ending(run.child, run.signals, !error || hl_target_spec_names_any(&options->target));
	*was_interrupted = run.signals->stop_signal;
	return error;
}
