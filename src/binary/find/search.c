#include <errno.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>
#include <zlib.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "binary/elf/twins.h"
#include "binary/find/find.h"
#include "binary/object.h"

enum verdict { SAME, UNKNOWN, OTHER_BUILD, OTHER_FILE, NEWER };

static const char *const verdict_texts[] = {
	[SAME] = "used",
	[UNKNOWN] = "used, unchecked",
	[OTHER_BUILD] = "another build",
	[OTHER_FILE] = "replaced since it was mapped",
	[NEWER] = "modified after the recording",
};

/* A recording that names no host counts too. */
static bool recorded_on_this_host(const struct hl_image_spec *spec)
{
	struct utsname host;
	return !spec->hostname || (uname(&host) == 0 && hl_equal(spec->hostname, host.nodename));
}

bool hl_recorded_on_this_kernel(const struct hl_image_spec *spec)
{
	struct utsname host;
	return spec->os_release && !spec->is_guest && recorded_on_this_host(spec) && uname(&host) == 0 &&
	       hl_equal(spec->os_release, host.release);
}

const char *hl_describe_refusal(const struct hl_error *error)
{
	if (error->code == HL_OS && (error->os_error == ENOENT || error->os_error == ENOTDIR))
		return "not there";
	const char *cause = strrchr(error->message, ':');
	return cause ? cause + strspn(cause, ": ") : error->message;
}

/* With no ID to compare, all that is left is whether this is still the very file that was mapped. That
 * says nothing about a copy. Devices are not compared, nor an inode's high bits: for overlays and btrfs,
 * stat() and the mapping disagree on them. */
static enum verdict judge_by_inode(const struct hl_image *image, int fd)
{
	const struct hl_image_spec *spec = &image->spec;
	struct stat status;
	if (image->images->options.symfs || !recorded_on_this_host(spec) || fstat(fd, &status) < 0)
		return UNKNOWN;
	if (spec->inode && (uint32_t)spec->inode != (uint32_t)status.st_ino)
		return OTHER_FILE;
	if (spec->recorded_at && status.st_mtime > (int64_t)spec->recorded_at)
		return NEWER;
	/* The request is declared to fill a long, but file systems fill an int. */
	uint32_t generation[2] = { 0 };
	if (!spec->generation || ioctl(fd, FS_IOC_GETVERSION, generation) < 0)
		return UNKNOWN;
	if (generation[0] != (uint32_t)spec->generation)
		return OTHER_FILE;
	return spec->recorded_at ? SAME : UNKNOWN;
}

static enum verdict judge_by_id(const struct hl_search *search, struct hl_elf *elf, int fd)
{
	if (!hl_build_id_matches(search->build_id, &hl_elf_info(elf)->build_id))
		return OTHER_BUILD;
	if (search->binary)
		return hl_elf_code_differs(search->binary, elf) ? OTHER_BUILD : SAME;
	if (search->image->info.kind != HL_IMAGE_FILE || hl_build_id_may_be_hash(search->build_id))
		return SAME;
	return fd >= 0 ? judge_by_inode(search->image, fd) : UNKNOWN;
}

static enum verdict judge(const struct hl_search *search, struct hl_elf *elf, int fd)
{
	const struct hl_elf_info *info = hl_elf_info(elf);
	if (search->store_key) {
		struct hl_build_id key = hl_store_key_of_bytes(info->bytes);
		return hl_build_id_matches(search->store_key, &key) ? SAME : OTHER_BUILD;
	}
	if (search->build_id)
		return judge_by_id(search, elf, fd);
	if (search->crc)
		return crc32_z(0, info->bytes.data, info->bytes.size) == *search->crc ? SAME : OTHER_BUILD;
	return fd >= 0 && search->image->info.kind == HL_IMAGE_FILE ? judge_by_inode(search->image, fd)
								    : UNKNOWN;
}

static void note(const struct hl_search *search, const char *place, const char *outcome)
{
	hl_image_note(search->image, search->is_for_debug_file, place, outcome);
}

static void refuse(struct hl_search *search, const char *place, struct hl_error *error)
{
	if (error->code == HL_CORRUPT || error->code == HL_LIMIT)
		search->problem = HL_PROBLEM_DAMAGED;
	else if (error->os_error == EACCES)
		search->problem = HL_PROBLEM_FORBIDDEN;
	note(search, place, hl_describe_refusal(error));
	hl_error_destroy(error);
}

static bool has_symbols(const struct hl_elf *elf)
{
	return hl_elf_has_dwarf(elf) || hl_elf_has_section(elf, ".symtab");
}

/* Takes `candidate` over. `fd` is -1 for what is known to be a copy. */
static void consider(struct hl_search *search, struct hl_elf *candidate, int fd)
{
	HL_OWNED(hl_elf) *elf = candidate;
	const char *place = hl_elf_info(elf)->path;
	enum verdict verdict = judge(search, elf, fd);
	if (verdict != SAME && verdict != UNKNOWN) {
		search->problem = HL_PROBLEM_CHANGED;
	} else if (search->is_for_debug_file && !has_symbols(elf)) {
		note(search, place, "stripped");
		return;
	} else {
		search->found = HL_TAKE(elf);
		search->is_verified = verdict == SAME;
	}
	note(search, place, verdict_texts[verdict]);
}

static void try_file(struct hl_search *search, const char *path, bool may_be_original)
{
	HL_AUTO_CLOSE int fd = -1;
	struct hl_elf *elf = NULL;
	struct hl_error *error = hl_open_regular(path, NULL, &fd) ?: hl_elf_open_fd(fd, path, &elf);
	if (error)
		refuse(search, path, error);
	else
		consider(search, elf, may_be_original ? fd : -1);
}

void hl_search_file(struct hl_search *search, const char *path)
{
	if (!search->found && path)
		try_file(search, path, true);
}

void hl_search_memory(struct hl_search *search, struct hl_bytes bytes, const char *place)
{
	if (search->found || !bytes.size)
		return;
	struct hl_elf *elf = NULL;
	struct hl_error *error = hl_elf_open_memory(bytes, place, &elf);
	if (error)
		refuse(search, place, error);
	else
		consider(search, elf, -1);
}

void hl_search_system(struct hl_search *search, const char *format, ...)
{
	HL_AUTO_OUT struct hl_out path = { 0 };
	hl_out_str(&path, search->image->images->options.symfs ?: "");
	va_list arguments;
	va_start(arguments, format);
	hl_out_vprintf(&path, format, arguments);
	va_end(arguments);
	hl_search_file(search, hl_out_string(&path));
}

void hl_search_store(struct hl_search *search, enum hl_store_kind kind)
{
	struct hl_image *image = search->image;
	if (search->found || !image->images->store)
		return;
	if (!search->build_id && !search->store_key && !search->crc)
		kind = HL_STORE_UNIDENTIFIED;
	struct hl_build_id key =
		search->build_id && !search->store_key
			? hl_store_id_at(image->images->store, search->build_id, image->info.path)
			: hl_image_store_key(image);
	HL_AUTO_FREE char *path = hl_image_find_kept(image, kind, key);
	if (path)
		try_file(search, path, false);
	else
		note(search, hl_store_directory(image->images->store), "not there");
}

/* The store gives its copies the time of their originals. */
static bool is_plain_copy(const char *copy, const char *original)
{
	struct stat a, b;
	return stat(copy, &a) == 0 && stat(original, &b) == 0 && a.st_size == b.st_size &&
	       hl_timespec_ns(a.st_mtim) == hl_timespec_ns(b.st_mtim);
}

/* Takes the file at `path` in place of the one found, if it has the same ID and yet other code. */
static void prefer_twin(struct hl_search *search, const char *path, bool may_be_original)
{
	HL_AUTO_CLOSE int fd = -1;
	HL_OWNED(hl_elf) *twin = NULL;
	hl_error_destroy(hl_open_regular(path, NULL, &fd) ?: hl_elf_open_fd(fd, path, &twin));
	if (!twin || !hl_build_id_matches(search->build_id, &hl_elf_info(twin)->build_id) ||
	    !hl_elf_code_differs(twin, search->found))
		return;
	enum verdict verdict = may_be_original ? judge_by_inode(search->image, fd) : UNKNOWN;
	search->is_verified = verdict == SAME;
	if (verdict == SAME || verdict == UNKNOWN) {
		note(search, hl_elf_info(search->found)->path, "dropped: another file with the same ID");
		hl_elf_destroy(search->found);
		search->found = HL_TAKE(twin);
	}
	note(search, path, verdict_texts[verdict]);
}

void hl_search_kept_binary(struct hl_search *search, const char *original)
{
	const struct hl_image *image = search->image;
	const struct hl_store *store = image->images->store;
	if (!store || !search->build_id || search->store_key || !original) {
		hl_search_store(search, HL_STORE_ELF);
		return;
	}
	struct hl_build_id key = hl_store_id_at(store, search->build_id, image->info.path);
	HL_AUTO_FREE char *owner = hl_store_original_path(store, &key);
	bool is_own = !owner || hl_equal(owner, image->info.path);
	/* An ID that was surely chosen by hand says nothing about a file of another name. */
	if (is_own || hl_build_id_may_be_hash(search->build_id) ||
	    hl_equal(hl_base_name(owner), image->info.short_name))
		hl_search_store(search, HL_STORE_ELF);

	HL_AUTO_FREE char *own =
		is_own ? NULL : hl_store_find_unlinked(store, search->build_id, image->info.path);
	if (own && search->found)
		prefer_twin(search, own, false);
	else if (own)
		try_file(search, own, false);

	bool is_here = image->images->options.symfs || recorded_on_this_host(&image->spec);
	if (search->found && is_here &&
	    !(is_own && is_plain_copy(hl_elf_info(search->found)->path, original)))
		prefer_twin(search, original, true);
}

void hl_search_debug_folder(struct hl_search *search, const char *suffix)
{
	if (!search->build_id)
		return;
	struct hl_build_id id = *search->build_id;
	do {
		struct hl_build_id_text hex = hl_build_id_format(&id);
		hl_search_system(search, "/usr/lib/debug/.build-id/%.2s/%s%s", hex.text, hex.text + 2,
				 suffix);
	} while (!search->found && hl_build_id_drop_padding(&id));
}

struct hl_search hl_search_begin(struct hl_image *image)
{
	return (struct hl_search){
		.image = image,
		.build_id = image->spec.build_id.size ? &image->spec.build_id : NULL,
		.store_key = image->spec.store_key.size ? &image->spec.store_key : NULL,
		.problem = HL_PROBLEM_MISSING,
	};
}

struct hl_error *hl_search_finish(struct hl_search *search)
{
	struct hl_image *image = search->image;
	image->status.problem = search->found ? HL_PROBLEM_NONE : search->problem;
	image->status.is_verified = search->is_verified;
	return search->found ? hl_object_adopt(image, search->found) : NULL;
}
