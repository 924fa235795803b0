#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fts.h>

#include "archive/archive.h"
#include "archive/failure.h"
#include "archive/members.h"
#include "base/dynlib.h"
#include "base/file.h"
#include "base/intern.h"
#include "base/text.h"
#include "binary/files.h"

#define WRITER_FUNCTIONS(X)                \
	X(archive_write_new)               \
	X(archive_write_set_format_gnutar) \
	X(archive_write_add_filter_zstd)   \
	X(archive_write_open_fd)           \
	X(archive_write_header)            \
	X(archive_write_data)              \
	X(archive_write_close)             \
	X(archive_write_free)              \
	X(archive_error_string)            \
	X(archive_errno)                   \
	X(archive_entry_new)               \
	X(archive_entry_free)              \
	X(archive_entry_copy_pathname)     \
	X(archive_entry_copy_stat)
HL_DYNLIB_DEFINE(libarchive, HL_SONAME_ARCHIVE, WRITER_FUNCTIONS)

enum { BLOCK_SIZE = 64 << 10, PRIVATE_MODE = 0600 };

struct packer {
	struct libarchive lib;
	struct archive *archive;
	const struct hl_notifier *notifier;
	struct hl_interner packed; /* "ID/KIND/HASH" */
	struct hl_archive_totals totals;
};

static void packer_deinit(struct packer *packer)
{
	if (packer->archive)
		packer->lib.archive_write_free(packer->archive);
	hl_interner_deinit(&packer->packed);
}

static struct hl_error *check(const struct packer *packer, la_ssize_t status)
{
	return status < 0 ? hl_archive_error(packer->lib.archive_errno(packer->archive),
					     packer->lib.archive_error_string(packer->archive))
			  : NULL;
}

static struct hl_error *begin_member(struct packer *packer, const char *name, off_t size, time_t time)
{
	const struct libarchive *lib = &packer->lib;
	struct archive_entry *entry = lib->archive_entry_new();
	HL_TRY_ALLOC(entry);
	lib->archive_entry_copy_pathname(entry, name);
	lib->archive_entry_copy_stat(
		entry,
		&(struct stat){ .st_mode = S_IFREG | PRIVATE_MODE, .st_size = size, .st_mtime = time });
	int status = lib->archive_write_header(packer->archive, entry);
	lib->archive_entry_free(entry);
	return check(packer, status);
}

static struct hl_error *write_data(struct packer *packer, const void *data, size_t size)
{
	for (size_t done = 0, step; done < size; done += step) {
		step = HL_MIN(size - done, BLOCK_SIZE);
		HL_TRY(check(packer, packer->lib.archive_write_data(packer->archive,
								    (const char *)data + done, step)));
		packer->totals.bytes += step;
		hl_progress(packer->notifier, "Packing", packer->totals.bytes, 0);
	}
	return NULL;
}

/* The time is kept, since it is part of how a file with no build ID is known. */
static struct hl_error *pack_file(struct packer *packer, const char *path, const char *name)
{
	HL_AUTO_CLOSE int fd = -1;
	struct stat status;
	HL_TRY(hl_open_regular(path, &status, &fd));
	HL_TRY(begin_member(packer, name, status.st_size, status.st_mtime));
	char block[BLOCK_SIZE];
	ssize_t got;
	while ((got = TEMP_FAILURE_RETRY(read(fd, block, sizeof block))) > 0)
		HL_TRY(write_data(packer, block, (size_t)got));
	return got < 0 ? hl_error_os(errno, "%s", path) : NULL;
}

static void close_tree(FTS **tree)
{
	if (*tree)
		fts_close(*tree);
}

static struct hl_error *pack_recording(struct packer *packer, const char *path)
{
	struct stat status;
	if (stat(path, &status) < 0 || !S_ISDIR(status.st_mode))
		return pack_file(packer, path, HL_ARCHIVE_RECORDING);
	char *roots[] = { (char *)path, NULL };
	HL_CLEANUP(close_tree) FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
	HL_TRY_ALLOC(tree);
	for (const FTSENT *file; (file = fts_read(tree));) {
		const char *part = file->fts_path + strlen(path);
		part += strspn(part, "/");
		if (!hl_is_recording_part(part))
			continue;
		HL_AUTO_FREE char *name = hl_format(HL_ARCHIVE_RECORDING "/%s", part);
		HL_TRY_ALLOC(name);
		HL_TRY(pack_file(packer, file->fts_path, name));
	}
	return NULL;
}

static struct hl_error *pack_item(void *context, const struct hl_store_item *item, struct hl_bytes contents)
{
	struct packer *packer = context;
	HL_AUTO_OUT struct hl_out name = { 0 };
	hl_out_printf(&name, HL_ARCHIVE_FILES "%s/%s", hl_build_id_format(&item->id).text,
		      hl_store_kind_name(item->kind));
	size_t pathless_size = name.size;
	hl_out_printf(&name, "/%s", item->path + strspn(item->path, "/"));
	HL_TRY_ALLOC(hl_out_string(&name));
	/* Different files can share a build ID, so their content counts too. */
	struct hl_build_id hash = hl_store_key_of_bytes(contents);
	HL_AUTO_FREE char *key =
		hl_format("%.*s/%s", (int)pathless_size, name.data, hl_build_id_format(&hash).text);
	HL_TRY_ALLOC(key);
	uint32_t known = hl_interner_count(&packer->packed);
	if (hl_intern(&packer->packed, key, strlen(key)) < known)
		return NULL;
	HL_TRY(begin_member(packer, name.data, (off_t)contents.size, time(NULL)));
	packer->totals.files++;
	return write_data(packer, contents.data, contents.size);
}

struct hl_error *hl_archive_pack(const char *path, const char *recording, struct hl_images *images,
				 const struct hl_notifier *notifier, struct hl_archive_totals *out)
{
	HL_OWNED(hl_new_file) *file = NULL;
	HL_CLEANUP(packer_deinit) struct packer packer = { .notifier = notifier };
	const struct libarchive *lib = &packer.lib;
	HL_TRY(libarchive_load(&packer.lib));
	HL_TRY(hl_new_file_create(path, PRIVATE_MODE, &file));
	HL_TRY_ALLOC(packer.archive = lib->archive_write_new());
	HL_TRY(check(&packer, lib->archive_write_set_format_gnutar(packer.archive)));
	HL_TRY(check(&packer, lib->archive_write_add_filter_zstd(packer.archive)));
	HL_TRY(check(&packer, lib->archive_write_open_fd(packer.archive, file->out.fd)));

	HL_TRY(pack_recording(&packer, recording));
	for (size_t i = 0; i < hl_images_count(images); i++)
		HL_TRY(hl_image_each_file(hl_images_at(images, i), pack_item, &packer));
	HL_TRY(check(&packer, lib->archive_write_close(packer.archive)));
	hl_progress(notifier, NULL, 0, 0);
	*out = packer.totals;
	return hl_new_file_commit(file);
}
