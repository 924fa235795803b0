#include "perfdata/sample.h"

#include "perfdata/bitfields.h"
#include "perfdata/located.h"
#include "perfdata/sideband.h"

/* All that most recordings have. */
#define COMMON_FIELDS                                                                                       \
	((uint64_t)PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |           \
	 PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | \
	 PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN)

struct word_buffer {
	HL_VEC(uint64_t) words;
};

struct hl_decoder {
	struct word_buffer chain, user_regs, interrupt_regs;
	HL_VEC(struct hl_branch) branches;
	HL_VEC(struct hl_counter) counters;
	struct hl_located_storage located;
	bool out_of_memory;
};

struct hl_error *hl_decoder_create(struct hl_decoder **out)
{
	HL_TRY_ALLOC(*out = calloc(1, sizeof **out));
	return NULL;
}

void hl_decoder_destroy(struct hl_decoder *decoder)
{
	if (!decoder)
		return;
	hl_vec_deinit(&decoder->chain.words);
	hl_vec_deinit(&decoder->user_regs.words);
	hl_vec_deinit(&decoder->interrupt_regs.words);
	hl_vec_deinit(&decoder->branches);
	hl_vec_deinit(&decoder->counters);
	hl_located_storage_deinit(&decoder->located);
	free(decoder);
}

/* Running out of memory fails the cursor too, so that a record is checked once. */
static bool allocated(struct hl_decoder *decoder, struct hl_cursor *c, bool succeeded)
{
	if (!succeeded) {
		decoder->out_of_memory = true;
		hl_cursor_fail(c);
	}
	return succeeded;
}

static struct hl_error *failure(const struct hl_decoder *decoder, const struct hl_record *record,
				struct hl_cursor c)
{
	return decoder->out_of_memory ? hl_error_nomem() : hl_record_check(record, &c);
}

static inline uint64_t read_if(struct hl_cursor *c, uint64_t present)
{
	return present ? hl_read_u64(c) : 0;
}

static inline bool can_borrow(const uint8_t *words, bool big_endian)
{
	return big_endian == HL_HOST_BIG_ENDIAN && (uintptr_t)words % _Alignof(uint64_t) == 0;
}

static const uint64_t *copy_words(struct word_buffer *buffer, const uint8_t *stored, size_t count,
				  bool big_endian)
{
	if (!hl_vec_reserve(&buffer->words, count + 1))
		return NULL;
	for (size_t i = 0; i < count; i++)
		buffer->words.items[i] = hl_load_u64(stored + i * sizeof(uint64_t), big_endian);
	return buffer->words.items;
}

static inline const uint64_t *read_words(struct hl_decoder *decoder, struct hl_cursor *c, uint64_t count,
					 struct word_buffer *buffer)
{
	const uint8_t *stored = hl_read_array(c, count, sizeof(uint64_t));
	if (HL_LIKELY(!stored || can_borrow(stored, c->big_endian)))
		return (const uint64_t *)stored;
	const uint64_t *words = copy_words(buffer, stored, count, c->big_endian);
	allocated(decoder, c, words);
	return words;
}

static inline struct hl_chain read_chain(struct hl_decoder *decoder, struct hl_cursor *c)
{
	uint64_t count = hl_read_u64(c);
	const uint64_t *words = read_words(decoder, c, count, &decoder->chain);
	return (struct hl_chain){ .words = words, .count = words ? (uint32_t)count : 0 };
}

static struct hl_bytes read_sized(struct hl_cursor *c, uint64_t size)
{
	const uint8_t *data = hl_read_bytes(c, size);
	return (struct hl_bytes){ data, data ? (size_t)size : 0 };
}

static struct hl_cursor read_counters(struct hl_decoder *decoder, struct hl_cursor c, uint64_t format,
				      struct hl_counters *out)
{
	bool is_group = format & PERF_FORMAT_GROUP;
	uint64_t first = hl_read_u64(&c);
	uint64_t count = is_group ? first : 1;
	out->time_enabled = read_if(&c, format & PERF_FORMAT_TOTAL_TIME_ENABLED);
	out->time_running = read_if(&c, format & PERF_FORMAT_TOTAL_TIME_RUNNING);
	if (is_group && count > c.left / sizeof(uint64_t))
		hl_cursor_fail(&c);
	if (c.overrun || !allocated(decoder, &c, hl_vec_reserve(&decoder->counters, count)))
		return c;
	for (uint64_t i = 0; i < count; i++) {
		struct hl_counter *counter = &decoder->counters.items[i];
		counter->value = is_group ? hl_read_u64(&c) : first;
		counter->id = read_if(&c, format & PERF_FORMAT_ID);
		counter->lost = read_if(&c, format & PERF_FORMAT_LOST);
	}
	out->items = decoder->counters.items;
	out->count = (uint32_t)count;
	return c;
}

static void read_branches(struct hl_decoder *decoder, struct hl_cursor *c, uint64_t type,
			  struct hl_branches *out)
{
	uint64_t count = hl_read_u64(c);
	if (type & PERF_SAMPLE_BRANCH_HW_INDEX)
		out->hardware_index = hl_read_u64(c);
	const uint8_t *stored = hl_read_array(c, count, sizeof(struct hl_branch));
	if (type & HL_SAMPLE_BRANCH_COUNTERS)
		hl_read_array(c, count, sizeof(uint64_t));
	if (c->overrun)
		return;
	out->count = (uint32_t)count;
	if (!c->big_endian && can_borrow(stored, false)) {
		out->items = (const struct hl_branch *)stored;
		return;
	}
	if (!allocated(decoder, c, hl_vec_reserve(&decoder->branches, count)))
		return;
	struct hl_cursor entries = hl_cursor_over(stored, count * sizeof(struct hl_branch), c->big_endian);
	for (uint64_t i = 0; i < count; i++) {
		struct hl_branch *branch = &decoder->branches.items[i];
		branch->from = hl_read_u64(&entries);
		branch->to = hl_read_u64(&entries);
		branch->flags = hl_read_u64(&entries);
		if (c->big_endian)
			branch->flags = hl_mirror_bitfields(branch->flags, HL_BRANCH_FLAG_FIELDS, true);
	}
	out->items = decoder->branches.items;
}

static void skip_simd_regs(struct hl_cursor *c)
{
	uint64_t vectors = hl_read_u64(c);
	uint16_t vector_words = (uint16_t)hl_read_u64(c);
	uint64_t predicates = hl_read_u64(c);
	uint16_t predicate_words = (uint16_t)hl_read_u64(c);
	hl_read_array(c, vectors, vector_words * sizeof(uint64_t));
	hl_read_array(c, predicates, predicate_words * sizeof(uint64_t));
}

static void read_regs(struct hl_decoder *decoder, struct hl_cursor *c, uint64_t mask,
		      struct word_buffer *buffer, struct hl_sample_regs *out)
{
	uint64_t abi = hl_read_u64(c);
	if (!abi)
		return;
	out->abi = abi & ~HL_SAMPLE_REGS_ABI_SIMD;
	out->mask = mask;
	out->values = read_words(decoder, c, (uint64_t)__builtin_popcountll(mask), buffer);
	if (abi & HL_SAMPLE_REGS_ABI_SIMD)
		skip_simd_regs(c);
}

static struct hl_bytes read_stack(struct hl_cursor *c)
{
	struct hl_bytes dump = read_sized(c, hl_read_u64(c));
	uint64_t filled = read_if(c, dump.size);
	dump.size = (size_t)HL_MIN(filled, dump.size);
	return dump;
}

/* True if the fields are well formed in that order, and end where the record does. */
static bool read_located_fields(struct hl_decoder *decoder, struct hl_cursor c, bool aux_comes_first,
				struct hl_sample *out)
{
	uint64_t type = out->event->attr.sample_type;
	if ((type & PERF_SAMPLE_AUX) && aux_comes_first)
		out->aux = read_sized(&c, hl_read_u64(&c));
	if (type & HL_SAMPLE_BUILD_ID_OFFSET)
		hl_read_located_ip(&c, &decoder->located, out);
	if (type & HL_SAMPLE_CALLCHAIN_BUILD_ID_OFFSET)
		allocated(decoder, &c, hl_read_located_chain(&c, &decoder->located, &out->chain));
	if ((type & PERF_SAMPLE_AUX) && !aux_comes_first)
		out->aux = read_sized(&c, hl_read_u64(&c));
	return !c.overrun && !c.left;
}

/* Cursors go by value here and above, so that the common path can keep its own in registers. */
static struct hl_cursor read_rare_fields(struct hl_decoder *decoder, struct hl_cursor c,
					 struct hl_sample *out)
{
	const struct perf_event_attr *attr = &out->event->attr;
	uint64_t type = attr->sample_type;
	if (type & PERF_SAMPLE_RAW)
		out->raw = read_sized(&c, hl_read_u32(&c));
	if (type & PERF_SAMPLE_BRANCH_STACK)
		read_branches(decoder, &c, attr->branch_sample_type, &out->branches);
	if (type & PERF_SAMPLE_REGS_USER)
		read_regs(decoder, &c, attr->sample_regs_user, &decoder->user_regs, &out->user_regs);
	if (type & PERF_SAMPLE_STACK_USER)
		out->stack = read_stack(&c);
	out->weight = read_if(&c, type & PERF_SAMPLE_WEIGHT_TYPE);
	out->data_source = read_if(&c, type & PERF_SAMPLE_DATA_SRC);
	out->transaction = read_if(&c, type & PERF_SAMPLE_TRANSACTION);
	if (type & PERF_SAMPLE_REGS_INTR)
		read_regs(decoder, &c, attr->sample_regs_intr, &decoder->interrupt_regs,
			  &out->interrupt_regs);
	out->physical_address = read_if(&c, type & PERF_SAMPLE_PHYS_ADDR);
	out->cgroup = read_if(&c, type & PERF_SAMPLE_CGROUP);
	out->data_page_size = read_if(&c, type & PERF_SAMPLE_DATA_PAGE_SIZE);
	out->code_page_size = read_if(&c, type & PERF_SAMPLE_CODE_PAGE_SIZE);

	if (type & HL_SAMPLE_OFFSET_FIELDS) {
		out->classic_ip = out->ip;
		out->classic_chain = out->chain;
		/* The proposal's revisions disagree on where AUX goes. */
		if (!read_located_fields(decoder, c, true, out) &&
		    !read_located_fields(decoder, c, false, out))
			hl_cursor_fail(&c);
	} else if (type & PERF_SAMPLE_AUX) {
		out->aux = read_sized(&c, hl_read_u64(&c));
	}
	return c;
}

static inline void take_cookie(struct hl_sample *sample)
{
	struct hl_chain *chain = &sample->chain;
	if (chain->count < 2 || chain->words[chain->count - 2] != HL_CONTEXT_USER_DEFERRED ||
	    !hl_attr_has_flag(&sample->event->attr, HL_ATTR_DEFER_CALLCHAIN))
		return;
	sample->chain_is_deferred = true;
	sample->cookie = chain->words[--chain->count];
}

/* In pieces, since for the whole struct compilers pick a string instruction that takes longer to start than
 * a sample takes to decode. */
static inline void clear_sample(struct hl_sample *sample)
{
	enum { PIECE_SIZE = 64 };
#pragma GCC unroll 16
	for (size_t at = 0; at < sizeof *sample; at += PIECE_SIZE)
		memset((char *)sample + at, 0, HL_MIN(sizeof *sample - at, PIECE_SIZE));
	sample->pid = sample->tid = sample->cpu = UINT32_MAX;
	sample->branches.hardware_index = UINT64_MAX;
}

struct hl_error *hl_decode_sample(struct hl_decoder *decoder, const struct hl_record *record,
				  struct hl_sample *out)
{
	const struct perf_event_attr *attr = &record->event->attr;
	uint64_t type = attr->sample_type;
	struct hl_cursor c = hl_record_body(record);
	clear_sample(out);
	out->event = record->event;
	out->misc = record->misc;

	out->id = read_if(&c, type & PERF_SAMPLE_IDENTIFIER);
	out->ip = read_if(&c, type & PERF_SAMPLE_IP);
	if (type & PERF_SAMPLE_TID) {
		out->pid = hl_read_u32(&c);
		out->tid = hl_read_u32(&c);
	}
	out->time = read_if(&c, type & PERF_SAMPLE_TIME);
	out->addr = read_if(&c, type & PERF_SAMPLE_ADDR);
	if (type & PERF_SAMPLE_ID)
		out->id = hl_read_u64(&c);
	out->stream_id = read_if(&c, type & PERF_SAMPLE_STREAM_ID);
	if (type & PERF_SAMPLE_CPU) {
		out->cpu = hl_read_u32(&c);
		hl_read_u32(&c);
	}
	out->period = type & PERF_SAMPLE_PERIOD ? hl_read_u64(&c) : attr->sample_period;
	if (HL_UNLIKELY(type & PERF_SAMPLE_READ))
		c = read_counters(decoder, c, attr->read_format, &out->counters);
	if (type & PERF_SAMPLE_CALLCHAIN)
		out->chain = read_chain(decoder, &c);
	if (type & ~COMMON_FIELDS)
		c = read_rare_fields(decoder, c, out);
	if (HL_UNLIKELY(c.overrun))
		return failure(decoder, record, c);
	take_cookie(out);
	return NULL;
}

struct hl_error *hl_decode_deferred_chain(struct hl_decoder *decoder, const struct hl_record *record,
					  struct hl_deferred_chain *out)
{
	struct hl_sample_id trailer;
	hl_decode_sample_id(record, &trailer);
	*out = (struct hl_deferred_chain){ .pid = trailer.pid, .tid = trailer.tid };

	struct hl_cursor body = hl_record_body(record);
	struct hl_cursor c = hl_read_part(&body, body.left - hl_trailer_size(&record->event->attr));
	out->cookie = hl_read_u64(&c);
	if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		allocated(decoder, &c, hl_read_located_chain(&c, &decoder->located, &out->chain));
	else
		out->chain = read_chain(decoder, &c);
	return c.overrun ? failure(decoder, record, c) : NULL;
}
