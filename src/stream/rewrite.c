#include "stream/rewrite.h"

#include "perfdata/notes.h"
#include "process/catalog.h"
#include "stream/identify.h"

struct hl_rewrite {
	struct hl_rewrite_options options;
	const struct hl_recording *recording;
	size_t event_count;
	struct hl_writer *writer;
	struct hl_identifier identifier;
	bool has_offsets, drops_mappings;
	uint64_t sample_count;
};

static void replace_field(struct perf_event_attr *attr, uint64_t old_field, uint64_t new_field)
{
	if (attr->sample_type & old_field)
		attr->sample_type = (attr->sample_type & ~old_field) | new_field;
}

static void adapt_attr(void *context, struct perf_event_attr *attr)
{
	const struct hl_rewrite *rewrite = context;
	hl_attr_set_flag(attr, HL_ATTR_DEFER_CALLCHAIN, false);
	hl_attr_set_flag(attr, HL_ATTR_DEFER_OUTPUT, false);
	attr->branch_sample_type &= ~HL_SAMPLE_BRANCH_COUNTERS;

	/* Registers go with the stack bytes: a reader would use them on the chain a second time. */
	if (!rewrite->options.raw_stacks &&
	    (attr->sample_type & (HL_SAMPLE_ANY_CHAIN | PERF_SAMPLE_STACK_USER))) {
		if (attr->sample_type & PERF_SAMPLE_STACK_USER)
			attr->exclude_callchain_user = false;
		replace_field(attr, PERF_SAMPLE_STACK_USER, PERF_SAMPLE_CALLCHAIN);
		replace_field(attr, PERF_SAMPLE_REGS_USER, 0);
		attr->sample_regs_user = attr->sample_stack_user = 0;
	}
	if (rewrite->has_offsets) {
		replace_field(attr, PERF_SAMPLE_IP, HL_SAMPLE_BUILD_ID_OFFSET);
		replace_field(attr, PERF_SAMPLE_CALLCHAIN, HL_SAMPLE_CALLCHAIN_BUILD_ID_OFFSET);
	}
}

/* perf's conversion to offsets drops the kernel's mapping. Any that comes later replaces this one. */
static struct hl_error *restore_kernel_mapping(struct hl_rewrite *rewrite)
{
	struct hl_mmap_record everywhere = { .pid = UINT32_MAX,
					     .path = HL_KERNEL_NAME,
					     .cpu_mode = PERF_RECORD_MISC_KERNEL,
					     .is_executable = true };
	struct hl_encoder encoder = hl_writer_encoder(rewrite->writer, rewrite->recording->events.items[0]);
	hl_encode_mmap(&encoder, &everywhere, &(struct hl_sample_id){ 0 });
	return hl_writer_commit(rewrite->writer);
}

struct hl_error *hl_rewrite_create(struct hl_stream *stream, const struct hl_rewrite_options *options,
				   struct hl_rewrite **out)
{
	HL_OWNED(hl_rewrite) *rewrite = calloc(1, sizeof *rewrite);
	HL_TRY_ALLOC(rewrite);
	rewrite->options = *options;
	rewrite->recording = hl_stream_recording(stream);
	rewrite->event_count = rewrite->recording->events.count;
	rewrite->identifier = (struct hl_identifier){ stream, options->frames, options->add_build_ids };

	uint64_t fields = hl_recording_sample_fields(rewrite->recording);
	rewrite->has_offsets = options->build_id_offsets || (fields & HL_SAMPLE_OFFSET_FIELDS);
	/* Branches and stack bytes stay addresses, so any mapping may be needed for them. */
	rewrite->drops_mappings =
		options->build_id_offsets && !options->raw_stacks && !(fields & PERF_SAMPLE_BRANCH_STACK);

	struct hl_writer_options output = { options->fd, options->is_pipe, options->compression_level,
					    adapt_attr,	 rewrite,	   options->name };
	HL_TRY(hl_writer_create(rewrite->recording, &output, &rewrite->writer));
	if ((fields & HL_SAMPLE_OFFSET_FIELDS) && !options->build_id_offsets &&
	    !rewrite->recording->hotline_version)
		HL_TRY(restore_kernel_mapping(rewrite));
	*out = HL_TAKE(rewrite);
	return NULL;
}

void hl_rewrite_destroy(struct hl_rewrite *rewrite)
{
	if (!rewrite)
		return;
	hl_writer_destroy(rewrite->writer);
	hl_identifier_deinit(&rewrite->identifier);
	free(rewrite);
}

static void set_stack_end(struct hl_sample *sample, enum hl_stack_end end)
{
	sample->misc = (uint16_t)((sample->misc & ~HL_MISC_STACK_END_MASK) | end << HL_MISC_STACK_END_SHIFT);
}

/* A chain too long for a record loses its outer frames. */
static struct hl_error *encode_to_fit(struct hl_rewrite *rewrite, struct hl_sample *sample)
{
	enum { CUT_SHARE = 64 };
	struct hl_encoder encoder = hl_writer_encoder(rewrite->writer, sample->event);
	struct hl_error *error;
	while ((error = hl_encode_sample(&encoder, sample)) && sample->chain.count) {
		hl_error_destroy(error);
		sample->chain.count -= sample->chain.count / CUT_SHARE + 1;
		set_stack_end(sample, HL_STACK_CUT_TOO_DEEP);
	}
	return error;
}

static struct hl_error *write_sample(struct hl_rewrite *rewrite, const struct hl_item *item)
{
	const struct hl_rewrite_options *options = &rewrite->options;
	const struct hl_hit *hit = item->hit_count ? item->hits : NULL;
	struct hl_sample sample = *item->sample;
	if (hit && !options->raw_stacks)
		set_stack_end(&sample, hit->stack_end);
	else if (!rewrite->recording->hotline_version)
		set_stack_end(&sample, HL_STACK_UNCHECKED);

	if (sample.chain_is_deferred) {
		if (sample.chain.count &&
		    sample.chain.words[sample.chain.count - 1] == HL_CONTEXT_USER_DEFERRED)
			sample.chain.count--;
		set_stack_end(&sample, HL_STACK_CUT_NEVER_ARRIVED);
	}
	sample.chain_is_deferred = sample.ip_is_deferred = false;

	if (hit && options->build_id_offsets)
		HL_TRY(hl_identify_frames(&rewrite->identifier, hit, &sample));
	HL_TRY(encode_to_fit(rewrite, &sample));
	rewrite->sample_count++;
	hl_writer_saw_sample(rewrite->writer, sample.time);
	return hl_writer_commit(rewrite->writer);
}

/* The writer says for itself what the recording holds, and perf stops at a type that it does not know. */
static bool is_passed_on(const struct hl_record *record)
{
	switch (record->type) {
	case HL_RECORD_ID_INDEX:
	case HL_RECORD_THREAD_MAP:
	case HL_RECORD_CPU_MAP:
	case HL_RECORD_STAT_CONFIG:
	case HL_RECORD_STAT:
	case HL_RECORD_STAT_ROUND:
	case HL_RECORD_TIME_CONV:
	case HL_RECORD_FINISHED_INIT:
		return true;
	case HL_RECORD_EVENT_UPDATE:
		return !hl_record_is_note(record);
	default:
		return record->type >= PERF_RECORD_MMAP && record->type < HL_RECORD_CALLCHAIN_DEFERRED;
	}
}

struct hl_error *hl_rewrite_item(struct hl_rewrite *rewrite, const struct hl_item *item)
{
	const struct hl_record *record = item->record;
	if (rewrite->recording->events.count != rewrite->event_count)
		return hl_error_new(HL_UNSUPPORTED, "the input gains an event after its first records");
	if (item->sample)
		return write_sample(rewrite, item);
	bool is_needless = !is_passed_on(record);
	bool is_mapping = record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2;
	if (is_mapping && rewrite->drops_mappings)
		HL_TRY(hl_mapping_is_needless(&rewrite->identifier, record, &is_needless));
	else if (is_mapping && rewrite->options.add_build_ids)
		HL_TRY(hl_identify_mapping(&rewrite->identifier, record));
	return is_needless ? NULL : hl_writer_copy(rewrite->writer, record);
}

struct hl_writer *hl_rewrite_writer(struct hl_rewrite *rewrite)
{
	return rewrite->writer;
}

uint64_t hl_rewrite_sample_count(const struct hl_rewrite *rewrite)
{
	return rewrite->sample_count;
}
