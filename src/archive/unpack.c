/* An archive comes from somebody else. No name in it becomes a path: the recording goes where the user
 * said, its parts have fixed names, and the store chooses the place of everything else. */
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

#include "archive/archive.h"
#include "archive/failure.h"
#include "archive/members.h"
#include "base/dynlib.h"
#include "base/file.h"
#include "base/text.h"
#include "binary/elf/elf.h"

#define READER_FUNCTIONS(X)                 \
	X(archive_read_new)                 \
	X(archive_read_support_format_tar)  \
	X(archive_read_support_filter_zstd) \
	X(archive_read_open_fd)             \
	X(archive_read_next_header)         \
	X(archive_read_data_block)          \
	X(archive_read_free)                \
	X(archive_error_string)             \
	X(archive_errno)                    \
	X(archive_entry_pathname)           \
	X(archive_entry_stat)
HL_DYNLIB_DEFINE(libarchive, HL_SONAME_ARCHIVE, READER_FUNCTIONS)

enum {
	BLOCK_SIZE = 64 << 10,
	FILE_MODE = 0600,
	FOLDER_MODE = 0700,
	MAX_ITEM_GIB = 8,
	MAX_RECORDING_GIB = 256
};

struct unpacker {
	struct libarchive lib;
	struct archive *archive;
	const char *recording;
	const struct hl_store *store;
	const struct hl_notifier *notifier;
	bool has_recording;
	struct hl_archive_totals totals;
};

static void unpacker_deinit(struct unpacker *unpacker)
{
	if (unpacker->archive)
		unpacker->lib.archive_read_free(unpacker->archive);
}

static struct hl_error *check(const struct unpacker *unpacker, int status)
{
	if (status >= ARCHIVE_WARN)
		return NULL;
	return hl_archive_error(unpacker->lib.archive_errno(unpacker->archive),
				unpacker->lib.archive_error_string(unpacker->archive));
}

/* We write no holes. A few bytes could claim gigabytes of them, which the store would then fill in. */
static struct hl_error *copy_member(struct unpacker *unpacker, int64_t size, int fd)
{
	for (int64_t done = 0; done < size;) {
		const void *block;
		size_t block_size;
		la_int64_t offset;
		int status = unpacker->lib.archive_read_data_block(unpacker->archive, &block, &block_size,
								   &offset);
		HL_TRY(check(unpacker, status));
		if (status == ARCHIVE_EOF || offset != done)
			return hl_error_new(HL_UNSUPPORTED,
					    "it is a sparse file, which `hotline archive` never packs");
		int os_error = hl_write_all(fd, block, block_size);
		if (os_error)
			return hl_error_os(os_error, "writing");
		done += (int64_t)block_size;
	}
	return NULL;
}

static struct hl_error *extract(struct unpacker *unpacker, const struct stat *member, int max_gib, int fd)
{
	if (member->st_size >> 30 >= max_gib)
		return hl_error_new(HL_LIMIT, "a file in it is past the limit of %d GiB", max_gib);
	unpacker->totals.bytes += (uint64_t)member->st_size;
	hl_progress(unpacker->notifier, "Unpacking", unpacker->totals.bytes, 0);
	return copy_member(unpacker, member->st_size, fd);
}

static struct hl_error *extract_recording(struct unpacker *unpacker, const struct stat *member,
					  const char *path)
{
	HL_OWNED(hl_new_file) *file = NULL;
	HL_TRY(hl_new_file_create(path, FILE_MODE, &file));
	HL_TRY(hl_error_wrap(extract(unpacker, member, MAX_RECORDING_GIB, file->out.fd), "%s", path));
	futimens(file->out.fd, (struct timespec[]){ member->st_mtim, member->st_mtim });
	unpacker->has_recording = true;
	return hl_new_file_commit(file);
}

static struct hl_error *extract_part(struct unpacker *unpacker, const struct stat *member, const char *part)
{
	HL_AUTO_FREE char *path = hl_format("%s/%s", unpacker->recording, part);
	HL_AUTO_FREE char *folder = path ? strndup(path, (size_t)(hl_base_name(path) - path)) : NULL;
	HL_TRY_ALLOC(folder);
	HL_TRY(hl_make_directories(folder, FOLDER_MODE));
	return extract_recording(unpacker, member, path);
}

/* `name` is "ID/KIND/PATH", and is cut up in place. */
static bool parse_item(char *name, struct hl_store_item *item)
{
	const char *id = strsep(&name, "/"), *kind = strsep(&name, "/");
	item->path = name;
	for (item->kind = 0; name && item->kind < HL_STORE_KIND_COUNT; item->kind++)
		if (hl_equal(kind, hl_store_kind_name(item->kind)))
			return hl_build_id_parse(id, &item->id);
	return false;
}

/* A twin gets an entry of its own, so it replaces nothing. */
static bool is_twin(const struct hl_store *store, const struct hl_store_item *item, int fd)
{
	HL_OWNED(hl_elf) *elf = NULL;
	hl_error_destroy(hl_elf_open_fd(fd, item->path, &elf));
	return elf && hl_store_has_twin(store, elf, item->path);
}

static struct hl_error *extract_item(struct unpacker *unpacker, const struct stat *member,
				     const struct hl_store_item *item)
{
	unpacker->totals.files++;
	struct hl_build_id id = hl_store_id_at(unpacker->store, &item->id, item->path);
	HL_AUTO_FREE char *kept = hl_store_find(unpacker->store, item->kind, &id);
	HL_AUTO_FREE char *owner = hl_store_original_path(unpacker->store, &id);
	bool may_be_twin = (item->kind == HL_STORE_ELF || item->kind == HL_STORE_DEBUG) && owner &&
			   !hl_equal(owner + strspn(owner, "/"), item->path + strspn(item->path, "/"));
	if (kept && !may_be_twin)
		return NULL;
	HL_AUTO_CLOSE int fd = memfd_create("item", MFD_CLOEXEC);
	if (fd < 0)
		return hl_error_os(errno, "making room for %s", item->path);
	HL_TRY(hl_error_wrap(extract(unpacker, member, MAX_ITEM_GIB, fd), "its copy of %s", item->path));
	return !kept || is_twin(unpacker->store, item, fd) ? hl_store_add_file(unpacker->store, item, fd)
							   : NULL;
}

static struct hl_error *extract_member(struct unpacker *unpacker, struct archive_entry *entry)
{
	static const char parts[] = HL_ARCHIVE_RECORDING "/";
	const struct stat *member = unpacker->lib.archive_entry_stat(entry);
	const char *name = unpacker->lib.archive_entry_pathname(entry) ?: "";
	HL_AUTO_FREE char *copy = strdup(name);
	HL_TRY_ALLOC(member && copy);
	struct hl_store_item item;
	if (S_ISREG(member->st_mode)) {
		if (hl_equal(name, HL_ARCHIVE_RECORDING))
			return extract_recording(unpacker, member, unpacker->recording);
		if (hl_starts_with(name, parts) && hl_is_recording_part(name + strlen(parts)))
			return extract_part(unpacker, member, name + strlen(parts));
		if (hl_starts_with(name, HL_ARCHIVE_FILES) &&
		    parse_item(copy + strlen(HL_ARCHIVE_FILES), &item))
			return extract_item(unpacker, member, &item);
	}
	if (!S_ISDIR(member->st_mode))
		hl_warn(unpacker->notifier, "skipping %s, which is no part of a recording", name);
	return NULL;
}

struct hl_error *hl_archive_unpack(const char *path, const char *recording, const struct hl_store *store,
				   const struct hl_notifier *notifier, struct hl_archive_totals *out)
{
	HL_AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	if (fd < 0)
		return hl_error_os(errno, "opening it");
	HL_CLEANUP(unpacker_deinit)
	struct unpacker unpacker = { .recording = recording, .store = store, .notifier = notifier };
	const struct libarchive *lib = &unpacker.lib;
	HL_TRY(libarchive_load(&unpacker.lib));
	HL_TRY_ALLOC(unpacker.archive = lib->archive_read_new());
	HL_TRY(check(&unpacker, lib->archive_read_support_format_tar(unpacker.archive)));
	HL_TRY(check(&unpacker, lib->archive_read_support_filter_zstd(unpacker.archive)));
	HL_TRY(hl_error_wrap(check(&unpacker, lib->archive_read_open_fd(unpacker.archive, fd, BLOCK_SIZE)),
			     "not an archive that `hotline archive` made"));

	struct archive_entry *entry;
	for (int status; (status = lib->archive_read_next_header(unpacker.archive, &entry)) != ARCHIVE_EOF;) {
		if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
			return check(&unpacker, ARCHIVE_FATAL);
		HL_TRY(extract_member(&unpacker, entry));
	}
	hl_progress(notifier, NULL, 0, 0);
	*out = unpacker.totals;
	return unpacker.has_recording ? NULL : hl_error_new(HL_CORRUPT, "it holds no recording");
}
