#include "record/target.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pwd.h>

#include "base/file.h"
#include "base/map.h"
#include "base/text.h"

static struct hl_error *choose_cpus(const char *list, struct hl_target *out)
{
	HL_TRY(hl_cpus_online(&out->online));
	HL_TRY(list ? hl_cpus_parse(list, &out->cpus) : hl_cpus_online(&out->cpus));
	hl_vec_foreach (cpu, &out->cpus.numbers) {
		if (!hl_cpus_contain(&out->online, *cpu))
			return hl_error_new(HL_NOT_FOUND, "CPU %d is not online", *cpu);
	}
	return NULL;
}

static struct hl_error *add_once(struct hl_pids *pids, pid_t id)
{
	hl_vec_foreach (known, &pids->ids) {
		if (*known == id)
			return NULL;
	}
	HL_TRY_ALLOC(hl_vec_push(&pids->ids, id));
	return NULL;
}

static struct hl_error *add_task(struct hl_target *target, const char *word)
{
	const char *noun = target->is_whole_processes ? "process" : "thread";
	uint64_t id;
	if (!hl_parse_unsigned(word, 10, &id) || id > INT_MAX)
		return hl_error_new(HL_USAGE, "'%s' is not a %s ID", word, noun);
	struct hl_proc_status status;
	if (!hl_proc_status((pid_t)id, &status))
		return hl_error_new(HL_NOT_FOUND, "there is no %s %s", noun, word);
	HL_TRY(add_once(&target->processes, status.pid));
	return target->is_whole_processes ? NULL : add_once(&target->tasks, (pid_t)id);
}

static struct hl_error *add_cgroup(struct hl_target *target, const char *name)
{
	HL_AUTO_FREE char *root = NULL;
	HL_TRY(hl_cgroup_root(&root));
	HL_AUTO_FREE char *path = hl_starts_with(name, root) ? strdup(name) : hl_format("%s/%s", root, name);
	HL_TRY_ALLOC(path && hl_vec_reserve(&target->tasks.ids, target->tasks.ids.count + 1));
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		return hl_error_os(errno, "the cgroup %s", path);
	return add_once(&target->tasks, fd);
}

static struct hl_error *add_each(struct hl_target *target, const char *list,
				 struct hl_error *(*add)(struct hl_target *target, const char *word))
{
	HL_AUTO_FREE char *words = strdup(list);
	HL_TRY_ALLOC(words);
	bool is_empty = true;
	for (char *rest, *word = strtok_r(words, ", \n", &rest); word; word = strtok_r(NULL, ", \n", &rest)) {
		HL_TRY(add(target, word));
		is_empty = false;
	}
	return is_empty ? hl_error_new(HL_USAGE, "the list of what to watch is empty") : NULL;
}

static struct hl_error *add_user(struct hl_target *target, const char *user)
{
	uint64_t uid;
	if (!hl_parse_unsigned(user, 10, &uid)) {
		const struct passwd *account = getpwnam(user);
		if (!account)
			return hl_error_new(HL_NOT_FOUND, "there is no user '%s'", user);
		uid = account->pw_uid;
	}
	HL_AUTO_VEC struct hl_pids all = { 0 };
	HL_TRY(hl_proc_processes(&all));
	hl_vec_foreach (pid, &all.ids) {
		struct hl_proc_status status;
		if (*pid != getpid() && hl_proc_status(*pid, &status) && status.uid == uid)
			HL_TRY_ALLOC(hl_vec_push(&target->processes.ids, *pid));
	}
	if (!target->processes.ids.count)
		return hl_error_new(HL_NOT_FOUND, "the user '%s' has no processes", user);
	return NULL;
}

struct hl_error *hl_target_find_new_threads(struct hl_target *target)
{
	if (!target->is_whole_processes)
		return NULL;
	HL_AUTO_MAP HL_MAP(bool) known = { 0 };
	hl_vec_foreach (tid, &target->tasks.ids)
		HL_TRY_ALLOC(hl_map_insert(&known, (uint64_t)*tid));
	HL_AUTO_VEC struct hl_pids threads = { 0 };
	hl_vec_foreach (pid, &target->processes.ids)
		HL_TRY(hl_proc_threads(*pid, &threads));
	hl_vec_foreach (tid, &threads.ids)
		HL_TRY_ALLOC(hl_map_find(&known, (uint64_t)*tid) || hl_vec_push(&target->tasks.ids, *tid));
	return NULL;
}

static struct hl_error *choose_tasks(const struct hl_target_spec *spec, struct hl_target *out)
{
	out->kind = HL_TARGET_TASKS;
	out->is_whole_processes = !spec->tids;
	out->skips_forbidden = spec->user;
	HL_TRY(spec->user ? add_user(out, spec->user)
			  : add_each(out, spec->tids ? spec->tids : spec->pids, add_task));
	return hl_target_find_new_threads(out);
}

struct hl_error *hl_target_resolve(const struct hl_target_spec *spec, pid_t command, struct hl_target *out)
{
	if (!!spec->pids + !!spec->tids + !!spec->user + !!spec->cgroups > 1)
		return hl_error_new(HL_USAGE, "give only one of -p, -t, -u and -G");
	HL_TRY(choose_cpus(spec->cpus, out));
	if (spec->pids || spec->tids || spec->user)
		return choose_tasks(spec, out);
	if (spec->cgroups) {
		out->kind = HL_TARGET_CGROUPS;
		return add_each(out, spec->cgroups, add_cgroup);
	}
	if (spec->all_cpus || spec->cpus || !command) {
		out->kind = HL_TARGET_CPUS;
		return add_once(&out->tasks, -1);
	}
	out->kind = HL_TARGET_COMMAND;
	HL_TRY(add_once(&out->processes, command));
	return add_once(&out->tasks, command);
}

bool hl_target_has_ended(struct hl_target *target)
{
	const struct hl_pids *awaited = target->is_whole_processes ? &target->processes : &target->tasks;
	for (; target->ended_count < awaited->ids.count; target->ended_count++) {
		struct hl_proc_status status;
		if (hl_proc_status(awaited->ids.items[target->ended_count], &status) &&
		    (status.state != 'Z' || (target->is_whole_processes && status.thread_count > 1)))
			return false;
	}
	return true;
}

void hl_target_deinit(struct hl_target *target)
{
	if (target->kind == HL_TARGET_CGROUPS) {
		hl_vec_foreach (fd, &target->tasks.ids)
			close(*fd);
	}
	hl_vec_deinit(&target->cpus.numbers);
	hl_vec_deinit(&target->online.numbers);
	hl_vec_deinit(&target->tasks.ids);
	hl_vec_deinit(&target->processes.ids);
}
