/* A process's anonymous code, named by /tmp/perf-PID.map: lines of "START SIZE name". The lines have no
 * times, so where they overlap the later one wins, and the name counts as ambiguous. */
#include <errno.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/file.h"
#include "binary/jit/jit_file.h"
#include "binary/jit/ranges.h"
#include "binary/lines.h"

enum { MAX_FILE_MIB = 2048 };

struct perf_map {
	int fd;
	uint64_t size_seen, size_parsed;
	struct hl_code_ranges ranges;
	HL_VEC(const char *) names; /* by range */
};

static void destroy(void *state)
{
	struct perf_map *map = state;
	hl_close_fd(&map->fd);
	hl_code_ranges_deinit(&map->ranges);
	hl_vec_deinit(&map->names);
	free(map);
}

/* Forgets whatever an earlier file said. */
static struct hl_error *start_afresh(struct hl_image *image)
{
	if (image->state)
		destroy(image->state);
	struct perf_map *map = image->state = calloc(1, sizeof *map);
	HL_TRY_ALLOC(map);
	map->fd = -1;
	return NULL;
}

/* The name stays in the text, and gets a NUL in place of the line's ending. */
static struct hl_error *add_line(struct perf_map *map, struct hl_cursor line)
{
	struct hl_code_range range = { 0 };
	if (!hl_read_hex_field(&line, &range.start) || !hl_read_hex_field(&line, &range.size) || !line.left)
		return NULL;
	hl_skip_blanks(&line);
	char *name = (char *)line.at;
	name[line.left] = '\0';
	range.identity = XXH3_64bits(name, line.left);
	HL_TRY_ALLOC(hl_vec_resize(&map->names, map->ranges.all.count) && hl_vec_push(&map->names, name));
	return hl_code_ranges_add(&map->ranges, range);
}

static struct hl_error *read_new_lines(struct hl_image *image, struct perf_map *map)
{
	struct stat status;
	if (map->fd < 0 || fstat(map->fd, &status) < 0 || (uint64_t)status.st_size <= map->size_seen)
		return NULL;
	map->size_seen = (uint64_t)status.st_size;
	if (map->size_seen >> 20 >= MAX_FILE_MIB)
		return hl_error_new(HL_LIMIT, "it is past the limit of %d MiB", MAX_FILE_MIB);
	size_t size = (size_t)(map->size_seen - map->size_parsed);
	char *text = hl_arena_alloc(&image->arena, size + 1);
	HL_TRY_ALLOC(text);
	ssize_t got = hl_read_up_to(map->fd, map->size_parsed, text, size);
	if (got < 0)
		return hl_error_os(errno, "reading");
	hl_normalize_lines(text, (size_t)got);

	/* A live runtime may be in the middle of its last line. Otherwise that line counts, but is read again
	 * if the file grows. */
	const char *newline = memrchr(text, '\n', (size_t)got);
	size_t whole = newline ? (size_t)(newline - text) + 1 : 0;
	map->size_parsed += whole;
	for (struct hl_cursor lines = hl_cursor_over(text, image->is_attached ? whole : (size_t)got, false);
	     lines.left;)
		HL_TRY(add_line(map, hl_read_line(&lines)));
	return hl_code_ranges_index(&map->ranges);
}

static struct hl_error *load(struct hl_image *image)
{
	HL_TRY(start_afresh(image));
	struct perf_map *map = image->state;
	map->fd = hl_jit_file_open(image, HL_STORE_PERF_MAP);
	HL_TRY(read_new_lines(image, map));
	if (image->status.is_verified) { /* the store's copy does not grow */
		close(map->fd);
		map->fd = -1;
	}
	return NULL;
}

static struct hl_error *attach(struct hl_image *image, int fd)
{
	HL_TRY(start_afresh(image));
	return hl_jit_file_attach(image, fd, &((struct perf_map *)image->state)->fd);
}

static bool symbol_at(struct hl_image *image, struct hl_file_off offset, struct hl_symbol *out)
{
	struct perf_map *map = image->state;
	struct hl_code_match match;
	if (!map)
		return false;
	if (image->is_attached || !hl_code_ranges_find(&map->ranges, offset.v, 0, &match)) {
		hl_warn_error(image->images->options.notifier,
			      hl_error_wrap(read_new_lines(image, map), "reading %s", image->info.path));
		if (!hl_code_ranges_find(&map->ranges, offset.v, 0, &match))
			return false;
	}
	const struct hl_code_range *range = &map->ranges.all.items[match.index];
	*out = (struct hl_symbol){
		map->names.items[match.index], { range->start }, range->size, match.is_shared
	};
	return true;
}

const struct hl_image_ops hl_perf_map_ops = {
	.load = load, .attach = attach, .destroy_state = destroy, .symbol = symbol_at
};
