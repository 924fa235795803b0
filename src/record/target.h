/* What to watch: a command, running processes or threads, a user, cgroups or whole CPUs. */
#pragma once

#include "record/cpus.h"
#include "record/kernel.h"
#include "record/procfs.h"

/* The values of perf's options. Lists are separated by commas; NULL means not given. */
struct hl_target_spec {
	const char *pids, *tids; /* -p, -t */
	const char *user;	 /* -u */
	const char *cpus;	 /* -C, as "0-3,8" */
	const char *cgroups;	 /* -G */
	bool all_cpus;		 /* -a */
};

static inline bool hl_target_spec_names_any(const struct hl_target_spec *spec)
{
	return spec->pids || spec->tids || spec->user || spec->cpus || spec->cgroups || spec->all_cpus;
}

enum hl_target_kind {
	HL_TARGET_COMMAND, /* one that has yet to exec */
	HL_TARGET_TASKS,
	HL_TARGET_CGROUPS,
	HL_TARGET_CPUS,
};

/* Zero-initialised is empty. */
struct hl_target {
	enum hl_target_kind kind;
	struct hl_cpus cpus; /* those asked for, or else all that are online */
	struct hl_cpus online;
	struct hl_pids tasks;	  /* each `task` to open an event for (see hl_event_place); only grows */
	struct hl_pids processes; /* COMMAND, TASKS: those that the tasks belong to */
	bool is_whole_processes;  /* TASKS: all their threads are wanted */
	bool skips_forbidden;	  /* TASKS: chosen by user, so one that may not be watched is no error */
	size_t ended_count;	  /* private */
};

/* `command` is the waiting command's pid, or 0. It is the target only if `spec` names no other; with
 * neither, the target is every CPU. */
struct hl_error *hl_target_resolve(const struct hl_target_spec *spec, pid_t command, struct hl_target *out)
	HL_MUST_USE;
/* Appends to `tasks` the threads that have started since they were last listed. */
struct hl_error *hl_target_find_new_threads(struct hl_target *target) HL_MUST_USE;
/* TASKS: whether they have all ended. */
bool hl_target_has_ended(struct hl_target *target);
void hl_target_deinit(struct hl_target *target);

static inline struct hl_event_place hl_target_place(const struct hl_target *target, size_t task_index,
						    int cpu)
{
	return (struct hl_event_place){ .task = target->tasks.ids.items[task_index],
					.cpu = cpu,
					.group_fd = -1,
					.is_cgroup = target->kind == HL_TARGET_CGROUPS };
}
