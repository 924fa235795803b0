/* The text of `perf script`: a line for each sample, then one for each frame, innermost first. Blank lines
 * mean nothing here, so a sample ends where the next begins. */
#include "base/text.h"
#include "import/formats.h"
#include "import/script_line.h"
#include "perfdata/attr.h"

struct script {
	struct hl_builder *builder;
	struct hl_imported_sample sample; /* has no event between samples */
	HL_VEC(hl_frame_id) stack;
	/* The frame that is being read. Inlined functions come before the one that holds them, and have its
	 * address. A line of source may yet say that the last one is inlined. */
	HL_VEC(struct hl_source_frame) functions;
	uint64_t address;
	const char *binary;
	bool ends_inlined;
};

static void script_deinit(struct script *script)
{
	hl_vec_deinit(&script->stack);
	hl_vec_deinit(&script->functions);
}

static bool is_kernel_code(uint64_t address, const char *binary)
{
	if (!binary)
		return address >> 48 == 0xffff;
	return address >> 48 == 0xffff || hl_starts_with(binary, "[kernel") || hl_ends_with(binary, ".ko") ||
	       hl_starts_with(hl_base_name(binary), "vmlinux");
}

static struct hl_error *close_frame(struct script *script)
{
	if (!script->functions.count)
		return NULL;
	struct hl_imported_code code = {
		.path = script->binary,
		.is_kernel = is_kernel_code(script->address, script->binary),
		.functions = { script->functions.items, script->functions.count },
	};
	hl_frame_id frame;
	HL_TRY(hl_builder_frame(script->builder, &code, &frame));
	HL_TRY_ALLOC(hl_vec_push(&script->stack, frame));
	script->functions.count = 0;
	return NULL;
}

/* A copy that outlives the line. */
static struct hl_error *keep(struct script *script, const char *text, const char **out)
{
	*out = text ? hl_intern_string(&script->builder->strings, text) : NULL;
	HL_TRY_ALLOC(*out || !text);
	return NULL;
}

static struct hl_error *add_frame(struct script *script, const struct hl_script_frame *frame)
{
	/* perf sometimes marks the outermost function as inlined too, and then never names the binary. */
	if (!script->ends_inlined || frame->address != script->address)
		HL_TRY(close_frame(script));
	script->address = frame->address;
	script->ends_inlined = frame->is_inlined;
	HL_TRY(keep(script, frame->binary, &script->binary));
	struct hl_source_frame function = { 0 };
	HL_TRY(keep(script, frame->function, &function.function));
	HL_TRY_ALLOC(hl_vec_push(&script->functions, function));
	return NULL;
}

static struct hl_error *add_source(struct script *script, const struct hl_script_source *source)
{
	struct hl_source_frame *function = &hl_vec_last(&script->functions);
	script->ends_inlined |= source->is_inlined;
	function->line = source->line;
	return keep(script, source->file, &function->file);
}

static struct hl_error *end_sample(struct script *script)
{
	if (!script->sample.event)
		return NULL;
	HL_TRY(close_frame(script));
	script->sample.stack = (struct hl_stack){ script->stack.items, (uint32_t)script->stack.count };
	HL_TRY(hl_builder_emit(script->builder, &script->sample));
	script->sample.event = NULL;
	script->stack.count = 0;
	return NULL;
}

static enum hl_imported_unit unit_of(const char *event)
{
	if (hl_starts_with(event, "cpu-clock") || hl_starts_with(event, "task-clock"))
		return HL_IMPORTED_RUNNING_NS;
	return hl_equal(event, HL_WAITING_EVENT_NAME) ? HL_IMPORTED_WAITING_NS : HL_IMPORTED_COUNT;
}

static struct hl_error *begin_sample(struct script *script, const struct hl_script_head *head)
{
	if (hl_starts_with(head->rest, "PERF_RECORD_") ||
	    (head->event && hl_starts_with(head->event, "PERF_RECORD_")))
		return NULL;
	script->sample = (struct hl_imported_sample){
		.comm = hl_intern_string(&script->builder->strings, head->comm),
		.pid = head->pid,
		.tid = head->tid,
		.cpu = head->cpu,
		.time = head->time,
		.period = head->period,
		.has_no_chain = true,
	};
	HL_TRY_ALLOC(script->sample.comm);
	const char *name = head->event ? head->event : "samples";
	enum hl_imported_unit unit =
		head->sample_type & PERF_SAMPLE_PERIOD ? unit_of(name) : HL_IMPORTED_COUNT;
	HL_TRY(hl_builder_event(script->builder, name, unit, head->sample_type, &script->sample.event));
	struct hl_script_frame frame;
	return hl_script_parse_frame(head->rest, &frame) ? add_frame(script, &frame) : NULL;
}

static struct hl_error *read_line(struct script *script, struct hl_import_input *input, char *line)
{
	struct hl_script_head head;
	struct hl_script_frame frame;
	struct hl_script_source source;
	bool is_indented = strspn(line, HL_BLANKS) > 0;
	if (*line == '#') {
		static const char host_prefix[] = "# hostname : ";
		struct hl_recording *recording = script->builder->recording;
		if (hl_starts_with(line, host_prefix) && !recording->hostname)
			HL_TRY_ALLOC(recording->hostname =
					     hl_arena_strdup(&recording->arena, line + strlen(host_prefix)));
	} else if (hl_script_parse_head(line, &head)) {
		HL_TRY(end_sample(script));
		HL_TRY(begin_sample(script, &head));
	} else if (is_indented && script->sample.event && hl_script_parse_frame(line, &frame)) {
		/* What looked like a frame on the sample's own line was some other field. */
		if (script->sample.has_no_chain)
			script->stack.count = script->functions.count = 0;
		script->sample.has_no_chain = false;
		HL_TRY(add_frame(script, &frame));
	} else if (is_indented && script->functions.count && hl_script_parse_source(line, &source)) {
		HL_TRY(add_source(script, &source));
	} else {
		/* The frames that follow a damaged head must not join the sample before it. */
		if (!is_indented)
			HL_TRY(end_sample(script));
		hl_import_input_reject(input, script->sample.event
						      ? "a frame, as in \"4005b1 main (/bin/app)\""
						      : "a sample, as in \"app 12 3.456: cycles:\"");
	}
	return NULL;
}

struct hl_error *hl_import_script(struct hl_import_input *input, struct hl_builder *builder)
{
	HL_CLEANUP(script_deinit) struct script script = { .builder = builder };
	for (;;) {
		char *line;
		HL_TRY(hl_import_input_line(input, &line));
		if (!line)
			return end_sample(&script);
		HL_TRY(read_line(&script, input, line));
	}
}
