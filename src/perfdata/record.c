#include "perfdata/record.h"

#include <inttypes.h>

enum { WORD = sizeof(uint64_t) };

static inline size_t word_if(uint64_t sample_type, uint64_t field)
{
	return sample_type & field ? WORD : 0;
}

/* The trailer's fields after its time. */
static inline size_t trailer_tail(uint64_t type)
{
	return word_if(type, PERF_SAMPLE_ID) + word_if(type, PERF_SAMPLE_STREAM_ID) +
	       word_if(type, PERF_SAMPLE_CPU) + word_if(type, PERF_SAMPLE_IDENTIFIER);
}

/* A sample's bytes before its time. */
static inline size_t sample_head(uint64_t type)
{
	return HL_RECORD_HEADER_SIZE + word_if(type, PERF_SAMPLE_IDENTIFIER) + word_if(type, PERF_SAMPLE_IP) +
	       word_if(type, PERF_SAMPLE_TID);
}

size_t hl_trailer_size(const struct perf_event_attr *attr)
{
	uint64_t type = attr->sample_type;
	return attr->sample_id_all
		       ? word_if(type, PERF_SAMPLE_TID) + word_if(type, PERF_SAMPLE_TIME) + trailer_tail(type)
		       : 0;
}

/* These give 0 where the record is too short, which decoding it then reports. */
static inline uint64_t word_at(const struct hl_record *record, size_t offset)
{
	return offset + WORD <= record->size ? hl_load_u64(record->bytes + offset, record->big_endian) : 0;
}

static inline uint64_t word_before_end(const struct hl_record *record, size_t distance)
{
	return distance + HL_RECORD_HEADER_SIZE <= record->size ? word_at(record, record->size - distance)
								: 0;
}

/* All events of a recording keep the id in the same place, so any one's attribute finds it. */
static inline uint64_t id_of(const struct hl_record *record, const struct perf_event_attr *attr)
{
	uint64_t type = attr->sample_type;
	bool is_sample = record->type == PERF_RECORD_SAMPLE;
	if (!is_sample && !attr->sample_id_all)
		return 0;
	if (type & PERF_SAMPLE_IDENTIFIER)
		return is_sample ? word_at(record, HL_RECORD_HEADER_SIZE) : word_before_end(record, WORD);
	if (!(type & PERF_SAMPLE_ID))
		return 0;
	if (!is_sample)
		return word_before_end(record, trailer_tail(type));
	return word_at(record,
		       sample_head(type) + word_if(type, PERF_SAMPLE_TIME) + word_if(type, PERF_SAMPLE_ADDR));
}

static inline uint64_t time_of(const struct hl_record *record, const struct perf_event_attr *attr)
{
	if (!(attr->sample_type & PERF_SAMPLE_TIME))
		return 0;
	if (HL_LIKELY(record->type == PERF_RECORD_SAMPLE))
		return word_at(record, sample_head(attr->sample_type));
	return attr->sample_id_all ? word_before_end(record, trailer_tail(attr->sample_type) + WORD) : 0;
}

struct hl_error *hl_record_parse(const struct hl_recording *recording, const void *bytes, size_t size,
				 struct hl_record *out)
{
	if (HL_UNLIKELY(size < HL_RECORD_HEADER_SIZE))
		return hl_error_new(HL_CORRUPT, "a record cannot be %zu bytes long", size);
	struct hl_cursor header = hl_cursor_over(bytes, HL_RECORD_HEADER_SIZE, recording->big_endian);
	*out = (struct hl_record){ .bytes = bytes,
				   .size = (uint32_t)size,
				   .big_endian = recording->big_endian };
	out->type = hl_read_u32(&header);
	out->misc = hl_read_u16(&header);
	if (HL_UNLIKELY(out->type >= HL_RECORD_FIRST_TOOL_TYPE))
		return NULL;
	if (HL_UNLIKELY(!recording->events.count))
		return hl_error_new(HL_CORRUPT, "a record comes before any event is described");

	const struct hl_event *event = recording->events.items[0];
	uint64_t id = recording->events.count > 1 ? id_of(out, &event->attr) : 0;
	if (id) {
		struct hl_event **owner = hl_map_find(&recording->events_by_id, id);
		if (HL_LIKELY(owner))
			event = *owner;
		else if (out->type == PERF_RECORD_SAMPLE)
			return hl_error_new(HL_NOT_FOUND, "no event has the id %" PRIu64, id);
	}
	out->event = event;
	out->time = time_of(out, &event->attr);
	return NULL;
}

const char *hl_record_type_name(uint32_t type)
{
	static const char *const kernel_types[] = { NULL,
						    "MMAP",
						    "LOST",
						    "COMM",
						    "EXIT",
						    "THROTTLE",
						    "UNTHROTTLE",
						    "FORK",
						    "READ",
						    "SAMPLE",
						    "MMAP2",
						    "AUX",
						    "ITRACE_START",
						    "LOST_SAMPLES",
						    "SWITCH",
						    "SWITCH_CPU_WIDE",
						    "NAMESPACES",
						    "KSYMBOL",
						    "BPF_EVENT",
						    "CGROUP",
						    "TEXT_POKE",
						    "AUX_OUTPUT_HW_ID",
						    "CALLCHAIN_DEFERRED" };
	static const char *const tool_types[] = { "ATTR",	   "EVENT_TYPE",      "TRACING_DATA",
						  "BUILD_ID",	   "FINISHED_ROUND",  "ID_INDEX",
						  "AUXTRACE_INFO", "AUXTRACE",	      "AUXTRACE_ERROR",
						  "THREAD_MAP",	   "CPU_MAP",	      "STAT_CONFIG",
						  "STAT",	   "STAT_ROUND",      "EVENT_UPDATE",
						  "TIME_CONV",	   "FEATURE",	      "COMPRESSED",
						  "FINISHED_INIT", "COMPRESSED2",     "BPF_METADATA",
						  "SCHEDSTAT_CPU", "SCHEDSTAT_DOMAIN" };
	if (type < HL_COUNT_OF(kernel_types))
		return kernel_types[type];
	uint32_t index = type - HL_RECORD_FIRST_TOOL_TYPE;
	return index < HL_COUNT_OF(tool_types) ? tool_types[index] : NULL;
}

struct hl_error *hl_record_check(const struct hl_record *record, const struct hl_cursor *c)
{
	if (!c->overrun)
		return NULL;
	const char *name = hl_record_type_name(record->type);
	return hl_error_new(HL_CORRUPT, "the fields of a %s record do not fit its %" PRIu32 " bytes",
			    name ? name : "strange", record->size);
}
