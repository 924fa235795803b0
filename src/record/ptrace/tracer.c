/* Threads are seized, not attached, so that stopping one sends it no signal and job control works as
 * usual. If we are killed, the kernel lets them all go on. */
#include "record/ptrace/tracer.h"

#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	CALL_STOP = SIGTRAP | 0x80,
	STOPS_PER_REAP = 256, /* a program can make stops as fast as we end them */
};

/* A thread can be stopped only once it wakes from an uninterruptible sleep. */
#define MAX_TIME_TO_LEAVE (5 * HL_NS_PER_SECOND)
#define PAUSE_WHILE_LEAVING (100 * HL_NS_PER_US)

static long request(int what, pid_t tid, long argument)
{
	return ptrace(what, tid, NULL, (void *)argument);
}

static struct hl_tracee *find(struct hl_tracer *tracer, pid_t tid)
{
	struct hl_tracee **found = hl_map_find(&tracer->tracees, (uint64_t)tid);
	return found ? *found : NULL;
}

static struct hl_traced_process *process_for(struct hl_tracer *tracer, pid_t pid)
{
	struct hl_traced_process **slot = hl_map_insert(&tracer->processes, (uint64_t)pid);
	if (slot && !*slot && (*slot = calloc(1, sizeof **slot)))
		(*slot)->pid = pid;
	return slot ? *slot : NULL;
}

static struct hl_error *add(struct hl_tracer *tracer, pid_t pid, pid_t tid, bool has_execed)
{
	HL_AUTO_FREE struct hl_tracee *tracee = calloc(1, sizeof *tracee);
	HL_TRY_ALLOC(tracee && (tracee->process = process_for(tracer, pid)));
	struct hl_tracee **slot = hl_map_insert(&tracer->tracees, (uint64_t)tid);
	HL_TRY_ALLOC(slot);
	tracee->tid = tid;
	tracee->has_execed = has_execed;
	tracee->process->thread_count++;
	hl_tracee_begin_accounting(tracee);
	*slot = HL_TAKE(tracee);
	return NULL;
}

static void free_tracee(struct hl_tracee *tracee)
{
	hl_out_deinit(&tracee->wait.snapshot.stack);
	free(tracee);
}

static void free_process(struct hl_traced_process *process)
{
	if (process)
		hl_vec_deinit(&process->mappings.sorted);
	free(process);
}

static void forget(struct hl_tracer *tracer, struct hl_tracee *tracee)
{
	if (!--tracee->process->thread_count) {
		hl_map_remove(&tracer->processes, (uint64_t)tracee->process->pid);
		free_process(tracee->process);
	}
	hl_map_remove(&tracer->tracees, (uint64_t)tracee->tid);
	free_tracee(tracee);
}

void hl_tracer_deinit(struct hl_tracer *tracer)
{
	hl_map_foreach (entry, &tracer->tracees)
		free_tracee(entry->value);
	hl_map_foreach (entry, &tracer->processes)
		free_process(entry->value);
	hl_map_deinit(&tracer->tracees);
	hl_map_deinit(&tracer->processes);
	hl_out_deinit(&tracer->snapshot.stack);
	hl_output_deinit(&tracer->output);
}

static bool is_alive(pid_t tid, struct hl_proc_status *status)
{
	return hl_proc_status(tid, status) && status->state != 'Z' && status->state != 'X';
}

static const char *reason_for_refusal(const struct hl_proc_status *status)
{
	if (status->tracer_pid)
		return "which already has a tracer, such as gdb, strace or another hotline; end that first";
	if (status->uid != geteuid() && geteuid())
		return "which belongs to another user; run as root";
	return "which takes the right to debug it; see kernel.yama.ptrace_scope, or start the container with "
	       "--cap-add SYS_PTRACE";
}

static struct hl_error *seize(struct hl_tracer *tracer, pid_t tid, bool may_fail)
{
	long options = PTRACE_O_TRACEEXEC | PTRACE_O_TRACESYSGOOD;
	if (!tracer->setup.sampling->no_inherit)
		options |= PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK;
	struct hl_proc_status status;
	if (!is_alive(tid, &status))
		return NULL;
	if (request(PTRACE_SEIZE, tid, options) == 0)
		return add(tracer, status.pid, tid, tracer->setup.target->kind != HL_TARGET_COMMAND);
	int os_error = errno;
	if (may_fail || !is_alive(tid, &status))
		return NULL;
	return hl_error_os(os_error, "ptrace cannot attach to thread %d, %s", tid,
			   reason_for_refusal(&status));
}

struct hl_error *hl_tracer_attach(struct hl_tracer *tracer)
{
	struct hl_target *target = tracer->setup.target;
	size_t first_count = target->tasks.ids.count;
	for (size_t i = 0; i < target->tasks.ids.count; i++) {
		/* A newcomer is refused if it has inherited our tracing, and then its first stop adds it. */
		HL_TRY(seize(tracer, target->tasks.ids.items[i],
			     target->skips_forbidden || i >= first_count));
		if (i + 1 == target->tasks.ids.count && target->kind == HL_TARGET_TASKS)
			HL_TRY(hl_target_find_new_threads(target));
	}
	return NULL;
}

/* A new thread's first stop can reach us before or after its parent's report of it. */
static struct hl_error *adopt(struct hl_tracer *tracer, pid_t tid)
{
	struct hl_proc_status status;
	if (find(tracer, tid) || !is_alive(tid, &status) || !status.tracer_pid)
		return NULL;
	hl_output_task(&tracer->output, PERF_RECORD_FORK, status.pid, tid,
		       tid == status.pid ? status.parent_pid : status.pid);
	return add(tracer, status.pid, tid, true);
}

/* One that cannot be kept track of is let go now, or nobody might see to its first stop. */
static struct hl_error *adopt_newborn(struct hl_tracer *tracer, pid_t tid)
{
	struct hl_error *error = adopt(tracer, tid);
	if (error && waitpid(tid, NULL, __WALL) == tid)
		request(PTRACE_DETACH, tid, 0);
	return error;
}

static pid_t event_message(const struct hl_tracee *tracee)
{
	unsigned long message = 0;
	ptrace(PTRACE_GETEVENTMSG, tracee->tid, NULL, &message);
	return (pid_t)message;
}

static struct hl_error *handle_exec(struct hl_tracer *tracer, struct hl_tracee *tracee)
{
	/* Another thread's exec takes over the main thread's ID, and its own vanishes unreported. */
	struct hl_tracee *former = find(tracer, event_message(tracee));
	if (former && former != tracee)
		forget(tracer, former);
	HL_TRY(hl_tracee_end_wait(tracer, tracee));
	tracee->restart = (struct hl_restart){ 0 };
	tracee->has_execed = true;
	tracee->process->mappings.sorted.count = 0;
	hl_tracee_begin_accounting(tracee);
	hl_output_name(&tracer->output, tracee->process->pid, tracee->tid, tracee->stat.name, true);
	return NULL;
}

void hl_tracee_interrupt(struct hl_tracee *tracee)
{
	tracee->is_interrupted = request(PTRACE_INTERRUPT, tracee->tid, 0) == 0;
}

/* How a thread goes on from a stop. */
struct resumption {
	int signal;
	bool stays_stopped; /* by job control */
	bool needs_another_stop;
};

static struct hl_error *handle_stop(struct hl_tracer *tracer, struct hl_tracee *tracee, int status,
				    struct resumption *out)
{
	struct hl_restart *restart = &tracee->restart;
	int signal = WSTOPSIG(status), event = status >> 16;
	uint64_t now = hl_tracer_now();
	if (event == PTRACE_EVENT_EXEC)
		return handle_exec(tracer, tracee);
	if (event && event != PTRACE_EVENT_STOP)
		return adopt_newborn(tracer, event_message(tracee));

	uint64_t began = hl_tracee_call_began(tracee, now);
	if (signal == CALL_STOP) {
		/* This stop uses up any interrupt, and a thread cannot be let go in the middle of a restart.
		 */
		out->needs_another_stop = hl_restart_at_call(restart, tracee->tid) || tracer->is_leaving;
	} else if (!event) {
		out->signal = signal;
		hl_restart_at_signal(restart, tracee->tid, signal, began, now, !tracer->is_leaving);
	} else if (signal != SIGTRAP) {
		out->stays_stopped = true;
		hl_restart_at_job_stop(restart, tracee->tid);
	} else {
		hl_restart_if_broken(restart, tracee->tid, began, now, !tracer->is_leaving);
	}
	return tracee->is_interrupted && tracer->is_sampling ? hl_tracee_sample(tracer, tracee) : NULL;
}

static void resume(struct hl_tracer *tracer, struct hl_tracee *tracee, struct resumption how)
{
	tracee->is_interrupted = false;
	if (how.needs_another_stop) {
		request(PTRACE_INTERRUPT, tracee->tid, 0);
	} else if (tracer->is_leaving) {
		request(PTRACE_DETACH, tracee->tid, how.signal);
		forget(tracer, tracee);
		return;
	}
	if (how.stays_stopped)
		request(PTRACE_LISTEN, tracee->tid, 0);
	else
		request(tracee->restart.phase ? PTRACE_SYSCALL : PTRACE_CONT, tracee->tid, how.signal);
}

static struct hl_error *handle_end(struct hl_tracer *tracer, pid_t tid, int status)
{
	struct hl_child *child = tracer->setup.child;
	if (child && child->pid == tid) {
		child->has_ended = true;
		child->wait_status = status;
	}
	struct hl_tracee *tracee = find(tracer, tid);
	if (!tracee)
		return NULL;
	struct hl_error *error = hl_tracee_end_wait(tracer, tracee);
	hl_output_task(&tracer->output, PERF_RECORD_EXIT, tracee->process->pid, tid, tracee->process->pid);
	forget(tracer, tracee);
	return error;
}

static struct hl_error *handle(struct hl_tracer *tracer, pid_t tid, int status)
{
	if (!WIFSTOPPED(status))
		return handle_end(tracer, tid, status);
	struct hl_error *error = adopt(tracer, tid);
	struct hl_tracee *tracee = find(tracer, tid);
	if (!tracee) {
		request(PTRACE_DETACH, tid, 0);
		return error;
	}
	struct resumption how = { 0 };
	error = handle_stop(tracer, tracee, status, &how);
	resume(tracer, tracee, how);
	return error;
}

struct hl_error *hl_tracer_reap(struct hl_tracer *tracer, bool *is_done)
{
	*is_done = false;
	for (unsigned i = 0; i < STOPS_PER_REAP && !*is_done; i++) {
		int status;
		pid_t tid = waitpid(-1, &status, WNOHANG | __WALL);
		*is_done = tid <= 0;
		if (tid > 0)
			HL_TRY(handle(tracer, tid, status));
	}
	return NULL;
}

/* A main thread that has ended before the others can be neither stopped nor reaped. */
static bool holds_living_thread(struct hl_tracer *tracer)
{
	hl_map_foreach (entry, &tracer->tracees) {
		struct hl_proc_status status;
		if (is_alive(entry->value->tid, &status))
			return true;
	}
	return false;
}

static void keep_first(struct hl_error **first, struct hl_error *error)
{
	if (*first)
		hl_error_destroy(error);
	else
		*first = error;
}

struct hl_error *hl_tracer_leave(struct hl_tracer *tracer)
{
	struct hl_error *error = NULL;
	tracer->is_sampling = false;
	tracer->is_leaving = true;
	hl_map_foreach (entry, &tracer->tracees) {
		keep_first(&error, hl_tracee_end_wait(tracer, entry->value));
		hl_tracee_interrupt(entry->value);
	}
	uint64_t deadline = hl_tracer_now() + MAX_TIME_TO_LEAVE;
	for (bool is_done = false; (!is_done || holds_living_thread(tracer)) && hl_tracer_now() < deadline;) {
		if (is_done)
			nanosleep(&(struct timespec){ .tv_nsec = PAUSE_WHILE_LEAVING }, NULL);
		keep_first(&error, hl_tracer_reap(tracer, &is_done));
	}
	return error;
}
