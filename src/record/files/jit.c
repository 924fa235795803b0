#include "record/files/jit.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>

#include "base/file.h"
#include "base/text.h"
#include "record/files/holder.h"
#include "record/procfs.h"

struct hl_jit_file {
	uint32_t pid;
	struct hl_store_item item; /* has no path unless it is to be stored */
	int fd;
	off_t saved_size;
	bool was_gone; /* its process, at the last look; its samples may have been on their way still */

	/* Where to look for a map that has not appeared yet. */
	int folder_fd;
	pid_t own_pid;
	uid_t owner;
	struct hl_image *waiting_image;
};

static void destroy_file(struct hl_jit_file *file)
{
	if (!file)
		return;
	hl_close_fd(&file->fd);
	hl_close_fd(&file->folder_fd);
	free(file);
}

void hl_jit_files_deinit(struct hl_jit_files *jit)
{
	hl_map_foreach (entry, &jit->files)
		destroy_file(entry->value);
	hl_map_deinit(&jit->files);
}

/* NULL if memory runs out. */
static struct hl_jit_file *file_of(struct hl_jit_files *jit, uint32_t pid, enum hl_store_kind kind)
{
	struct hl_jit_file **slot = hl_map_insert(&jit->files, hl_pair_key(pid, kind));
	if (slot && !*slot && (*slot = malloc(sizeof **slot)))
		**slot = (struct hl_jit_file){ .pid = pid, .item.kind = kind, .fd = -1, .folder_fd = -1 };
	return slot ? *slot : NULL;
}

/* Anyone can write to /tmp, so a map counts only if it is the process's own, or root's. */
static void open_map(struct hl_jit_file *file)
{
	if (file->fd >= 0 || file->folder_fd < 0)
		return;
	struct hl_proc_path path =
		hl_proc_path(getpid(), "fd/%d/perf-%d.map", file->folder_fd, file->own_pid);
	struct stat named;
	struct stat opened;
	if (lstat(path.text, &named) < 0 || !S_ISREG(named.st_mode) ||
	    (named.st_uid && named.st_uid != file->owner))
		return;
	HL_OWNED(hl_error) *unreadable = hl_open_regular(path.text, &opened, &file->fd);
	if (!unreadable && (opened.st_dev != named.st_dev || opened.st_ino != named.st_ino)) {
		close(file->fd);
		file->fd = -1;
	}
}

struct hl_error *hl_jit_files_expect_map(struct hl_jit_files *jit, uint32_t pid)
{
	struct hl_jit_file *file = file_of(jit, pid, HL_STORE_PERF_MAP);
	HL_TRY_ALLOC(file);
	struct hl_proc_status status;
	if (file->folder_fd < 0 && hl_proc_status((pid_t)pid, &status)) {
		file->folder_fd =
			open(hl_proc_path((pid_t)pid, "root/tmp").text, O_PATH | O_DIRECTORY | O_CLOEXEC);
		file->own_pid = status.own_pid;
		file->owner = status.file_uid;
	}
	return NULL;
}

static struct hl_error *note(struct hl_jit_files *jit, struct hl_jit_file *file, const char *path)
{
	if (!jit->saver || file->item.path)
		return NULL;
	struct hl_recorded_file noted = { .path = path, .cpu_mode = PERF_RECORD_MISC_USER, .pid = file->pid };
	HL_TRY(hl_store_new_key(&noted.store_key));
	HL_TRY(hl_recording_add_file(jit->recording, &noted));
	file->item.path = hl_vec_last(&jit->recording->files).path;
	file->item.id = noted.store_key;
	return NULL;
}

static struct hl_error *offer_map(struct hl_jit_file *file)
{
	if (!file->waiting_image)
		return NULL;
	open_map(file);
	return file->fd < 0 ? NULL : hl_image_attach_file(HL_TAKE(file->waiting_image), file->fd);
}

struct hl_error *hl_jit_files_use_map(struct hl_jit_files *jit, uint32_t pid, struct hl_image *image)
{
	HL_TRY(hl_jit_files_expect_map(jit, pid));
	struct hl_jit_file *file = file_of(jit, pid, HL_STORE_PERF_MAP);
	file->waiting_image = image;
	HL_TRY(offer_map(file));
	return file->folder_fd < 0 ? NULL : note(jit, file, hl_image_info(image)->path);
}

struct hl_error *hl_jit_files_hold_dump(struct hl_jit_files *jit, const struct hl_mmap_record *mapping)
{
	struct hl_jit_file *file = file_of(jit, mapping->pid, HL_STORE_JITDUMP);
	HL_TRY_ALLOC(file);
	if (file->fd >= 0)
		return NULL;
	file->fd = hl_open_mapped_file(mapping);
	return file->fd < 0 ? NULL : note(jit, file, mapping->path);
}

struct hl_error *hl_jit_files_use_dump(struct hl_jit_files *jit, uint32_t pid, struct hl_jitdump *dump)
{
	const struct hl_jit_file *file = file_of(jit, pid, HL_STORE_JITDUMP);
	HL_TRY_ALLOC(file);
	return file->fd < 0 ? NULL : hl_jitdump_attach_file(dump, file->fd);
}

static void save_file(struct hl_jit_files *jit, struct hl_jit_file *file, bool exactly)
{
	struct stat status;
	if (!file->item.path)
		return;
	open_map(file);
	if (file->fd < 0 || fstat(file->fd, &status) < 0 || status.st_size == file->saved_size)
		return;
	/* Copying at each eighth of growth keeps the work in proportion to the final size. */
	if (!exactly && status.st_size - file->saved_size < file->saved_size / 8)
		return;
	file->saved_size = status.st_size;
	hl_saver_add(jit->saver, &file->item, file->fd);
}

void hl_jit_files_save(struct hl_jit_files *jit)
{
	hl_map_foreach (entry, &jit->files) {
		if (entry->value)
			save_file(jit, entry->value, true);
	}
}

struct hl_error *hl_jit_files_tend(struct hl_jit_files *jit)
{
	HL_AUTO_VEC HL_VEC(uint64_t) finished = { 0 };
	hl_map_foreach (entry, &jit->files) {
		struct hl_jit_file *file = entry->value;
		if (!file)
			continue;
		bool is_gone = kill((pid_t)file->pid, 0) < 0 && errno == ESRCH;
		HL_TRY(offer_map(file));
		save_file(jit, file, is_gone);
		HL_TRY_ALLOC(!is_gone || !file->was_gone || hl_vec_push(&finished, entry->key));
		file->was_gone = is_gone;
	}
	hl_vec_foreach (key, &finished) {
		destroy_file(*hl_map_find(&jit->files, *key));
		hl_map_remove(&jit->files, *key);
	}
	return NULL;
}
