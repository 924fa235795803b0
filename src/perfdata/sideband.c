#include "perfdata/sideband.h"

#include <sys/mman.h>

#include "perfdata/located.h"

void hl_decode_sample_id(const struct hl_record *record, struct hl_sample_id *out)
{
	*out = (struct hl_sample_id){ .pid = UINT32_MAX, .tid = UINT32_MAX, .cpu = UINT32_MAX };
	struct hl_cursor c = hl_record_body(record);
	size_t size = record->event ? hl_trailer_size(&record->event->attr) : 0;
	if (!size || size > c.left)
		return;
	hl_read_bytes(&c, c.left - size);

	uint64_t type = record->event->attr.sample_type;
	if (type & PERF_SAMPLE_TID) {
		out->pid = hl_read_u32(&c);
		out->tid = hl_read_u32(&c);
	}
	if (type & PERF_SAMPLE_TIME)
		out->time = hl_read_u64(&c);
	if (type & PERF_SAMPLE_ID)
		out->id = hl_read_u64(&c);
	if (type & PERF_SAMPLE_STREAM_ID)
		out->stream_id = hl_read_u64(&c);
	if (type & PERF_SAMPLE_CPU) {
		out->cpu = hl_read_u32(&c);
		hl_read_u32(&c);
	}
	if (type & PERF_SAMPLE_IDENTIFIER)
		out->id = hl_read_u64(&c);
}

static void read_mapped_file(struct hl_cursor *c, uint16_t misc, struct hl_mmap_record *out)
{
	if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		hl_read_padded_build_id(c, &out->build_id);
	} else {
		out->major = hl_read_u32(c);
		out->minor = hl_read_u32(c);
		out->inode = hl_read_u64(c);
		out->generation = hl_read_u64(c);
	}
	out->protection = hl_read_u32(c);
	out->flags = hl_read_u32(c);
}

struct hl_error *hl_decode_mmap(const struct hl_record *record, struct hl_mmap_record *out)
{
	struct hl_cursor c = hl_record_body(record);
	*out = (struct hl_mmap_record){
		.cpu_mode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK,
		.is_executable = !(record->misc & PERF_RECORD_MISC_MMAP_DATA),
	};
	out->pid = hl_read_u32(&c);
	out->tid = hl_read_u32(&c);
	out->start = hl_read_u64(&c);
	out->size = hl_read_u64(&c);
	out->page_offset = hl_read_u64(&c);
	if (record->type == PERF_RECORD_MMAP2)
		read_mapped_file(&c, record->misc, out);
	if (out->protection) /* some tools leave it zero */
		out->is_executable = out->protection & PROT_EXEC;
	out->path = hl_read_string(&c);
	return hl_record_check(record, &c);
}

struct hl_error *hl_decode_comm(const struct hl_record *record, struct hl_comm_record *out)
{
	struct hl_cursor c = hl_record_body(record);
	out->pid = hl_read_u32(&c);
	out->tid = hl_read_u32(&c);
	out->name = hl_read_string(&c);
	out->is_exec = record->misc & PERF_RECORD_MISC_COMM_EXEC;
	return hl_record_check(record, &c);
}

struct hl_error *hl_decode_task(const struct hl_record *record, struct hl_task_record *out)
{
	struct hl_cursor c = hl_record_body(record);
	out->pid = hl_read_u32(&c);
	out->parent_pid = hl_read_u32(&c);
	out->tid = hl_read_u32(&c);
	out->parent_tid = hl_read_u32(&c);
	out->time = hl_read_u64(&c);
	return hl_record_check(record, &c);
}

struct hl_error *hl_decode_lost(const struct hl_record *record, struct hl_lost_record *out)
{
	struct hl_cursor c = hl_record_body(record);
	struct hl_sample_id trailer;
	hl_decode_sample_id(record, &trailer);
	out->id = record->type == PERF_RECORD_LOST ? hl_read_u64(&c) : trailer.id;
	out->count = hl_read_u64(&c);
	return hl_record_check(record, &c);
}

struct hl_error *hl_decode_ksymbol(const struct hl_record *record, struct hl_ksymbol_record *out)
{
	struct hl_cursor c = hl_record_body(record);
	out->address = hl_read_u64(&c);
	out->size = hl_read_u32(&c);
	out->type = hl_read_u16(&c);
	out->flags = hl_read_u16(&c);
	out->name = hl_read_string(&c);
	return hl_record_check(record, &c);
}

struct hl_error *hl_decode_cgroup(const struct hl_record *record, struct hl_cgroup_record *out)
{
	struct hl_cursor c = hl_record_body(record);
	out->id = hl_read_u64(&c);
	out->path = hl_read_string(&c);
	return hl_record_check(record, &c);
}
