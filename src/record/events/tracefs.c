#include "record/events/tracefs.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <mntent.h>
#include <stdio.h>

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"

/* Sets `*path` to `below` in the first mount of a type that has it, unless it is set already. */
static struct hl_error *find_mount(const char *type, const char *below, char **path)
{
	FILE *table = setmntent("/proc/self/mounts", "re");
	if (!table)
		return hl_error_os(errno, "cannot read the mount table");
	struct mntent mount;
	char line[2 * PATH_MAX];
	while (!*path && getmntent_r(table, &mount, line, sizeof line)) {
		if (!hl_equal(mount.mnt_type, type))
			continue;
		/* Another mount may cover this one. */
		HL_AUTO_FREE char *events = hl_format("%s%s/events", mount.mnt_dir, below);
		if (events && (access(events, F_OK) == 0 || errno == EACCES))
			*path = hl_format("%s%s", mount.mnt_dir, below);
	}
	endmntent(table);
	return NULL;
}

struct hl_error *hl_tracefs_find(char **path)
{
	HL_AUTO_FREE char *found = NULL;
	HL_TRY(find_mount("tracefs", "", &found));
	HL_TRY(find_mount("debugfs", "/tracing", &found));
	if (!found)
		return hl_error_new(HL_NOT_FOUND, "tracefs is not mounted; mount it with "
						  "`sudo mount -t tracefs tracefs /sys/kernel/tracing`");
	if (faccessat(AT_FDCWD, found, X_OK, AT_EACCESS) != 0)
		return hl_error_os(errno,
				   "tracepoints and probes need root, or `sudo mount -o "
				   "remount,mode=750,gid=%u %s`: cannot enter it",
				   (unsigned)getgid(), found);
	*path = HL_TAKE(found);
	return NULL;
}

static struct hl_error *each_of_system(struct hl_arena *arena, const char *events, const char *system,
				       const char *pattern, const struct hl_tracepoint_visitor *visitor)
{
	const char *folder = hl_arena_printf(arena, "%s/%s", events, system);
	HL_TRY_ALLOC(folder);
	HL_AUTO_VEC struct hl_folder_names entries = { 0 };
	HL_TRY(hl_folder_list(arena, folder, pattern, &entries));
	hl_vec_foreach (name, &entries.names) {
		HL_AUTO_FREE char *id_path = hl_format("%s/%s/id", folder, *name);
		HL_TRY_ALLOC(id_path);
		if (access(id_path, F_OK) == 0)
			HL_TRY(visitor->visit(visitor->context, system, *name));
	}
	return NULL;
}

struct hl_error *hl_tracefs_each(const char *tracefs, const char *system_pattern, const char *name_pattern,
				 const struct hl_tracepoint_visitor *visitor)
{
	HL_CLEANUP(hl_arena_deinit) struct hl_arena arena = { 0 };
	const char *events = hl_arena_printf(&arena, "%s/events", tracefs);
	HL_TRY_ALLOC(events);
	HL_AUTO_VEC struct hl_folder_names systems = { 0 };
	HL_TRY(hl_folder_list(&arena, events, system_pattern, &systems));
	hl_vec_foreach (system, &systems.names)
		HL_TRY(each_of_system(&arena, events, *system, name_pattern, visitor));
	return NULL;
}

struct hl_error *hl_tracefs_id(const char *tracefs, const char *system, const char *name, uint64_t *id)
{
	HL_AUTO_FREE char *path = hl_format("%s/events/%s/%s/id", tracefs, system, name);
	HL_TRY_ALLOC(path);
	HL_AUTO_FREE char *text = NULL;
	HL_TRY(hl_read_text_file(path, &text));
	return hl_parse_unsigned(text, 10, id) ? NULL : hl_error_new(HL_CORRUPT, "%s holds no number", path);
}
