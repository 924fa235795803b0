/* The recorded machine as it is at the current record: its tasks, its kernel, and what lies where. */
#pragma once

#include "process/catalog.h"
#include "process/tasks.h"

/* A frame has fallen in a mapping for the first time. */
typedef void hl_first_use_hook(void *context, const struct hl_mmap_record *mapping, struct hl_image *image);

struct hl_kernel_space {
	struct hl_mapping text; /* without a path until the recording gives one */
	struct hl_space *modules;
	uint32_t version; /* as a process's */
};

struct hl_machine {
	const struct hl_recording *recording;
	struct hl_tasks tasks;
	struct hl_kernel_space host, guest;
	struct hl_catalog *catalog;
	HL_MAP(const char *) cgroups;
	struct hl_interner cgroup_paths;
	hl_first_use_hook *first_use; /* for a live source, or NULL */
	void (*found_jitdump)(void *context, uint32_t pid, struct hl_jitdump *dump); /* the same */
	void *context;
};

struct hl_error *hl_machine_create(const struct hl_recording *recording, struct hl_images *images,
				   hl_first_use_hook *first_use, void *context, struct hl_machine **out)
	HL_MUST_USE;
void hl_machine_destroy(struct hl_machine *machine);
HL_DEFINE_OWNED(hl_machine)

/* Applies any record other than a sample. */
struct hl_error *hl_machine_apply(struct hl_machine *machine, const struct hl_record *record) HL_MUST_USE;

/* The mapping that holds `address`, or NULL. Only `cpu_mode` tells the kernel's from the process's: on
 * some CPUs their addresses overlap. */
struct hl_mapping *hl_machine_mapping(struct hl_machine *machine, const struct hl_process *process,
				      uint8_t cpu_mode, struct hl_addr address);

struct hl_location {
	struct hl_image *image;	   /* NULL where nothing is mapped */
	struct hl_file_off offset; /* then the address itself */
	bool is_lasting;	   /* it holds until the process's or the kernel's version changes */
};

/* The addresses around one with a lasting location that lie in the same image, at the same distances. */
struct hl_extent hl_machine_extent(struct hl_machine *machine, const struct hl_process *process,
				   uint8_t cpu_mode, struct hl_addr address);

/* `time` is CLOCK_MONOTONIC, or 0 if the recording used another clock. */
struct hl_error *hl_machine_locate(struct hl_machine *machine, const struct hl_process *process,
				   uint8_t cpu_mode, struct hl_addr address, uint64_t time,
				   struct hl_location *out) HL_MUST_USE;
struct hl_error *hl_machine_image_by_id(struct hl_machine *machine, const struct hl_process *process,
					uint8_t cpu_mode, const struct hl_build_id *id, struct hl_image **out)
	HL_MUST_USE;
