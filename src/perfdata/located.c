#include "perfdata/located.h"

enum { MAX_TABLE_IDS = 254, INDEX_SHIFT = 56 };

void hl_located_storage_deinit(struct hl_located_storage *storage)
{
	hl_vec_deinit(&storage->words);
	hl_vec_deinit(&storage->ids);
}

void hl_read_padded_build_id(struct hl_cursor *c, struct hl_build_id *out)
{
	const uint8_t *stored = hl_read_bytes(c, HL_PADDED_BUILD_ID_SIZE);
	*out = (struct hl_build_id){ 0 };
	if (!stored || stored[0] > HL_BUILD_ID_RECORDED_MAX) {
		hl_cursor_fail(c);
		return;
	}
	out->size = stored[0];
	memcpy(out->bytes, stored + HL_PADDED_BUILD_ID_SIZE - HL_BUILD_ID_RECORDED_MAX, out->size);
}

/* Checking the bytes that must be zero is what tells an entry from other data. */
static uint64_t read_entry(struct hl_cursor *c, struct hl_build_id *id)
{
	static const uint8_t zeros[HL_PADDED_BUILD_ID_SIZE];
	const uint8_t *stored = c->at;
	hl_read_padded_build_id(c, id);
	size_t unused =
		id->size ? HL_PADDED_BUILD_ID_SIZE - HL_BUILD_ID_RECORDED_MAX : HL_PADDED_BUILD_ID_SIZE;
	if (!c->overrun && memcmp(stored + 1, zeros, unused - 1) != 0)
		hl_cursor_fail(c);
	return hl_read_u64(c);
}

void hl_read_located_ip(struct hl_cursor *c, struct hl_located_storage *storage, struct hl_sample *sample)
{
	struct hl_cursor words = *c;
	sample->ip_is_deferred = hl_attr_has_flag(&sample->event->attr, HL_ATTR_DEFER_CALLCHAIN) &&
				 !hl_read_u64(&words) && hl_read_u64(&words) == HL_CONTEXT_USER_DEFERRED;
	if (sample->ip_is_deferred) {
		sample->cookie = hl_read_u64(&words);
		sample->ip = hl_read_u64(&words);
		sample->ip_id = NULL;
		*c = words;
	} else {
		sample->ip = read_entry(c, &storage->ip_id);
		sample->ip_id = storage->ip_id.size ? &storage->ip_id : NULL;
	}
}

static bool make_room(struct hl_located_storage *storage, uint32_t count, struct hl_chain *chain)
{
	if (!hl_vec_reserve(&storage->words, count) || !hl_vec_reserve(&storage->ids, count))
		return false;
	*chain = (struct hl_chain){ .words = storage->words.items, .count = count };
	return true;
}

static bool read_entries(struct hl_cursor *c, struct hl_located_storage *storage, struct hl_chain *out)
{
	if (!make_room(storage, (uint32_t)hl_read_u64(c), out))
		return false;
	for (uint32_t i = 0; i < out->count; i++) {
		storage->words.items[i] = read_entry(c, &storage->ids.items[i]);
		if (storage->ids.items[i].size)
			out->ids = storage->ids.items;
	}
	return true;
}

static void read_table(struct hl_cursor *c, uint32_t count, struct hl_bytes *table)
{
	size_t before = c->left;
	for (uint32_t i = 0; i < count; i++) {
		table[i].size = hl_read_u8(c);
		table[i].data = hl_read_bytes(c, table[i].size);
		if (!table[i].size || table[i].size > HL_BUILD_ID_RECORDED_MAX)
			hl_cursor_fail(c);
	}
	hl_read_bytes(c, (c->left - before) % sizeof(uint64_t));
}

static bool read_indexed(struct hl_cursor *c, struct hl_located_storage *storage, struct hl_chain *out)
{
	struct hl_bytes table[MAX_TABLE_IDS];
	uint32_t id_count = hl_read_u32(c);
	uint32_t count = hl_read_u32(c);
	if (id_count <= MAX_TABLE_IDS)
		read_table(c, id_count, table);
	if (c->overrun || id_count > MAX_TABLE_IDS || count > c->left / sizeof(uint64_t)) {
		hl_cursor_fail(c);
		return true;
	}
	if (!make_room(storage, count, out))
		return false;

	bool in_user_code = true;
	for (uint32_t i = 0; i < count; i++) {
		uint64_t word = hl_read_u64(c);
		uint32_t index = (uint32_t)(word >> INDEX_SHIFT);
		bool is_cookie = i && storage->words.items[i - 1] == HL_CONTEXT_USER_DEFERRED;
		storage->ids.items[i] = (struct hl_build_id){ 0 };
		if (!is_cookie && hl_is_context_marker(word)) {
			in_user_code = word == (uint64_t)PERF_CONTEXT_USER ||
				       word == (uint64_t)PERF_CONTEXT_GUEST_USER ||
				       word == HL_CONTEXT_USER_DEFERRED;
		} else if (!is_cookie && in_user_code && index && index <= id_count) {
			word &= (UINT64_C(1) << INDEX_SHIFT) - 1;
			storage->ids.items[i] =
				hl_build_id_from(table[index - 1].data, table[index - 1].size);
			out->ids = storage->ids.items;
		}
		storage->words.items[i] = word;
	}
	return true;
}

bool hl_read_located_chain(struct hl_cursor *c, struct hl_located_storage *storage, struct hl_chain *out)
{
	struct hl_cursor ahead = *c;
	uint64_t count = hl_read_u64(&ahead);
	*out = (struct hl_chain){ 0 };
	if (ahead.left % HL_LOCATED_ENTRY_SIZE == 0 && count == ahead.left / HL_LOCATED_ENTRY_SIZE)
		return read_entries(c, storage, out);
	return read_indexed(c, storage, out);
}
