#include "record/files/holder.h"

#include <dirent.h>
#include <inttypes.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "binary/elf/elf.h"
#include "record/procfs.h"

struct held {
	int fd;
	uint64_t modified; /* when it was first held */
};

struct hl_holder {
	HL_MAP(struct held) files;
	size_t capacity, next;
	uint64_t keys[]; /* a ring, in the order of opening */
};

static bool has_build_id(int fd, const struct hl_mmap_record *mapping)
{
	HL_OWNED(hl_elf) *elf = NULL;
	hl_error_destroy(hl_elf_open_fd(fd, mapping->path, &elf));
	return elf && hl_build_id_matches(&hl_elf_info(elf)->build_id, &mapping->build_id);
}

/* On overlayfs and btrfs, stat() gives another device than the kernel's record does. So the device is
 * compared only for a path outside the process's own view, where the inode alone proves little. */
static bool has_inode(int fd, const struct stat *status, const struct hl_mmap_record *mapping,
		      bool is_own_view)
{
	if (status->st_ino != mapping->inode)
		return false;
	unsigned generation[2] = { 0 }; /* file systems disagree on its size */
	if ((uint32_t)mapping->generation && ioctl(fd, FS_IOC_GETVERSION, generation) == 0)
		return generation[0] == (uint32_t)mapping->generation;
	return is_own_view || status->st_dev == makedev(mapping->major, mapping->minor);
}

static int open_if_same(const char *path, const struct hl_mmap_record *mapping, bool is_own_view)
{
	struct stat status;
	int fd = -1;
	hl_error_destroy(path ? hl_open_regular(path, &status, &fd) : NULL);
	if (fd < 0 || (mapping->build_id.size ? has_build_id(fd, mapping)
					      : has_inode(fd, &status, mapping, is_own_view)))
		return fd;
	close(fd);
	return -1;
}

/* Only the link's text tells a program from a library that has the same build ID. */
static int open_link(const char *link, const struct hl_mmap_record *mapping)
{
	char target[PATH_MAX] = "";
	bool may_be_other = mapping->build_id.size && (readlink(link, target, sizeof target - 1) < 0 ||
						       !hl_starts_with(target, mapping->path));
	return may_be_other ? -1 : open_if_same(link, mapping, true);
}

/* A file with no name, such as a memfd, may still be open in the process. */
static int open_among_descriptors(pid_t task, const struct hl_mmap_record *mapping)
{
	DIR *folder = opendir(hl_proc_path(task, "fd").text);
	if (!folder)
		return -1;
	int fd = -1;
	for (const struct dirent *entry; fd < 0 && (entry = readdir(folder));) {
		char target[PATH_MAX] = "";
		if (readlinkat(dirfd(folder), entry->d_name, target, sizeof target - 1) > 0 &&
		    hl_starts_with(target, mapping->path))
			fd = open_if_same(hl_proc_path(task, "fd/%.16s", entry->d_name).text, mapping, true);
	}
	closedir(folder);
	return fd;
}

static int open_through(pid_t task, const struct hl_mmap_record *mapping)
{
	HL_AUTO_FREE char *rooted = hl_format("/proc/%d/root%s", task, mapping->path);
	int fd = open_if_same(rooted, mapping, true);
	if (fd < 0) /* it needs privileges */
		fd = open_if_same(hl_proc_path(task, "map_files/%" PRIx64 "-%" PRIx64, mapping->start,
					       mapping->start + mapping->size)
					  .text,
				  mapping, true);
	if (fd < 0)
		fd = open_link(hl_proc_path(task, "exe").text, mapping);
	return fd < 0 ? open_among_descriptors(task, mapping) : fd;
}

int hl_open_mapped_file(const struct hl_mmap_record *mapping)
{
	/* Either of the thread and the main thread may have ended without the other. */
	int fd = open_through((pid_t)mapping->tid, mapping);
	if (fd < 0 && mapping->pid != mapping->tid)
		fd = open_through((pid_t)mapping->pid, mapping);
	return fd < 0 ? open_if_same(mapping->path, mapping, false) : fd;
}

uint64_t hl_mapped_file_key(const struct hl_mmap_record *mapping)
{
	uint64_t words[3] = { hl_pair_key(mapping->major, mapping->minor), mapping->inode,
			      mapping->generation };
	if (mapping->build_id.size)
		memcpy(words, mapping->build_id.bytes, sizeof words);
	uint64_t key = 0;
	if (mapping->build_id.size) /* files can share an ID */
		for (const char *letter = mapping->path; *letter; letter++)
			key = hl_hash_u64(key + (uint8_t)*letter);
	for (size_t i = 0; i < HL_COUNT_OF(words); i++)
		key = hl_hash_u64(key + 1) ^ words[i];
	return key;
}

struct hl_error *hl_holder_create(size_t capacity, struct hl_holder **out)
{
	struct hl_holder *holder = calloc(1, sizeof *holder + capacity * sizeof *holder->keys);
	HL_TRY_ALLOC(holder);
	holder->capacity = capacity;
	*out = holder;
	return NULL;
}

void hl_holder_destroy(struct hl_holder *holder)
{
	if (!holder)
		return;
	hl_map_foreach (entry, &holder->files)
		close(entry->value.fd);
	hl_map_deinit(&holder->files);
	free(holder);
}

static uint64_t modification_time(int fd)
{
	struct stat status = { 0 };
	fstat(fd, &status);
	return hl_timespec_ns(status.st_mtim);
}

static const struct held *hold(struct hl_holder *holder, const struct hl_mmap_record *mapping)
{
	uint64_t key = hl_mapped_file_key(mapping);
	struct held *held = hl_map_find(&holder->files, key);
	int fd = held ? -1 : hl_open_mapped_file(mapping);
	if (fd < 0)
		return held;

	uint64_t *place = &holder->keys[holder->next];
	if (hl_map_count(&holder->files) == holder->capacity) {
		close(hl_map_find(&holder->files, *place)->fd);
		hl_map_remove(&holder->files, *place);
	}
	held = hl_map_insert(&holder->files, key);
	if (!held) {
		close(fd);
		return NULL;
	}
	*held = (struct held){ fd, modification_time(fd) };
	*place = key;
	holder->next = (holder->next + 1) % holder->capacity;
	return held;
}

int hl_holder_get(struct hl_holder *holder, const struct hl_mmap_record *mapping)
{
	const struct held *held = hold(holder, mapping);
	return held ? held->fd : -1;
}

uint32_t hl_holder_revision(struct hl_holder *holder, const struct hl_mmap_record *mapping)
{
	const struct held *held = hold(holder, mapping);
	uint64_t modified = held ? modification_time(held->fd) : 0;
	return held && modified != held->modified ? (uint32_t)hl_hash_u64(modified) | 1 : 0;
}
