#include "process/tasks.h"

#include <stdio.h>

static void leave_process(struct hl_tasks *tasks, struct hl_process *process)
{
	if (!process || --process->thread_count)
		return;
	struct hl_process **current = hl_map_find(&tasks->processes, process->pid);
	if (current && *current == process)
		hl_map_remove(&tasks->processes, process->pid);
	hl_space_release(process->space);
	hl_space_release(process->space_before_exec);
	free(process);
}

static bool join_process(struct hl_tasks *tasks, struct hl_thread *thread, uint32_t pid)
{
	struct hl_process **slot = hl_map_insert(&tasks->processes, pid);
	if (slot && !*slot && (*slot = calloc(1, sizeof **slot)))
		**slot = (struct hl_process){ .pid = pid, .version = hl_tasks_new_version(tasks) };
	if (!slot || !*slot)
		return false;
	struct hl_process *former = thread->process;
	thread->process = *slot;
	thread->process->thread_count++;
	leave_process(tasks, former);
	return true;
}

static void destroy_thread(struct hl_tasks *tasks, struct hl_thread *thread)
{
	tasks->latest = NULL;
	if (thread)
		leave_process(tasks, thread->process);
	free(thread);
}

static void forget_thread(struct hl_tasks *tasks, uint32_t tid)
{
	struct hl_thread **slot = hl_map_find(&tasks->threads, tid);
	if (slot)
		destroy_thread(tasks, *slot);
	hl_map_remove(&tasks->threads, tid);
}

void hl_tasks_deinit(struct hl_tasks *tasks)
{
	hl_map_foreach (entry, &tasks->threads)
		destroy_thread(tasks, entry->value);
	hl_map_deinit(&tasks->threads);
	hl_map_deinit(&tasks->processes);
	hl_interner_deinit(&tasks->comms);
}

struct hl_thread *hl_tasks_other_thread(struct hl_tasks *tasks, uint32_t pid, uint32_t tid)
{
	struct hl_thread **slot = hl_map_insert(&tasks->threads, tid);
	if (HL_UNLIKELY(slot && !*slot) && (*slot = calloc(1, sizeof **slot)))
		**slot = (struct hl_thread){ .tid = tid, .serial = ++tasks->last_serial };
	struct hl_thread *thread = slot ? *slot : NULL;
	/* A thread that is nearly gone has lost its pid. */
	if (!thread || (thread->process && (thread->process->pid == pid || pid == UINT32_MAX)))
		return thread;
	return join_process(tasks, thread, pid) ? thread : NULL;
}

const char *hl_tasks_comm(struct hl_tasks *tasks, struct hl_thread *thread)
{
	if (HL_LIKELY(thread->comm))
		return thread->comm;
	if (!thread->tid)
		return thread->comm = hl_intern_string(&tasks->comms, "swapper");
	char made_up[sizeof ":-2147483648"];
	snprintf(made_up, sizeof made_up, ":%d", (int32_t)thread->tid);
	thread->first_comm = hl_arena_new(&tasks->comms.arena, const char *);
	return thread->comm = thread->first_comm ? hl_intern_string(&tasks->comms, made_up) : NULL;
}

static void begin_exec(struct hl_tasks *tasks, struct hl_process *process)
{
	if (process->space) {
		hl_space_release(process->space_before_exec);
		process->space_before_exec = HL_TAKE(process->space);
	}
	process->jitdump = NULL;
	process->version = hl_tasks_new_version(tasks);
}

void hl_tasks_finish_exec(struct hl_tasks *tasks, struct hl_process *process)
{
	hl_space_release(HL_TAKE(process->space_before_exec));
	process->version = hl_tasks_new_version(tasks);
}

struct hl_error *hl_tasks_rename(struct hl_tasks *tasks, const struct hl_comm_record *comm)
{
	struct hl_thread *thread = hl_tasks_thread(tasks, comm->pid, comm->tid);
	HL_TRY_ALLOC(thread && (thread->comm = hl_intern_string(&tasks->comms, comm->name)));
	if (thread->first_comm)
		*HL_TAKE(thread->first_comm) = thread->comm;
	/* When another thread calls exec, the leader exits and that thread takes over its number. */
	thread->exit_number = 0;
	if (comm->is_exec)
		begin_exec(tasks, thread->process);
	return NULL;
}

struct hl_error *hl_tasks_fork(struct hl_tasks *tasks, const struct hl_task_record *task,
			       bool inherits_mappings)
{
	if (task->tid == task->parent_tid)
		return NULL;
	/* The numbers may have been another task's before. */
	bool is_new_process = task->pid == task->tid && task->pid != task->parent_pid;
	forget_thread(tasks, task->tid);
	if (is_new_process)
		hl_map_remove(&tasks->processes, task->pid);

	struct hl_thread *child = hl_tasks_thread(tasks, task->pid, task->tid);
	struct hl_thread *parent = hl_tasks_thread(tasks, task->parent_pid, task->parent_tid);
	HL_TRY_ALLOC(child && parent && hl_tasks_comm(tasks, parent));
	if (!parent->first_comm)
		child->comm = parent->comm;
	if (is_new_process && inherits_mappings)
		child->process->space = hl_space_share(parent->process->space);
	return NULL;
}

void hl_tasks_exit(struct hl_tasks *tasks, const struct hl_task_record *task)
{
	struct hl_thread **thread = hl_map_find(&tasks->threads, task->tid);
	if (!thread || !*thread)
		return;
	uint64_t number = (*thread)->exit_number = ++tasks->exit_count;
	uint32_t *place = &tasks->dead_tids[number % HL_DEAD_THREADS_KEPT];
	struct hl_thread **oldest = hl_map_find(&tasks->threads, *place);
	if (number > HL_DEAD_THREADS_KEPT && oldest && *oldest &&
	    (*oldest)->exit_number == number - HL_DEAD_THREADS_KEPT)
		forget_thread(tasks, *place);
	*place = task->tid;
}
