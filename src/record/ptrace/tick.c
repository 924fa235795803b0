/* At each tick we ask /proc what each thread is doing, and interrupt those that run. A sample weighs the
 * CPU time that its thread has used since the last one, so late ticks and busy machines bias nothing.
 *
 * With --off-cpu a blocked thread is interrupted too, once, for its stack. Each tick that finds it in the
 * same wait then adds to that wait's length. The wait is the same while the thread is given no CPU. */
#include "base/text.h"
#include "record/ptrace/tracer.h"

enum {
	IDLE_LOOKS_PER_TICK = 8, /* so that a thousand idle threads cost no more than a few */
	/* A thread needs one turn on a CPU to block again, and another if we stop it at the call's entry. */
	TURNS_TO_RETURN = 1,
	MAX_RETAKES = 2, /* other threads may be writing to a waiting thread's stack */
};

#define IDLE_AFTER (50 * HL_NS_PER_MS)
#define MAX_CPU_TIME_TO_RETURN (300 * HL_NS_PER_US)
/* A long wait goes out in pieces, so that a file that is cut short or switched has its share. */
#define WAIT_PIECE HL_NS_PER_SECOND

void hl_tracee_begin_accounting(struct hl_tracee *tracee)
{
	struct hl_thread_times times;
	hl_thread_times(tracee->process->pid, tracee->tid, &times);
	hl_thread_stat(tracee->process->pid, tracee->tid, &tracee->stat);
	tracee->sampled_run_ns = times.run_ns;
	tracee->last_look = tracee->last_active = hl_tracer_now();
}

static struct hl_error *write_wait(struct hl_tracer *tracer, struct hl_tracee *tracee)
{
	struct hl_wait *wait = &tracee->wait;
	uint64_t length = wait->unwritten_ns;
	wait->unwritten_ns = 0;
	if (!wait->has_snapshot || !length)
		return NULL;
	return hl_output_sample(&tracer->output, tracer->output.waiting, tracee->process->pid, tracee->tid,
				&wait->snapshot, length);
}

struct hl_error *hl_tracee_end_wait(struct hl_tracer *tracer, struct hl_tracee *tracee)
{
	struct hl_error *error = write_wait(tracer, tracee);
	tracee->wait.phase = HL_WAIT_NONE;
	tracee->wait.has_snapshot = false;
	return error;
}

uint64_t hl_tracee_call_began(const struct hl_tracee *tracee, uint64_t now)
{
	const struct hl_wait *wait = &tracee->wait;
	struct hl_thread_times times;
	bool was_woken_to_stop = wait->phase != HL_WAIT_NONE &&
				 hl_thread_times(tracee->process->pid, tracee->tid, &times) &&
				 times.turns == wait->times.turns + 1 &&
				 times.run_ns - wait->times.run_ns < MAX_CPU_TIME_TO_RETURN;
	return was_woken_to_stop ? wait->began : now;
}

static bool is_at_wait(const struct hl_wait *wait, struct hl_addr sp, struct hl_addr pc)
{
	return sp.v == wait->sp.v && pc.v == wait->pc.v;
}

static bool find_blocking_place(const struct hl_tracee *tracee, struct hl_addr *sp, struct hl_addr *pc)
{
	if (!hl_thread_blocked_at(tracee->process->pid, tracee->tid, sp, pc))
		return false;
	pc->v = hl_restart_own_pc(&tracee->restart, pc->v);
	return true;
}

/* A wait that we stopped just as it ended may be followed at once by another, from another caller, with the
 * same two registers. Only the stack tells them apart. */
static bool has_same_stack(struct hl_tracer *tracer, struct hl_tracee *tracee)
{
	struct hl_wait *wait = &tracee->wait;
	const struct hl_out *then = &wait->snapshot.stack;
	const struct hl_out *now = &tracer->snapshot.stack;
	tracer->snapshot.regs = wait->snapshot.regs;
	HL_OWNED(hl_error) *error = hl_output_copy_stack(&tracer->output, tracee->tid, &tracer->snapshot);
	bool differs = !error && now->size && now->size == then->size &&
		       memcmp(now->data, then->data, now->size) != 0;
	wait->retakes = differs && wait->retakes < MAX_RETAKES ? wait->retakes + 1 : 0;
	return !wait->retakes;
}

static bool is_in_same_wait(struct hl_tracer *tracer, struct hl_tracee *tracee, bool is_running,
			    struct hl_thread_times times)
{
	struct hl_wait *wait = &tracee->wait;
	if (wait->phase != HL_WAIT_RETURNING)
		return !is_running && times.turns == wait->times.turns;

	uint64_t allowed_turns = TURNS_TO_RETURN + (tracee->restart.phase != HL_RESTART_NONE);
	if (times.turns - wait->times.turns > allowed_turns ||
	    times.run_ns - wait->times.run_ns > MAX_CPU_TIME_TO_RETURN)
		return false;
	struct hl_addr sp, pc;
	if (is_running || !find_blocking_place(tracee, &sp, &pc))
		return true;
	wait->phase = HL_WAIT_SETTLED;
	wait->times = times;
	return is_at_wait(wait, sp, pc) && has_same_stack(tracer, tracee);
}

static void begin_wait(struct hl_tracer *tracer, struct hl_tracee *tracee, struct hl_thread_times times)
{
	struct hl_wait *wait = &tracee->wait;
	wait->phase = HL_WAIT_SETTLED;
	wait->began = hl_tracer_now();
	wait->times = times;
	if (tracer->output.waiting && find_blocking_place(tracee, &wait->sp, &wait->pc)) {
		wait->phase = HL_WAIT_STOPPING;
		hl_tracee_interrupt(tracee);
	}
}

/* Brings what we know of the thread's wait up to date, and interrupts it if it runs. */
static struct hl_error *follow_state(struct hl_tracer *tracer, struct hl_tracee *tracee, uint64_t now)
{
	struct hl_wait *wait = &tracee->wait;
	pid_t pid = tracee->process->pid;
	struct hl_thread_stat stat;
	if (!hl_thread_stat(pid, tracee->tid, &stat))
		return NULL;
	if (stat.state == 't' && wait->phase == HL_WAIT_RETURNING)
		return NULL;
	bool is_running = stat.state == 'R';
	bool is_blocked = stat.state == 'S' || stat.state == 'D';
	struct hl_thread_times times = { 0 };
	if (is_blocked || wait->phase != HL_WAIT_NONE)
		hl_thread_times(pid, tracee->tid, &times);
	if (wait->phase != HL_WAIT_NONE && (is_running || is_blocked) &&
	    is_in_same_wait(tracer, tracee, is_running, times))
		return NULL;

	HL_TRY(hl_tracee_end_wait(tracer, tracee));
	if (is_running)
		hl_tracee_interrupt(tracee);
	else if (is_blocked)
		begin_wait(tracer, tracee, times);
	if (is_running || is_blocked)
		tracee->last_active = now;
	return NULL;
}

static struct hl_error *look(struct hl_tracer *tracer, struct hl_tracee *tracee, uint64_t now)
{
	struct hl_wait *wait = &tracee->wait;
	if (!tracee->is_interrupted)
		HL_TRY(follow_state(tracer, tracee, now));
	if (wait->phase != HL_WAIT_NONE)
		wait->unwritten_ns += now - tracee->last_look;
	tracee->last_look = now;
	return wait->has_snapshot && wait->unwritten_ns >= WAIT_PIECE ? write_wait(tracer, tracee) : NULL;
}

struct hl_error *hl_tracer_tick(struct hl_tracer *tracer)
{
	uint64_t now = hl_tracer_now();
	uint64_t turns = hl_map_count(&tracer->tracees) / IDLE_LOOKS_PER_TICK + 1;
	uint64_t turn = tracer->tick_count++;
	hl_map_foreach (entry, &tracer->tracees) {
		struct hl_tracee *tracee = entry->value;
		bool is_due = turn++ % turns == 0 || now - tracee->last_active < IDLE_AFTER;
		if (tracee->has_execed && is_due)
			HL_TRY(look(tracer, tracee, now));
		if (!tracee->is_interrupted && hl_restart_is_overdue(&tracee->restart, now))
			hl_tracee_interrupt(tracee);
	}
	return NULL;
}

/* No system call is reported to us, but new code shows as a larger address space or as page faults. */
static struct hl_error *describe_changes(struct hl_tracer *tracer, struct hl_tracee *tracee,
					 struct hl_addr pc)
{
	struct hl_traced_process *process = tracee->process;
	struct hl_thread_stat stat;
	if (!hl_thread_stat(process->pid, tracee->tid, &stat))
		return NULL;
	if (!hl_equal(stat.name, tracee->stat.name))
		hl_output_name(&tracer->output, process->pid, tracee->tid, stat.name, false);
	process->mappings.may_have_changed |=
		stat.mapped_size != tracee->stat.mapped_size || stat.page_faults != tracee->stat.page_faults;
	tracee->stat = stat;
	return hl_output_mappings(&tracer->output, process->pid, tracee->tid, pc, &process->mappings);
}

static struct hl_error *take_snapshot(struct hl_tracer *tracer, struct hl_tracee *tracee,
				      struct hl_thread_snapshot *out)
{
	HL_TRY(describe_changes(tracer, tracee, out->regs.pc));
	return hl_output_copy_stack(&tracer->output, tracee->tid, out);
}

struct hl_error *hl_tracee_sample(struct hl_tracer *tracer, struct hl_tracee *tracee)
{
	struct hl_thread_snapshot *snapshot = &tracer->snapshot;
	struct hl_wait *wait = &tracee->wait;
	struct hl_thread_times times;
	if (!hl_cpu_sample(tracee->tid, &tracee->restart, &snapshot->regs) ||
	    !hl_thread_times(tracee->process->pid, tracee->tid, &times))
		return NULL;

	if (wait->phase == HL_WAIT_STOPPING && is_at_wait(wait, snapshot->regs.sp, snapshot->regs.pc)) {
		wait->phase = HL_WAIT_RETURNING;
		wait->times = times;
		wait->has_snapshot = true;
		wait->snapshot.regs = snapshot->regs;
		return take_snapshot(tracer, tracee, &wait->snapshot);
	}
	if (wait->phase != HL_WAIT_NONE) /* it woke too soon, or was stopped for its time-out */
		return hl_tracee_end_wait(tracer, tracee);

	/* A thread that was only waiting for a CPU has nothing to show yet. */
	uint64_t used = times.run_ns - tracee->sampled_run_ns;
	if (used < tracer->output.interval_ns / 4)
		return NULL;
	tracee->sampled_run_ns = times.run_ns;
	HL_TRY(take_snapshot(tracer, tracee, snapshot));
	return hl_output_sample(&tracer->output, tracer->output.running, tracee->process->pid, tracee->tid,
				snapshot, used);
}
