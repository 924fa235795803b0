#include "process/machine.h"

struct hl_error *hl_machine_create(const struct hl_recording *recording, struct hl_images *images,
				   hl_first_use_hook *first_use, void *context, struct hl_machine **out)
{
	HL_OWNED(hl_machine) *machine = calloc(1, sizeof *machine);
	HL_TRY_ALLOC(machine);
	machine->recording = recording;
	machine->first_use = first_use;
	machine->context = context;
	machine->host.version = hl_tasks_new_version(&machine->tasks);
	machine->guest.version = hl_tasks_new_version(&machine->tasks);
	HL_TRY(hl_catalog_create(recording, images, first_use, &machine->catalog));
	*out = HL_TAKE(machine);
	return NULL;
}

void hl_machine_destroy(struct hl_machine *machine)
{
	if (!machine)
		return;
	hl_tasks_deinit(&machine->tasks);
	hl_space_release(machine->host.modules);
	hl_space_release(machine->guest.modules);
	hl_catalog_destroy(machine->catalog);
	hl_map_deinit(&machine->cgroups);
	hl_interner_deinit(&machine->cgroup_paths);
	free(machine);
}

static struct hl_kernel_space *kernel_of(struct hl_machine *machine, uint8_t cpu_mode)
{
	if (cpu_mode == PERF_RECORD_MISC_KERNEL)
		return &machine->host;
	return cpu_mode == PERF_RECORD_MISC_GUEST_KERNEL ? &machine->guest : NULL;
}

static struct hl_error *map_in_kernel(struct hl_machine *machine, struct hl_kernel_space *kernel,
				      struct hl_mapping *mapping)
{
	kernel->version = hl_tasks_new_version(&machine->tasks);
	bool is_trampoline = mapping->record.path[0] == '_';
	if (mapping->kind == HL_IMAGE_KERNEL && !is_trampoline) {
		kernel->text = *mapping;
		/* The recorder was not allowed to see where the kernel lies. */
		if (!mapping->record.start && !mapping->record.size)
			kernel->text.record.size = UINT64_MAX;
		return NULL;
	}
	if (mapping->kind != HL_IMAGE_KERNEL)
		mapping->record.page_offset = 0;
	bool replaced;
	return hl_space_map(&kernel->modules, mapping, &replaced);
}

static struct hl_error *map_in_process(struct hl_machine *machine, const struct hl_mapping *mapping)
{
	const struct hl_mmap_record *record = &mapping->record;
	struct hl_thread *thread = hl_tasks_thread(&machine->tasks, record->pid, record->tid);
	HL_TRY_ALLOC(thread);
	struct hl_process *process = thread->process;

	struct hl_jitdump *jitdump;
	HL_TRY(hl_catalog_find_jitdump(machine->catalog, mapping, &jitdump));
	if (jitdump)
		process->jitdump = jitdump;
	if (jitdump && machine->found_jitdump)
		machine->found_jitdump(machine->context, record->pid, jitdump);
	bool replaced;
	HL_TRY(hl_space_map(&process->space, mapping, &replaced));
	if (replaced || jitdump || process->space_before_exec)
		process->version = hl_tasks_new_version(&machine->tasks);
	return NULL;
}

static struct hl_error *apply_mmap(struct hl_machine *machine, const struct hl_record *record)
{
	struct hl_mmap_record mmap;
	struct hl_mapping mapping;
	HL_TRY(hl_decode_mmap(record, &mmap));
	HL_TRY(hl_catalog_mapping(machine->catalog, &mmap, &mapping));
	struct hl_kernel_space *kernel = kernel_of(machine, mmap.cpu_mode);
	if (kernel)
		return map_in_kernel(machine, kernel, &mapping);
	return mmap.cpu_mode == PERF_RECORD_MISC_GUEST_USER ? NULL : map_in_process(machine, &mapping);
}

static struct hl_error *apply_ksymbol(struct hl_machine *machine, const struct hl_record *record)
{
	struct hl_ksymbol_record symbol;
	HL_TRY(hl_decode_ksymbol(record, &symbol));
	if (symbol.flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER) {
		machine->host.version = hl_tasks_new_version(&machine->tasks);
		return hl_space_unmap(&machine->host.modules, (struct hl_addr){ symbol.address },
				      symbol.size);
	}
	struct hl_mmap_record mmap = {
		.start = symbol.address,
		.size = symbol.size,
		.path = symbol.name,
		.cpu_mode = PERF_RECORD_MISC_KERNEL,
		.is_executable = true,
	};
	struct hl_mapping mapping;
	HL_TRY(hl_catalog_mapping(machine->catalog, &mmap, &mapping));
	mapping.kind = HL_IMAGE_KSYMBOL;
	return map_in_kernel(machine, &machine->host, &mapping);
}

static struct hl_error *apply_cgroup(struct hl_machine *machine, const struct hl_record *record)
{
	struct hl_cgroup_record cgroup;
	HL_TRY(hl_decode_cgroup(record, &cgroup));
	const char **path = hl_map_insert(&machine->cgroups, cgroup.id);
	HL_TRY_ALLOC(path && (*path = hl_intern_string(&machine->cgroup_paths, cgroup.path)));
	return NULL;
}

struct hl_error *hl_machine_apply(struct hl_machine *machine, const struct hl_record *record)
{
	struct hl_comm_record comm;
	struct hl_task_record task;
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return apply_mmap(machine, record);
	case PERF_RECORD_COMM:
		HL_TRY(hl_decode_comm(record, &comm));
		return hl_tasks_rename(&machine->tasks, &comm);
	case PERF_RECORD_FORK:
		HL_TRY(hl_decode_task(record, &task));
		return hl_tasks_fork(&machine->tasks, &task, !(record->misc & PERF_RECORD_MISC_FORK_EXEC));
	case PERF_RECORD_EXIT:
		HL_TRY(hl_decode_task(record, &task));
		hl_tasks_exit(&machine->tasks, &task);
		return NULL;
	case PERF_RECORD_KSYMBOL:
		return apply_ksymbol(machine, record);
	case PERF_RECORD_CGROUP:
		return apply_cgroup(machine, record);
	default:
		return hl_catalog_update(machine->catalog);
	}
}

struct hl_mapping *hl_machine_mapping(struct hl_machine *machine, const struct hl_process *process,
				      uint8_t cpu_mode, struct hl_addr address)
{
	if (cpu_mode == PERF_RECORD_MISC_USER) {
		struct hl_mapping *mapping = hl_space_find(process->space, address);
		return mapping ? mapping : hl_space_find(process->space_before_exec, address);
	}
	struct hl_kernel_space *kernel = kernel_of(machine, cpu_mode);
	if (!kernel)
		return NULL;
	/* Old recorders let the kernel's range reach over the modules. */
	struct hl_mapping *module = hl_space_find(kernel->modules, address);
	if (module)
		return module;
	const struct hl_mmap_record *text = &kernel->text.record;
	return address.v >= text->start && address.v - text->start < text->size ? &kernel->text : NULL;
}

struct hl_extent hl_machine_extent(struct hl_machine *machine, const struct hl_process *process,
				   uint8_t cpu_mode, struct hl_addr address)
{
	const struct hl_kernel_space *kernel = kernel_of(machine, cpu_mode);
	struct hl_extent extent = { 0, UINT64_MAX };
	const struct hl_space *space = kernel ? kernel->modules : process->space;
	hl_space_narrow(space, address, &extent);
	if (hl_space_find(space, address))
		return extent;
	if (!kernel) {
		hl_space_narrow(process->space_before_exec, address, &extent);
		return extent;
	}
	const struct hl_mmap_record *text = &kernel->text.record;
	extent.first = HL_MAX(extent.first, text->start);
	extent.last = text->start + HL_MIN(extent.last - text->start, text->size - 1);
	return extent;
}

static struct hl_error *image_of(struct hl_machine *machine, struct hl_mapping *mapping, uint32_t pid,
				 struct hl_image **out)
{
	if (!mapping->image || (mapping->kind == HL_IMAGE_ANONYMOUS && mapping->image_pid != pid)) {
		HL_TRY(hl_catalog_find_image(machine->catalog, mapping, pid));
		struct hl_mmap_record record = mapping->record;
		if (mapping->kind == HL_IMAGE_ANONYMOUS)
			record.pid = pid;
		if (machine->first_use && record.size)
			machine->first_use(machine->context, &record, mapping->image);
	}
	*out = mapping->image;
	return NULL;
}

/* Converting samples to build IDs may drop every mapping, the kernel's too. Our own files keep that one. */
static struct hl_error *assume_kernel(struct hl_machine *machine)
{
	if (machine->recording->hotline_version)
		return NULL;
	if (!(hl_recording_sample_fields(machine->recording) & HL_SAMPLE_OFFSET_FIELDS))
		return NULL;
	struct hl_mmap_record everywhere = { .path = HL_KERNEL_NAME, .cpu_mode = PERF_RECORD_MISC_KERNEL };
	struct hl_mapping mapping;
	HL_TRY(hl_catalog_mapping(machine->catalog, &everywhere, &mapping));
	return map_in_kernel(machine, &machine->host, &mapping);
}

struct hl_error *hl_machine_locate(struct hl_machine *machine, const struct hl_process *process,
				   uint8_t cpu_mode, struct hl_addr address, uint64_t time,
				   struct hl_location *out)
{
	*out = (struct hl_location){ .offset = { address.v } };
	if (cpu_mode == PERF_RECORD_MISC_KERNEL && !machine->host.text.record.path)
		HL_TRY(assume_kernel(machine));
	struct hl_mapping *mapping = hl_machine_mapping(machine, process, cpu_mode, address);
	bool is_anonymous = !mapping || mapping->kind == HL_IMAGE_ANONYMOUS;
	bool may_be_jitted = is_anonymous && process->jitdump && cpu_mode == PERF_RECORD_MISC_USER;
	if (may_be_jitted) {
		struct hl_file_off offset;
		out->image = hl_jitdump_find(process->jitdump, address, time, &offset);
		if (out->image) {
			out->offset = offset;
			return NULL;
		}
	}
	if (!mapping)
		return NULL;

	out->is_lasting = !may_be_jitted;
	if (mapping->kind == HL_IMAGE_KERNEL && mapping != &machine->host.text &&
	    mapping != &machine->guest.text) {
		/* A trampoline's page offset is the address of the kernel's code that it copies. */
		out->offset = hl_mapping_offset(mapping, address);
		mapping = machine->host.text.record.path ? &machine->host.text : mapping;
	} else if (mapping->kind != HL_IMAGE_KERNEL && mapping->kind != HL_IMAGE_ANONYMOUS &&
		   mapping->kind != HL_IMAGE_OPAQUE) {
		out->offset = hl_mapping_offset(mapping, address);
	}
	return image_of(machine, mapping, process->pid, &out->image);
}

struct hl_error *hl_machine_image_by_id(struct hl_machine *machine, const struct hl_process *process,
					uint8_t cpu_mode, const struct hl_build_id *id, struct hl_image **out)
{
	struct hl_kernel_space *kernel = kernel_of(machine, cpu_mode);
	struct hl_mapping *mapping;
	HL_TRY(hl_catalog_mapping_by_id(machine->catalog, kernel ? kernel->modules : process->space, id,
					&mapping));
	if (kernel && mapping->kind == HL_IMAGE_KERNEL && kernel->text.record.path)
		mapping = &kernel->text;
	return image_of(machine, mapping, process->pid, out);
}
