/* Threads and processes as they are at the current record. Zero-initialised is empty. */
#pragma once

#include "base/intern.h"
#include "base/map.h"
#include "process/space.h"

struct hl_jitdump;

struct hl_process {
	uint32_t pid;
	uint32_t thread_count;
	/* Unique to this process, and new whenever an address that had a mapping may have another. */
	uint32_t version;
	struct hl_space *space;
	/* Samples inside execve() still show the old program's registers. */
	struct hl_space *space_before_exec;
	struct hl_jitdump *jitdump;
};

struct hl_thread {
	uint32_t tid;
	uint32_t serial; /* tells it from other threads that have had its tid */
	struct hl_process *process;
	const char *comm;	 /* NULL until hl_tasks_comm() or a record names it */
	const char **first_comm; /* while `comm` is made up: where its first real name goes */
	uint64_t exit_number;	 /* 0 while it lives */
};

/* Samples can follow their thread's EXIT, so the latest dead are kept. */
enum { HL_DEAD_THREADS_KEPT = 1024 };

struct hl_tasks {
	HL_MAP(struct hl_thread *) threads;
	HL_MAP(struct hl_process *) processes;
	struct hl_thread *latest; /* the last one found, or NULL */
	struct hl_interner comms;
	uint32_t last_version, last_serial;
	uint64_t exit_count;
	uint32_t dead_tids[HL_DEAD_THREADS_KEPT];
};

void hl_tasks_deinit(struct hl_tasks *tasks);

/* Finds or makes a thread. It lasts until the next FORK or EXIT. These return NULL if memory runs out. */
struct hl_thread *hl_tasks_other_thread(struct hl_tasks *tasks, uint32_t pid, uint32_t tid);
static inline struct hl_thread *hl_tasks_thread(struct hl_tasks *tasks, uint32_t pid, uint32_t tid)
{
	struct hl_thread *latest = tasks->latest;
	if (latest && latest->tid == tid && latest->process->pid == pid)
		return latest;
	return tasks->latest = hl_tasks_other_thread(tasks, pid, tid);
}

/* ":TID" for a thread that has no name yet. It lasts as long as `tasks`. */
const char *hl_tasks_comm(struct hl_tasks *tasks, struct hl_thread *thread);

struct hl_error *hl_tasks_rename(struct hl_tasks *tasks, const struct hl_comm_record *comm) HL_MUST_USE;
struct hl_error *hl_tasks_fork(struct hl_tasks *tasks, const struct hl_task_record *task,
			       bool inherits_mappings) HL_MUST_USE;
void hl_tasks_exit(struct hl_tasks *tasks, const struct hl_task_record *task);
/* The process has been seen running its own code, so the program before its exec is gone. */
void hl_tasks_finish_exec(struct hl_tasks *tasks, struct hl_process *process);

static inline uint32_t hl_tasks_new_version(struct hl_tasks *tasks)
{
	return ++tasks->last_version;
}
