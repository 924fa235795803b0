/* The Firefox Profiler's processed format, at version 49; the viewer upgrades older versions as it loads
 *them. In this version each thread has its own tables, each an object of equally long columns:
 *
 *	samples -> stackTable -> frameTable -> funcTable -> resourceTable -> libs
 *
 * Those are our moments, nodes, sites, labels and images, renumbered for the thread. */
#include <inttypes.h>

#include "base/clock.h"
#include "view/export/formats.h"
#include "view/export/subset.h"
#include "view/export/tracks.h"
#include "view/json_stream.h"

enum { CATEGORY_OTHER, CATEGORY_USER, CATEGORY_KERNEL };
enum { RESOURCE_TYPE_LIBRARY = 1, NS_DIGITS_IN_MS = 6 };

struct thread {
	const struct hl_export *export;
	const struct hl_stack_tree *tree;
	const struct hl_track *track;
	const struct hl_subset *libs;
	struct hl_subset nodes, sites, labels, images, strings;
	HL_VEC(uint32_t) new_nodes;
};

static void thread_deinit(struct thread *thread)
{
	hl_subset_deinit(&thread->nodes);
	hl_subset_deinit(&thread->sites);
	hl_subset_deinit(&thread->labels);
	hl_subset_deinit(&thread->images);
	hl_subset_deinit(&thread->strings);
	hl_vec_deinit(&thread->new_nodes);
}

static const struct hl_image_info *image_of(const struct hl_label *label)
{
	return label->function && label->function->image ? hl_image_info(label->function->image) : NULL;
}

/* A stack's prefix must come before it. */
static struct hl_error *add_stack(struct thread *thread, uint32_t node)
{
	for (; node != HL_ROOT && hl_subset_number(&thread->nodes, node) == HL_NO_ID;
	     node = thread->tree->nodes.items[node].parent)
		HL_TRY_ALLOC(hl_vec_push(&thread->new_nodes, node));
	while (thread->new_nodes.count) {
		node = thread->new_nodes.items[--thread->new_nodes.count];
		HL_TRY_ALLOC(hl_subset_add(&thread->nodes, node) &&
			     hl_subset_add(&thread->sites, thread->tree->nodes.items[node].site));
	}
	return NULL;
}

static struct hl_error *gather(struct thread *thread)
{
	hl_vec_foreach (moment, &thread->track->moments)
		HL_TRY(add_stack(thread, thread->export->stacks.items[(*moment)->tally].node));
	hl_vec_foreach (site, &thread->sites.members)
		HL_TRY_ALLOC(hl_subset_add(&thread->labels, thread->tree->sites.items[*site].label));
	hl_vec_foreach (index, &thread->labels.members) {
		const struct hl_label *label = &thread->tree->labels.items[*index];
		const struct hl_image_info *image = image_of(label);
		HL_TRY_ALLOC(hl_subset_add_pointer(&thread->strings, label->name) &&
			     hl_subset_add_pointer(&thread->strings, label->file));
		HL_TRY_ALLOC(!image || (hl_subset_add_pointer(&thread->images, image) &&
					hl_subset_add_pointer(&thread->strings, image->short_name)));
	}
	return NULL;
}

static void write_ms(struct hl_out *out, uint64_t ns)
{
	hl_out_unsigned(out, ns / HL_NS_PER_MS, 0);
	hl_out_char(out, '.');
	hl_out_zero_padded(out, ns % HL_NS_PER_MS, NS_DIGITS_IN_MS);
}

static void write_samples(const struct thread *thread, struct hl_out *out)
{
	const struct hl_export *export = thread->export;
	const struct hl_moment *const *moments = thread->track->moments.items;
	size_t count = hl_json_begin_table(out, "samples", thread->track->moments.count);
	HL_JSON_LIST(out, "stack", count,
		     hl_json_index(
			     out,
			     hl_subset_number(&thread->nodes, export->stacks.items[moments[row]->tally].node),
			     "null"));
	HL_JSON_LIST(out, "time", count,
		     write_ms(out, export->timeline.lacks_times ? row * HL_NS_PER_MS : moments[row]->time));
	if (export->measures.items[thread->track->measure].unit == HL_UNIT_NS) {
		HL_JSON_LIST(out, "weight", count, write_ms(out, moments[row]->period));
		hl_out_str(out, ",\"weightType\":\"tracing-ms\"}");
	} else {
		HL_JSON_LIST(out, "weight", count, hl_out_unsigned(out, moments[row]->period, 0));
		hl_out_str(out, ",\"weightType\":\"samples\"}");
	}
}

static uint32_t category_of(const struct hl_label *label)
{
	if (!label->function)
		return CATEGORY_OTHER;
	return label->function->cpu_mode == PERF_RECORD_MISC_KERNEL ? CATEGORY_KERNEL : CATEGORY_USER;
}

static void write_stacks(const struct thread *thread, struct hl_out *out)
{
	const struct hl_stack_node *nodes = thread->tree->nodes.items;
	const uint64_t *members = thread->nodes.members.items;
	size_t count = hl_json_begin_table(out, "stackTable", thread->nodes.members.count);
	HL_JSON_LIST(
		out, "prefix", count,
		hl_json_index(out, hl_subset_number(&thread->nodes, nodes[members[row]].parent), "null"));
	HL_JSON_LIST(out, "frame", count,
		     hl_out_unsigned(out, hl_subset_number(&thread->sites, nodes[members[row]].site), 0));
	HL_JSON_LIST(
		out, "category", count,
		hl_out_unsigned(out, category_of(hl_node_label(thread->tree, (uint32_t)members[row])), 0));
	HL_JSON_LIST(out, "subcategory", count, hl_out_char(out, '0'));
	hl_out_char(out, '}');
}

static const struct hl_label_site *site_at(const struct thread *thread, size_t row)
{
	return &thread->tree->sites.items[thread->sites.members.items[row]];
}

/* The viewer keeps an address within a library in 32 bits. */
static uint32_t address_of(const struct thread *thread, const struct hl_label_site *site)
{
	const struct hl_image_info *image = image_of(&thread->tree->labels.items[site->label]);
	if (!image || image->kind != HL_IMAGE_FILE)
		return HL_NO_ID;
	struct hl_frame frame = hl_frames_get(hl_names_frames(thread->tree->names), site->frame);
	uint64_t offset = hl_frame_lookup_offset(&frame).v;
	return offset <= INT32_MAX ? (uint32_t)offset : HL_NO_ID;
}

static void write_frames(const struct thread *thread, struct hl_out *out)
{
	const struct hl_label *labels = thread->tree->labels.items;
	size_t count = hl_json_begin_table(out, "frameTable", thread->sites.members.count);
	HL_JSON_LIST(out, "address", count,
		     hl_json_index(out, address_of(thread, site_at(thread, row)), "-1"));
	HL_JSON_LIST(out, "inlineDepth", count, hl_out_unsigned(out, site_at(thread, row)->inline_depth, 0));
	HL_JSON_LIST(out, "category", count,
		     hl_out_unsigned(out, category_of(&labels[site_at(thread, row)->label]), 0));
	HL_JSON_LIST(out, "subcategory", count, hl_out_char(out, '0'));
	HL_JSON_LIST(out, "func", count,
		     hl_out_unsigned(out, hl_subset_number(&thread->labels, site_at(thread, row)->label), 0));
	HL_JSON_LIST(out, "line", count,
		     hl_json_index(out, site_at(thread, row)->line ? site_at(thread, row)->line : HL_NO_ID,
				   "null"));
	HL_JSON_LIST(out, "column", count, hl_out_str(out, "null"));
	HL_JSON_LIST(out, "nativeSymbol", count, hl_out_str(out, "null"));
	HL_JSON_LIST(out, "innerWindowID", count, hl_out_str(out, "null"));
	HL_JSON_LIST(out, "implementation", count, hl_out_str(out, "null"));
	hl_out_char(out, '}');
}

static const struct hl_label *label_at(const struct thread *thread, size_t row)
{
	return &thread->tree->labels.items[thread->labels.members.items[row]];
}

static void write_functions(const struct thread *thread, struct hl_out *out)
{
	size_t count = hl_json_begin_table(out, "funcTable", thread->labels.members.count);
	HL_JSON_LIST(out, "name", count,
		     hl_out_unsigned(out,
				     hl_subset_pointer_number(&thread->strings, label_at(thread, row)->name),
				     0));
	HL_JSON_LIST(out, "fileName", count,
		     hl_json_index(out,
				   hl_subset_pointer_number(&thread->strings, label_at(thread, row)->file),
				   "null"));
	HL_JSON_LIST(out, "resource", count,
		     hl_json_index(out,
				   hl_subset_pointer_number(&thread->images, image_of(label_at(thread, row))),
				   "-1"));
	HL_JSON_LIST(out, "isJS", count, hl_out_str(out, "false"));
	HL_JSON_LIST(out, "relevantForJS", count, hl_out_str(out, "false"));
	HL_JSON_LIST(out, "lineNumber", count, hl_out_str(out, "null"));
	HL_JSON_LIST(out, "columnNumber", count, hl_out_str(out, "null"));
	hl_out_char(out, '}');
}

static const struct hl_image_info *image_at(const struct thread *thread, size_t row)
{
	return hl_subset_pointer_at(&thread->images, row);
}

static void write_resources(const struct thread *thread, struct hl_out *out)
{
	size_t count = hl_json_begin_table(out, "resourceTable", thread->images.members.count);
	HL_JSON_LIST(out, "lib", count,
		     hl_out_unsigned(out, hl_subset_pointer_number(thread->libs, image_at(thread, row)), 0));
	HL_JSON_LIST(
		out, "name", count,
		hl_out_unsigned(out,
				hl_subset_pointer_number(&thread->strings, image_at(thread, row)->short_name),
				0));
	HL_JSON_LIST(out, "host", count, hl_out_str(out, "null"));
	HL_JSON_LIST(out, "type", count, hl_out_unsigned(out, RESOURCE_TYPE_LIBRARY, 0));
	hl_out_char(out, '}');
}

static struct hl_error *write_identity(const struct hl_export *export, const struct hl_track *track,
				       struct hl_out *out)
{
	const struct hl_export_thread *thread = &export->threads.items[track->thread];
	HL_AUTO_OUT struct hl_out name = { 0 };
	hl_track_name(export, track, &name);
	HL_TRY_ALLOC(hl_out_string(&name));
	hl_out_str(out, "\n{\"name\":");
	hl_out_json(out, name.data);
	hl_out_str(out, ",\"processName\":");
	hl_out_json(out, thread->comm);
	hl_out_printf(out, ",\"pid\":\"%d\",\"tid\":\"%d\",\"isMainThread\":%s,", (int)thread->pid,
		      (int)thread->tid, thread->pid == thread->tid && !track->measure ? "true" : "false");
	hl_out_str(out, "\"processType\":\"default\",\"processStartupTime\":0,\"processShutdownTime\":null,"
			"\"registerTime\":0,\"unregisterTime\":null,\"pausedRanges\":[],"
			"\"markers\":{\"length\":0,\"category\":[],\"data\":[],\"name\":[],\"phase\":[],"
			"\"startTime\":[],\"endTime\":[]},"
			"\"nativeSymbols\":{\"length\":0,\"address\":[],\"functionSize\":[],\"libIndex\":[],"
			"\"name\":[]}");
	return NULL;
}

static struct hl_error *write_thread(const struct hl_export *export, const struct hl_track *track,
				     const struct hl_subset *libs, struct hl_out *out)
{
	HL_CLEANUP(thread_deinit) struct thread thread = { export, &export->tree, track, libs };
	HL_TRY(gather(&thread));
	HL_TRY(write_identity(export, track, out));
	write_samples(&thread, out);
	write_stacks(&thread, out);
	write_frames(&thread, out);
	write_functions(&thread, out);
	write_resources(&thread, out);
	HL_JSON_LIST(out, "stringArray", thread.strings.members.count,
		     hl_out_json(out, hl_subset_pointer_at(&thread.strings, row)));
	hl_out_char(out, '}');
	return NULL;
}

static void write_lib(const struct hl_image_info *image, struct hl_out *out)
{
	const char *const fields[][2] = {
		{ "name", image->short_name },
		{ "debugName", image->short_name },
		{ "path", image->path },
		{ "debugPath", image->path },
	};
	hl_out_str(out, "{\"arch\":null");
	for (size_t i = 0; i < HL_COUNT_OF(fields); i++) {
		hl_out_printf(out, ",\"%s\":", fields[i][0]);
		hl_out_json(out, fields[i][1]);
	}
	hl_out_str(out, ",\"codeId\":");
	hl_out_json(out, image->build_id.size ? hl_build_id_format(&image->build_id).text : NULL);
	/* Breakpad reads the ID's first 16 bytes as a little-endian GUID, and adds an age of 0. */
	static const uint8_t guid_order[] = { 3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15 };
	hl_out_str(out, ",\"breakpadId\":\"");
	for (size_t i = 0; i < HL_COUNT_OF(guid_order); i++)
		hl_out_printf(out, "%02X", image->build_id.bytes[guid_order[i]]);
	hl_out_str(out, "0\"}");
}

/* The time between samples: that of the clock if one was sampled, and otherwise a guess. */
static uint64_t find_interval(const struct hl_export *export)
{
	struct hl_weight running = { 0 };
	hl_vec_foreach (stack, &export->stacks) {
		if (export->measures.items[stack->measure].unit == HL_UNIT_NS && !stack->event->is_waiting)
			hl_weight_add(&running, stack->weight);
	}
	return running.samples && running.period >= running.samples ? running.period / running.samples
								    : HL_NS_PER_MS;
}

static void write_meta(const struct hl_export *export, struct hl_out *out)
{
	hl_out_str(out,
		   "\"meta\":{\"version\":24,\"preprocessedProfileVersion\":49,\"startTime\":0,"
		   "\"processType\":0,"
		   "\"stackwalk\":1,\"symbolicated\":true,\"usesOnlyOneStackType\":true,"
		   "\"doesNotUseFrameImplementation\":true,\"sourceCodeIsNotOnSearchfox\":true,"
		   "\"markerSchema\":[],"
		   "\"categories\":[{\"name\":\"Other\",\"color\":\"grey\",\"subcategories\":[\"Other\"]},"
		   "{\"name\":\"User\",\"color\":\"yellow\",\"subcategories\":[\"Other\"]},"
		   "{\"name\":\"Kernel\",\"color\":\"orange\",\"subcategories\":[\"Other\"]}],"
		   "\"importedFrom\":\"hotline " HL_VERSION "\",\"product\":");
	hl_out_json(out, export->options.title);
	hl_out_str(out, ",\"interval\":");
	write_ms(out, find_interval(export));
	hl_out_char(out, '}');
}

struct hl_error *hl_write_firefox(const struct hl_export *export, struct hl_out *out)
{
	HL_CLEANUP(hl_tracks_deinit) struct hl_tracks tracks = { 0 };
	HL_TRY(hl_export_tracks(export, &tracks));
	HL_CLEANUP(hl_subset_deinit) struct hl_subset libs = { 0 };
	hl_vec_foreach (label, &export->tree.labels)
		HL_TRY_ALLOC(hl_subset_add_pointer(&libs, image_of(label)));

	hl_out_char(out, '{');
	write_meta(export, out);
	HL_JSON_LIST(out, "libs", libs.members.count, write_lib(hl_subset_pointer_at(&libs, row), out));
	HL_JSON_LIST(out, "threads", tracks.list.count,
		     HL_TRY(write_thread(export, &tracks.list.items[row], &libs, out)));
	hl_out_str(out, "}\n");
	return NULL;
}
