#include "perfdata/plain.h"

#define NEEDED_FIELDS ((uint64_t)PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME)
#define OPTIONAL_FIELDS \
	((uint64_t)PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)

struct hl_plain_layout hl_plain_layout_of(const struct hl_event *event, bool big_endian)
{
	uint64_t type = event->attr.sample_type;
	if ((type & ~OPTIONAL_FIELDS) != NEEDED_FIELDS || big_endian != HL_HOST_BIG_ENDIAN)
		return (struct hl_plain_layout){ event };
	size_t cpu = hl_sample_head(type) + HL_FIELD_SIZE + hl_word_if(type, PERF_SAMPLE_ID);
	size_t period = cpu + hl_word_if(type, PERF_SAMPLE_CPU);
	return (struct hl_plain_layout){
		.event = event,
		.size = (uint32_t)(period + hl_word_if(type, PERF_SAMPLE_PERIOD)),
		.ip = (uint32_t)(HL_RECORD_HEADER_SIZE + hl_word_if(type, PERF_SAMPLE_IDENTIFIER)),
		.cpu = type & PERF_SAMPLE_CPU ? (uint32_t)cpu : 0,
		.period = type & PERF_SAMPLE_PERIOD ? (uint32_t)period : 0,
	};
}
