/* Reading files that others made, and writing files that appear whole or not at all. */
#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include "base/cursor.h"
#include "base/out.h"

static inline void hl_close_fd(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}
#define HL_AUTO_CLOSE HL_CLEANUP(hl_close_fd)

/* Returns 0 or an errno value. */
int hl_write_all(int fd, const void *data, size_t size) HL_MUST_USE;

/* Closes a file that was written, and sets `*fd` to -1. NFS and quotas may fail only now. */
struct hl_error *hl_close_written(int *fd, const char *name) HL_MUST_USE;

/* Opens `path` to read if it is a regular file. A device or FIFO is never opened: that alone can
 * block or have effects. `status` may be NULL. */
struct hl_error *hl_open_regular(const char *path, struct stat *status, int *fd) HL_MUST_USE;

/* Opens whatever the user has named as input, where "-" is standard input. Do that only once: to close a FIFO
 * ends its writer. */
struct hl_error *hl_open_input(const char *path, int *fd) HL_MUST_USE;
/* What messages call it. */
const char *hl_input_name(const char *path);

/* As pread(), but it gives fewer than `size` bytes only at the end of the file. */
ssize_t hl_read_up_to(int fd, uint64_t offset, void *buffer, size_t size) HL_MUST_USE;
/* Appends the rest of `fd` to `contents`. It does not trust the file's size, so it serves /proc. */
struct hl_error *hl_read_fd(int fd, struct hl_out *contents) HL_MUST_USE;
/* The same for a regular file. */
struct hl_error *hl_read_file(const char *path, struct hl_out *contents) HL_MUST_USE;
/* A small file, as in /proc and /sys, less the white space at its end. The caller frees `*text`. */
struct hl_error *hl_read_text_file(const char *path, char **text) HL_MUST_USE;

/* Whether both exist and are one file, by whatever names. */
bool hl_is_same_file(const char *path, const char *other_path);
/* The descriptor of ours that a path such as /dev/stdout or /dev/fd/63 stands for, or -1. */
int hl_descriptor_named(const char *path);
/* Makes `path` and its missing parents. */
struct hl_error *hl_make_directories(const char *path, mode_t mode) HL_MUST_USE;

/* A file that takes its name only when committed. An existing device or FIFO is written in place,
 * and so is a descriptor. */
struct hl_new_file {
	struct hl_out out; /* write through this, or straight to `out.fd` */
	char *path, *temporary_path;
	bool is_nameless; /* so far; `temporary_path` then leads through /proc */
};

/* `mode` is limited by the umask. */
struct hl_error *hl_new_file_create(const char *path, mode_t mode, struct hl_new_file **out) HL_MUST_USE;
struct hl_error *hl_new_file_commit(struct hl_new_file *file) HL_MUST_USE;
/* Removes the file unless it was committed. */
void hl_new_file_destroy(struct hl_new_file *file);
HL_DEFINE_OWNED(hl_new_file)
