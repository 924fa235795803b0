/* One JSON object on each line, for a database to load. docs/exports.md lists the fields. */
#include <inttypes.h>

#include "view/export/formats.h"
#include "view/export/snippets.h"
#include "view/json_stream.h"

struct rows {
	const struct hl_export *export;
	struct hl_snippets frames;
	struct hl_site_path path;
};

static void rows_deinit(struct rows *rows)
{
	hl_snippets_deinit(&rows->frames);
	hl_vec_deinit(&rows->path.sites);
}

static void write_text(struct hl_out *out, const char *key, const char *text)
{
	hl_out_str(out, key);
	hl_out_json(out, text);
}

static void write_number(struct hl_out *out, const char *key, uint64_t value, bool is_known)
{
	hl_out_str(out, key);
	if (is_known)
		hl_out_unsigned(out, value, 0);
	else
		hl_out_str(out, "null");
}

static void write_frame(const struct hl_export *export, uint32_t index, struct hl_out *out)
{
	const struct hl_label_site *site = &export->tree.sites.items[index];
	const struct hl_label *label = &export->tree.labels.items[site->label];
	if (!label->function)
		return;
	struct hl_frame frame = hl_frames_get(hl_names_frames(export->tree.names), site->frame);
	const struct hl_image_info *image = frame.image ? hl_image_info(frame.image) : NULL;
	write_text(out, "{\"function\":", label->name);
	write_text(out, ",\"dso\":", label->function->dso);
	write_text(out, ",\"build_id\":",
		   image && image->build_id.size ? hl_build_id_format(&image->build_id).text : NULL);
	/* As text, since many readers of JSON round numbers as large as the kernel's addresses. */
	if (image && image->kind == HL_IMAGE_IMPORTED)
		hl_out_str(out, ",\"offset\":null");
	else
		hl_out_printf(out, ",\"offset\":\"0x%" PRIx64 "\"", frame.offset.v);
	write_text(out, ",\"file\":", site->file);
	write_number(out, ",\"line\":", site->line, site->line);
	hl_out_str(out, label->kind == HL_LABEL_INLINED ? ",\"inlined\":true}" : ",\"inlined\":false}");
}

static struct hl_error *write_row(struct rows *rows, const struct hl_moment *moment, struct hl_out *out)
{
	const struct hl_export_stack *stack = &rows->export->stacks.items[moment->tally];
	const struct hl_tally *tally = stack->tally;
	write_text(out, "{\"event\":", stack->event->name);
	write_text(out,
		   ",\"host\":", tally->origin->host && *tally->origin->host ? tally->origin->host : NULL);
	write_text(out, ",\"comm\":", tally->origin->comm);
	write_number(out, ",\"pid\":", tally->origin->pid, tally->origin->pid != UINT32_MAX);
	write_number(out, ",\"tid\":", tally->origin->tid, tally->origin->tid != UINT32_MAX);
	write_number(out, ",\"cpu\":", moment->cpu, moment->cpu != UINT32_MAX);
	write_number(out, ",\"time\":", moment->time, stack->event->attr.sample_type & PERF_SAMPLE_TIME);
	write_number(out, ",\"samples\":", moment->samples, true);
	write_number(out, ",\"period\":", moment->period, true);
	write_text(out, ",\"stack_end\":", hl_stack_end_describe(tally->origin->stack_end));
	hl_out_str(out, ",\"stack\":[");
	HL_TRY(hl_stack_tree_path(&rows->export->tree, stack->node, &rows->path));
	for (size_t i = 0; i < rows->path.sites.count; i++) {
		hl_out_comma(out, i);
		hl_out_snippet(out, &rows->frames, rows->path.sites.items[i]);
	}
	hl_out_str(out, "]}\n");
	return NULL;
}

struct hl_error *hl_write_jsonl(const struct hl_export *export, struct hl_out *out)
{
	HL_CLEANUP(rows_deinit) struct rows rows = { .export = export };
	HL_TRY(hl_snippets_make(&rows.frames, export, export->tree.sites.count, write_frame));
	HL_AUTO_VEC HL_VEC(bool) is_written = { 0 };
	HL_TRY_ALLOC(hl_vec_resize(&is_written, export->stacks.count));
	for (size_t i = 0; i < export->timeline.moments.count && !out->os_error; i++) {
		struct hl_moment moment = export->timeline.moments.items[i];
		if (export->options.per_stack) {
			if (is_written.items[moment.tally])
				continue;
			is_written.items[moment.tally] = true;
			struct hl_weight weight = export->stacks.items[moment.tally].weight;
			moment = (struct hl_moment){ moment.time, weight.period, weight.samples, moment.tally,
						     UINT32_MAX };
		}
		HL_TRY(write_row(&rows, &moment, out));
	}
	return NULL;
}
