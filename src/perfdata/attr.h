/* An event's attribute as files hold it, and the name that it implies. */
#pragma once

#include "base/out.h"
#include "perfdata/recording.h"

/* Room for the longest attribute that we know, whatever this host's headers say. */
union hl_attr {
	struct perf_event_attr attr;
	uint8_t bytes[HL_ATTR_MAX_SIZE];
};

/* Reads an attribute of any size, which `out->attr.size` then gives. An unknown tail is skipped. */
struct hl_error *hl_attr_decode(struct hl_cursor *c, union hl_attr *out) HL_MUST_USE;
/* The least size that holds all that the event sets. Older readers refuse longer attributes. */
uint32_t hl_attr_needed_size(const struct hl_event *event);
/* Appends the event's attribute, cut or padded to `size`. */
void hl_attr_encode(const struct hl_event *event, uint32_t size, bool big_endian, struct hl_out *out);

/* Whether its periods are nanoseconds of running. */
static inline bool hl_attr_is_clock(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE &&
	       (attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

/* What may follow the colon of an event's name. */
#define HL_MODIFIER_LETTERS "ukhIGHpPSDWe"

/* The event whose periods are nanoseconds spent blocked. perf calls its own the same. */
#define HL_WAITING_EVENT_NAME "offcpu-time"

/* Such as "cycles:u", for an event that comes without a name. */
void hl_attr_write_name(const struct perf_event_attr *attr, struct hl_out *out);
