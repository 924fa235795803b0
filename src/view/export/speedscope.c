/* speedscope's own format: one list of frames, and a "sampled" profile for each thread. */
#include <inttypes.h>

#include "view/export/formats.h"
#include "view/export/tracks.h"
#include "view/json_stream.h"

static void write_frames(const struct hl_stack_tree *tree, struct hl_out *out)
{
	for (size_t i = 0; i < tree->sites.count; i++) {
		const struct hl_label *label = &tree->labels.items[tree->sites.items[i].label];
		hl_out_comma(out, i);
		hl_out_str(out, "\n{\"name\":");
		hl_out_json(out, label->name);
		if (label->file || label->function) {
			hl_out_str(out, ",\"file\":");
			hl_out_json(out, label->file ? label->file : label->function->dso);
		}
		hl_out_char(out, '}');
	}
}

/* Successive samples of one stack are written as one, which the viewer would make of them anyway. */
static struct hl_error *write_samples(const struct hl_export *export, const struct hl_track *track,
				      struct hl_out *out)
{
	HL_AUTO_VEC struct hl_site_path path = { 0 };
	HL_AUTO_VEC HL_VEC(uint64_t) weights = { 0 };
	uint32_t last_node = HL_NO_ID;
	hl_out_str(out, "\"samples\":[");
	hl_vec_foreach (moment, &track->moments) {
		uint32_t node = export->stacks.items[(*moment)->tally].node;
		if (node != last_node) {
			HL_TRY(hl_stack_tree_path(&export->tree, last_node = node, &path));
			hl_out_str(out, weights.count ? ",[" : "[");
			for (size_t i = 0; i < path.sites.count; i++) {
				hl_out_comma(out, i);
				hl_out_unsigned(out, path.sites.items[i], 0);
			}
			hl_out_char(out, ']');
			HL_TRY_ALLOC(hl_vec_push(&weights, 0));
		}
		hl_vec_last(&weights) += (*moment)->period;
	}
	hl_out_str(out, "],\"weights\":[");
	for (size_t i = 0; i < weights.count; i++) {
		hl_out_comma(out, i);
		hl_out_unsigned(out, weights.items[i], 0);
	}
	hl_out_char(out, ']');
	return NULL;
}

static struct hl_error *write_profile(const struct hl_export *export, const struct hl_track *track,
				      struct hl_out *out)
{
	HL_AUTO_OUT struct hl_out name = { 0 };
	hl_track_name(export, track, &name);
	HL_TRY_ALLOC(hl_out_string(&name));
	hl_out_str(out, "\n{\"type\":\"sampled\",\"name\":");
	hl_out_json(out, name.data);
	hl_out_printf(out, ",\"unit\":\"%s\",\"startValue\":0,\"endValue\":%" PRIu64 ",",
		      export->measures.items[track->measure].unit == HL_UNIT_NS ? "nanoseconds" : "none",
		      track->period);
	HL_TRY(write_samples(export, track, out));
	hl_out_char(out, '}');
	return NULL;
}

struct hl_error *hl_write_speedscope(const struct hl_export *export, struct hl_out *out)
{
	HL_CLEANUP(hl_tracks_deinit) struct hl_tracks tracks = { 0 };
	HL_TRY(hl_export_tracks(export, &tracks));
	hl_out_str(out, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
			"\"exporter\":\"hotline " HL_VERSION "\",\"activeProfileIndex\":0,\"name\":");
	hl_out_json(out, export->options.title);
	hl_out_str(out, ",\"shared\":{\"frames\":[");
	write_frames(&export->tree, out);
	hl_out_str(out, "]},\"profiles\":[");
	for (size_t i = 0; i < tracks.list.count; i++) {
		hl_out_comma(out, i);
		HL_TRY(write_profile(export, &tracks.list.items[i], out));
	}
	hl_out_str(out, "]}\n");
	return NULL;
}
