#include "perfdata/notes.h"

#include <errno.h>

#include "perfdata/features.h"

#define NOTE_KIND UINT64_C(0x686f746c696e65) /* "hotline" */

enum note_type { NOTE_VERSION = 1, NOTE_FILE, NOTE_FEATURE, NOTE_WAITING_EVENT, NOTE_IDS };
enum { MORE_FOLLOWS = 1, PIECE_SIZE = 60 << 10, MAX_NOTE_SIZE = 256 << 20 };

/* Takes `content` over. */
static void put_note(struct hl_put put, enum note_type type, struct hl_out *content)
{
	if (content->os_error)
		put.out->os_error = ENOMEM;
	for (size_t done = 0; done < content->size;) {
		size_t size = HL_MIN(content->size - done, PIECE_SIZE);
		size_t start = hl_begin_record(put, HL_RECORD_EVENT_UPDATE, 0);
		hl_put_u64(put, NOTE_KIND);
		hl_put_u64(put, 0); /* perf wants the id of an event, and takes 0 for its first */
		hl_put_u16(put, (uint16_t)type);
		hl_put_u16(put, done + size < content->size ? MORE_FOLLOWS : 0);
		hl_put_u32(put, (uint32_t)size);
		hl_out_bytes(put.out, content->data + done, size);
		hl_put_padding(put, start);
		hl_end_record(put, start);
		done += size;
	}
	hl_out_deinit(content);
}

static void put_numbered_note(struct hl_put put, enum note_type type, uint32_t number, struct hl_bytes rest)
{
	struct hl_out content = { 0 };
	hl_put_u32((struct hl_put){ &content, put.big_endian }, number);
	hl_out_bytes(&content, rest.data, rest.size);
	put_note(put, type, &content);
}

void hl_note_version(struct hl_put put)
{
	put_numbered_note(put, NOTE_VERSION, HL_NOTES_VERSION, (struct hl_bytes){ 0 });
}

void hl_note_feature(struct hl_put put, enum hl_feature feature, struct hl_bytes section)
{
	put_numbered_note(put, NOTE_FEATURE, feature, section);
}

void hl_note_waiting_event(struct hl_put put, const struct hl_event *event)
{
	put_numbered_note(put, NOTE_WAITING_EVENT, event->index, (struct hl_bytes){ 0 });
}

void hl_note_ids(struct hl_put put, const struct hl_event *event, size_t first)
{
	struct hl_out content = { 0 };
	struct hl_put fields = { &content, put.big_endian };
	hl_put_u32(fields, event->index);
	for (size_t i = first; i < event->ids.count; i++)
		hl_put_u64(fields, event->ids.items[i]);
	put_note(put, NOTE_IDS, &content);
}

static void put_id(struct hl_put put, const struct hl_build_id *id)
{
	hl_out_char(put.out, (char)id->size);
	hl_out_bytes(put.out, id->bytes, id->size);
}

void hl_note_file(struct hl_put put, const struct hl_recorded_file *file)
{
	struct hl_out content = { 0 };
	struct hl_put fields = { &content, put.big_endian };
	hl_put_u32(fields, file->cpu_mode);
	hl_put_u32(fields, file->pid);
	hl_put_u64(fields, file->device);
	hl_put_u64(fields, file->inode);
	hl_put_u64(fields, file->generation);
	put_id(fields, &file->build_id);
	put_id(fields, &file->store_key);
	hl_put_string(fields, file->path);
	hl_put_u32(fields, (uint32_t)file->contents.size);
	hl_out_bytes(&content, file->contents.data, file->contents.size);
	put_note(put, NOTE_FILE, &content);
}

bool hl_record_is_note(const struct hl_record *record)
{
	struct hl_cursor c = hl_record_body(record);
	return record->type == HL_RECORD_EVENT_UPDATE && hl_read_u64(&c) == NOTE_KIND;
}

static struct hl_build_id read_id(struct hl_cursor *c)
{
	struct hl_cursor id = hl_read_part(c, hl_read_u8(c));
	return id.left ? hl_build_id_from(id.at, id.left) : (struct hl_build_id){ 0 };
}

static struct hl_error *apply_file(struct hl_recording *recording, struct hl_cursor *c)
{
	struct hl_recorded_file file = { .cpu_mode = hl_read_u32(c) & PERF_RECORD_MISC_CPUMODE_MASK };
	file.pid = hl_read_u32(c);
	file.device = hl_read_u64(c);
	file.inode = hl_read_u64(c);
	file.generation = hl_read_u64(c);
	file.build_id = read_id(c);
	file.store_key = read_id(c);
	file.path = hl_read_string(c);
	struct hl_cursor contents = hl_read_part(c, hl_read_u32(c));
	if (contents.left)
		file.contents = (struct hl_bytes){ contents.at, contents.left };
	return c->overrun ? NULL : hl_recording_add_file(recording, &file);
}

static struct hl_error *apply_content(struct hl_recording *recording, uint16_t type, struct hl_cursor *c)
{
	if (type == NOTE_FILE)
		return apply_file(recording, c);
	uint32_t number = hl_read_u32(c);
	if (c->overrun)
		return NULL;
	if (type == NOTE_VERSION)
		recording->hotline_version = number;
	struct hl_event *event = number < recording->events.count ? recording->events.items[number] : NULL;
	if (type == NOTE_WAITING_EVENT && event)
		event->is_waiting = true;
	while (type == NOTE_IDS && event && c->left)
		HL_TRY(hl_recording_add_id(recording, event, hl_read_u64(c)));
	/* A finished file has given its features already. */
	if (type == NOTE_FEATURE && number < HL_FEATURE_COUNT && !recording->features[number].data)
		return hl_feature_apply(recording, number, (struct hl_bytes){ c->at, c->left });
	return NULL;
}

struct hl_error *hl_note_apply(struct hl_recording *recording, const struct hl_record *record,
			       struct hl_out *pieces)
{
	struct hl_cursor c = hl_record_body(record);
	hl_read_bytes(&c, 2 * sizeof(uint64_t));
	uint16_t type = hl_read_u16(&c);
	uint16_t flags = hl_read_u16(&c);
	struct hl_cursor piece = hl_read_part(&c, hl_read_u32(&c));
	HL_TRY(hl_record_check(record, &c));
	if (pieces->size + piece.left > MAX_NOTE_SIZE)
		return hl_error_new(HL_LIMIT, "a note passes the limit of %d MiB", MAX_NOTE_SIZE >> 20);
	hl_out_bytes(pieces, piece.at, piece.left);
	HL_TRY(hl_out_flush(pieces));
	if (flags & MORE_FOLLOWS)
		return NULL;

	struct hl_cursor content = hl_cursor_over(pieces->data, pieces->size, record->big_endian);
	pieces->size = 0;
	HL_TRY(apply_content(recording, type, &content));
	return hl_record_check(record, &content);
}
