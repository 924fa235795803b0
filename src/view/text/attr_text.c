#include "view/text/attr_text.h"

#include <inttypes.h>

#include "base/text.h"

enum { PRECISE_IP_BIT = 15, CONFIG3_OFFSET = 128, CONFIG4_OFFSET = 136 };

/* By bit. */
static const char *const sample_fields[] = { "IP",
					     "TID",
					     "TIME",
					     "ADDR",
					     "READ",
					     "CALLCHAIN",
					     "ID",
					     "CPU",
					     "PERIOD",
					     "STREAM_ID",
					     "RAW",
					     "BRANCH_STACK",
					     "REGS_USER",
					     "STACK_USER",
					     "WEIGHT",
					     "DATA_SRC",
					     "IDENTIFIER",
					     "TRANSACTION",
					     "REGS_INTR",
					     "PHYS_ADDR",
					     "AUX",
					     "CGROUP",
					     "DATA_PAGE_SIZE",
					     "CODE_PAGE_SIZE",
					     "WEIGHT_STRUCT",
					     "BUILD_ID_OFFSET",
					     "CALLCHAIN_BUILD_ID_OFFSET" };
static const char *const read_formats[] = { "TOTAL_TIME_ENABLED", "TOTAL_TIME_RUNNING", "ID", "GROUP",
					    "LOST" };
static const char *const branch_kinds[] = { "USER",	  "KERNEL",	"HV",	    "ANY",	 "ANY_CALL",
					    "ANY_RETURN", "IND_CALL",	"ABORT_TX", "IN_TX",	 "NO_TX",
					    "COND",	  "CALL_STACK", "IND_JUMP", "CALL",	 "NO_FLAGS",
					    "NO_CYCLES",  "TYPE_SAVE",	"HW_INDEX", "PRIV_SAVE", "COUNTERS" };
static const char *const flags[] = { "disabled",
				     "inherit",
				     "pinned",
				     "exclusive",
				     "exclude_user",
				     "exclude_kernel",
				     "exclude_hv",
				     "exclude_idle",
				     "mmap",
				     "comm",
				     "freq",
				     "inherit_stat",
				     "enable_on_exec",
				     "task",
				     "watermark",
				     "precise_ip",
				     NULL,
				     "mmap_data",
				     "sample_id_all",
				     "exclude_host",
				     "exclude_guest",
				     "exclude_callchain_kernel",
				     "exclude_callchain_user",
				     "mmap2",
				     "comm_exec",
				     "use_clockid",
				     "context_switch",
				     "write_backward",
				     "namespaces",
				     "ksymbol",
				     "bpf_event",
				     "aux_output",
				     "cgroup",
				     "text_poke",
				     "build_id",
				     "inherit_thread",
				     "remove_on_exec",
				     "sigtrap",
				     "defer_callchain",
				     "defer_output" };

struct list {
	struct hl_out *out;
	const char *equals, *separator;
};

static void begin_field(struct list *list, const char *name)
{
	hl_out_printf(list->out, "%s%s%s", list->separator, name, list->equals);
	list->separator = ", ";
}

static void print_number(struct list *list, const char *name, int base, uint64_t value)
{
	if (!value)
		return;
	begin_field(list, name);
	hl_out_printf(list->out, base == 16 ? "%#" PRIx64 : "%" PRIu64, value);
}

static void print_bits(struct list *list, const char *name, const char *const *names, size_t name_count,
		       uint64_t bits)
{
	if (bits)
		begin_field(list, name);
	for (; bits; bits &= bits - 1) {
		size_t bit = (size_t)__builtin_ctzll(bits);
		if (bit < name_count)
			hl_out_str(list->out, names[bit]);
		else
			hl_out_printf(list->out, "BIT_%zu", bit);
		hl_out_repeat(list->out, '|', (bits & (bits - 1)) != 0);
	}
}

void hl_print_attr(const struct hl_event *event, const char *equals, struct hl_out *out)
{
	const struct perf_event_attr *attr = &event->attr;
	struct list list = { out, equals, "" };
	print_number(&list, "type", 10, attr->type);
	print_number(&list, "size", 10, attr->size);
	print_number(&list, "config", 16, attr->config);
	print_number(&list, "{ sample_period, sample_freq }", 10, attr->sample_period);
	print_bits(&list, "sample_type", sample_fields, HL_COUNT_OF(sample_fields), attr->sample_type);
	print_bits(&list, "read_format", read_formats, HL_COUNT_OF(read_formats), attr->read_format);
	for (size_t bit = 0; bit < HL_COUNT_OF(flags); bit++) {
		if (flags[bit])
			print_number(&list, flags[bit], 10,
				     bit == PRECISE_IP_BIT ? attr->precise_ip
							   : hl_attr_has_flag(attr, (enum hl_attr_flag)bit));
	}
	print_number(&list, "{ wakeup_events, wakeup_watermark }", 10, attr->wakeup_events);
	print_number(&list, "bp_type", 10, attr->bp_type);
	print_number(&list, "{ bp_addr, config1 }", 16, attr->config1);
	print_number(&list, "{ bp_len, config2 }", 16, attr->config2);
	print_bits(&list, "branch_sample_type", branch_kinds, HL_COUNT_OF(branch_kinds),
		   attr->branch_sample_type);
	print_number(&list, "sample_regs_user", 16, attr->sample_regs_user);
	print_number(&list, "sample_stack_user", 10, attr->sample_stack_user);
	print_number(&list, "clockid", 10, (uint32_t)attr->clockid);
	print_number(&list, "sample_regs_intr", 16, attr->sample_regs_intr);
	print_number(&list, "aux_watermark", 10, attr->aux_watermark);
	print_number(&list, "sample_max_stack", 10, attr->sample_max_stack);
	print_number(&list, "aux_sample_size", 10, attr->aux_sample_size);
	print_number(&list, "sig_data", 10, attr->sig_data);
	print_number(&list, "config3", 16,
		     hl_load_u64(event->attr_bytes + CONFIG3_OFFSET, HL_HOST_BIG_ENDIAN));
	print_number(&list, "config4", 16,
		     hl_load_u64(event->attr_bytes + CONFIG4_OFFSET, HL_HOST_BIG_ENDIAN));
}

void hl_print_group(const struct hl_recording *recording, const struct hl_event *leader, struct hl_out *out)
{
	hl_out_text(out, leader->group_name ? leader->group_name : "");
	for (uint32_t i = 0; i < leader->group_size; i++) {
		hl_out_char(out, i ? ',' : '{');
		hl_out_text(out, recording->events.items[leader->index + i]->name);
	}
	hl_out_char(out, '}');
}
