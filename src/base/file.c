#include "base/file.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/random.h>

#include "base/mishap.h"
#include "base/text.h"

enum { READ_SIZE = 64 << 10 };

int hl_write_all(int fd, const void *data, size_t size)
{
	for (const char *at = data; size;) {
		ssize_t written = TEMP_FAILURE_RETRY(write(fd, at, size));
		/* Whoever shares a terminal or a pipe with us may have made it non-blocking. */
		if (written < 0 && errno == EAGAIN) {
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
			continue;
		}
		if (written < 0)
			return errno;
		at += written;
		size -= (size_t)written;
	}
	return 0;
}

struct hl_error *hl_close_written(int *fd, const char *name)
{
	int result = close(*fd);
	*fd = -1;
	return result < 0 && errno != EINTR ? hl_error_os(errno, "writing %s", name) : NULL;
}

struct hl_error *hl_open_regular(const char *path, struct stat *status, int *fd)
{
	struct stat own_status;
	if (!status)
		status = &own_status;
	if (stat(path, status) < 0)
		return hl_error_os(errno, "%s", path);
	if (S_ISREG(status->st_mode)) {
		/* The path may be swapped after the first look, hence O_NONBLOCK and the second look. */
		int opened = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
		if (opened < 0)
			return hl_error_os(errno, "%s", path);
		if (fstat(opened, status) == 0 && S_ISREG(status->st_mode)) {
			*fd = opened;
			return NULL;
		}
		close(opened);
	}
	return hl_error_new(HL_UNSUPPORTED, "%s: not a regular file", path);
}

ssize_t hl_read_up_to(int fd, uint64_t offset, void *buffer, size_t size)
{
	size_t done = 0;
	for (ssize_t got = 1; got && done < size; done += (size_t)got) {
		got = TEMP_FAILURE_RETRY(
			pread(fd, (char *)buffer + done, size - done, (off_t)(offset + done)));
		if (got < 0)
			return -1;
	}
	return (ssize_t)done;
}

struct hl_error *hl_read_fd(int fd, struct hl_out *contents)
{
	for (;;) {
		char *at = hl_out_claim(contents, READ_SIZE);
		HL_TRY_ALLOC(at);
		ssize_t got = TEMP_FAILURE_RETRY(read(fd, at, READ_SIZE));
		contents->size -= READ_SIZE - (size_t)HL_MAX(got, 0);
		if (got <= 0)
			return got ? hl_error_os(errno, "reading") : NULL;
	}
}

struct hl_error *hl_read_file(const char *path, struct hl_out *contents)
{
	HL_AUTO_CLOSE int fd = -1;
	HL_TRY(hl_open_regular(path, NULL, &fd));
	return hl_error_wrap(hl_read_fd(fd, contents), "%s", path);
}

struct hl_error *hl_read_text_file(const char *path, char **text)
{
	HL_AUTO_OUT struct hl_out contents = { 0 };
	HL_TRY(hl_read_file(path, &contents));
	while (contents.size && isspace((unsigned char)contents.data[contents.size - 1]))
		contents.size--;
	HL_TRY_ALLOC(*text = strndup(contents.data, contents.size));
	return NULL;
}

bool hl_is_same_file(const char *path, const char *other_path)
{
	struct stat one, other;
	return stat(path, &one) == 0 && stat(other_path, &other) == 0 && one.st_dev == other.st_dev &&
	       one.st_ino == other.st_ino;
}

int hl_descriptor_named(const char *path)
{
	static const char *const standard[] = { "/dev/stdin", "/dev/stdout", "/dev/stderr" };
	for (size_t fd = 0; fd < HL_COUNT_OF(standard); fd++) {
		if (hl_equal(path, standard[fd]))
			return (int)fd;
	}
	uint64_t fd;
	bool is_numbered = fnmatch("/@(dev|proc/self)/fd/*", path, FNM_EXTMATCH | FNM_PATHNAME) == 0;
	return is_numbered && hl_parse_unsigned(hl_base_name(path), 10, &fd) && fd <= INT_MAX ? (int)fd : -1;
}

const char *hl_input_name(const char *path)
{
	return hl_equal(path, "-") ? "standard input" : path;
}

struct hl_error *hl_open_input(const char *path, int *fd)
{
	int ours = hl_equal(path, "-") ? STDIN_FILENO : hl_descriptor_named(path);
	struct stat status;
	/* To open a FIFO again would wait for ever if its writer has finished. */
	if (hl_equal(path, "-") || (ours >= 0 && fstat(ours, &status) == 0 && S_ISFIFO(status.st_mode)))
		*fd = fcntl(ours, F_DUPFD_CLOEXEC, 0);
	else
		*fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	return *fd < 0 ? hl_error_os(errno, "opening %s", hl_input_name(path)) : NULL;
}

struct hl_error *hl_make_directories(const char *path, mode_t mode)
{
	HL_AUTO_FREE char *prefix = strdup(path);
	HL_TRY_ALLOC(prefix);
	for (char *end = prefix; *end;) {
		end = strchrnul(end + 1, '/');
		char ending = *end;
		*end = '\0';
		if (mkdir(prefix, mode) < 0 && errno != EEXIST)
			return hl_error_os(errno, "creating %s", prefix);
		*end = ending;
	}
	return NULL;
}

/* Not mkstemp(), whose fixed mode would have to be corrected by reading the process-wide umask. */
static struct hl_error *name_temporary(const struct hl_new_file *file, char **out)
{
	uint64_t suffix;
	if (getrandom(&suffix, sizeof suffix, 0) < 0)
		return hl_error_os(errno, "naming a temporary file");
	int folder_size = (int)(hl_base_name(file->path) - file->path);
	HL_TRY_ALLOC(*out = hl_format("%.*s.hotline-%016" PRIx64, folder_size, file->path, suffix));
	return NULL;
}

/* A file with no name leaves nothing behind, however we die. It needs /proc, and not every file system has
 * them. */
static bool open_nameless(struct hl_new_file *file, mode_t mode)
{
	HL_AUTO_FREE char *folder =
		hl_format("%.*s.", (int)(hl_base_name(file->path) - file->path), file->path);
	int fd = folder ? open(folder, O_RDWR | O_TMPFILE | O_CLOEXEC, mode) : -1;
	HL_AUTO_FREE char *path = fd < 0 ? NULL : hl_format("/proc/self/fd/%d", fd);
	file->is_nameless = path && access(path, F_OK) == 0;
	if (file->is_nameless) {
		file->out.fd = fd;
		file->temporary_path = HL_TAKE(path);
	} else {
		hl_close_fd(&fd);
	}
	return file->is_nameless;
}

/* Only rename() can replace a file, and it needs a name to start from. */
static struct hl_error *link_nameless(struct hl_new_file *file)
{
	HL_AUTO_FREE char *path = NULL;
	HL_TRY(name_temporary(file, &path));
	if (linkat(AT_FDCWD, file->temporary_path, AT_FDCWD, path, AT_SYMLINK_FOLLOW) < 0)
		return hl_error_os(errno, "creating %s", file->path);
	free(file->temporary_path);
	file->temporary_path = HL_TAKE(path);
	file->is_nameless = false;
	return NULL;
}

static struct hl_error *open_temporary(struct hl_new_file *file, mode_t mode)
{
	if (open_nameless(file, mode))
		return NULL;
	HL_AUTO_FREE char *path = NULL;
	HL_TRY(name_temporary(file, &path));
	file->out.fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	if (file->out.fd < 0)
		return hl_error_os(errno, "creating %s", file->path);
	file->temporary_path = HL_TAKE(path);
	return NULL;
}

struct hl_error *hl_new_file_create(const char *path, mode_t mode, struct hl_new_file **out)
{
	HL_OWNED(hl_new_file) *file = calloc(1, sizeof *file);
	HL_TRY_ALLOC(file);
	file->path = strdup(path);
	file->out = hl_out_to_fd(-1, file->path);
	HL_TRY_ALLOC(file->path);

	struct stat status;
	int descriptor = hl_descriptor_named(path);
	if (descriptor >= 0)
		file->out.fd = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
	else if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
		file->out.fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	else
		HL_TRY(open_temporary(file, mode));
	if (file->out.fd < 0)
		return hl_error_os(errno, "opening %s", path);
	*out = HL_TAKE(file);
	return NULL;
}

struct hl_error *hl_new_file_commit(struct hl_new_file *file)
{
	HL_TRY(hl_out_flush(&file->out));
	/* A disk may refuse the data long after write(). Waiting for it is worth while if a file is at stake.
	 */
	bool replaces = file->temporary_path && access(file->path, F_OK) == 0;
	if (replaces && TEMP_FAILURE_RETRY(fdatasync(file->out.fd)) < 0 && errno != EINVAL)
		return hl_error_os(errno, "writing %s", file->path);
	if (file->is_nameless)
		HL_TRY(link_nameless(file));
	HL_TRY(hl_close_written(&file->out.fd, file->path));
	if (file->temporary_path && rename(file->temporary_path, file->path) < 0)
		return hl_error_os(errno, "creating %s", file->path);
	free(HL_TAKE(file->temporary_path));
	return NULL;
}

void hl_new_file_destroy(struct hl_new_file *file)
{
	if (!file)
		return;
	if (file->temporary_path && !file->is_nameless)
		unlink(file->temporary_path);
	hl_close_fd(&file->out.fd);
	hl_out_deinit(&file->out);
	free(file->temporary_path);
	free(file->path);
	free(file);
}
