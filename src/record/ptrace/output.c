#include "record/ptrace/output.h"

#include "arch/arch.h"
#include "base/clock.h"
#include "perfdata/attr.h"
#include "record/describe.h"
#include "record/thread_state.h"

enum {
	MAX_FREQUENCY = 10000, /* a stop takes some tens of microseconds */
	/* Only the bytes in use are copied, so this can be nearly all that a record holds. */
	LARGEST_DUMP_SIZE = 60 << 10,
	MAPPINGS_SHARE = 20, /* reading them takes one part in this many of the time, or less */
};

static bool is_time_event(const struct perf_event_attr *attr)
{
	if (attr->type == PERF_TYPE_HARDWARE)
		return attr->config == PERF_COUNT_HW_CPU_CYCLES;
	return hl_attr_is_clock(attr);
}

static struct hl_error *check_request(const struct hl_sampler_setup *setup)
{
	const struct hl_sampling *sampling = setup->sampling;
	hl_vec_foreach (selected, &setup->selection->events) {
		if (!is_time_event(&selected->attr) || selected->attr.exclude_user)
			return hl_error_new(HL_UNSUPPORTED, "ptrace can sample only time, and not %s",
					    selected->name);
	}
	if (sampling->branch_filter || sampling->stacks.mode == HL_STACKS_LBR || sampling->kernel_only)
		return hl_error_new(HL_UNSUPPORTED, "ptrace sees neither branches nor the kernel");
	if (sampling->switch_events || sampling->all_cgroups ||
	    (sampling->extra_fields & ~(uint64_t)(PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD)))
		return hl_error_new(HL_UNSUPPORTED,
				    "ptrace sees no switches, cgroups, CPU numbers or data addresses");
	return NULL;
}

static uint64_t choose_interval(const struct hl_sampling *sampling)
{
	uint64_t frequency = sampling->frequency ? sampling->frequency : HL_DEFAULT_FREQUENCY;
	uint64_t interval = sampling->period ? sampling->period : HL_NS_PER_SECOND / frequency;
	return HL_MIN(HL_MAX(interval, HL_NS_PER_SECOND / MAX_FREQUENCY), HL_NS_PER_SECOND);
}

static struct perf_event_attr common_attr(const struct hl_sampling *sampling)
{
	struct perf_event_attr attr = {
		.size = sizeof attr,
		.type = PERF_TYPE_SOFTWARE,
		.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_PERIOD,
		.inherit = !sampling->no_inherit,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = hl_sampling_clock(sampling),
	};
	if (sampling->stacks.mode != HL_STACKS_NONE) {
		uint32_t usual_size = sampling->raw_stacks ? HL_DEFAULT_DUMP_SIZE : LARGEST_DUMP_SIZE;
		attr.sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr.exclude_callchain_kernel = attr.exclude_callchain_user = 1;
		attr.sample_regs_user = hl_arch_host()->unwind_regs;
		attr.sample_stack_user = sampling->stacks.dump_size ? sampling->stacks.dump_size : usual_size;
		attr.sample_stack_user = HL_MIN(attr.sample_stack_user, (uint32_t)LARGEST_DUMP_SIZE);
	}
	return attr;
}

static struct hl_error *add_event(struct hl_recording *recording, const struct perf_event_attr *attr,
				  const char *name, struct hl_event **out)
{
	HL_TRY(hl_recording_add_event(recording, attr, name, out));
	return hl_recording_add_id(recording, *out, recording->events.count);
}

struct hl_error *hl_output_init(struct hl_ptrace_output *output, const struct hl_sampler_setup *setup)
{
	*output =
		(struct hl_ptrace_output){ .setup = setup, .interval_ns = choose_interval(setup->sampling) };
	HL_TRY(check_request(setup));

	struct perf_event_attr attr = common_attr(setup->sampling);
	attr.config = PERF_COUNT_SW_CPU_CLOCK;
	attr.freq = attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = 1;
	attr.sample_freq = HL_NS_PER_SECOND / output->interval_ns;
	HL_TRY(add_event(setup->recording, &attr, "cpu-clock:u", &output->running));
	if (!setup->sampling->off_cpu)
		return NULL;

	attr = common_attr(setup->sampling);
	attr.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
	attr.sample_period = 1;
	HL_TRY(add_event(setup->recording, &attr, HL_WAITING_EVENT_NAME, &output->waiting));
	output->waiting->is_waiting = true;
	return NULL;
}

void hl_output_deinit(struct hl_ptrace_output *output)
{
	hl_out_deinit(&output->records);
	hl_out_deinit(&output->scratch);
}

struct hl_error *hl_output_flush(struct hl_ptrace_output *output)
{
	return hl_queue_push_built(output->setup->queue, &output->records);
}

static uint64_t record_time(const struct hl_ptrace_output *output)
{
	return hl_clock_ns(output->running->attr.clockid);
}

static struct hl_encoder encoder_for(struct hl_ptrace_output *output, const struct hl_event *event)
{
	return (struct hl_encoder){ &output->records, event, HL_HOST_BIG_ENDIAN };
}

struct hl_error *hl_output_process(struct hl_ptrace_output *output, pid_t pid)
{
	return hl_describe_process(&(struct hl_describer){ &output->records, output->running }, pid);
}

static struct hl_sample_id trailer_for(const struct hl_ptrace_output *output, pid_t pid, pid_t tid)
{
	return (struct hl_sample_id){ .pid = (uint32_t)pid,
				      .tid = (uint32_t)tid,
				      .time = record_time(output),
				      .id = output->running->ids.items[0] };
}

void hl_output_task(struct hl_ptrace_output *output, uint32_t type, pid_t pid, pid_t tid, pid_t parent)
{
	struct hl_encoder encoder = encoder_for(output, output->running);
	struct hl_sample_id trailer = trailer_for(output, pid, tid);
	struct hl_task_record task = { trailer.pid, (uint32_t)parent, trailer.tid, (uint32_t)parent,
				       trailer.time };
	hl_encode_task(&encoder, type, 0, &task, &trailer);
}

void hl_output_name(struct hl_ptrace_output *output, pid_t pid, pid_t tid, const char *name, bool is_exec)
{
	struct hl_describer describer = { &output->records, output->running, record_time(output) };
	hl_describe_name(&describer, pid, tid, name, is_exec);
}

static const struct hl_known_mapping *mapping_at(const struct hl_known_mappings *known, uint64_t address)
{
	size_t count = hl_count_at_most(known->sorted.items, known->sorted.count, start, address);
	return count && address < known->sorted.items[count - 1].end ? &known->sorted.items[count - 1] : NULL;
}

/* `output->scratch` holds a record for each present mapping, in address order. */
static struct hl_error *keep_new_mappings(struct hl_ptrace_output *output,
					  const struct hl_known_mappings *known,
					  struct hl_known_mappings *present)
{
	for (size_t offset = 0, size; offset < output->scratch.size; offset += size) {
		const char *bytes = output->scratch.data + offset;
		size = ((const struct perf_event_header *)bytes)->size;
		struct hl_record record;
		struct hl_mmap_record mmap;
		HL_TRY(hl_record_parse(output->setup->recording, bytes, size, &record));
		HL_TRY(hl_decode_mmap(&record, &mmap));
		struct hl_known_mapping mapping = { mmap.start, mmap.start + mmap.size, mmap.page_offset,
						    mmap.inode };
		HL_TRY_ALLOC(hl_vec_push(&present->sorted, mapping));
		const struct hl_known_mapping *old = mapping_at(known, mmap.start);
		if (!old || memcmp(old, &mapping, sizeof mapping) != 0)
			hl_out_bytes(&output->records, bytes, size);
	}
	return NULL;
}

struct hl_error *hl_output_mappings(struct hl_ptrace_output *output, pid_t pid, pid_t tid, struct hl_addr pc,
				    struct hl_known_mappings *known)
{
	struct hl_describer describer = { &output->scratch, output->running, record_time(output) };
	if (mapping_at(known, pc.v) && (!known->may_have_changed || describer.time < known->next_look))
		return NULL;
	uint64_t cpu_time = hl_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	output->scratch.size = 0;
	HL_TRY(hl_describe_mappings(&describer, pid, tid));

	struct hl_known_mappings present = { 0 };
	struct hl_error *error = keep_new_mappings(output, known, &present);
	present.next_look =
		describer.time + MAPPINGS_SHARE * (hl_clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_time);
	hl_vec_deinit(&known->sorted);
	*known = present;
	return error;
}

struct hl_error *hl_output_copy_stack(struct hl_ptrace_output *output, pid_t tid,
				      struct hl_thread_snapshot *snapshot)
{
	size_t size = output->running->attr.sample_stack_user;
	output->scratch.size = snapshot->stack.size = 0;
	char *room = hl_out_claim(&output->scratch, size);
	HL_TRY_ALLOC(room);
	hl_out_bytes(&snapshot->stack, room, hl_thread_read(tid, snapshot->regs.sp, room, size));
	return hl_out_flush(&snapshot->stack);
}

struct hl_error *hl_output_sample(struct hl_ptrace_output *output, const struct hl_event *event, pid_t pid,
				  pid_t tid, const struct hl_thread_snapshot *snapshot, uint64_t period)
{
	struct hl_encoder encoder = encoder_for(output, event);
	struct hl_sample sample = {
		.event = event,
		.misc = PERF_RECORD_MISC_USER,
		.id = event->ids.items[0],
		.pid = (uint32_t)pid,
		.tid = (uint32_t)tid,
		.time = record_time(output),
		.period = period,
		.ip = snapshot->regs.pc.v,
		.user_regs = { snapshot->regs.abi, event->attr.sample_regs_user, snapshot->regs.values },
		.stack = { (const uint8_t *)snapshot->stack.data, snapshot->stack.size },
	};
	HL_TRY(hl_encode_sample(&encoder, &sample));
	return hl_output_flush(output);
}
