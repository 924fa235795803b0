#include <inttypes.h>

#include "annotate/private.h"
#include "base/text.h"
#include "binary/demangle.h"

struct hl_binary *hl_annotator_binary(struct hl_annotator *annotator, struct hl_image *image)
{
	const struct hl_image_info *info = hl_image_info(image);
	uint32_t number =
		info->build_id.size
			? hl_intern(&annotator->binary_keys, info->build_id.bytes, HL_BUILD_ID_RECORDED_MAX)
			: hl_intern(&annotator->binary_keys, &info->index, sizeof info->index);
	if (number == HL_NO_ID ||
	    (number >= annotator->binaries.count && !hl_vec_resize(&annotator->binaries, (size_t)number + 1)))
		return NULL;
	struct hl_binary **binary = &annotator->binaries.items[number];
	if (!*binary && (*binary = hl_arena_new(&annotator->arena, struct hl_binary)))
		(*binary)->image = image;
	return *binary;
}

static struct hl_error *add_site(struct hl_annotator *annotator, hl_frame_id id)
{
	struct hl_frame frame = hl_frames_get(hl_names_frames(annotator->names), id);
	if (!frame.image)
		return NULL;
	struct hl_binary *binary = hl_annotator_binary(annotator, frame.image);
	HL_TRY_ALLOC(binary && hl_vec_push(&binary->sites,
					   (struct hl_frame_site){ hl_frame_lookup_offset(&frame).v, id }));
	return NULL;
}

static int compare_sites(const void *left, const void *right)
{
	const struct hl_frame_site *a = left;
	const struct hl_frame_site *b = right;
	return HL_COMPARE(a->offset, b->offset) ?: HL_COMPARE(a->frame, b->frame);
}

static struct hl_error *count_frames(struct hl_annotator *annotator)
{
	size_t frame_count = hl_names_frames(annotator->names)->by_id.count + 1;
	HL_TRY_ALLOC(annotator->self = calloc(frame_count, annotator->columns * sizeof(struct hl_weight)));
	HL_TRY_ALLOC(annotator->callees = calloc(frame_count, annotator->columns * sizeof(struct hl_weight)));
	HL_AUTO_FREE const struct hl_tally **last_seen_in = calloc(frame_count, sizeof *last_seen_in);
	HL_TRY_ALLOC(last_seen_in);

	hl_vec_foreach (tally, &annotator->profile->tallies) {
		uint32_t column = hl_section_column(&annotator->section, tally->event);
		struct hl_stack stack = hl_profile_stack(annotator->profile, tally->stack);
		for (uint32_t i = 0; i < stack.depth && column != HL_NO_ID; i++) {
			hl_frame_id frame = stack.frames[i];
			if (!last_seen_in[frame])
				HL_TRY(add_site(annotator, frame));
			struct hl_weight *table = i ? annotator->callees : annotator->self;
			if (last_seen_in[frame] != tally)
				hl_weight_add(&table[(size_t)frame * annotator->columns + column],
					      tally->weight);
			last_seen_in[frame] = tally;
		}
	}
	hl_vec_foreach (binary, &annotator->binaries)
		hl_vec_sort(&(*binary)->sites, compare_sites);
	return NULL;
}

struct hl_error *hl_annotator_create(const struct hl_profile *profile, const struct hl_section *section,
				     struct hl_names *names, const struct hl_annotate_options *options,
				     struct hl_annotator **out)
{
	HL_OWNED(hl_annotator) *annotator = calloc(1, sizeof *annotator);
	HL_TRY_ALLOC(annotator);
	annotator->profile = profile;
	annotator->section = *section;
	annotator->names = names;
	annotator->options = *options;
	annotator->columns = hl_section_column_count(section);
	HL_TRY(count_frames(annotator));
	*out = HL_TAKE(annotator);
	return NULL;
}

void hl_annotator_destroy(struct hl_annotator *annotator)
{
	if (!annotator)
		return;
	hl_vec_foreach (binary, &annotator->binaries) {
		if (*binary) {
			hl_vec_deinit(&(*binary)->sites);
			hl_hints_deinit(&(*binary)->hints);
		}
	}
	hl_vec_foreach (source, &annotator->sources)
		if (*source)
			hl_vec_deinit(&(*source)->lines);
	hl_vec_deinit(&annotator->binaries);
	hl_vec_deinit(&annotator->sources);
	hl_map_deinit(&annotator->shown_names);
	hl_interner_deinit(&annotator->binary_keys);
	hl_interner_deinit(&annotator->source_keys);
	hl_interner_deinit(&annotator->strings);
	hl_arena_deinit(&annotator->arena);
	hl_passes_deinit(&annotator->passes);
	free(annotator->self);
	free(annotator->callees);
	free(annotator);
}

struct hl_frame_sites hl_binary_sites_in(const struct hl_binary *binary, const struct hl_symbol *symbol)
{
	const struct hl_frame_site *sites = binary->sites.items;
	uint64_t start = symbol->start.v;
	size_t first = start ? hl_count_at_most(sites, binary->sites.count, offset, start - 1) : 0;
	size_t end = first;
	while (end < binary->sites.count && sites[end].offset - start < symbol->size)
		end++;
	return (struct hl_frame_sites){ end > first ? sites + first : NULL, end - first };
}

const char *hl_annotator_show(struct hl_annotator *annotator, const char *linked)
{
	const char **shown = hl_map_insert(&annotator->shown_names, (uintptr_t)linked);
	if (shown && !*shown) {
		HL_AUTO_OUT struct hl_out demangled = { 0 };
		const char *text = !annotator->options.mangled && hl_demangle(linked, &demangled)
					   ? hl_out_string(&demangled)
					   : linked;
		*shown = text ? hl_intern_string(&annotator->strings, text) : NULL;
	}
	return shown ? *shown : NULL;
}

static struct hl_error *name_subject(struct hl_annotator *annotator, struct hl_subject *subject)
{
	if (subject->symbol.name) {
		subject->name = hl_annotator_show(annotator, subject->symbol.name);
	} else {
		HL_AUTO_FREE char *start = hl_format("0x%016" PRIx64, subject->symbol.start.v);
		subject->name = start ? hl_intern_string(&annotator->strings, start) : NULL;
	}
	HL_TRY_ALLOC(subject->name);
	return NULL;
}

struct hl_error *hl_subject_at(struct hl_annotator *annotator, struct hl_image *image,
			       struct hl_file_off offset, struct hl_subject *out)
{
	*out = (struct hl_subject){ 0 };
	if (!hl_image_symbol(image, offset, &out->symbol) || !out->symbol.size)
		return NULL;
	out->image = image;
	return name_subject(annotator, out);
}

struct hl_error *hl_subject_of(struct hl_annotator *annotator, const struct hl_function *function,
			       struct hl_subject *out)
{
	if (!function->image || !function->symbol.size)
		return hl_error_new(HL_NOT_FOUND, "cannot annotate %s: where it begins and ends is not known",
				    function->name);
	*out = (struct hl_subject){ function->image, function->symbol };
	if (function->is_inlined)
		HL_TRY_ALLOC(out->inlined = hl_intern_string(&annotator->strings, function->name));
	return name_subject(annotator, out);
}

size_t hl_subject_depth(struct hl_annotator *annotator, const struct hl_subject *subject,
			struct hl_source_frames frames)
{
	if (!subject->inlined)
		return frames.count - 1;
	for (size_t i = 0; i + 1 < frames.count; i++)
		if (frames.items[i].function &&
		    hl_annotator_show(annotator, frames.items[i].function) == subject->inlined)
			return i;
	return SIZE_MAX;
}
