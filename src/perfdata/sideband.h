/* The kernel's records other than samples: mappings, tasks, losses. Strings point into the record. */
#pragma once

#include "perfdata/record.h"

/* The trailer of such a record. Absent fields are as in struct hl_sample. */
struct hl_sample_id {
	uint32_t pid, tid, cpu;
	uint64_t time, id, stream_id;
};

/* MMAP and MMAP2. */
struct hl_mmap_record {
	uint32_t pid, tid;
	uint64_t start, size, page_offset;
	const char *path;
	uint8_t cpu_mode;
	bool is_executable;

	/* MMAP2 only. It has either a build ID or the four numbers. */
	struct hl_build_id build_id;
	uint32_t major, minor;
	uint64_t inode, generation;
	uint32_t protection, flags;
};

struct hl_comm_record {
	uint32_t pid, tid;
	const char *name;
	bool is_exec;
};

/* FORK and EXIT. */
struct hl_task_record {
	uint32_t pid, parent_pid, tid, parent_tid;
	uint64_t time;
};

/* LOST and LOST_SAMPLES. */
struct hl_lost_record {
	uint64_t id, count;
};

struct hl_ksymbol_record {
	uint64_t address;
	uint32_t size;
	uint16_t type, flags;
	const char *name;
};

struct hl_cgroup_record {
	uint64_t id;
	const char *path;
};

void hl_decode_sample_id(const struct hl_record *record, struct hl_sample_id *out);
struct hl_error *hl_decode_mmap(const struct hl_record *record, struct hl_mmap_record *out) HL_MUST_USE;
struct hl_error *hl_decode_comm(const struct hl_record *record, struct hl_comm_record *out) HL_MUST_USE;
struct hl_error *hl_decode_task(const struct hl_record *record, struct hl_task_record *out) HL_MUST_USE;
struct hl_error *hl_decode_lost(const struct hl_record *record, struct hl_lost_record *out) HL_MUST_USE;
struct hl_error *hl_decode_ksymbol(const struct hl_record *record, struct hl_ksymbol_record *out) HL_MUST_USE;
struct hl_error *hl_decode_cgroup(const struct hl_record *record, struct hl_cgroup_record *out) HL_MUST_USE;
