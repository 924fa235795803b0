#include "import/builder.h"

#include "base/text.h"

void hl_builder_deinit(struct hl_builder *builder)
{
	hl_interner_deinit(&builder->strings);
	hl_interner_deinit(&builder->event_names);
	hl_interner_deinit(&builder->frame_keys);
	hl_vec_deinit(&builder->frames);
	hl_out_deinit(&builder->key);
}

struct hl_error *hl_builder_event(struct hl_builder *builder, const char *name, enum hl_imported_unit unit,
				  uint64_t sample_type, const struct hl_event **out)
{
	uint32_t index = hl_intern(&builder->event_names, name, strlen(name));
	HL_TRY_ALLOC(index != HL_NO_ID);
	if (index == builder->recording->events.count) {
		struct perf_event_attr attr = {
			.size = sizeof attr,
			.type = unit == HL_IMPORTED_RUNNING_NS ? PERF_TYPE_SOFTWARE : PERF_TYPE_RAW,
			.config = PERF_COUNT_SW_CPU_CLOCK,
			.sample_type =
				sample_type | PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN,
		};
		struct hl_event *event;
		HL_TRY(hl_recording_add_event(builder->recording, &attr, name, &event));
		event->is_waiting = unit == HL_IMPORTED_WAITING_NS;
	}
	*out = builder->recording->events.items[index];
	return NULL;
}

static void add_to_key(struct hl_out *key, const char *text)
{
	hl_out_str(key, text ? text : "");
	hl_out_char(key, '\0');
}

static void make_key(struct hl_out *key, const struct hl_imported_code *code)
{
	key->size = 0;
	hl_out_char(key, (char)code->is_kernel);
	hl_out_bytes(key, &code->build_id, 1 + code->build_id.size);
	add_to_key(key, code->path);
	for (size_t i = 0; i < code->functions.count; i++) {
		const struct hl_source_frame *function = &code->functions.items[i];
		add_to_key(key, function->function);
		add_to_key(key, function->file);
		hl_out_bytes(key, &function->line, sizeof function->line);
	}
}

static struct hl_error *add_frame(struct hl_builder *builder, const struct hl_imported_code *code)
{
	struct hl_image_spec spec = {
		.kind = HL_IMAGE_IMPORTED,
		.path = code->path ? code->path : HL_IMPORT_UNKNOWN,
		.build_id = code->build_id,
	};
	struct hl_frame frame = { .cpu_mode =
					  code->is_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER };
	HL_TRY(hl_images_get(builder->options.images, &spec, &frame.image));
	HL_TRY(hl_image_import(frame.image, code->functions, &frame.offset));
	hl_frame_id id = hl_frames_intern(builder->options.frames, &frame);
	HL_TRY_ALLOC(id != HL_NO_ID && hl_vec_push(&builder->frames, id));
	return NULL;
}

struct hl_error *hl_builder_frame(struct hl_builder *builder, const struct hl_imported_code *code,
				  hl_frame_id *out)
{
	make_key(&builder->key, code);
	HL_TRY(hl_out_flush(&builder->key));
	uint32_t key = hl_intern(&builder->frame_keys, builder->key.data, builder->key.size);
	HL_TRY_ALLOC(key != HL_NO_ID);
	if (key == builder->frames.count)
		HL_TRY(add_frame(builder, code));
	*out = builder->frames.items[key];
	return NULL;
}

static struct hl_error *find_leaf(struct hl_builder *builder, struct hl_stack stack, hl_frame_id *out)
{
	if (stack.depth) {
		*out = stack.frames[0];
		return NULL;
	}
	struct hl_source_frame nameless = { 0 };
	return hl_builder_frame(builder, &(struct hl_imported_code){ .functions = { &nameless, 1 } }, out);
}

struct hl_error *hl_builder_emit(struct hl_builder *builder, const struct hl_imported_sample *imported)
{
	const struct hl_stream_options *options = &builder->options;
	struct hl_sample sample = {
		.event = imported->event,
		.pid = imported->pid,
		.tid = imported->tid,
		.cpu = imported->cpu,
		.time = imported->time,
		.period = imported->period,
	};
	struct hl_hit hit = {
		.sample = &sample,
		.event = imported->event,
		.period = imported->period,
		.repeats = imported->count ? imported->count - 1 : 0,
		.comm = hl_intern_string(&builder->strings,
					 imported->comm ? imported->comm : HL_IMPORT_UNKNOWN),
		.stack = imported->stack,
	};
	HL_TRY_ALLOC(hit.comm);
	HL_TRY(find_leaf(builder, imported->stack, &hit.leaf));
	sample.misc = hl_frames_get(options->frames, hit.leaf).cpu_mode;
	if (options->skip_stacks || imported->has_no_chain)
		hit.stack.depth = 0;
	else if (options->max_stack)
		hit.stack.depth = HL_MIN(hit.stack.depth, options->max_stack);
	builder->hit_count++;
	return builder->sink.hit(builder->sink.context, &hit);
}
