#include "record/describe.h"

#include <fcntl.h>
#include <fts.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/text.h"
#include "record/procfs.h"

static struct hl_encoder encoder_of(const struct hl_describer *describer)
{
	return (struct hl_encoder){ describer->out, describer->event, HL_HOST_BIG_ENDIAN };
}

static struct hl_sample_id trailer_of(const struct hl_describer *describer, pid_t pid, pid_t tid)
{
	const struct hl_event *event = describer->event;
	return (struct hl_sample_id){ .pid = (uint32_t)pid,
				      .tid = (uint32_t)tid,
				      .time = describer->time,
				      .id = event->ids.count ? event->ids.items[0] : 0 };
}

void hl_describe_mapping(const struct hl_describer *describer, const struct hl_mmap_record *mapping)
{
	struct hl_encoder encoder = encoder_of(describer);
	struct hl_sample_id trailer = trailer_of(describer, (pid_t)mapping->pid, (pid_t)mapping->tid);
	hl_encode_mmap(&encoder, mapping, &trailer);
}

void hl_describe_name(const struct hl_describer *describer, pid_t pid, pid_t tid, const char *name,
		      bool is_exec)
{
	struct hl_encoder encoder = encoder_of(describer);
	struct hl_sample_id trailer = trailer_of(describer, pid, tid);
	hl_encode_comm(&encoder, &(struct hl_comm_record){ (uint32_t)pid, (uint32_t)tid, name, is_exec },
		       &trailer);
}

/* "START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH" */
static bool parse_mapping(char *line, struct hl_mmap_record *out)
{
	out->start = strtoull(line, &line, 16);
	if (*line != '-')
		return false;
	out->size = strtoull(line + 1, &line, 16) - out->start;
	if (strlen(line) < sizeof " rwxp")
		return false;
	out->is_executable = line[3] == 'x';
	out->protection = (line[1] == 'r' ? PROT_READ : 0) | (line[2] == 'w' ? PROT_WRITE : 0) |
			  (out->is_executable ? PROT_EXEC : 0);
	out->flags = line[4] == 's' ? MAP_SHARED : MAP_PRIVATE;
	out->page_offset = strtoull(line + strlen(" rwxp"), &line, 16);
	out->major = (uint32_t)strtoul(line, &line, 16);
	if (*line != ':')
		return false;
	out->minor = (uint32_t)strtoul(line + 1, &line, 16);
	out->inode = strtoull(line, &line, 10);
	line += strspn(line, " ");
	out->path = *line && !hl_starts_with(line, "[anon:") ? line : "//anon";
	return true;
}

struct hl_error *hl_describe_mappings(const struct hl_describer *describer, pid_t pid, pid_t tid)
{
	HL_AUTO_FREE char *text = NULL;
	hl_error_destroy(hl_read_text_file(hl_proc_path(tid, "maps").text, &text));
	for (char *rest = text; rest;) {
		struct hl_mmap_record mapping = { .pid = (uint32_t)pid,
						  .tid = (uint32_t)tid,
						  .cpu_mode = PERF_RECORD_MISC_USER };
		if (parse_mapping(strsep(&rest, "\n"), &mapping) &&
		    (mapping.is_executable || describer->wants_data_mappings))
			hl_describe_mapping(describer, &mapping);
	}
	return hl_out_flush(describer->out);
}

static void describe_thread(const struct hl_describer *describer, pid_t tid,
			    const struct hl_proc_status *status)
{
	uint32_t parent = (uint32_t)(tid == status->pid ? status->parent_pid : status->pid);
	struct hl_task_record task = { (uint32_t)status->pid, parent, (uint32_t)tid, parent,
				       describer->time };
	struct hl_encoder encoder = encoder_of(describer);
	struct hl_sample_id trailer = trailer_of(describer, status->pid, tid);
	/* FORK_EXEC says that the parent's mappings are not to be copied. */
	hl_encode_task(&encoder, PERF_RECORD_FORK, PERF_RECORD_MISC_FORK_EXEC, &task, &trailer);
	hl_describe_name(describer, status->pid, tid, status->name, false);
}

struct hl_error *hl_describe_process(const struct hl_describer *describer, pid_t pid)
{
	HL_AUTO_VEC struct hl_pids threads = { 0 };
	HL_TRY(hl_proc_threads(pid, &threads));
	pid_t living = 0;
	hl_vec_foreach (tid, &threads.ids) {
		struct hl_proc_status status;
		if (!hl_proc_status(*tid, &status))
			continue;
		describe_thread(describer, *tid, &status);
		if (!living && status.state != 'Z')
			living = *tid;
	}
	return living ? hl_describe_mappings(describer, pid, living) : NULL;
}

void hl_describe_named(const struct hl_describer *describer, uint32_t type, struct hl_bytes fields,
		       const char *name)
{
	HL_AUTO_OUT struct hl_out body = { 0 };
	hl_out_bytes(&body, fields.data, fields.size);
	hl_out_bytes(&body, name, strlen(name) + 1);
	struct hl_encoder encoder = encoder_of(describer);
	struct hl_sample_id trailer = trailer_of(describer, 0, 0);
	if (body.os_error)
		describer->out->os_error = body.os_error;
	else
		hl_encode_other(&encoder, type, 0, (struct hl_bytes){ (const uint8_t *)body.data, body.size },
				&trailer);
}

static void describe_cgroup(const struct hl_describer *describer, const char *folder, const char *name)
{
	/* A cgroup's ID is its file handle. */
	union {
		struct file_handle handle;
		uint8_t room[sizeof(struct file_handle) + sizeof(uint64_t)];
	} found = { .handle.handle_bytes = sizeof(uint64_t) };
	int mount_id;
	if (name_to_handle_at(AT_FDCWD, folder, &found.handle, &mount_id, 0) == 0)
		hl_describe_named(describer, PERF_RECORD_CGROUP,
				  (struct hl_bytes){ found.room + sizeof found.handle, sizeof(uint64_t) },
				  name);
}

struct hl_error *hl_describe_cgroups(const struct hl_describer *describer)
{
	HL_AUTO_FREE char *root = NULL;
	HL_TRY(hl_cgroup_root(&root));
	FTS *tree = fts_open((char *[]){ root, NULL }, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);
	HL_TRY_ALLOC(tree);
	for (const FTSENT *entry; (entry = fts_read(tree));) {
		if (entry->fts_info == FTS_D)
			describe_cgroup(describer, entry->fts_path,
					entry->fts_level ? entry->fts_path + strlen(root) : "/");
	}
	fts_close(tree);
	return hl_out_flush(describer->out);
}
