#include "perfdata/read/layout.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>

#include "base/file.h"
#include "base/text.h"
#include "perfdata/attr.h"
#include "perfdata/features.h"
#include "perfdata/magic.h"
#include "perfdata/read/chunks.h"

enum { OLDEST_HEADER_SIZE = 72, SNIFF_SIZE = 512, COPY_SIZE = 64 << 10 };

struct section {
	uint64_t offset, size;
};

struct file {
	struct hl_recording *recording;
	struct hl_part *part;
	/* Sections do not overlap, so together they cannot be larger than the file. */
	uint64_t unclaimed;
};

void hl_layout_deinit(struct hl_layout *layout)
{
	hl_vec_foreach (part, &layout->parts) {
		free(part->path);
		hl_close_fd(&part->fd);
	}
	hl_vec_deinit(&layout->parts);
	hl_error_destroy(HL_TAKE(layout->damage));
}

static struct section read_section(struct hl_cursor *c)
{
	uint64_t offset = hl_read_u64(c);
	return (struct section){ offset, hl_read_u64(c) };
}

/* `buffer` is replaced, and `*out` then covers it. */
static struct hl_error *load(struct file *file, struct section section, struct hl_out *buffer,
			     struct hl_cursor *out)
{
	uint64_t file_size = file->part->file_size;
	if (section.size && (section.offset > file_size || section.size > file_size - section.offset))
		return hl_error_new(HL_CORRUPT, "the file ends at byte %" PRIu64 ", before they do",
				    file_size);
	if (section.size > file->unclaimed || section.size > SIZE_MAX / 2)
		return hl_error_new(HL_CORRUPT, "they overlap other parts of the file");
	file->unclaimed -= section.size;
	buffer->size = 0;
	char *bytes = hl_out_claim(buffer, (size_t)section.size);
	HL_TRY_ALLOC(bytes);
	*out = hl_cursor_over(bytes, (size_t)section.size, file->recording->big_endian);
	return hl_read_at(file->part->fd, section.offset, bytes, (size_t)section.size);
}

static struct hl_error *read_event(struct file *file, struct hl_cursor entry)
{
	struct hl_cursor stored = hl_read_part(&entry, entry.left - sizeof(struct section));
	union hl_attr attr;
	struct hl_event *event = NULL;
	HL_TRY(hl_attr_decode(&stored, &attr));
	HL_TRY(hl_recording_add_event(file->recording, &attr.attr, NULL, &event));

	HL_AUTO_OUT struct hl_out buffer = { 0 };
	struct hl_cursor ids = { 0 };
	HL_TRY(load(file, read_section(&entry), &buffer, &ids));
	while (ids.left >= sizeof(uint64_t))
		HL_TRY(hl_recording_add_id(file->recording, event, hl_read_u64(&ids)));
	return NULL;
}

static struct hl_error *read_events(struct file *file, struct section section, uint64_t stride)
{
	if (stride < PERF_ATTR_SIZE_VER0 + sizeof(struct section) || stride > section.size)
		return hl_error_new(HL_CORRUPT,
				    "there are none in %" PRIu64 " bytes, at %" PRIu64 " bytes each",
				    section.size, stride);
	HL_AUTO_OUT struct hl_out buffer = { 0 };
	struct hl_cursor entries = { 0 };
	HL_TRY(load(file, section, &buffer, &entries));
	while (entries.left >= stride)
		HL_TRY(read_event(file, hl_read_part(&entries, stride)));
	return NULL;
}

/* The bitmap is an array of the writer's `long`, whose size matters on a big-endian CPU. Every writer sets
 * the host name's bit, which shows the size; one too old for that knew only build IDs. */
static void read_bitmap(struct hl_cursor bitmap, bool present[static HL_FEATURE_COUNT])
{
	size_t word_size = sizeof(uint64_t);
	struct hl_cursor wide = bitmap;
	struct hl_cursor narrow = bitmap;
	if (bitmap.big_endian && !(hl_read_u64(&wide) & 1u << HL_FEATURE_HOSTNAME) &&
	    (hl_read_u32(&narrow) & (1u << HL_FEATURE_HOSTNAME | 1u << HL_FEATURE_BUILD_ID)))
		word_size = sizeof(uint32_t);
	uint64_t word = 0;
	for (size_t bit = 0; bit < HL_FEATURE_COUNT; bit++, word >>= 1) {
		if (bit % (word_size * 8) == 0)
			word = hl_read_word(&bitmap, word_size);
		present[bit] = word & 1;
	}
}

/* The others can take megabytes, and nothing here uses them. */
static bool is_worth_loading(size_t feature)
{
	if (feature == HL_FEATURE_BPF_PROG_INFO || feature == HL_FEATURE_BPF_BTF)
		return false;
	return feature < HL_FEATURE_FIRST_FOREIGN;
}

static struct hl_error *read_feature(struct file *file, size_t feature, uint64_t slot, uint64_t *position)
{
	HL_AUTO_OUT struct hl_out buffer = { 0 };
	struct hl_cursor c = { 0 };
	*position = slot;
	HL_TRY(load(file, (struct section){ slot, sizeof(struct section) }, &buffer, &c));
	struct section section = read_section(&c);
	*position = HL_MIN(section.offset, file->part->file_size);
	if (!is_worth_loading(feature))
		section.size = 0;
	HL_TRY(load(file, section, &buffer, &c));
	return hl_feature_apply(file->recording, feature, (struct hl_bytes){ c.at, c.left });
}

static struct hl_error *read_features(struct file *file, struct hl_cursor bitmap, struct hl_layout *layout)
{
	bool present[HL_FEATURE_COUNT];
	read_bitmap(bitmap, present);
	uint64_t slot = file->part->end;
	for (size_t feature = 0; feature < HL_FEATURE_COUNT; feature++) {
		if (!present[feature])
			continue;
		layout->has_features = true;
		uint64_t position = 0;
		HL_OWNED(hl_error) *error = read_feature(file, feature, slot, &position);
		slot += sizeof(struct section);
		if (error && error->os_error)
			return HL_TAKE(error);
		if (error && !layout->damage) {
			layout->damage = hl_error_wrap(HL_TAKE(error), "the closing descriptions");
			layout->damage_position = position;
		}
	}
	return NULL;
}

static struct hl_error *read_file_header(struct hl_recording *recording, uint64_t header_size,
					 struct hl_layout *layout)
{
	struct hl_part *part = &layout->parts.items[0];
	struct file file = { recording, part, part->file_size };
	HL_AUTO_OUT struct hl_out buffer = { 0 };
	struct hl_cursor c = { 0 };
	struct section fields = { HL_PIPE_HEADER_SIZE,
				  HL_MIN(header_size, HL_FILE_HEADER_SIZE) - HL_PIPE_HEADER_SIZE };
	HL_TRY(hl_error_wrap(load(&file, fields, &buffer, &c), "the header's fields"));
	uint64_t stride = hl_read_u64(&c);
	struct section attrs = read_section(&c);
	struct section data = read_section(&c);
	read_section(&c); /* names of tracepoints, which their formats give too */
	HL_TRY(hl_error_wrap(read_events(&file, attrs, stride), "the events"));

	if (data.offset > INT64_MAX || data.offset < OLDEST_HEADER_SIZE)
		return hl_error_new(HL_CORRUPT, "the records cannot start at byte %" PRIu64, data.offset);
	recording->data_offset = part->start = data.offset;
	recording->data_size = data.size;
	if (!data.size) /* the recorder was killed, whatever the bitmap says */
		return NULL;
	part->end = data.offset + HL_MIN(data.size, INT64_MAX - data.offset);
	return part->end <= part->file_size ? read_features(&file, c, layout) : NULL;
}

/* Reads on until `start` holds `size` bytes, or the input ends. */
static struct hl_error *read_start(const struct hl_part *part, size_t size, struct hl_out *start)
{
	while (start->size < size) {
		char block[SNIFF_SIZE];
		size_t wanted = HL_MIN(sizeof block, size - start->size);
		ssize_t got = part->is_seekable ? pread(part->fd, block, wanted, (off_t)start->size)
						: read(part->fd, block, wanted);
		if (got < 0 && errno != EINTR)
			return hl_error_os(errno, "reading");
		if (!got)
			break;
		hl_out_bytes(start, block, got > 0 ? (size_t)got : 0);
		HL_TRY(hl_out_flush(start));
	}
	return NULL;
}

/* The file layout needs seeking, so one that comes through a pipe is first stored. */
static struct hl_error *make_seekable(struct hl_part *part, const struct hl_out *start)
{
	HL_AUTO_CLOSE int input = part->fd;
	HL_AUTO_FREE char *block = malloc(COPY_SIZE);
	part->fd = -1;
	HL_TRY_ALLOC(block);
	HL_TRY(hl_open_scratch_file(&part->fd));
	memcpy(block, start->data, start->size);
	for (ssize_t got = (ssize_t)start->size; got; got = read(input, block, COPY_SIZE)) {
		int failure = got < 0 ? errno : hl_write_all(part->fd, block, (size_t)got);
		if (failure && failure != EINTR)
			return hl_error_os(failure, "copying it to a temporary file");
		part->file_size += got > 0 ? (uint64_t)got : 0;
	}
	part->is_seekable = true;
	return NULL;
}

static struct hl_error *read_header(struct hl_recording *recording, struct hl_layout *layout)
{
	struct hl_part *part = &layout->parts.items[0];
	HL_AUTO_OUT struct hl_out start = { 0 };
	HL_TRY(read_start(part, HL_PIPE_HEADER_SIZE, &start));
	if (!hl_read_magic((struct hl_bytes){ (const uint8_t *)start.data, start.size },
			   &recording->big_endian)) {
		HL_TRY(read_start(part, SNIFF_SIZE, &start));
		return hl_not_a_recording((struct hl_bytes){ (const uint8_t *)start.data, start.size });
	}
	uint64_t header_size = hl_load_u64(start.data + HL_MAGIC_SIZE, recording->big_endian);
	if (header_size == HL_PIPE_HEADER_SIZE) {
		recording->is_pipe = true;
		part->start = HL_PIPE_HEADER_SIZE;
		return NULL;
	}
	if (header_size < OLDEST_HEADER_SIZE)
		return hl_error_new(HL_CORRUPT, "a header cannot be %" PRIu64 " bytes long", header_size);
	if (!part->is_seekable)
		HL_TRY(make_seekable(part, &start));
	return read_file_header(recording, header_size, layout);
}

/* Takes `fd` over. */
static struct hl_error *add_part(struct hl_layout *layout, const char *path, int fd,
				 const struct stat *status)
{
	struct hl_part part = {
		.path = strdup(path), .fd = fd, .is_seekable = S_ISREG(status->st_mode), .end = UINT64_MAX
	};
	part.file_size = part.is_seekable ? (uint64_t)status->st_size : 0;
	if (part.path && hl_vec_push(&layout->parts, part))
		return NULL;
	free(part.path);
	close(fd);
	return hl_error_nomem();
}

static struct hl_error *add_member(struct hl_layout *layout, const char *folder, const char *name)
{
	HL_AUTO_FREE char *path = hl_format("%s/%s", folder, name);
	HL_TRY_ALLOC(path);
	struct stat status;
	int fd = -1;
	HL_TRY(hl_open_regular(path, &status, &fd));
	return add_part(layout, path, fd, &status);
}

static int is_stream(const struct dirent *entry)
{
	return fnmatch("data.+([0-9])", entry->d_name, FNM_EXTMATCH) == 0;
}

/* The numbers may have gaps: copying tools leave out empty files. */
static struct hl_error *add_streams(struct hl_recording *recording, struct hl_layout *layout,
				    const char *folder)
{
	HL_TRY_ALLOC(recording->directory = hl_arena_strdup(&recording->arena, folder));
	HL_AUTO_FREE struct dirent **entries = NULL;
	int count = scandir(folder, &entries, is_stream, versionsort);
	struct hl_error *error = count < 0 ? hl_error_os(errno, "listing its folder") : NULL;
	for (int i = 0; i < count; i++) {
		error = error ?: add_member(layout, folder, entries[i]->d_name);
		free(entries[i]);
	}
	return error;
}

static struct hl_error *open_folder(struct hl_recording *recording, struct hl_layout *layout,
				    const char *folder, int folder_fd)
{
	if (faccessat(folder_fd, "data", F_OK, 0) != 0 && errno == ENOENT)
		return hl_error_new(HL_CORRUPT, "it is a folder with no file named data, so not a recording");
	HL_TRY(add_member(layout, folder, "data"));
	HL_TRY(add_streams(recording, layout, folder));
	return read_header(recording, layout);
}

/* Takes `fd` over. A folder's file `data` has no samples of its own, so it stands for the folder. */
static struct hl_error *open_file(struct hl_recording *recording, struct hl_layout *layout, const char *path,
				  int fd, const struct stat *status)
{
	HL_TRY(add_part(layout, path, fd, status));
	HL_TRY(read_header(recording, layout));
	const char *name = hl_base_name(path);
	if (!recording->features[HL_FEATURE_DIR_FORMAT].data || !hl_equal(name, "data"))
		return NULL;
	HL_AUTO_FREE char *folder = name == path ? strdup(".") : strndup(path, (size_t)(name - path));
	HL_TRY_ALLOC(folder);
	return add_streams(recording, layout, folder);
}

struct hl_error *hl_layout_open(const char *path, int input, struct hl_recording *recording,
				struct hl_layout *layout)
{
	const char *name = hl_input_name(path);
	HL_AUTO_CLOSE int fd = fcntl(input, F_DUPFD_CLOEXEC, 0);
	struct stat status;
	if (fd < 0 || fstat(fd, &status) != 0)
		return hl_error_os(errno, "opening %s", name);
	if (isatty(fd))
		return hl_error_new(HL_USAGE, "%s is a terminal, not a recording", name);
	if (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))
		recording->written_at = (uint64_t)status.st_mtime;

	if (S_ISDIR(status.st_mode))
		return hl_error_wrap(open_folder(recording, layout, path, fd), "%s", name);
	struct hl_error *error = open_file(recording, layout, name, fd, &status);
	fd = -1;
	return hl_error_wrap(error, "%s", name);
}
