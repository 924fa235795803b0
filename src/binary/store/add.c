#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "binary/elf/twins.h"
#include "binary/image.h"
#include "binary/kernel/kallsyms.h"
#include "binary/kernel/running.h"
#include "binary/store/layout.h"

enum {
	FILE_MODE = 0600,
	FOLDER_MODE = 0700,
	COPY_STEP = 64 << 20,
	/* A hard link changes with the user's file, so it is only for files too large to copy. */
	MIN_LINKED_SIZE = 512 << 20,
};

/* "PATH/ID". A path can neither climb with ".." nor lead into the folder of links. */
static char *new_folder_name(const char *path, const struct hl_build_id *id)
{
	char *folder = hl_format("%s/%s", path[strspn(path, "/")] ? path + strspn(path, "/") : "[unknown]",
				 hl_build_id_format(id).text);
	for (char *part = folder; part; part = strchr(part, '/')) {
		part += strspn(part, "/");
		if (hl_starts_with(part, "../") || (part == folder && hl_starts_with(part, HL_STORE_LINKS)))
			*part = '_';
	}
	return folder;
}

static struct hl_error *make_link(const struct hl_store *store, const struct hl_build_id *id,
				  const char *folder)
{
	HL_AUTO_FREE char *link = hl_store_link(store, id);
	HL_TRY_ALLOC(link);
	HL_AUTO_FREE char *parent = strndup(link, (size_t)(hl_base_name(link) - link));
	HL_AUTO_FREE char *target = hl_format("../../%s", folder);
	HL_TRY_ALLOC(parent && target);
	HL_TRY(hl_make_directories(parent, FOLDER_MODE));
	/* If another recorder has just made the link, its folder serves as well. */
	if (symlink(target, link) == 0 || (errno == EEXIST && access(link, F_OK) == 0))
		return NULL;
	if (errno != EEXIST || unlink(link) < 0 || symlink(target, link) < 0)
		return hl_error_os(errno, "creating %s", link);
	return NULL;
}

/* Makes the item's folder if it has none, marks it as used, and gives the path for the item's file. */
static struct hl_error *prepare(const struct hl_store *store, const struct hl_store_item *item, char **path)
{
	struct hl_build_id id = hl_store_short_id(&item->id);
	if (id.size < 2)
		return hl_error_new(HL_UNSUPPORTED, "its build ID is too short to file it under");
	HL_AUTO_FREE char *link = hl_store_link(store, &id);
	HL_TRY_ALLOC(link);
	if (utimensat(AT_FDCWD, link, NULL, 0) < 0) {
		HL_AUTO_FREE char *name = new_folder_name(item->path, &id);
		HL_TRY_ALLOC(name);
		HL_AUTO_FREE char *folder = hl_format("%s/%s", hl_store_directory(store), name);
		HL_TRY_ALLOC(folder);
		HL_TRY(hl_make_directories(folder, FOLDER_MODE));
		HL_TRY(make_link(store, &id, name));
	}
	HL_TRY_ALLOC(*path = hl_format("%s/%s", link, hl_store_kind_name(item->kind)));
	return NULL;
}

static bool is_binary(enum hl_store_kind kind)
{
	return kind == HL_STORE_ELF || kind == HL_STORE_DEBUG || kind == HL_STORE_VDSO;
}

/* A debug file without a build ID is kept under its binary's key, and checked when it is used. */
static bool has_identity(const struct hl_elf *elf, const struct hl_store_item *item)
{
	if (item->kind == HL_STORE_DEBUG && !hl_elf_info(elf)->build_id.size)
		return item->id.size == HL_STORE_KEY_SIZE;
	if (hl_build_id_matches(&hl_elf_info(elf)->build_id, &item->id))
		return true;
	struct hl_build_id key = hl_store_key_of_bytes(hl_elf_info(elf)->bytes);
	return hl_build_id_matches(&key, &item->id);
}

bool hl_store_has_twin(const struct hl_store *store, struct hl_elf *elf, const char *path)
{
	struct hl_build_id id = hl_store_id_at(store, &hl_elf_info(elf)->build_id, path);
	HL_AUTO_FREE char *kept =
		hl_store_find(store, HL_STORE_ELF, &id) ?: hl_store_find(store, HL_STORE_DEBUG, &id);
	return hl_elf_code_differs_from(elf, kept);
}

/* The item as it is filed: a binary never takes the place of a twin from another path. */
static struct hl_store_item place_of(const struct hl_store *store, struct hl_store_item item, int fd)
{
	if (item.kind != HL_STORE_ELF && item.kind != HL_STORE_DEBUG)
		return item;
	const struct hl_build_id own_id = item.id;
	item.id = hl_store_id_at(store, &own_id, item.path);
	HL_AUTO_FREE char *owner = hl_store_original_path(store, &item.id);
	if (!owner || hl_equal(owner + strspn(owner, "/"), item.path + strspn(item.path, "/")))
		return item;
	HL_OWNED(hl_elf) *elf = NULL;
	hl_error_destroy(hl_elf_open_fd(fd, item.path, &elf));
	if (elf && hl_build_id_matches(&hl_elf_info(elf)->build_id, &own_id) &&
	    hl_store_has_twin(store, elf, item.path))
		item.id = hl_store_twin_key(&own_id, item.path);
	return item;
}

static int richness(const struct hl_elf *elf)
{
	return hl_elf_has_section(elf, ".symtab") + hl_elf_has_dwarf(elf);
}

/* Files with one build ID can still differ: by stripping, or, from GNU ld, in their symbols' names. The
 * newer one wins unless it was stripped. */
static bool kept_copy_serves(const char *path, const struct hl_store_item *item, int fd,
			     const struct stat *source)
{
	struct stat kept;
	if (stat(path, &kept) < 0)
		return false;
	if (kept.st_dev == source->st_dev && kept.st_ino == source->st_ino)
		return source->st_size >= MIN_LINKED_SIZE;
	if (kept.st_size == source->st_size &&
	    hl_timespec_ns(kept.st_mtim) == hl_timespec_ns(source->st_mtim))
		return true;
	HL_OWNED(hl_elf) *older = NULL;
	HL_OWNED(hl_elf) *newer = NULL;
	HL_OWNED(hl_error) *error = hl_elf_open(path, &older) ?: hl_elf_open_fd(fd, item->path, &newer);
	return !error && richness(older) > richness(newer) && has_identity(older, item);
}

static bool hard_link(int fd, const char *path)
{
	HL_AUTO_FREE char *source = hl_format("/proc/self/fd/%d", fd);
	return source && linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

static struct hl_error *copy_contents(int from, const struct hl_new_file *to)
{
	off_t position = 0;
	ssize_t copied;
	while ((copied = TEMP_FAILURE_RETRY(sendfile(to->out.fd, from, &position, COPY_STEP))) > 0)
		;
	return copied < 0 ? hl_error_os(errno, "copying it to %s", to->path) : NULL;
}

static struct hl_error *commit(struct hl_new_file *file, const struct hl_store_item *item)
{
	HL_TRY(hl_out_flush(&file->out));
	if (is_binary(item->kind)) {
		HL_OWNED(hl_elf) *elf = NULL;
		/* Not through a copy of the descriptor, whose close() would swallow a late write error. */
		HL_AUTO_CLOSE int fd = -1;
		HL_TRY(hl_open_regular(file->temporary_path ?: file->path, NULL, &fd));
		HL_TRY(hl_elf_open_fd(fd, item->path, &elf));
		if (!has_identity(elf, item))
			return hl_error_new(HL_NOT_FOUND, "it is not the build %s",
					    hl_build_id_format(&item->id).text);
	}
	return hl_new_file_commit(file);
}

static struct hl_error *add_file(const struct hl_store *store, const struct hl_store_item *item, int fd)
{
	struct stat source;
	if (fstat(fd, &source) < 0)
		return hl_error_os(errno, "reading");
	HL_AUTO_FREE char *path = NULL;
	struct hl_store_item place = place_of(store, *item, fd);
	HL_TRY(prepare(store, &place, &path));
	if (is_binary(item->kind) && kept_copy_serves(path, item, fd, &source))
		return NULL;

	HL_OWNED(hl_new_file) *file = NULL;
	HL_TRY(hl_new_file_create(path, FILE_MODE, &file));
	if (ioctl(file->out.fd, FICLONE, fd) < 0) {
		if (is_binary(item->kind) && source.st_size >= MIN_LINKED_SIZE && hard_link(fd, path))
			return NULL;
		HL_TRY(copy_contents(fd, file));
	}
	/* The original's time tells the next recorder that this copy is current. */
	futimens(file->out.fd, (struct timespec[]){ source.st_atim, source.st_mtim });
	return commit(file, item);
}

struct hl_error *hl_store_add_file(const struct hl_store *store, const struct hl_store_item *item, int fd)
{
	return hl_error_wrap(add_file(store, item, fd), "storing %s", item->path);
}

struct hl_error *hl_store_add_path(const struct hl_store *store, const struct hl_store_item *item,
				   const char *path)
{
	HL_AUTO_CLOSE int fd = -1;
	HL_TRY(hl_open_regular(path, NULL, &fd));
	return hl_store_add_file(store, item, fd);
}

void hl_store_add_linked_debug_file(const struct hl_store *store, const struct hl_store_item *binary, int fd)
{
	static const char *const folders[] = { "", ".debug/" };
	HL_OWNED(hl_elf) *elf = NULL;
	HL_OWNED(hl_error) *error = hl_elf_open_fd(fd, binary->path, &elf);
	uint32_t crc;
	const char *link = error || hl_elf_has_dwarf(elf) ? NULL : hl_elf_debug_link(elf, &crc);
	struct hl_store_item item = { HL_STORE_DEBUG, binary->path, binary->id };
	if (link && hl_elf_info(elf)->build_id.size)
		item.id = hl_elf_info(elf)->build_id;
	for (size_t i = 0; link && i < HL_COUNT_OF(folders); i++) {
		int parent = (int)(hl_base_name(binary->path) - binary->path);
		HL_AUTO_FREE char *path =
			hl_format("%.*s%s%s", parent, binary->path, folders[i], hl_base_name(link));
		if (path && !hl_equal(path, binary->path))
			hl_error_destroy(hl_store_add_path(store, &item, path));
	}
}

static struct hl_error *add_bytes(const struct hl_store *store, const struct hl_store_item *item,
				  struct hl_bytes contents)
{
	HL_AUTO_FREE char *path = NULL;
	HL_TRY(prepare(store, item, &path));
	HL_OWNED(hl_new_file) *file = NULL;
	HL_TRY(hl_new_file_create(path, FILE_MODE, &file));
	int os_error = hl_write_all(file->out.fd, contents.data, contents.size);
	return os_error ? hl_error_os(os_error, "%s", path) : commit(file, item);
}

struct hl_error *hl_store_add_bytes(const struct hl_store *store, const struct hl_store_item *item,
				    struct hl_bytes contents)
{
	return hl_error_wrap(add_bytes(store, item, contents), "storing %s", item->path);
}

static bool shows_addresses(const char *path)
{
	HL_OWNED(hl_kallsyms) *kallsyms = NULL;
	HL_OWNED(hl_error) *error = hl_kallsyms_map(path, &kallsyms);
	return !error && !hl_kallsyms_is_hidden(kallsyms);
}

/* Files in /proc refuse sendfile(), and to hold all of this one in memory takes a third longer. */
static struct hl_error *copy_kallsyms(struct hl_out *out)
{
	HL_AUTO_CLOSE int from = -1;
	HL_TRY(hl_open_regular(HL_PROC_KALLSYMS, NULL, &from));
	char page[4096]; /* the kernel gives no more at a time */
	ssize_t size;
	while ((size = TEMP_FAILURE_RETRY(read(from, page, sizeof page))) > 0)
		hl_out_bytes(out, page, (size_t)size);
	return size < 0 ? hl_error_os(errno, "%s", HL_PROC_KALLSYMS) : hl_out_flush(out);
}

struct hl_error *hl_store_add_kallsyms(const struct hl_store *store)
{
	struct hl_store_item item = { HL_STORE_KALLSYMS, HL_KERNEL_NAME, hl_running_kernel_id() };
	if (!item.id.size)
		return NULL;
	HL_AUTO_FREE char *path = NULL;
	HL_TRY(prepare(store, &item, &path));
	if (shows_addresses(path))
		return NULL;
	HL_OWNED(hl_new_file) *file = NULL;
	HL_TRY(hl_new_file_create(path, FILE_MODE, &file));
	HL_TRY(copy_kallsyms(&file->out));
	return shows_addresses(file->temporary_path ?: path) ? hl_new_file_commit(file) : NULL;
}
