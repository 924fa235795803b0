/* What a recording says about itself: its events, its machine and its files. A reader fills it as the
 * facts arrive, so in a pipe it grows with the stream. A recorder fills it for the writer. */
#pragma once

#include "base/arena.h"
#include "base/build_id.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/map.h"
#include "base/vec.h"
#include "perfdata/abi.h"

enum { HL_ATTR_MAX_SIZE = 176 };

/* One thing that was counted. Its address never changes. */
struct hl_event {
	uint32_t index; /* in the recording's `events` */
	union {		/* in this host's byte order and bit-field layout, zero-extended */
		struct perf_event_attr attr;
		uint8_t attr_bytes[HL_ATTR_MAX_SIZE];
	};
	const char *name; /* never NULL: made from the attribute if the file gives none */
	HL_VEC(uint64_t) ids;
	const struct hl_event *leader; /* of its group; itself if it has none */
	uint32_t group_size;	       /* on a leader; otherwise 0 */
	const char *group_name;	       /* or NULL */
	bool is_waiting;	       /* its periods are nanoseconds spent blocked */
	bool name_is_given;	       /* and not made from the attribute */
};

bool hl_attr_has_flag(const struct perf_event_attr *attr, enum hl_attr_flag flag);
void hl_attr_set_flag(struct perf_event_attr *attr, enum hl_attr_flag flag, bool value);

/* Which file a path meant: an entry of the build-ID table, or one of our notes. */
struct hl_recorded_file {
	const char *path;
	uint8_t cpu_mode; /* PERF_RECORD_MISC_USER, _KERNEL... */
	struct hl_build_id build_id;

	/* Only notes have the rest. */
	uint32_t pid;	/* the one process that this is about, or 0 for all */
	uint64_t inode; /* with the next two, the one file of this path that this is about, or 0 for all */
	uint64_t device, generation;
	/* Where the store keeps a file that has no build ID: the hash of a binary's content, or a name
	 * unique to the run for a JIT map, which is still growing when it is noted. */
	struct hl_build_id store_key;
	struct hl_bytes contents; /* the vDSO, which is no file */
};

/* A source of events, as /sys/bus/event_source lists them. */
struct hl_pmu {
	uint32_t type;
	const char *name;
};

/* The clock of the records, and the time of day, read at one moment. */
struct hl_clock_reference {
	uint32_t clock;
	uint64_t wall_ns, clock_ns; /* `wall_ns` is 0 if there is no reference */
};

struct hl_recording {
	bool big_endian, is_pipe;
	uint32_t hotline_version; /* of our notes; 0 if another tool wrote the file */
	uint64_t written_at;	  /* the file's time in seconds since 1970, or 0 if unknown */

	const char *directory; /* its path if it is one, or else NULL */

	HL_VEC(struct hl_event *) events;
	HL_VEC(struct hl_recorded_file) files; /* only grows */

	/* NULL or empty until known. */
	const char *arch, *hostname, *os_release;
	struct hl_bytes tracing_data; /* see tracing.h */
	const char *tool_version, *cpu_description, *cpu_id;
	uint32_t cpus_available, cpus_online;
	uint64_t memory_kib;
	HL_VEC(const char *) command_line;
	HL_VEC(struct hl_pmu) pmus;
	struct hl_clock_reference clock;

	/* Only a reader fills these. */
	uint64_t data_offset, data_size;
	struct hl_bytes features[HL_FEATURE_COUNT]; /* as stored; `data` is NULL for an absent one */

	HL_MAP(struct hl_event *) events_by_id; /* private */
	struct hl_arena arena;			/* owns the strings and bytes above */
};

struct hl_error *hl_recording_create(struct hl_recording **out) HL_MUST_USE;
void hl_recording_destroy(struct hl_recording *recording);
HL_DEFINE_OWNED(hl_recording)

/* `name` is copied, and may be NULL. Reads `attr->size` bytes of `attr`. */
struct hl_error *hl_recording_add_event(struct hl_recording *recording, const struct perf_event_attr *attr,
					const char *name, struct hl_event **out) HL_MUST_USE;
/* Copies `name`, which ends at a NUL or after `size` bytes. An empty one changes nothing. */
struct hl_error *hl_recording_name_event(struct hl_recording *recording, struct hl_event *event,
					 const char *name, size_t size) HL_MUST_USE;
struct hl_error *hl_recording_add_id(struct hl_recording *recording, struct hl_event *event, uint64_t id)
	HL_MUST_USE;
/* Copies the path and the contents. */
struct hl_error *hl_recording_add_file(struct hl_recording *recording, const struct hl_recorded_file *file)
	HL_MUST_USE;
/* Makes `count` events, from `first` on, one group. Does nothing unless they exist and are in none
 * yet. `name` may be NULL, and must last as long as the recording. */
void hl_recording_group_events(struct hl_recording *recording, uint32_t first, uint32_t count,
			       const char *name);
/* NULL if no event has that id. */
const struct hl_event *hl_recording_event_by_id(const struct hl_recording *recording, uint64_t id);
/* The bits of `sample_type` that any event has. */
uint64_t hl_recording_sample_fields(const struct hl_recording *recording);
