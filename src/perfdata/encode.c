#include "perfdata/encode.h"

#include <sys/mman.h>

#include "perfdata/bitfields.h"
#include "perfdata/located.h"
#include "perfdata/put.h"

static struct hl_put put_for(const struct hl_encoder *encoder)
{
	return (struct hl_put){ encoder->out, encoder->big_endian };
}

static void put_if(struct hl_put put, uint64_t present, uint64_t value)
{
	if (present)
		hl_put_u64(put, value);
}

static void put_pair_if(struct hl_put put, uint64_t present, uint32_t first, uint32_t second)
{
	if (present) {
		hl_put_u32(put, first);
		hl_put_u32(put, second);
	}
}

static void put_words(struct hl_put put, const uint64_t *words, size_t count)
{
	if (put.big_endian == HL_HOST_BIG_ENDIAN) {
		hl_out_bytes(put.out, words, count * sizeof *words);
		return;
	}
	for (size_t i = 0; i < count; i++)
		hl_put_u64(put, words[i]);
}

/* `id` may be NULL. */
static void put_padded_build_id(struct hl_put put, const struct hl_build_id *id)
{
	uint8_t stored[HL_PADDED_BUILD_ID_SIZE] = { 0 };
	if (id) {
		stored[0] = HL_MIN(id->size, HL_BUILD_ID_RECORDED_MAX);
		memcpy(stored + sizeof stored - HL_BUILD_ID_RECORDED_MAX, id->bytes, stored[0]);
	}
	hl_out_bytes(put.out, stored, sizeof stored);
}

static void put_entry(struct hl_put put, const struct hl_build_id *id, uint64_t word)
{
	put_padded_build_id(put, id);
	hl_put_u64(put, word);
}

static void put_counters(struct hl_put put, uint64_t format, const struct hl_counters *counters)
{
	static const struct hl_counter none;
	bool is_group = format & PERF_FORMAT_GROUP;
	const struct hl_counter *items = counters->count ? counters->items : &none;
	hl_put_u64(put, is_group ? counters->count : items->value);
	put_if(put, format & PERF_FORMAT_TOTAL_TIME_ENABLED, counters->time_enabled);
	put_if(put, format & PERF_FORMAT_TOTAL_TIME_RUNNING, counters->time_running);
	for (uint32_t i = 0; i < (is_group ? counters->count : 1); i++) {
		put_if(put, is_group, items[i].value);
		put_if(put, format & PERF_FORMAT_ID, items[i].id);
		put_if(put, format & PERF_FORMAT_LOST, items[i].lost);
	}
}

static void put_classic_chain(struct hl_put put, const struct hl_sample *sample, bool beside_located)
{
	const struct hl_chain *chain = beside_located ? &sample->classic_chain : &sample->chain;
	bool has_cookie = !beside_located && sample->chain_is_deferred;
	hl_put_u64(put, (uint64_t)chain->count + has_cookie);
	put_words(put, chain->words, chain->count);
	put_if(put, has_cookie, sample->cookie);
}

static void put_located_chain(struct hl_put put, const struct hl_sample *sample)
{
	const struct hl_chain *chain = &sample->chain;
	hl_put_u64(put, (uint64_t)chain->count + sample->chain_is_deferred);
	for (uint32_t i = 0; i < chain->count; i++)
		put_entry(put, chain->ids ? &chain->ids[i] : NULL, chain->words[i]);
	if (sample->chain_is_deferred)
		put_entry(put, NULL, sample->cookie);
}

static void put_located_ip(struct hl_put put, const struct hl_sample *sample)
{
	const uint64_t deferred[] = { 0, HL_CONTEXT_USER_DEFERRED, sample->cookie, sample->ip };
	if (sample->ip_is_deferred)
		put_words(put, deferred, HL_COUNT_OF(deferred));
	else
		put_entry(put, sample->ip_id, sample->ip);
}

static void put_raw(struct hl_put put, struct hl_bytes raw)
{
	size_t start = put.out->size;
	hl_put_u32(put, (uint32_t)(HL_ALIGN_UP(raw.size + sizeof(uint32_t), 8) - sizeof(uint32_t)));
	hl_out_bytes(put.out, raw.data, raw.size);
	hl_put_padding(put, start);
}

static void put_sized(struct hl_put put, struct hl_bytes bytes)
{
	size_t start = put.out->size;
	hl_put_u64(put, HL_ALIGN_UP(bytes.size, 8));
	hl_out_bytes(put.out, bytes.data, bytes.size);
	hl_put_padding(put, start);
}

static void put_branches(struct hl_put put, uint64_t type, const struct hl_branches *branches)
{
	hl_put_u64(put, branches->count);
	put_if(put, type & PERF_SAMPLE_BRANCH_HW_INDEX, branches->hardware_index);
	for (uint32_t i = 0; i < branches->count; i++) {
		uint64_t flags = branches->items[i].flags;
		hl_put_u64(put, branches->items[i].from);
		hl_put_u64(put, branches->items[i].to);
		hl_put_u64(put,
			   put.big_endian ? hl_mirror_bitfields(flags, HL_BRANCH_FLAG_FIELDS, false) : flags);
	}
	if (type & HL_SAMPLE_BRANCH_COUNTERS)
		hl_out_repeat(put.out, 0, (long)(branches->count * sizeof(uint64_t)));
}

/* The attribute's mask decides which registers are written; one that the sample lacks is zero. */
static void put_regs(struct hl_put put, uint64_t mask, const struct hl_sample_regs *regs)
{
	hl_put_u64(put, regs->abi);
	for (uint64_t left = regs->abi ? mask : 0; left; left &= left - 1) {
		uint64_t bit = left & -left;
		hl_put_u64(put,
			   regs->mask & bit ? regs->values[__builtin_popcountll(regs->mask & (bit - 1))] : 0);
	}
}

static void put_sample_head(struct hl_put put, uint64_t type, const struct hl_sample *sample)
{
	put_if(put, type & PERF_SAMPLE_IDENTIFIER, sample->id);
	put_if(put, type & PERF_SAMPLE_IP,
	       type & HL_SAMPLE_BUILD_ID_OFFSET ? sample->classic_ip : sample->ip);
	put_pair_if(put, type & PERF_SAMPLE_TID, sample->pid, sample->tid);
	put_if(put, type & PERF_SAMPLE_TIME, sample->time);
	put_if(put, type & PERF_SAMPLE_ADDR, sample->addr);
	put_if(put, type & PERF_SAMPLE_ID, sample->id);
	put_if(put, type & PERF_SAMPLE_STREAM_ID, sample->stream_id);
	put_pair_if(put, type & PERF_SAMPLE_CPU, sample->cpu, 0);
	put_if(put, type & PERF_SAMPLE_PERIOD, sample->period);
}

static void put_sample_arrays(struct hl_put put, const struct perf_event_attr *attr,
			      const struct hl_sample *sample)
{
	uint64_t type = attr->sample_type;
	if (type & PERF_SAMPLE_READ)
		put_counters(put, attr->read_format, &sample->counters);
	if (type & PERF_SAMPLE_CALLCHAIN)
		put_classic_chain(put, sample, type & HL_SAMPLE_CALLCHAIN_BUILD_ID_OFFSET);
	if (type & PERF_SAMPLE_RAW)
		put_raw(put, sample->raw);
	if (type & PERF_SAMPLE_BRANCH_STACK)
		put_branches(put, attr->branch_sample_type, &sample->branches);
	if (type & PERF_SAMPLE_REGS_USER)
		put_regs(put, attr->sample_regs_user, &sample->user_regs);
	if (type & PERF_SAMPLE_STACK_USER) {
		put_sized(put, sample->stack);
		put_if(put, sample->stack.size, sample->stack.size);
	}
}

static void put_sample_tail(struct hl_put put, const struct perf_event_attr *attr,
			    const struct hl_sample *sample)
{
	uint64_t type = attr->sample_type;
	put_if(put, type & PERF_SAMPLE_WEIGHT_TYPE, sample->weight);
	put_if(put, type & PERF_SAMPLE_DATA_SRC, sample->data_source);
	put_if(put, type & PERF_SAMPLE_TRANSACTION, sample->transaction);
	if (type & PERF_SAMPLE_REGS_INTR)
		put_regs(put, attr->sample_regs_intr, &sample->interrupt_regs);
	put_if(put, type & PERF_SAMPLE_PHYS_ADDR, sample->physical_address);
	put_if(put, type & PERF_SAMPLE_CGROUP, sample->cgroup);
	put_if(put, type & PERF_SAMPLE_DATA_PAGE_SIZE, sample->data_page_size);
	put_if(put, type & PERF_SAMPLE_CODE_PAGE_SIZE, sample->code_page_size);
	if (type & PERF_SAMPLE_AUX)
		put_sized(put, sample->aux);
	if (type & HL_SAMPLE_BUILD_ID_OFFSET)
		put_located_ip(put, sample);
	if (type & HL_SAMPLE_CALLCHAIN_BUILD_ID_OFFSET)
		put_located_chain(put, sample);
}

struct hl_error *hl_encode_sample(const struct hl_encoder *encoder, const struct hl_sample *sample)
{
	struct hl_put put = put_for(encoder);
	const struct perf_event_attr *attr = &encoder->event->attr;
	size_t start = hl_begin_record(put, PERF_RECORD_SAMPLE, sample->misc);
	put_sample_head(put, attr->sample_type, sample);
	put_sample_arrays(put, attr, sample);
	put_sample_tail(put, attr, sample);
	return hl_end_record(put, start)
		       ? NULL
		       : hl_error_new(HL_LIMIT, "a sample would pass the 64 KiB that a record holds");
}

static void end_with_trailer(const struct hl_encoder *encoder, size_t start, const struct hl_sample_id *id)
{
	struct hl_put put = put_for(encoder);
	uint64_t type = encoder->event->attr.sample_id_all ? encoder->event->attr.sample_type : 0;
	hl_put_padding(put, start);
	put_pair_if(put, type & PERF_SAMPLE_TID, id->pid, id->tid);
	put_if(put, type & PERF_SAMPLE_TIME, id->time);
	put_if(put, type & PERF_SAMPLE_ID, id->id);
	put_if(put, type & PERF_SAMPLE_STREAM_ID, id->stream_id);
	put_pair_if(put, type & PERF_SAMPLE_CPU, id->cpu, 0);
	put_if(put, type & PERF_SAMPLE_IDENTIFIER, id->id);
	hl_end_record(put, start);
}

void hl_encode_mmap(const struct hl_encoder *encoder, const struct hl_mmap_record *mmap,
		    const struct hl_sample_id *id)
{
	struct hl_put put = put_for(encoder);
	uint16_t misc = (uint16_t)(mmap->cpu_mode | (mmap->is_executable ? 0 : PERF_RECORD_MISC_MMAP_DATA) |
				   (mmap->build_id.size ? PERF_RECORD_MISC_MMAP_BUILD_ID : 0));
	size_t start = hl_begin_record(put, PERF_RECORD_MMAP2, misc);
	put_pair_if(put, true, mmap->pid, mmap->tid);
	hl_put_u64(put, mmap->start);
	hl_put_u64(put, mmap->size);
	hl_put_u64(put, mmap->page_offset);
	if (mmap->build_id.size) {
		put_padded_build_id(put, &mmap->build_id);
	} else {
		put_pair_if(put, true, mmap->major, mmap->minor);
		hl_put_u64(put, mmap->inode);
		hl_put_u64(put, mmap->generation);
	}
	hl_put_u32(put, mmap->protection | (mmap->is_executable ? PROT_EXEC : 0));
	hl_put_u32(put, mmap->flags);
	hl_put_string(put, mmap->path);
	end_with_trailer(encoder, start, id);
}

void hl_encode_comm(const struct hl_encoder *encoder, const struct hl_comm_record *comm,
		    const struct hl_sample_id *id)
{
	struct hl_put put = put_for(encoder);
	size_t start = hl_begin_record(put, PERF_RECORD_COMM, comm->is_exec ? PERF_RECORD_MISC_COMM_EXEC : 0);
	put_pair_if(put, true, comm->pid, comm->tid);
	hl_put_string(put, comm->name);
	end_with_trailer(encoder, start, id);
}

void hl_encode_task(const struct hl_encoder *encoder, uint32_t type, uint16_t misc,
		    const struct hl_task_record *task, const struct hl_sample_id *id)
{
	struct hl_put put = put_for(encoder);
	size_t start = hl_begin_record(put, type, misc);
	put_pair_if(put, true, task->pid, task->parent_pid);
	put_pair_if(put, true, task->tid, task->parent_tid);
	hl_put_u64(put, task->time);
	end_with_trailer(encoder, start, id);
}

void hl_encode_other(const struct hl_encoder *encoder, uint32_t type, uint16_t misc, struct hl_bytes body,
		     const struct hl_sample_id *id)
{
	size_t start = hl_begin_record(put_for(encoder), type, misc);
	hl_out_bytes(encoder->out, body.data, body.size);
	end_with_trailer(encoder, start, id);
}
