/* Which fields `script` prints for each event: perf's defaults, changed by -F. */
#pragma once

#include "perfdata/recording.h"

enum hl_field {
	HL_FIELD_COMM = 1 << 0,
	HL_FIELD_PID = 1 << 1,
	HL_FIELD_TID = 1 << 2,
	HL_FIELD_CPU = 1 << 3,
	HL_FIELD_MISC = 1 << 4,
	HL_FIELD_TIME = 1 << 5,
	HL_FIELD_PERIOD = 1 << 6,
	HL_FIELD_EVENT = 1 << 7,
	HL_FIELD_TRACE = 1 << 8,
	HL_FIELD_ADDR = 1 << 9,
	HL_FIELD_DATA_SOURCE = 1 << 10,
	HL_FIELD_WEIGHT = 1 << 11,
	HL_FIELD_LATENCY = 1 << 12,
	HL_FIELD_IP = 1 << 13,
	HL_FIELD_SYMBOL = 1 << 14,
	HL_FIELD_SYMBOL_OFFSET = 1 << 15,
	HL_FIELD_DSO = 1 << 16,
	HL_FIELD_SOURCE_LINE = 1 << 17,
	HL_FIELD_INTERRUPT_REGS = 1 << 18,
	HL_FIELD_USER_REGS = 1 << 19,
	HL_FIELD_BRANCHES = 1 << 20,
	HL_FIELD_BRANCH_SYMBOLS = 1 << 21,
	HL_FIELD_BRANCH_OFFSETS = 1 << 22,
	HL_FIELD_PHYSICAL_ADDR = 1 << 23,
	HL_FIELD_DATA_PAGE_SIZE = 1 << 24,
	HL_FIELD_CODE_PAGE_SIZE = 1 << 25,
	HL_FIELD_TIME_OF_DAY = 1 << 26,
};

/* The kinds of event that -F can address, as in "trace:comm,ip". */
enum hl_event_class {
	HL_CLASS_HARDWARE,
	HL_CLASS_SOFTWARE,
	HL_CLASS_TRACE,
	HL_CLASS_RAW,
	HL_CLASS_BREAKPOINT,
	HL_CLASS_COUNT
};

/* Zero-initialised gives the defaults. */
struct hl_field_choice {
	struct hl_class_fields {
		bool replaces_defaults;
		unsigned asked, removed;
	} by_class[HL_CLASS_COUNT];
};

/* The names that -F takes, counted from 0, and then NULL. */
const char *hl_field_name(size_t index);
/* Applies one -F. */
struct hl_error *hl_fields_parse(const char *text, struct hl_field_choice *choice) HL_MUST_USE;
/* Whether `fields` may be printed for any event. */
bool hl_fields_may_include(const struct hl_field_choice *choice, unsigned fields);
/* A set of enum hl_field. A default that the event's samples lack is left out; one that was asked for by
 * name is an error. */
struct hl_error *hl_fields_of_event(const struct hl_field_choice *choice, const struct hl_event *event,
				    unsigned *out) HL_MUST_USE;
