/* jit-PID.dump: a header, and then records that say when which code was put where. A load's lines and
 * unwind tables come in records just before it. This file indexes the loads; jitted.c reads one. */
#include "binary/jit/jitdump.h"

#include <errno.h>
#include <inttypes.h>

#include "arch/arch.h"
#include "base/file.h"
#include "binary/jit/jit_file.h"
#include "binary/jit/ranges.h"

enum {
	MAGIC = 0x4A695444,
	HEADER_SIZE = 40,
	TIMES_ARE_CYCLES = 1, /* a flag in the header */
	RECORD_HEADER_SIZE = 16,
	LOAD_FIELDS_SIZE = 56, /* with the record's header */
	MOVE_SIZE = 64,
	WINDOW_SIZE = 16 << 10,
};

enum record_kind { LOAD, MOVE, DEBUG_INFO, CLOSE, UNWINDING_INFO };

struct hl_jitdump {
	struct hl_image *holder;
	int fd;
	struct hl_elf_info target;
	bool has_other_clock, is_damaged;
	uint64_t position;	/* of the next record; 0 before the header */
	uint64_t current_until; /* a live file has been read at least up to this time */

	struct hl_dump_part next_lines, next_unwinding;
	HL_VEC(struct hl_jit_load) loads;
	HL_MAP(uint32_t) load_by_index; /* by the runtime's own number */
	struct hl_code_ranges ranges;	/* their identity is the place in `loads` */
};

/* Saves a system call for each record. */
struct window {
	uint64_t offset;
	size_t size;
	uint8_t bytes[WINDOW_SIZE];
};

/* Gives a cursor over the file from `offset`, with at least a record's fixed fields if the file has them. */
static struct hl_error *look_at(const struct hl_jitdump *dump, struct window *window, uint64_t offset,
				struct hl_cursor *out)
{
	if (offset + MOVE_SIZE > window->offset + window->size) {
		ssize_t got = hl_read_up_to(dump->fd, offset, window->bytes, sizeof window->bytes);
		if (got < 0)
			return hl_error_os(errno, "at %#" PRIx64, offset);
		window->offset = offset;
		window->size = (size_t)got;
	}
	size_t skipped = (size_t)(offset - window->offset);
	*out = hl_cursor_over(window->bytes + skipped, window->size - skipped, dump->target.big_endian);
	return NULL;
}

static struct hl_error *read_header(struct hl_jitdump *dump, struct hl_cursor header)
{
	header.big_endian = header.left >= sizeof(uint32_t) && hl_load_u32(header.at, true) == MAGIC;
	uint32_t magic = hl_read_u32(&header);
	hl_read_u32(&header); /* the version */
	uint32_t size = hl_read_u32(&header);
	uint16_t machine = (uint16_t)hl_read_u32(&header);
	hl_read_bytes(&header, 2 * sizeof(uint32_t) + sizeof(uint64_t)); /* padding, pid, time */
	dump->has_other_clock = hl_read_u64(&header) & TIMES_ARE_CYCLES;
	if (header.overrun || magic != MAGIC || size < HEADER_SIZE)
		return hl_error_new(HL_CORRUPT, "not a jitdump");
	dump->target = (struct hl_elf_info){
		.path = dump->holder->info.path,
		.machine = machine,
		.word_size = hl_arch_by_elf_machine(machine, 8) ? 8 : 4,
		.big_endian = header.big_endian,
	};
	dump->position = size;
	return NULL;
}

static struct hl_error *add_load(struct hl_jitdump *dump, struct hl_cursor fields, uint32_t size,
				 uint64_t time)
{
	hl_read_bytes(&fields, 2 * sizeof(uint32_t) + sizeof(uint64_t)); /* pid, tid, mapped address */
	uint64_t address = hl_read_u64(&fields), code_size = hl_read_u64(&fields),
		 index = hl_read_u64(&fields);
	if (size < LOAD_FIELDS_SIZE || code_size > size - LOAD_FIELDS_SIZE)
		return hl_error_new(HL_CORRUPT, "the load at %#" PRIx64 " is larger than its record",
				    dump->position);
	struct hl_jit_load load = {
		.address = address,
		.name = { dump->position + LOAD_FIELDS_SIZE, size - LOAD_FIELDS_SIZE - (uint32_t)code_size },
		.code = { dump->position + size - code_size, (uint32_t)code_size },
		.lines = dump->next_lines,
		.unwinding = dump->next_unwinding,
	};
	dump->next_lines = dump->next_unwinding = (struct hl_dump_part){ 0 };
	uint32_t *number = hl_map_insert(&dump->load_by_index, index);
	HL_TRY_ALLOC(number && hl_vec_push(&dump->loads, load));
	*number = (uint32_t)dump->loads.count - 1;
	return hl_code_ranges_add(&dump->ranges, (struct hl_code_range){ address, code_size, time, *number });
}

static struct hl_error *add_move(struct hl_jitdump *dump, struct hl_cursor fields, uint64_t time)
{
	hl_read_bytes(&fields,
		      2 * sizeof(uint32_t) + 2 * sizeof(uint64_t)); /* pid, tid, mapped and old address */
	uint64_t address = hl_read_u64(&fields);
	hl_read_u64(&fields); /* the size, which a move does not change */
	const uint32_t *number = hl_map_find(&dump->load_by_index, hl_read_u64(&fields));
	if (!number || fields.overrun)
		return NULL;
	uint64_t size = dump->loads.items[*number].code.size;
	return hl_code_ranges_add(&dump->ranges, (struct hl_code_range){ address, size, time, *number });
}

/* A record that is cut short is left for later: the runtime may still be writing it. */
static struct hl_error *read_records(struct hl_jitdump *dump)
{
	struct stat status;
	if (fstat(dump->fd, &status) < 0 || status.st_size < HEADER_SIZE)
		return NULL;
	const uint64_t end = (uint64_t)status.st_size;
	struct window window;
	window.offset = window.size = 0;
	struct hl_cursor record = { 0 };
	if (!dump->position)
		HL_TRY(look_at(dump, &window, 0, &record) ?: read_header(dump, record));
	while (dump->position + RECORD_HEADER_SIZE <= end) {
		HL_TRY(look_at(dump, &window, dump->position, &record));
		uint32_t kind = hl_read_u32(&record), size = hl_read_u32(&record);
		uint64_t time = hl_read_u64(&record);
		if (size < RECORD_HEADER_SIZE)
			return hl_error_new(HL_CORRUPT, "the record at %#" PRIx64 " has no size",
					    dump->position);
		if (size > end - dump->position)
			break;
		struct hl_dump_part body = { dump->position + RECORD_HEADER_SIZE, size - RECORD_HEADER_SIZE };
		record.left = HL_MIN(record.left, body.size);
		if (kind == LOAD)
			HL_TRY(add_load(dump, record, size, time));
		else if (kind == MOVE)
			HL_TRY(add_move(dump, record, time));
		else if (kind == DEBUG_INFO)
			dump->next_lines = body;
		else if (kind == UNWINDING_INFO)
			dump->next_unwinding = body;
		dump->position += size;
	}
	return NULL;
}

/* What came before any damage stays in use. */
static void catch_up(struct hl_jitdump *dump)
{
	if (dump->fd < 0 || dump->is_damaged)
		return;
	const struct hl_notifier *notifier = dump->holder->images->options.notifier;
	struct hl_error *error = read_records(dump);
	dump->is_damaged = error;
	hl_warn_error(notifier, hl_error_wrap(error, "reading %s", dump->holder->info.path));
	hl_warn_error(notifier, hl_code_ranges_index(&dump->ranges));
}

static struct hl_error *load(struct hl_image *holder)
{
	struct hl_jitdump *dump = holder->state;
	if (dump->fd < 0)
		dump->fd = hl_jit_file_open(holder, HL_STORE_JITDUMP);
	catch_up(dump);
	return NULL;
}

static void destroy(void *state)
{
	struct hl_jitdump *dump = state;
	hl_close_fd(&dump->fd);
	hl_vec_deinit(&dump->loads);
	hl_map_deinit(&dump->load_by_index);
	hl_code_ranges_deinit(&dump->ranges);
	free(dump);
}

static struct hl_error *attach(struct hl_image *holder, int fd)
{
	return hl_jit_file_attach(holder, fd, &((struct hl_jitdump *)holder->state)->fd);
}

struct hl_error *hl_jitdump_of(struct hl_image *image, struct hl_jitdump **out)
{
	static const struct hl_image_ops ops = { .load = load, .attach = attach, .destroy_state = destroy };
	if (!image->state) {
		HL_TRY_ALLOC(*out = malloc(sizeof **out));
		**out = (struct hl_jitdump){ .holder = image, .fd = -1 };
		image->state = *out;
		image->ops = &ops;
	}
	*out = image->state;
	return NULL;
}

struct hl_error *hl_jitdump_attach_file(struct hl_jitdump *dump, int fd)
{
	return hl_image_attach_file(dump->holder, fd);
}

struct hl_image *hl_jitdump_find(struct hl_jitdump *dump, struct hl_addr address, uint64_t time,
				 struct hl_file_off *offset)
{
	hl_image_status(dump->holder);
	if (dump->holder->is_attached && (!time || time > dump->current_until)) {
		dump->current_until = time;
		catch_up(dump);
	}
	const bool is_timed = time && !dump->has_other_clock;
	struct hl_code_match match;
	if (!hl_code_ranges_find(&dump->ranges, address.v, is_timed ? time : UINT64_MAX, &match))
		return NULL;
	const struct hl_code_range *range = &dump->ranges.all.items[match.index];
	struct hl_jit_load *found = &dump->loads.items[range->identity];
	if (!found->image)
		hl_warn_error(dump->holder->images->options.notifier, hl_jitted_create(dump->holder, found));
	if (found->image && !is_timed && match.is_shared)
		hl_jitted_set_ambiguous(found->image);
	offset->v = address.v - range->start;
	return found->image;
}

struct hl_cursor hl_jitdump_read(const struct hl_jitdump *dump, struct hl_dump_part part,
				 struct hl_arena *arena)
{
	char *bytes = part.size ? hl_arena_calloc(arena, (size_t)part.size + 1, 1) : NULL;
	ssize_t got = bytes ? hl_read_up_to(dump->fd, part.offset, bytes, part.size) : 0;
	if (got < 0)
		hl_warn_error(dump->holder->images->options.notifier,
			      hl_error_os(errno, "reading %s", dump->holder->info.path));
	return hl_cursor_over(bytes, got == (ssize_t)part.size ? part.size : 0, dump->target.big_endian);
}

const struct hl_elf_info *hl_jitdump_target(const struct hl_jitdump *dump)
{
	return &dump->target;
}
