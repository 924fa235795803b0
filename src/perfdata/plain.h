/* A plain sample says who ran where and when, and nothing more. Each of its fields has a fixed place, so many
 * can be read in a row with next to no tests. */
#pragma once

#include "perfdata/framing.h"

struct hl_plain_sample {
	const struct hl_event *event;
	uint64_t ip, time, period;
	uint32_t pid, tid, cpu;
	uint16_t misc;
};

/* Offsets in a record, or 0 for a field that it lacks. The thread and the time follow the address. */
struct hl_plain_layout {
	const struct hl_event *event;
	uint32_t size; /* 0 if the event's samples are not plain, or not in this host's byte order */
	uint32_t ip, cpu, period;
};

struct hl_plain_layout hl_plain_layout_of(const struct hl_event *event, bool big_endian);

/* `bytes` are a whole record of the layout's size. */
static inline struct hl_plain_sample hl_plain_decode(const struct hl_plain_layout *layout,
						     const uint8_t *bytes)
{
	const bool order = HL_HOST_BIG_ENDIAN;
	const uint8_t *thread = bytes + layout->ip + HL_FIELD_SIZE;
	return (struct hl_plain_sample){
		.event = layout->event,
		.ip = hl_load_u64(bytes + layout->ip, order),
		.time = hl_load_u64(thread + HL_FIELD_SIZE, order),
		.period = layout->period ? hl_load_u64(bytes + layout->period, order)
					 : layout->event->attr.sample_period,
		.pid = hl_load_u32(thread, order),
		.tid = hl_load_u32(thread + sizeof(uint32_t), order),
		.cpu = layout->cpu ? hl_load_u32(bytes + layout->cpu, order) : UINT32_MAX,
		.misc = hl_load_u16(bytes + offsetof(struct perf_event_header, misc), order),
	};
}
