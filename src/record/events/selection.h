/* From the text of `-e` options to the attributes that the kernel is given. docs/events.md has the syntax. */
#pragma once

#include "perfdata/recording.h"

#define HL_SYSFS_VARIABLE "HOTLINE_SYSFS"

enum hl_term_switch { HL_TERM_UNSET, HL_TERM_ON, HL_TERM_OFF };

/* What an event's terms and modifiers ask of the command. Each overrides the command's own option. */
struct hl_event_wishes {
	const char *call_graph; /* "fp", "dwarf", "lbr" or "no"; NULL if not given */
	uint32_t stack_size;	/* 0 if not given */
	enum hl_term_switch time, inherit, overwrite;
	bool has_privilege; /* u, k or h was given, so do not fall back to user mode alone */
	bool most_precise;  /* P: lower `precise_ip` until the kernel accepts it */
	bool sample_read;   /* S: its samples carry the group's counter values */
	bool weak_group;    /* W: open the members apart if the group is refused */
};

/* Times that `stat` measures itself, and shows as events. */
enum hl_tool_event { HL_TOOL_NONE, HL_TOOL_DURATION, HL_TOOL_USER_TIME, HL_TOOL_SYSTEM_TIME, HL_TOOL_END };
extern const char *const hl_tool_event_names[HL_TOOL_END];

struct hl_selected_event {
	/* Holds `size`, what is counted, and the modifiers. `sample_period` (with `freq`),
	 * `sample_max_stack` and `branch_sample_type` are 0 unless a term gave them. The rest is left to the
	 * command. */
	union {
		struct perf_event_attr attr;
		uint8_t attr_bytes[HL_ATTR_MAX_SIZE];
	};
	const char *name;
	struct hl_event_wishes wishes;

	uint32_t leader;	/* index in `events`; its own if it is in no group. Members follow a leader */
	uint32_t group_size;	/* on the leader of a {group}; otherwise 0 */
	const char *group_name; /* or NULL */

	const char *pmu;    /* or NULL */
	const char *cpus;   /* the only CPUs that can count it, as "0-3,8"; NULL for all */
	bool is_uncore;	    /* it counts for a whole socket or device, never for one task */
	const char *unit;   /* of a count times `scale`; "" if there is none */
	double scale;	    /* 1 for most */
	const char *filter; /* for PERF_EVENT_IOC_SET_FILTER; or NULL */

	const char *trace_system, *trace_name; /* NULL unless it is a tracepoint */
	enum hl_tool_event tool;	       /* if set, `attr` means nothing */
};

/* Zero-initialised is empty. */
struct hl_selection {
	HL_VEC(struct hl_selected_event) events;
	/* May be set before the first use. NULL means $HOTLINE_SYSFS or /sys, and the mounted tracefs. */
	const char *sysfs, *tracefs;
	bool accepts_tool_events;

	/* private */
	size_t latest; /* the first event of the last text */
	struct hl_arena arena;
};

#define HL_AUTO_SELECTION HL_CLEANUP(hl_selection_deinit)

/* Appends the events of one `-e`. A wildcard, or a hardware event on a hybrid CPU, gives several. On failure
 * it adds nothing. Bad syntax and unknown names are HL_USAGE. */
struct hl_error *hl_selection_add(struct hl_selection *selection, const char *text) HL_MUST_USE;
/* `--filter`: applies to the tracepoints of the last text. A second filter must hold as well. */
struct hl_error *hl_selection_filter(struct hl_selection *selection, const char *filter) HL_MUST_USE;
void hl_selection_deinit(struct hl_selection *selection);

/* What to append to the event's `name` once it has been narrowed to user mode. */
const char *hl_user_mode_suffix(const struct hl_selected_event *selected, const char *name);

/* Parses the value of `-j` and of the term `branch_type`, such as "any_call,u", to PERF_SAMPLE_BRANCH_ bits.
 */
struct hl_error *hl_parse_branch_filter(const char *text, uint64_t *out) HL_MUST_USE;
/* The words that it takes, counted from 0, and then NULL. */
const char *hl_branch_filter_name(size_t index);
