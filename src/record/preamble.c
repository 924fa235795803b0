#include "record/preamble.h"

#include "process/machine.h"
#include "record/describe.h"

struct space_describer {
	const struct hl_describer *describer;
	uint32_t pid; /* an inherited mapping's record still names the parent */
};

static void describe_part(void *context, const struct hl_mapping *part)
{
	const struct space_describer *space = context;
	struct hl_mmap_record record = part->record;
	if (part->kind == HL_IMAGE_KSYMBOL) {
		struct hl_ksymbol_record symbol = { record.start, (uint32_t)record.size,
						    PERF_RECORD_KSYMBOL_TYPE_BPF };
		struct hl_bytes fields = { (const uint8_t *)&symbol,
					   offsetof(struct hl_ksymbol_record, name) };
		hl_describe_named(space->describer, PERF_RECORD_KSYMBOL, fields, record.path);
		return;
	}
	record.pid = record.tid = space->pid;
	hl_describe_mapping(space->describer, &record);
}

static struct hl_error *describe_machine(const struct hl_describer *describer,
					 const struct hl_machine *machine)
{
	if (machine->host.text.record.path)
		hl_describe_mapping(describer, &machine->host.text.record);
	hl_space_each(machine->host.modules, describe_part,
		      &(struct space_describer){ describer, UINT32_MAX });
	hl_map_foreach (cgroup, &machine->cgroups)
		hl_describe_named(describer, PERF_RECORD_CGROUP,
				  (struct hl_bytes){ (const uint8_t *)&cgroup->key, sizeof cgroup->key },
				  cgroup->value);

	HL_AUTO_MAP HL_MAP(bool) described = { 0 };
	hl_map_foreach (entry, &machine->tasks.threads) {
		const struct hl_thread *thread = entry->value;
		if (!thread || thread->exit_number || !thread->process)
			continue;
		uint32_t pid = thread->process->pid;
		if (thread->comm && !thread->first_comm)
			hl_describe_name(describer, (pid_t)pid, (pid_t)thread->tid, thread->comm, false);
		if (hl_map_find(&described, pid))
			continue;
		HL_TRY_ALLOC(hl_map_insert(&described, pid));
		hl_space_each(thread->process->space, describe_part,
			      &(struct space_describer){ describer, pid });
	}
	return hl_out_flush(describer->out);
}

struct hl_error *hl_write_preamble(struct hl_stream *stream, struct hl_rewrite *rewrite)
{
	const struct hl_recording *recording = hl_stream_recording(stream);
	HL_AUTO_OUT struct hl_out records = { 0 };
	HL_TRY(describe_machine(&(struct hl_describer){ &records, recording->events.items[0] },
				hl_stream_machine(stream)));
	for (size_t offset = 0; offset < records.size;) {
		const struct perf_event_header *header = (const void *)(records.data + offset);
		struct hl_record record;
		HL_TRY(hl_record_parse(recording, header, header->size, &record));
		HL_TRY(hl_rewrite_item(rewrite, &(struct hl_item){ .record = &record }));
		offset += header->size;
	}
	return NULL;
}
