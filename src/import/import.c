#include "import/import.h"

#include <errno.h>
#include <fcntl.h>

#include "base/file.h"
#include "import/formats.h"
#include "perfdata/magic.h"

enum { PEEK_SIZE = 512, LINES_TO_JUDGE = 1000 };

struct hl_import {
	struct hl_import_input input;
	struct hl_builder builder;
};

/* Copies the start of a file or a pipe without consuming it. */
static ssize_t peek(int fd, uint8_t start[PEEK_SIZE])
{
	ssize_t size = hl_read_up_to(fd, 0, start, PEEK_SIZE);
	int copy[2];
	if (size < 0 && errno == ESPIPE && pipe2(copy, O_CLOEXEC) == 0) {
		size = TEMP_FAILURE_RETRY(tee(fd, copy[1], PEEK_SIZE, 0));
		if (size > 0)
			size = read(copy[0], start, PEEK_SIZE);
		close(copy[0]);
		close(copy[1]);
		return HL_MAX(size, 0);
	}
	return size;
}

static bool is_gzip(struct hl_bytes start)
{
	return start.size >= 2 && start.data[0] == 0x1f && start.data[1] == 0x8b;
}

static bool is_text(struct hl_bytes start)
{
	return !memchr(start.data, 0, HL_MIN(start.size, PEEK_SIZE));
}

/* The reader of recordings takes a folder, and says what is wrong with anything else. */
static bool is_file_or_pipe(int fd)
{
	struct stat status;
	return fstat(fd, &status) == 0 && (S_ISREG(status.st_mode) || S_ISFIFO(status.st_mode));
}

struct hl_error *hl_import_open(const char *path, int fd, const struct hl_stream_options *options,
				struct hl_import **out)
{
	*out = NULL;
	const char *name = hl_input_name(path);
	uint8_t bytes[PEEK_SIZE];
	ssize_t size = is_file_or_pipe(fd) ? peek(fd, bytes) : 0;
	if (size < 0)
		return hl_error_os(errno, "reading %s", name);
	struct hl_bytes start = { bytes, (size_t)size };
	if (!start.size || hl_starts_as_recording(start) ||
	    !(is_gzip(start) || hl_looks_like_pprof(start) || is_text(start)))
		return NULL;

	HL_OWNED(hl_import) *import = calloc(1, sizeof *import);
	HL_TRY_ALLOC(import);
	import->input = (struct hl_import_input){ .path = name, .notifier = options->notifier };
	import->builder.options = *options;
	HL_TRY(hl_recording_create(&import->builder.recording));
	int own_fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (own_fd < 0)
		return hl_error_os(errno, "opening %s", name);
	HL_TRY(hl_error_wrap(hl_import_input_init(&import->input, own_fd), "%s", name));
	*out = HL_TAKE(import);
	return NULL;
}

void hl_import_destroy(struct hl_import *import)
{
	if (!import)
		return;
	hl_import_input_deinit(&import->input);
	hl_recording_destroy(import->builder.recording);
	hl_builder_deinit(&import->builder);
	free(import);
}

struct hl_recording *hl_import_recording(const struct hl_import *import)
{
	return import->builder.recording;
}

static struct hl_error *is_script_text(struct hl_bytes start, bool *out)
{
	HL_AUTO_FREE char *text = strndup((const char *)start.data, start.size);
	HL_TRY_ALLOC(text);
	*out = false;
	char *rest = text;
	for (int lines = 0; !*out && rest && lines < LINES_TO_JUDGE; lines++)
		*out = hl_looks_like_script_line(strsep(&rest, "\r\n"));
	return NULL;
}

static struct hl_error *read_any_format(struct hl_import_input *input, struct hl_builder *builder)
{
	struct hl_bytes start = hl_import_input_peek(input);
	if (hl_starts_as_recording(start))
		return hl_error_new(HL_UNSUPPORTED,
				    "this is a recording compressed with gzip; unpack it first");
	if (hl_looks_like_pprof(start))
		return hl_import_pprof(input, builder);
	if (!is_text(start))
		return hl_error_new(HL_UNSUPPORTED,
				    "this is gzip data, but neither a pprof profile nor text");
	bool is_script;
	HL_TRY(is_script_text(start, &is_script));
	return is_script ? hl_import_script(input, builder) : hl_import_folded(input, builder);
}

struct hl_error *hl_import_read(struct hl_import *import, struct hl_import_sink sink)
{
	import->builder.sink = sink;
	struct hl_error *error = read_any_format(&import->input, &import->builder);
	if (!error)
		error = hl_import_input_finish(&import->input, import->builder.hit_count > 0);
	return hl_error_wrap(error, "%s", import->input.path);
}
