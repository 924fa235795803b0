#include "annotate/private.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

enum { TAB_WIDTH = 8, MAX_SOURCE_SIZE = 64 << 20 };

/* Leaves `*fd` alone if it is already open. Takes over `path`. */
static void try_path(char *path, struct stat *status, int *fd)
{
	if (path && *fd < 0)
		hl_error_destroy(hl_open_regular(path, status, fd));
	free(path);
}

/* As objdump counts them: the root is not a folder, and the file's own name always stays. */
static const char *strip_folders(const char *path, uint64_t count)
{
	path += *path == '/';
	for (const char *slash; count && (slash = strchr(path, '/')); count--)
		path = slash + 1;
	return path;
}

static int open_on_disk(const struct hl_annotate_options *options, const char *path, struct stat *status)
{
	int fd = -1;
	if (options->prefix || options->prefix_strip)
		try_path(hl_format("%s/%s", options->prefix ?: ".",
				   strip_folders(path, options->prefix_strip)),
			 status, &fd);
	if (options->symfs && *path == '/')
		try_path(hl_format("%s%s", options->symfs, path), status, &fd);
	try_path(strdup(path), status, &fd);
	return fd;
}

static bool is_later(const struct stat *a, const struct stat *b)
{
	return hl_timespec_ns(a->st_mtim) > hl_timespec_ns(b->st_mtim);
}

/* The file in use may be a copy that the store made after the source was edited, so the original counts
 * too. If that was since rebuilt, it is the later of the two. */
static bool is_newer_than_binary(const struct stat *source, struct hl_image *image)
{
	const struct hl_elf *elf = hl_image_elf(image);
	struct stat binary;
	if (!elf || stat(hl_elf_info(elf)->path, &binary) != 0)
		return false;
	if (is_later(source, &binary))
		return true;
	off_t size = binary.st_size;
	return stat(hl_image_info(image)->path, &binary) == 0 && binary.st_size == size &&
	       is_later(source, &binary);
}

/* Compilers end a line at LF, CR LF or CR. */
static struct hl_error *split_lines(struct hl_arena *arena, const char *at, const char *end,
				    struct hl_source_file *file)
{
	HL_AUTO_OUT struct hl_out line = { 0 };
	while (at < end) {
		for (line.size = 0; at < end && *at != '\n' && *at != '\r'; at++) {
			if (*at == '\t')
				hl_out_repeat(&line, ' ', TAB_WIDTH - (long)(line.size % TAB_WIDTH));
			else
				hl_out_char(&line, *at ?: ' ');
		}
		if (at < end)
			at += hl_starts_with(at, "\r\n") ? 2 : 1;
		const char *text = hl_out_string(&line) ? hl_arena_copy(arena, line.data, line.size) : NULL;
		HL_TRY_ALLOC(text && hl_vec_push(&file->lines, text));
	}
	return NULL;
}

struct hl_error *hl_source_file_read(const struct hl_annotate_options *options, struct hl_arena *arena,
				     struct hl_image *image, struct hl_source_file *file)
{
	const struct hl_notifier *notifier = options->notifier;
	struct stat status;
	HL_AUTO_CLOSE int fd = open_on_disk(options, file->path, &status);
	file->is_newer = fd >= 0 && is_newer_than_binary(&status, image);
	if (fd < 0)
		try_path(hl_image_download_source(image, file->path), &status, &fd);
	/* Files in /proc claim to be empty, and some never end. */
	if (fd < 0 || !status.st_size)
		return NULL;
	if (status.st_size > MAX_SOURCE_SIZE) {
		hl_warn(notifier, "%s is not shown: it is past the limit of %d MiB for a source file",
			file->path, MAX_SOURCE_SIZE >> 20);
		return NULL;
	}
	if (file->is_newer)
		hl_warn(notifier, "%s is newer than %s: its lines may not be the ones that were compiled",
			file->path, hl_image_info(image)->short_name);

	HL_AUTO_OUT struct hl_out contents = { 0 };
	struct hl_error *error = hl_read_fd(fd, &contents);
	file->was_found = !error;
	hl_warn_error(notifier, hl_error_wrap(error, "%s", file->path));
	const char *text = hl_out_string(&contents);
	HL_TRY_ALLOC(text);
	return split_lines(arena, text + hl_byte_order_mark_size(text), text + contents.size, file);
}

/* NULL if memory runs out. */
static const char *clean(struct hl_annotator *annotator, const char *path)
{
	HL_AUTO_OUT struct hl_out parts = { 0 }; /* each after a slash */
	for (size_t size; *path; path += size + (path[size] == '/')) {
		size = strcspn(path, "/");
		if (size > strlen("..") || strspn(path, ".") < size) {
			hl_out_char(&parts, '/');
			hl_out_bytes(&parts, path, size);
		} else if (size == strlen("..") && parts.size) {
			parts.size = (size_t)((char *)memrchr(parts.data, '/', parts.size) - parts.data);
		}
	}
	const char *text = hl_out_string(&parts);
	return text ? hl_intern_string(&annotator->strings, text + (*text == '/')) : NULL;
}

struct hl_error *hl_source_file_get(struct hl_annotator *annotator, struct hl_image *image, const char *path,
				    const struct hl_source_file **out)
{
	/* Two binaries may have been built from different versions of one path. */
	const void *key[] = { hl_annotator_binary(annotator, image),
			      hl_intern_string(&annotator->strings, path) };
	uint32_t number = key[0] && key[1] ? hl_intern(&annotator->source_keys, key, sizeof key) : HL_NO_ID;
	HL_TRY_ALLOC(number != HL_NO_ID);
	if (number >= annotator->sources.count)
		HL_TRY_ALLOC(hl_vec_resize(&annotator->sources, (size_t)number + 1));
	struct hl_source_file **file = &annotator->sources.items[number];
	if (!*file) {
		HL_TRY_ALLOC(*file = hl_arena_new(&annotator->arena, struct hl_source_file));
		(*file)->path = key[1];
		HL_TRY_ALLOC((*file)->clean_path = clean(annotator, path));
		HL_TRY(hl_source_file_read(&annotator->options, &annotator->arena, image, *file));
	}
	*out = *file;
	return NULL;
}
