#include "record/output.h"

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

static bool is_stream(const char *path)
{
	struct stat status;
	return hl_equal(path, "-") ||
	       (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

struct hl_error *hl_output_create(const struct hl_recorder_options *options, struct hl_output **out)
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

	HL_OWNED(hl_output) *output = malloc(sizeof *output);
	HL_TRY_ALLOC(output);
	*output =
		(struct hl_output){ .fd = -1, .is_pipe = is_pipe, .path = options->path, .options = options };
	HL_TRY_ALLOC(output->open_path = hl_format(options->with_kcore ? "%s/data" : "%s", options->path));
	*out = HL_TAKE(output);
	return NULL;
}

void hl_output_destroy(struct hl_output *output)
{
	if (!output)
		return;
	hl_close_fd(&output->fd);
	hl_vec_foreach (path, &output->stamped_paths)
		free(*path);
	hl_vec_deinit(&output->stamped_paths);
	free(output->open_path);
	free(output->old_path);
	free(output->last_stamped_path);
	free(output);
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

static struct hl_error *set_old_aside(struct hl_output *output)
{
	const char *path = output->options->path;
	struct stat status;
	if (stat(path, &status) < 0)
		return NULL;
	if (S_ISDIR(status.st_mode) && !is_recording_folder(path))
		return hl_error_os(EISDIR, "creating %s", path);
	if (S_ISREG(status.st_mode) && !status.st_size && !output->options->with_kcore)
		return NULL; /* as mktemp leaves it */

	HL_AUTO_FREE char *old_path = hl_format("%s.old", path);
	HL_TRY_ALLOC(old_path);
	if (S_ISDIR(status.st_mode) || is_recording_folder(old_path))
		remove_recording(old_path);
	if (rename(path, old_path) < 0)
		return hl_error_os(errno, "renaming %s to %s", path, old_path);
	free(output->old_path);
	output->old_path = HL_TAKE(old_path);
	return NULL;
}

static struct hl_error *create_file(struct hl_output *output)
{
	const struct hl_recorder_options *options = output->options;
	if (options->with_kcore) {
		if (mkdir(options->path, S_IRWXU) < 0)
			return hl_error_os(errno, "creating %s", options->path);
		HL_TRY(hl_error_wrap(hl_kcore_save("/proc", options->path), "--kcore"));
	}
	output->fd = open(output->open_path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
	if (output->fd < 0)
		return hl_error_os(errno, "creating %s", output->open_path);
	fchmod(output->fd, S_IRUSR | S_IWUSR); /* an empty one that was there keeps its mode otherwise */
	return NULL;
}

struct hl_error *hl_output_open(struct hl_output *output)
{
	const char *path = output->path = output->options->path;
	if (output->is_pipe) {
		output->fd = hl_equal(path, "-") ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
						 : open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
		return output->fd < 0 ? hl_error_os(errno, "opening %s", path) : NULL;
	}
	HL_TRY(set_old_aside(output));
	struct hl_error *error = create_file(output);
	if (error && (output->options->with_kcore || output->old_path))
		hl_output_discard(output);
	return error;
}

void hl_output_discard(struct hl_output *output)
{
	if (output->is_pipe)
		return;
	remove_recording(output->options->path);
	if (output->old_path)
		rename(output->old_path, output->options->path);
}

/* PATH.YYYYMMDDhhmmsscc, as perf names them; a moment later if that name is taken. */
static char *stamped_path(const char *path)
{
	for (uint64_t now = hl_clock_ns(CLOCK_REALTIME);; now += STAMP_STEP_NS) {
		struct tm local;
		char stamp[32];
		strftime(stamp, sizeof stamp, "%Y%m%d%H%M%S",
			 localtime_r(&(time_t){ (time_t)(now / HL_NS_PER_SECOND) }, &local));
		char *stamped = hl_format("%s.%s%02u", path, stamp,
					  (unsigned)(now % HL_NS_PER_SECOND / STAMP_STEP_NS));
		if (!stamped || access(stamped, F_OK) < 0)
			return stamped;
		free(stamped);
	}
}

static struct hl_error *remove_oldest_beyond_limit(struct hl_output *output)
{
	HL_TRY_ALLOC(hl_vec_reserve(&output->stamped_paths, output->stamped_paths.count + 1));
	char **paths = output->stamped_paths.items;
	HL_TRY_ALLOC(paths[output->stamped_paths.count++] = strdup(output->path));
	if (output->stamped_paths.count > output->options->max_files) {
		unlink(paths[0]);
		free(paths[0]);
		memmove(paths, paths + 1, --output->stamped_paths.count * sizeof *paths);
	}
	return NULL;
}

struct hl_error *hl_output_complete(struct hl_output *output)
{
	int result = close(output->fd);
	output->fd = -1;
	if (result < 0)
		return hl_error_os(errno, "writing %s", output->path);
	if (!switches(output->options) && !output->options->names_by_time)
		return NULL;

	free(output->last_stamped_path);
	HL_TRY_ALLOC(output->last_stamped_path = stamped_path(output->open_path));
	if (rename(output->open_path, output->last_stamped_path) < 0)
		return hl_error_os(errno, "creating %s", output->last_stamped_path);
	output->path = output->last_stamped_path;
	return output->options->max_files ? remove_oldest_beyond_limit(output) : NULL;
}
