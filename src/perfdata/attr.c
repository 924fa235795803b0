#include "perfdata/attr.h"

#include <inttypes.h>
#include <linux/hw_breakpoint.h>

#include "perfdata/bitfields.h"

enum {
	SIZE_OFFSET = 4,
	FLAGS_OFFSET = 40,
	AUX_ACTION_OFFSET = 116,
	WIDELY_READ_SIZE = 128,
};

static const uint8_t field_sizes[] = { 4, 4, 8, 8, 8, 8, 8, 4, 4, 8, 8, 8, 8, 4, 4, 8,
				       4, 2, 2, 4, 4, 8, 8, 8, 2, 2, 2, 2, 4, 4, 8, 8 };

static uint64_t flag_bit(enum hl_attr_flag flag)
{
	return UINT64_C(1) << (HL_HOST_BIG_ENDIAN ? 63 - flag : flag);
}

static uint64_t flag_word(const struct perf_event_attr *attr)
{
	return hl_load_u64((const uint8_t *)attr + FLAGS_OFFSET, HL_HOST_BIG_ENDIAN);
}

bool hl_attr_has_flag(const struct perf_event_attr *attr, enum hl_attr_flag flag)
{
	return flag_word(attr) & flag_bit(flag);
}

void hl_attr_set_flag(struct perf_event_attr *attr, enum hl_attr_flag flag, bool value)
{
	uint64_t word = value ? flag_word(attr) | flag_bit(flag) : flag_word(attr) & ~flag_bit(flag);
	memcpy((uint8_t *)attr + FLAGS_OFFSET, &word, sizeof word);
}

static void swap_fields(union hl_attr *attr)
{
	uint8_t *field = attr->bytes;
	for (size_t i = 0; i < HL_COUNT_OF(field_sizes); field += field_sizes[i++]) {
		for (uint8_t *low = field, *high = field + field_sizes[i] - 1; low < high; low++, high--) {
			uint8_t byte = *low;
			*low = *high;
			*high = byte;
		}
	}
}

/* The words must be in this host's byte order. */
static void mirror_flags(union hl_attr *attr, bool from_big_endian)
{
	uint64_t flags = hl_mirror_bitfields(flag_word(&attr->attr), HL_ATTR_FLAG_FIELDS, from_big_endian);
	memcpy(attr->bytes + FLAGS_OFFSET, &flags, sizeof flags);

	uint32_t actions = hl_load_u32(attr->bytes + AUX_ACTION_OFFSET, HL_HOST_BIG_ENDIAN);
	actions = (uint32_t)(hl_mirror_bitfields(actions, HL_ONE_BIT_FIELDS, false) >> 32);
	memcpy(attr->bytes + AUX_ACTION_OFFSET, &actions, sizeof actions);
}

struct hl_error *hl_attr_decode(struct hl_cursor *c, union hl_attr *out)
{
	uint32_t size = c->left >= PERF_ATTR_SIZE_VER0 ? hl_load_u32(c->at + SIZE_OFFSET, c->big_endian) : 0;
	if (!size)
		size = PERF_ATTR_SIZE_VER0;
	const uint8_t *stored = hl_read_bytes(c, size);
	if (!stored || size < PERF_ATTR_SIZE_VER0)
		return hl_error_new(HL_CORRUPT, "an event's attribute cannot be %" PRIu32 " bytes long",
				    size);

	memset(out, 0, sizeof *out);
	memcpy(out->bytes, stored, HL_MIN(size, sizeof out->bytes));
	if (c->big_endian != HL_HOST_BIG_ENDIAN) {
		swap_fields(out);
		mirror_flags(out, c->big_endian);
	}
	out->attr.size = size;
	return NULL;
}

uint32_t hl_attr_needed_size(const struct hl_event *event)
{
	uint32_t size = HL_ATTR_MAX_SIZE;
	while (size > WIDELY_READ_SIZE && !event->attr_bytes[size - 1])
		size--;
	return HL_ALIGN_UP(size, 8);
}

void hl_attr_encode(const struct hl_event *event, uint32_t size, bool big_endian, struct hl_out *out)
{
	union hl_attr stored;
	memcpy(stored.bytes, event->attr_bytes, sizeof stored.bytes);
	stored.attr.size = size;
	if (big_endian != HL_HOST_BIG_ENDIAN) {
		mirror_flags(&stored, HL_HOST_BIG_ENDIAN);
		swap_fields(&stored);
	}
	hl_out_bytes(out, stored.bytes, HL_MIN(size, sizeof stored.bytes));
	hl_out_repeat(out, 0, (long)size - (long)sizeof stored.bytes);
}

#define NAME_AT(names, index, otherwise) ((index) < HL_COUNT_OF(names) ? (names)[index] : (otherwise))

static void write_cache_name(uint32_t config, struct hl_out *out)
{
	static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
					      "iTLB",	   "branch",	"node" };
	static const char *const accesses[] = { "loads", "stores", "prefetches" };
	static const char *const misses[] = { "load-misses", "store-misses", "prefetch-misses" };
	uint8_t cache = (uint8_t)config;
	uint8_t operation = (uint8_t)(config >> 8);
	bool counts_misses = (uint8_t)(config >> 16) == PERF_COUNT_HW_CACHE_RESULT_MISS;
	hl_out_printf(out, "%s-%s", NAME_AT(caches, cache, "unknown-cache"),
		      counts_misses ? NAME_AT(misses, operation, "misses")
				    : NAME_AT(accesses, operation, "refs"));
}

static void write_base_name(const struct perf_event_attr *attr, struct hl_out *out)
{
	static const char *const hardware[] = {
		"cycles",
		"instructions",
		"cache-references",
		"cache-misses",
		"branches",
		"branch-misses",
		"bus-cycles",
		"stalled-cycles-frontend",
		"stalled-cycles-backend",
		"ref-cycles",
	};
	static const char *const software[] = {
		"cpu-clock",	    "task-clock",   "page-faults",  "context-switches",
		"cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
		"emulation-faults", "dummy",	    "bpf-output",   "cgroup-switches",
	};
	uint64_t config = attr->config;
	uint32_t generic = (uint32_t)config; /* on a hybrid CPU, the upper half picks the PMU */
	switch (attr->type) {
	case PERF_TYPE_HARDWARE:
		hl_out_str(out, NAME_AT(hardware, generic, "unknown-hardware"));
		break;
	case PERF_TYPE_SOFTWARE:
		hl_out_str(out, NAME_AT(software, config, "unknown-software"));
		break;
	case PERF_TYPE_HW_CACHE:
		write_cache_name(generic, out);
		break;
	case PERF_TYPE_TRACEPOINT:
		hl_out_printf(out, "tracepoint:%" PRIu64, config);
		break;
	case PERF_TYPE_RAW:
		hl_out_printf(out, "raw 0x%" PRIx64, config);
		break;
	case PERF_TYPE_BREAKPOINT:
		hl_out_printf(out, "mem:0x%" PRIx64 ":%s%s%s", (uint64_t)attr->bp_addr,
			      attr->bp_type & HW_BREAKPOINT_R ? "r" : "",
			      attr->bp_type & HW_BREAKPOINT_W ? "w" : "",
			      attr->bp_type & HW_BREAKPOINT_X ? "x" : "");
		break;
	default:
		hl_out_printf(out, "pmu%" PRIu32 "/config=0x%" PRIx64 "/", attr->type, config);
	}
}

void hl_attr_write_name(const struct perf_event_attr *attr, struct hl_out *out)
{
	write_base_name(attr, out);
	bool some_modes = attr->exclude_kernel || attr->exclude_user || attr->exclude_hv;
	/* As in perf, any other modifier makes counting in guests the default that goes unsaid. */
	bool some_machines = attr->exclude_host || attr->exclude_guest == (some_modes || attr->precise_ip);
	if (!some_modes && !attr->precise_ip && !some_machines)
		return;
	hl_out_char(out, ':');
	hl_out_repeat(out, 'k', some_modes && !attr->exclude_kernel);
	hl_out_repeat(out, 'u', some_modes && !attr->exclude_user);
	hl_out_repeat(out, 'h', some_modes && !attr->exclude_hv);
	hl_out_repeat(out, 'p', attr->precise_ip);
	hl_out_repeat(out, 'H', some_machines && !attr->exclude_host);
	hl_out_repeat(out, 'G', some_machines && !attr->exclude_guest);
}
