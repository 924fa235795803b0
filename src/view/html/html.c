/* The HTML page: a fixed template around one JSON object, whose shape page/data.js describes. */
#include <inttypes.h>

#include "base/clock.h"
#include "view/export/formats.h"
#include "view/export/subset.h"
#include "view/html/palette.h"
#include "view/html/sources.h"
#include "view/html/template.h"
#include "view/json_stream.h"
#include "view/text/diff.h"

/* Writes what `text` holds as a JSON string, and empties it. */
static struct hl_error *write_built_text(struct hl_out *text, struct hl_out *out)
{
	HL_TRY_ALLOC(hl_out_string(text));
	hl_out_json(out, text->data);
	text->size = 0;
	return NULL;
}

static void write_trust_detail(const char *prefix, const char *text, uint64_t samples, struct hl_out *out)
{
	if (samples)
		hl_out_printf(out, ",[\"%s%s\",%" PRIu64 "]", prefix, text, samples);
}

static struct hl_error *write_trust(const struct hl_trust *trust, struct hl_out *out)
{
	HL_AUTO_OUT struct hl_out summary = { 0 };
	hl_trust_describe(trust, &summary);
	hl_out_str(out, "{\"summary\":");
	HL_TRY(write_built_text(&summary, out));
	hl_out_printf(out, ",\"details\":[[\"in all\",%" PRIu64 "]", trust->samples);
	write_trust_detail("", "in a function without a name", trust->samples - trust->named, out);
	write_trust_detail("", "named from a file that could not be checked", trust->unverified, out);
	write_trust_detail("", "at an address that other code had too", trust->ambiguous, out);
	for (enum hl_stack_end end = 0; end < HL_STACK_END_COUNT; end++)
		write_trust_detail(hl_stack_is_cut(end) ? "stack cut: " : "stack ",
				   hl_stack_end_describe(end), trust->stacks[end], out);
	write_trust_detail("", "more were lost", trust->lost, out);
	hl_out_str(out, "]}");
	return NULL;
}

static void write_measure(const struct hl_export_measure *measure, struct hl_out *out)
{
	hl_out_str(out, "{\"name\":");
	hl_out_json(out, measure->name);
	hl_out_printf(out, ",\"unit\":\"%s\",\"scale\":%.17g}", hl_unit_name(measure->unit), measure->scale);
}

static void write_library(const struct hl_library *library, struct hl_out *out)
{
	hl_out_str(out, "{\"name\":");
	hl_out_json(out, library->name);
	hl_out_printf(out, ",\"hue\":%u}", library->hue);
}

static void write_label(const struct hl_export *export, const struct hl_palette *palette,
			const struct hl_label *label, struct hl_out *out)
{
	hl_out_str(out, "{\"name\":");
	hl_out_json(out, label->name);
	hl_out_printf(out, ",\"library\":%d,\"kind\":\"%s\"", (int)hl_palette_library(palette, label),
		      hl_label_kind_name(label->kind));
	if (export->diff && label->function) {
		hl_out_str(out, ",\"changes\":{");
		hl_diff_write_changes(hl_diff_find(export->diff, label->name), out);
		hl_out_char(out, '}');
	}
	hl_out_char(out, '}');
}

static struct hl_error *write_thread(const struct hl_export *export, uint32_t thread, struct hl_out *out)
{
	HL_AUTO_OUT struct hl_out name = { 0 };
	hl_export_thread_name(export, thread, &name);
	return write_built_text(&name, out);
}

static struct hl_error *write_names(const struct hl_export *export, struct hl_out *out)
{
	HL_CLEANUP(hl_palette_deinit) struct hl_palette palette = { 0 };
	HL_TRY(hl_palette_make(export, &palette));
	HL_JSON_LIST(out, "measures", export->measures.count,
		     write_measure(&export->measures.items[row], out));
	HL_JSON_LIST(out, "libraries", palette.libraries.count,
		     write_library(&palette.libraries.items[row], out));
	HL_JSON_LIST(out, "labels", export->tree.labels.count,
		     write_label(export, &palette, &export->tree.labels.items[row], out));
	HL_JSON_LIST(out, "threads", export->threads.count, HL_TRY(write_thread(export, (uint32_t)row, out)));
	return NULL;
}

static struct hl_error *write_sites(const struct hl_export *export, struct hl_out *out)
{
	const struct hl_label_site *sites = export->tree.sites.items;
	HL_CLEANUP(hl_subset_deinit) struct hl_subset files = { 0 };
	hl_vec_foreach (site, &export->tree.sites)
		HL_TRY_ALLOC(hl_subset_add_pointer(&files, site->file));
	size_t count = hl_json_begin_table(out, "sites", export->tree.sites.count);
	HL_JSON_LIST(out, "label", count, hl_out_unsigned(out, sites[row].label, 0));
	HL_JSON_LIST(out, "file", count,
		     hl_json_index(out, hl_subset_pointer_number(&files, sites[row].file), "-1"));
	HL_JSON_LIST(out, "line", count, hl_out_unsigned(out, sites[row].line, 0));
	hl_out_char(out, '}');
	return hl_write_page_sources(export, &files, out);
}

static struct hl_error *write_stacks(const struct hl_export *export, struct hl_out *out)
{
	HL_AUTO_VEC struct hl_preorder order = { 0 };
	HL_TRY(hl_stack_tree_preorder(&export->tree, &order));
	const struct hl_visit *visits = order.visits.items;
	size_t count = hl_json_begin_table(out, "nodes", order.visits.count);
	HL_JSON_LIST(out, "depth", count, hl_out_unsigned(out, visits[row].depth, 0));
	HL_JSON_LIST(out, "site", count,
		     hl_out_unsigned(out, export->tree.nodes.items[visits[row].node].site, 0));
	hl_out_char(out, '}');

	HL_AUTO_FREE uint32_t *position = calloc(count, sizeof *position);
	HL_TRY_ALLOC(position);
	for (uint32_t i = 0; i < count; i++)
		position[visits[i].node] = i;
	const struct hl_export_stack *stacks = export->stacks.items;
	count = hl_json_begin_table(out, "tallies", export->stacks.count);
	HL_JSON_LIST(out, "node", count, hl_out_unsigned(out, position[stacks[row].node], 0));
	HL_JSON_LIST(out, "measure", count, hl_out_unsigned(out, stacks[row].measure, 0));
	HL_JSON_LIST(out, "thread", count, hl_out_unsigned(out, stacks[row].thread, 0));
	HL_JSON_LIST(out, "waiting", count, hl_out_unsigned(out, stacks[row].event->is_waiting, 0));
	HL_JSON_LIST(out, "samples", count, hl_out_unsigned(out, stacks[row].weight.samples, 0));
	HL_JSON_LIST(out, "period", count, hl_out_unsigned(out, stacks[row].weight.period, 0));
	hl_out_char(out, '}');
	return NULL;
}

static void write_step(struct hl_out *out, uint64_t *previous, uint64_t value)
{
	hl_out_signed(out, (int64_t)(value - *previous), 0);
	*previous = value;
}

static void write_samples(const struct hl_timeline *timeline, struct hl_out *out)
{
	const struct hl_moment *moments = timeline->moments.items;
	uint64_t time = 0;
	uint64_t period = 0;
	size_t count =
		hl_json_begin_table(out, "samples", timeline->lacks_times ? 0 : timeline->moments.count);
	HL_JSON_LIST(out, "time", count, write_step(out, &time, moments[row].time / HL_NS_PER_US));
	HL_JSON_LIST(out, "tally", count, hl_out_unsigned(out, moments[row].tally, 0));
	HL_JSON_LIST(out, "period", count, write_step(out, &period, moments[row].period));
	hl_out_char(out, '}');
}

struct hl_error *hl_write_html(const struct hl_export *export, struct hl_out *out)
{
	const char *ending = hl_template_begin(hl_page_template, out);
	hl_out_str(out, "<script id=\"data\" type=\"application/json\">{\"title\":");
	hl_out_json(out, export->options.title);
	hl_out_printf(out, ",\"isComparison\":%s", hl_json_bool(export->diff));
	HL_JSON_LIST(out, "trust", export->diff ? HL_SIDE_COUNT : 1u,
		     HL_TRY(write_trust(&export->trust[row], out)));
	HL_TRY(write_names(export, out));
	HL_TRY(write_sites(export, out));
	HL_TRY(write_stacks(export, out));
	write_samples(&export->timeline, out);
	hl_out_str(out, "}</script>");
	hl_out_str(out, ending);
	return NULL;
}
