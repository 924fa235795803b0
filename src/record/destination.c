#include "record/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "binary/kernel/kcore.h"

#define STAMP_STEP_NS (10 * HL_NS_PER_MS)

static bool switches(const struct hl_recorder_options *options)
{
	const struct hl_switch_rule *rule = &options->switch_rule;
	return rule->on_signal || rule->size || rule->interval_ns;
}

/* /dev/stdout and its like may lead to a file, but not to one that is ours to rename. */
static bool is_stream(const char *path)
{
	struct stat status;
	if (hl_equal(path, "-") || hl_descriptor_named(path) >= 0)
		return true;
	return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

struct hl_error *hl_destination_create(const struct hl_recorder_options *options, struct hl_destination **out)
{
	bool is_pipe = is_stream(options->path);
	if (is_pipe && (switches(options) || options->names_by_time || options->with_kcore))
		return hl_error_new(
			HL_USAGE,
			"--switch-output, --timestamp-filename and --kcore need a file to write to");
	if (options->with_kcore && (switches(options) || options->names_by_time))
		return hl_error_new(HL_USAGE,
				    "--kcore cannot go with --switch-output or --timestamp-filename");
	if (options->max_files && !switches(options))
		return hl_error_new(HL_USAGE, "--switch-max-files needs --switch-output");
	if (hl_equal(options->path, "-") && isatty(STDOUT_FILENO))
		return hl_error_new(HL_USAGE,
				    "a recording is not for a terminal; redirect the output, or name a file");

	HL_OWNED(hl_destination) *destination = malloc(sizeof *destination);
	HL_TRY_ALLOC(destination);
	*destination = (struct hl_destination){
		.fd = -1, .is_pipe = is_pipe, .path = options->path, .options = options
	};
	HL_TRY_ALLOC(destination->open_path =
			     hl_format(options->with_kcore ? "%s/data" : "%s", options->path));
	*out = HL_TAKE(destination);
	return NULL;
}

void hl_destination_destroy(struct hl_destination *destination)
{
	if (!destination)
		return;
	hl_close_fd(&destination->fd);
	hl_vec_foreach (path, &destination->stamped_paths)
		free(*path);
	hl_vec_deinit(&destination->stamped_paths);
	free(destination->open_path);
	free(destination->old_path);
	free(destination->last_stamped_path);
	free(destination);
}

/* Removes a file, or a folder that holds no more than --kcore puts there. */
static void remove_recording(const char *path)
{
	static const char *const contents[] = { "data", "kcore_dir/kcore", "kcore_dir/kallsyms",
						"kcore_dir/modules" };
	HL_AUTO_CLOSE int folder = open(path, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (folder >= 0) {
		for (size_t i = 0; i < HL_COUNT_OF(contents); i++)
			unlinkat(folder, contents[i], 0);
		unlinkat(folder, "kcore_dir", AT_REMOVEDIR);
	}
	remove(path);
}

static bool is_recording_folder(const char *path)
{
	HL_AUTO_FREE char *inner = hl_format("%s/kcore_dir", path);
	return inner && access(inner, F_OK) == 0;
}

static struct hl_error *set_old_aside(struct hl_destination *destination)
{
	const char *path = destination->options->path;
	struct stat status;
	if (stat(path, &status) < 0)
		return NULL;
	if (S_ISDIR(status.st_mode) && !is_recording_folder(path))
		return hl_error_os(EISDIR, "creating %s", path);
	if (S_ISREG(status.st_mode) && !status.st_size && !destination->options->with_kcore)
		return NULL; /* as mktemp leaves it */

	HL_AUTO_FREE char *old_path = hl_format("%s.old", path);
	HL_TRY_ALLOC(old_path);
	if (S_ISDIR(status.st_mode) || is_recording_folder(old_path))
		remove_recording(old_path);
	if (rename(path, old_path) < 0)
		return hl_error_os(errno, "renaming %s to %s", path, old_path);
	free(destination->old_path);
	destination->old_path = HL_TAKE(old_path);
	return NULL;
}

static struct hl_error *create_file(struct hl_destination *destination)
{
	const struct hl_recorder_options *options = destination->options;
	if (options->with_kcore) {
		if (mkdir(options->path, S_IRWXU) < 0)
			return hl_error_os(errno, "creating %s", options->path);
		HL_TRY(hl_error_wrap(hl_kcore_save("/proc", options->path), "--kcore"));
	}
	destination->fd =
		open(destination->open_path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
	if (destination->fd < 0)
		return hl_error_os(errno, "creating %s", destination->open_path);
	fchmod(destination->fd, S_IRUSR | S_IWUSR); /* an empty one that was there keeps its mode otherwise */
	return NULL;
}

struct hl_error *hl_destination_open(struct hl_destination *destination)
{
	const char *path = destination->path = destination->options->path;
	if (destination->is_pipe) {
		destination->fd = hl_equal(path, "-") ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
						      : open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
		return destination->fd < 0 ? hl_error_os(errno, "opening %s", path) : NULL;
	}
	HL_TRY(set_old_aside(destination));
	struct hl_error *error = create_file(destination);
	if (error && (destination->options->with_kcore || destination->old_path))
		hl_destination_discard(destination);
	return error;
}

void hl_destination_discard(struct hl_destination *destination)
{
	if (destination->is_pipe)
		return;
	remove_recording(destination->options->path);
	if (destination->old_path)
		rename(destination->old_path, destination->options->path);
}

/* PATH.YYYYMMDDhhmmsscc, as perf names them; a moment later if that name is or was taken. */
static char *stamped_path(struct hl_destination *destination)
{
	for (;;) {
		uint64_t time = HL_MAX(hl_clock_ns(CLOCK_REALTIME), destination->last_stamp + STAMP_STEP_NS);
		destination->last_stamp = time;
		time_t seconds = (time_t)(time / HL_NS_PER_SECOND);
		struct tm local;
		char stamp[32];
		strftime(stamp, sizeof stamp, "%Y%m%d%H%M%S", localtime_r(&seconds, &local));
		char *path = hl_format("%s.%s%02u", destination->open_path, stamp,
				       (unsigned)(time % HL_NS_PER_SECOND / STAMP_STEP_NS));
		if (!path || access(path, F_OK) < 0)
			return path;
		free(path);
	}
}

static struct hl_error *remove_oldest_beyond_limit(struct hl_destination *destination)
{
	HL_TRY_ALLOC(hl_vec_reserve(&destination->stamped_paths, destination->stamped_paths.count + 1));
	char **paths = destination->stamped_paths.items;
	HL_TRY_ALLOC(paths[destination->stamped_paths.count++] = strdup(destination->path));
	if (destination->stamped_paths.count > destination->options->max_files) {
		unlink(paths[0]);
		free(paths[0]);
		memmove(paths, paths + 1, --destination->stamped_paths.count * sizeof *paths);
	}
	return NULL;
}

struct hl_error *hl_destination_complete(struct hl_destination *destination)
{
	HL_TRY(hl_close_written(&destination->fd, destination->path));
	if (!switches(destination->options) && !destination->options->names_by_time)
		return NULL;

	free(destination->last_stamped_path);
	HL_TRY_ALLOC(destination->last_stamped_path = stamped_path(destination));
	if (rename(destination->open_path, destination->last_stamped_path) < 0)
		return hl_error_os(errno, "creating %s", destination->last_stamped_path);
	destination->path = destination->last_stamped_path;
	return destination->options->max_files ? remove_oldest_beyond_limit(destination) : NULL;
}
