#include "view/text/record_text.h"

#include <inttypes.h>
#include <sys/mman.h>

#include "base/text.h"
#include "perfdata/sideband.h"

static void print_mapped_file(const struct hl_record *record, const struct hl_mmap_record *map,
			      struct hl_out *out)
{
	if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		hl_out_printf(out, " <%s>", hl_build_id_format(&map->build_id).text);
	else
		hl_out_printf(out, " %02x:%02x %" PRIu64 " %" PRIu64, map->major, map->minor, map->inode,
			      map->generation);
	hl_out_printf(out, "]: %c%c%c%c ", map->protection & PROT_READ ? 'r' : '-',
		      map->protection & PROT_WRITE ? 'w' : '-', map->protection & PROT_EXEC ? 'x' : '-',
		      map->flags & MAP_SHARED ? 's' : 'p');
}

static struct hl_error *print_mmap(const struct hl_record *record, struct hl_out *out)
{
	struct hl_mmap_record map;
	HL_TRY(hl_decode_mmap(record, &map));
	hl_out_printf(out, " %d/%d: [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64, (int)map.pid, (int)map.tid,
		      map.start, map.size, map.page_offset);
	if (record->type == PERF_RECORD_MMAP2)
		print_mapped_file(record, &map, out);
	else
		hl_out_str(out, map.is_executable ? "]: x " : "]: r ");
	hl_out_text(out, map.path);
	return NULL;
}

static struct hl_error *print_comm(const struct hl_record *record, struct hl_out *out)
{
	struct hl_comm_record comm;
	HL_TRY(hl_decode_comm(record, &comm));
	hl_out_str(out, comm.is_exec ? " exec: " : ": ");
	hl_out_text(out, comm.name);
	hl_out_printf(out, ":%d/%d", (int)comm.pid, (int)comm.tid);
	return NULL;
}

static struct hl_error *print_task(const struct hl_record *record, struct hl_out *out)
{
	struct hl_task_record task;
	HL_TRY(hl_decode_task(record, &task));
	hl_out_printf(out, "(%d:%d):(%d:%d)", (int)task.pid, (int)task.tid, (int)task.parent_pid,
		      (int)task.parent_tid);
	return NULL;
}

static struct hl_error *print_lost(const struct hl_record *record, struct hl_out *out)
{
	struct hl_lost_record lost;
	HL_TRY(hl_decode_lost(record, &lost));
	if (record->type == PERF_RECORD_LOST)
		hl_out_printf(out, " lost %" PRIu64, lost.count);
	else
		hl_out_printf(out, ": id:%" PRIu64 ": lost samples :%" PRIu64, lost.id, lost.count);
	return NULL;
}

static struct hl_error *print_ksymbol(const struct hl_record *record, struct hl_out *out)
{
	struct hl_ksymbol_record symbol;
	HL_TRY(hl_decode_ksymbol(record, &symbol));
	hl_out_printf(out, " addr %" PRIx64 " len %u type %u flags 0x%x name ", symbol.address, symbol.size,
		      symbol.type, symbol.flags);
	hl_out_text(out, symbol.name);
	return NULL;
}

static struct hl_error *print_cgroup(const struct hl_record *record, struct hl_out *out)
{
	struct hl_cgroup_record cgroup;
	HL_TRY(hl_decode_cgroup(record, &cgroup));
	hl_out_printf(out, " cgroup: %" PRIu64 " ", cgroup.id);
	hl_out_text(out, cgroup.path);
	return NULL;
}

static void print_switch(const struct hl_record *record, struct hl_cursor *c, struct hl_out *out)
{
	bool is_out = record->misc & PERF_RECORD_MISC_SWITCH_OUT;
	bool was_preempted = record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
	hl_out_printf(out, " %-3s %-7s", is_out ? "OUT" : "IN", is_out && was_preempted ? "preempt" : "");
	if (record->type != PERF_RECORD_SWITCH_CPU_WIDE)
		return;
	int pid = (int)hl_read_u32(c);
	hl_out_printf(out, "  %s pid/tid: %5d/%-5d", is_out ? "next" : "prev", pid, (int)hl_read_u32(c));
}

/* The kinds that only this file reads, each a few numbers. */
static void print_numbers(const struct hl_record *record, struct hl_cursor *c, struct hl_out *out)
{
	switch (record->type) {
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		hl_out_printf(out, " time: %" PRIu64, hl_read_u64(c));
		hl_out_printf(out, " id: %" PRIu64, hl_read_u64(c));
		break;
	case PERF_RECORD_AUX:
		hl_out_printf(out, " offset: %#" PRIx64, hl_read_u64(c));
		hl_out_printf(out, " size: %#" PRIx64, hl_read_u64(c));
		hl_out_printf(out, " flags: %#" PRIx64, hl_read_u64(c));
		break;
	case PERF_RECORD_ITRACE_START:
		hl_out_printf(out, " pid: %d", (int)hl_read_u32(c));
		hl_out_printf(out, " tid: %d", (int)hl_read_u32(c));
		break;
	case PERF_RECORD_NAMESPACES:
		hl_out_printf(out, " %d", (int)hl_read_u32(c));
		hl_out_printf(out, "/%d", (int)hl_read_u32(c));
		hl_out_printf(out, " - nr_namespaces: %" PRIu64, hl_read_u64(c));
		break;
	case PERF_RECORD_BPF_EVENT:
		hl_out_printf(out, " type %u", hl_read_u16(c));
		hl_out_printf(out, ", flags %u", hl_read_u16(c));
		hl_out_printf(out, ", id %u", hl_read_u32(c));
		break;
	case HL_RECORD_ID_INDEX:
	case HL_RECORD_THREAD_MAP:
		hl_out_printf(out, " nr: %" PRIu64, hl_read_u64(c));
		break;
	case HL_RECORD_AUXTRACE_INFO:
		hl_out_printf(out, " type: %u", hl_read_u32(c));
		break;
	case HL_RECORD_AUXTRACE:
		hl_out_printf(out, " size: %#" PRIx64, hl_read_u64(c));
		break;
	default:
		break;
	}
}

struct hl_error *hl_print_record_text(const struct hl_record *record, struct hl_out *out)
{
	const char *name = hl_record_type_name(record->type);
	struct hl_cursor c = hl_record_body(record);
	hl_out_str(out, "PERF_RECORD_");
	hl_out_str(out, name ? name : "UNKNOWN");
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return print_mmap(record, out);
	case PERF_RECORD_COMM:
		return print_comm(record, out);
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return print_task(record, out);
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
		return print_lost(record, out);
	case PERF_RECORD_KSYMBOL:
		return print_ksymbol(record, out);
	case PERF_RECORD_CGROUP:
		return print_cgroup(record, out);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		print_switch(record, &c, out);
		return NULL;
	default:
		print_numbers(record, &c, out);
		return NULL;
	}
}
