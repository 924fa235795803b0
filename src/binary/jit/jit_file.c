#include "binary/jit/jit_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

#include "base/file.h"
#include "base/text.h"
#include "binary/find/find.h"

/* Anybody can put a file in /tmp. Trust our own, root's, and those of whoever runs the process now. */
static bool has_trusted_owner(const struct hl_image *image, const struct stat *file)
{
	HL_AUTO_FREE char *path = hl_format("/proc/%" PRIu32, image->spec.pid);
	struct stat process;
	return image->images->options.force || file->st_uid == 0 || file->st_uid == geteuid() ||
	       (path && stat(path, &process) == 0 && process.st_uid == file->st_uid);
}

static int try_path(struct hl_image *image, const char *path, bool is_kept)
{
	int fd = -1;
	struct stat status;
	HL_OWNED(hl_error) *error = hl_open_regular(path, &status, &fd);
	if (error) {
		hl_image_note(image, false, path, hl_describe_refusal(error));
		return -1;
	}
	if (!is_kept && !has_trusted_owner(image, &status)) {
		image->status.problem = HL_PROBLEM_UNTRUSTED;
		hl_image_note(image, false, path, "another user's");
		close(fd);
		return -1;
	}
	/* Process IDs come round again, and nothing in the file says which run it is from. */
	image->status.is_verified = is_kept && image->spec.store_key.size;
	image->status.problem = HL_PROBLEM_NONE;
	hl_image_note(image, false, path, image->status.is_verified ? "used" : "used, unchecked");
	return fd;
}

int hl_jit_file_open(struct hl_image *image, enum hl_store_kind kind)
{
	const struct hl_images *images = image->images;
	HL_AUTO_FREE char *kept = hl_image_find_kept(image, kind, hl_image_store_key(image));
	HL_AUTO_FREE char *copied =
		images->options.symfs ? hl_format("%s%s", images->options.symfs, image->info.path) : NULL;
	image->status.problem = HL_PROBLEM_MISSING;
	int fd = kept ? try_path(image, kept, true) : -1;
	if (fd < 0 && copied)
		fd = try_path(image, copied, false);
	return fd < 0 ? try_path(image, image->info.path, false) : fd;
}

struct hl_error *hl_jit_file_attach(struct hl_image *image, int fd, int *own_fd)
{
	int duplicate = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (duplicate < 0)
		return hl_error_os(errno, "%s", image->info.path);
	hl_close_fd(own_fd);
	*own_fd = duplicate;
	image->is_loaded = image->is_attached = image->status.is_verified = true;
	image->status.problem = HL_PROBLEM_NONE;
	return NULL;
}
