#include "perfdata/record.h"

#include "perfdata/framing.h"

size_t hl_trailer_size(const struct perf_event_attr *attr)
{
	uint64_t type = attr->sample_type;
	return attr->sample_id_all ? hl_word_if(type, PERF_SAMPLE_TID) + hl_word_if(type, PERF_SAMPLE_TIME) +
					     hl_trailer_tail(type)
				   : 0;
}

struct hl_error *hl_record_parse(const struct hl_recording *recording, const void *bytes, size_t size,
				 struct hl_record *out)
{
	return hl_record_parse_inline(recording, bytes, size, out);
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
