#include "view/script/script.h"

#include <inttypes.h>

#include "base/text.h"
#include "view/script/branches.h"
#include "view/script/frame_text.h"
#include "view/script/heading.h"
#include "view/script/memory.h"
#include "view/text/record_text.h"
#include "view/text/tracepoint.h"

enum {
	NUMBER_WIDTH = 16,
	PERIOD_WIDTH = 10,
	FRAME_FIELDS = HL_FIELD_SYMBOL | HL_FIELD_SYMBOL_OFFSET | HL_FIELD_DSO | HL_FIELD_SOURCE_LINE,
	BRANCH_FIELDS = HL_FIELD_BRANCHES | HL_FIELD_BRANCH_SYMBOLS | HL_FIELD_BRANCH_OFFSETS,
};

/* How one event's samples are printed. */
struct layout {
	unsigned fields;
	bool has_chain;
	struct hl_out label; /* its name, lined up with the others' */
	struct hl_frame_texts *frames, *unwound_frames;
};

struct hl_script {
	const struct hl_script_options *options;
	struct hl_stream *stream;
	const struct hl_recording *recording;
	struct hl_names *names;
	struct hl_out *out;

	HL_VEC(struct layout) layouts; /* by event */
	HL_VEC(struct hl_frame_texts *) frame_texts;
	struct hl_heading_writer headings;
	struct hl_tracepoints *tracepoints;
	int data_source_width;
	uint64_t latest_period; /* timers give every sample the same */
	struct hl_out period_text;
};

static void forget_layouts(struct hl_script *script)
{
	hl_vec_foreach (layout, &script->layouts)
		hl_out_deinit(&layout->label);
	hl_vec_deinit(&script->layouts);
}

void hl_script_destroy(struct hl_script *script)
{
	if (!script)
		return;
	forget_layouts(script);
	hl_vec_foreach (texts, &script->frame_texts) {
		hl_frame_texts_deinit(*texts);
		free(*texts);
	}
	hl_vec_deinit(&script->frame_texts);
	hl_heading_writer_deinit(&script->headings);
	hl_out_deinit(&script->period_text);
	hl_tracepoints_destroy(script->tracepoints);
	free(script);
}

/* Events that print frames alike share the text. NULL if memory runs out. */
static struct hl_frame_texts *frame_texts_for(struct hl_script *script, unsigned fields,
					      enum hl_frame_form form)
{
	fields &= FRAME_FIELDS;
	hl_vec_foreach (texts, &script->frame_texts) {
		if ((*texts)->fields == fields && (*texts)->form == form)
			return *texts;
	}
	HL_AUTO_FREE struct hl_frame_texts *texts = malloc(sizeof *texts);
	if (!texts || !hl_vec_push(&script->frame_texts, texts))
		return NULL;
	*texts = (struct hl_frame_texts){ script->names, fields, script->options->full_source_paths, form };
	return HL_TAKE(texts);
}

static struct hl_error *lay_out_event(struct hl_script *script, const struct hl_event *event, int name_width,
				      struct layout *layout)
{
	const struct perf_event_attr *attr = &event->attr;
	HL_TRY(hl_fields_of_event(&script->options->fields, event, &layout->fields));
	if ((layout->fields & HL_FIELD_TIME_OF_DAY) && !script->recording->clock.wall_ns)
		return hl_error_new(
			HL_UNSUPPORTED,
			"the field 'tod' needs a recording that gives the time of day; record with -k");
	layout->has_chain = !script->options->hide_chains && (layout->fields & HL_FIELD_IP) &&
			    (attr->sample_type & HL_SAMPLE_ANY_CHAIN);
	enum hl_frame_form form = layout->has_chain ? HL_FRAME_IN_CHAIN : HL_FRAME_ON_SAMPLE_LINE;
	HL_TRY_ALLOC(layout->frames = frame_texts_for(script, layout->fields, form));
	HL_TRY_ALLOC(layout->unwound_frames = frame_texts_for(script, layout->fields, HL_FRAME_UNWOUND));
	hl_out_text_padded(&layout->label, event->name, name_width);
	hl_out_str(&layout->label, ": ");
	return hl_out_flush(&layout->label);
}

static struct hl_error *lay_out_events(struct hl_script *script)
{
	size_t name_width = 0;
	hl_vec_foreach (event, &script->recording->events)
		name_width = HL_MAX(name_width, hl_text_size((*event)->name));
	forget_layouts(script);
	HL_TRY_ALLOC(hl_vec_resize(&script->layouts, script->recording->events.count));
	hl_vec_foreach (event, &script->recording->events)
		HL_TRY(lay_out_event(script, *event, (int)name_width,
				     &script->layouts.items[(*event)->index]));
	return NULL;
}

struct hl_error *hl_script_create(const struct hl_script_options *options, struct hl_stream *stream,
				  struct hl_names *names, struct hl_out *out, struct hl_script **result)
{
	HL_OWNED(hl_script) *script = malloc(sizeof *script);
	HL_TRY_ALLOC(script);
	const struct hl_recording *recording = hl_stream_recording(stream);
	*script = (struct hl_script){ options, stream, recording,
				      names,   out,    .headings = { options, recording } };
	HL_TRY(hl_tracepoints_create(stream, hl_names_frames(names), options->notifier,
				     &script->tracepoints));
	HL_TRY(lay_out_events(script));
	*result = HL_TAKE(script);
	return NULL;
}

bool hl_script_names_every_leaf(const struct hl_script *script)
{
	hl_vec_foreach (layout, &script->layouts) {
		if (!(layout->fields & HL_FIELD_IP) || !(layout->fields & HL_FIELD_SYMBOL))
			return false;
	}
	return true;
}

static inline struct hl_error *layout_of(struct hl_script *script, const struct hl_event *event,
					 const struct layout **out)
{
	/* A pipe can add an event at any time. */
	if (HL_UNLIKELY(event->index >= script->layouts.count))
		HL_TRY(lay_out_events(script));
	*out = &script->layouts.items[event->index];
	return NULL;
}

static struct hl_error *write_chain(struct hl_script *script, struct hl_frame_texts *texts,
				    struct hl_stack stack)
{
	hl_out_char(script->out, '\n');
	for (uint32_t i = 0; i < stack.depth; i++)
		HL_TRY(hl_frame_texts_write(texts, stack.frames[i], script->out));
	return NULL;
}

static struct hl_error *write_location(struct hl_script *script, const struct layout *layout,
				       const struct hl_hit *hit)
{
	if (layout->has_chain)
		return write_chain(script, hit->was_unwound ? layout->unwound_frames : layout->frames,
				   hit->recorded_stack);
	hl_out_char(script->out, ' ');
	hl_out_hex(script->out, hit->sample->ip, NUMBER_WIDTH);
	return hl_frame_texts_write_sampled(layout->frames, hit, script->out);
}

/* Only a page fault's address is known to lie in a mapping, and so can have a name. */
static struct hl_error *write_data_address(struct hl_script *script, unsigned fields,
					   const struct hl_sample *sample)
{
	const struct perf_event_attr *attr = &sample->event->attr;
	hl_out_hex(script->out, sample->addr, NUMBER_WIDTH);
	bool is_fault = attr->config == PERF_COUNT_SW_PAGE_FAULTS ||
			attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
			attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ;
	if (attr->type != PERF_TYPE_SOFTWARE || !is_fault)
		return NULL;
	hl_frame_id frame =
		hl_stream_frame(script->stream, sample, sample->misc & PERF_RECORD_MISC_CPUMODE_MASK,
				(struct hl_addr){ sample->addr });
	struct hl_frame_texts *texts =
		frame_texts_for(script, fields & ~(unsigned)HL_FIELD_SOURCE_LINE, HL_FRAME_ON_SAMPLE_LINE);
	HL_TRY_ALLOC(frame != HL_NO_ID && texts);
	return hl_frame_texts_write(texts, frame, script->out);
}

static void write_registers(struct hl_script *script, const struct hl_sample_regs *regs)
{
	if (!regs->abi)
		return;
	const struct hl_arch *arch =
		script->recording->arch ? hl_arch_by_name(script->recording->arch) : NULL;
	hl_out_printf(script->out, " ABI:%" PRIu64 " ", regs->abi);
	const uint64_t *value = regs->values;
	for (uint64_t left = regs->mask; left; left &= left - 1) {
		const char *name = arch ? hl_arch_perf_reg_name(arch, (unsigned)__builtin_ctzll(left)) : NULL;
		hl_out_printf(script->out, "%5s:0x%" PRIx64 " ", name ? name : "unknown", *value++);
	}
}

static struct hl_error *write_before_location(struct hl_script *script, unsigned fields,
					      const struct hl_sample *sample)
{
	bool is_split = sample->event->attr.sample_type & PERF_SAMPLE_WEIGHT_STRUCT;
	if (fields & HL_FIELD_TRACE)
		HL_TRY(hl_tracepoints_print(script->tracepoints, sample, script->out));
	if (fields & HL_FIELD_ADDR)
		HL_TRY(write_data_address(script, fields, sample));
	if (fields & HL_FIELD_DATA_SOURCE)
		hl_script_write_data_source(script->out, sample->data_source, &script->data_source_width);
	if (fields & HL_FIELD_WEIGHT)
		hl_out_unsigned(script->out, is_split ? (uint32_t)sample->weight : sample->weight,
				NUMBER_WIDTH);
	if (fields & HL_FIELD_LATENCY)
		hl_out_unsigned(script->out, (uint16_t)(sample->weight >> 32), NUMBER_WIDTH);
	return NULL;
}

static struct hl_error *write_after_location(struct hl_script *script, unsigned fields,
					     const struct hl_sample *sample)
{
	if (fields & HL_FIELD_INTERRUPT_REGS)
		write_registers(script, &sample->interrupt_regs);
	if (fields & HL_FIELD_USER_REGS)
		write_registers(script, &sample->user_regs);
	if (fields & BRANCH_FIELDS)
		HL_TRY(hl_script_write_branches(script->out, script->stream, script->names, sample, fields));
	if (fields & HL_FIELD_PHYSICAL_ADDR)
		hl_out_hex(script->out, sample->physical_address, NUMBER_WIDTH);
	if (fields & HL_FIELD_DATA_PAGE_SIZE)
		hl_script_write_page_size(script->out, sample->data_page_size);
	if (fields & HL_FIELD_CODE_PAGE_SIZE)
		hl_script_write_page_size(script->out, sample->code_page_size);
	return NULL;
}

static void write_period(struct hl_script *script, uint64_t period)
{
	struct hl_out *text = &script->period_text;
	if (period != script->latest_period || !text->size) {
		script->latest_period = period;
		text->size = 0;
		hl_out_unsigned(text, period, PERIOD_WIDTH);
		hl_out_char(text, ' ');
	}
	hl_out_append(script->out, text);
}

struct hl_error *hl_script_write_hit(struct hl_script *script, const struct hl_hit *hit)
{
	const struct hl_sample *sample = hit->sample;
	const struct layout *layout;
	HL_TRY(layout_of(script, hit->event, &layout));
	unsigned fields = layout->fields;
	if (!fields)
		return NULL;

	struct hl_heading heading = { hit->comm,    sample->pid,	sample->tid, sample->cpu,
				      sample->time, PERF_RECORD_SAMPLE, sample->misc };
	hl_heading_write(&script->headings, &heading, fields, layout->has_chain, script->out);
	if (fields & HL_FIELD_PERIOD)
		write_period(script, hit->period);
	if (fields & HL_FIELD_EVENT)
		hl_out_append(script->out, &layout->label);
	HL_TRY(write_before_location(script, fields, sample));
	if (fields & HL_FIELD_IP)
		HL_TRY(write_location(script, layout, hit));
	HL_TRY(write_after_location(script, fields, sample));
	hl_out_char(script->out, '\n');
	return NULL;
}

static bool is_wanted(const struct hl_script_records *wanted, uint32_t type)
{
	switch (type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return wanted->mappings;
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return wanted->tasks;
	case PERF_RECORD_LOST:
		return wanted->losses;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return wanted->switches;
	case PERF_RECORD_CGROUP:
		return wanted->cgroups;
	case HL_RECORD_FINISHED_ROUND:
		return wanted->rounds;
	default:
		/* A deferred chain comes this far only if it was kept apart from its samples. */
		return type == HL_RECORD_CALLCHAIN_DEFERRED;
	}
}

/* The name is that of the thread which the record is about, and the numbers are of the one that caused it. */
static struct hl_error *heading_of(struct hl_script *script, const struct hl_record *record,
				   struct hl_heading *out)
{
	struct hl_sample_id id;
	hl_decode_sample_id(record, &id);
	*out = (struct hl_heading){ NULL, id.pid, id.tid, id.cpu, id.time, record->type, record->misc };
	uint32_t pid = id.pid;
	uint32_t tid = id.tid;
	if (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT) {
		struct hl_task_record task;
		HL_TRY(hl_decode_task(record, &task));
		pid = task.pid;
		tid = task.tid;
		out->time = id.time ? id.time : task.time;
	} else if (record->type == PERF_RECORD_COMM) {
		struct hl_comm_record comm;
		HL_TRY(hl_decode_comm(record, &comm));
		pid = comm.pid;
		tid = comm.tid;
	} else if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2) {
		struct hl_mmap_record mmap;
		HL_TRY(hl_decode_mmap(record, &mmap));
		pid = mmap.pid;
		tid = mmap.tid;
	}
	if (!record->event->attr.sample_id_all) {
		out->pid = pid;
		out->tid = tid;
		out->cpu = 0;
	}
	HL_TRY_ALLOC(out->comm = hl_stream_comm(script->stream, pid, tid));
	return NULL;
}

static struct hl_error *write_deferred_chain(struct hl_script *script, const struct hl_record *record,
					     unsigned fields)
{
	struct hl_frame_texts *texts = frame_texts_for(script, fields, HL_FRAME_IN_CHAIN);
	uint64_t cookie;
	struct hl_stack stack;
	HL_TRY_ALLOC(texts);
	HL_TRY(hl_stream_deferred_stack(script->stream, record, &cookie, &stack));
	hl_out_printf(script->out, "DEFERRED CALLCHAIN [cookie: %" PRIx64 "]", cookie);
	if ((fields & HL_FIELD_IP) && !script->options->hide_chains)
		HL_TRY(write_chain(script, texts, stack));
	return NULL;
}

struct hl_error *hl_script_write_record(struct hl_script *script, const struct hl_record *record)
{
	if (!is_wanted(&script->options->records, record->type))
		return NULL;
	bool is_chain = record->type == HL_RECORD_CALLCHAIN_DEFERRED;
	const struct layout *layout = NULL;
	if (record->type < HL_RECORD_FIRST_TOOL_TYPE) {
		struct hl_heading heading;
		HL_TRY(layout_of(script, record->event, &layout));
		HL_TRY(heading_of(script, record, &heading));
		hl_heading_write(&script->headings, &heading, layout->fields, layout->has_chain || is_chain,
				 script->out);
	}
	HL_TRY(is_chain ? write_deferred_chain(script, record, layout->fields)
			: hl_print_record_text(record, script->out));
	hl_out_char(script->out, '\n');
	return NULL;
}
