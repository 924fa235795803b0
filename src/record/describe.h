/* Describes what already runs as the records that the kernel would have written for it. A task that has
 * ended, or that we may not look at, gives none. */
#pragma once

#include <sys/types.h>

#include "perfdata/encode.h"

/* Each call appends to `out`, which is in memory. */
struct hl_describer {
	struct hl_out *out;
	const struct hl_event *event; /* the records' owner, which decides their trailer */
	uint64_t time;		      /* 0 for "before everything" */
	bool wants_data_mappings;
};

/* FORK and COMM for each thread, and then the mappings. */
struct hl_error *hl_describe_process(const struct hl_describer *describer, pid_t pid) HL_MUST_USE;
/* MMAP2 for each executable mapping, with its real file offset. They are read through the living thread
 * `tid`: those of a main thread that has ended look empty. */
struct hl_error *hl_describe_mappings(const struct hl_describer *describer, pid_t pid, pid_t tid) HL_MUST_USE;
/* COMM. */
void hl_describe_name(const struct hl_describer *describer, pid_t pid, pid_t tid, const char *name,
		      bool is_exec);
/* The kernel's own mapping, and its modules', which are looked up under `root`: "" but in tests. */
struct hl_error *hl_describe_kernel(const struct hl_describer *describer, const char *root) HL_MUST_USE;
/* CGROUP for each cgroup. */
struct hl_error *hl_describe_cgroups(const struct hl_describer *describer) HL_MUST_USE;

/* One record each. The second is for those that end in a name, as CGROUP and KSYMBOL do. */
void hl_describe_mapping(const struct hl_describer *describer, const struct hl_mmap_record *mapping);
void hl_describe_named(const struct hl_describer *describer, uint32_t type, struct hl_bytes fields,
		       const char *name);
