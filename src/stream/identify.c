#include "stream/identify.h"

#include "base/text.h"
#include "binary/elf/twins.h"

static const struct hl_build_id no_id;

void hl_identifier_deinit(struct hl_identifier *identifier)
{
	hl_vec_deinit(&identifier->image_ids);
	hl_interner_deinit(&identifier->listed);
	hl_interner_deinit(&identifier->ids);
	hl_vec_deinit(&identifier->first_paths);
	hl_arena_deinit(&identifier->arena);
	hl_vec_deinit(&identifier->words);
	hl_vec_deinit(&identifier->word_ids);
}

/* The first path that was met with this ID. NULL if memory runs out. */
static const char *first_path(struct hl_identifier *identifier, const struct hl_build_id *id,
			      const char *path)
{
	uint32_t number = hl_intern(&identifier->ids, id->bytes, HL_BUILD_ID_RECORDED_MAX);
	if (number == HL_NO_ID ||
	    !hl_vec_resize(&identifier->first_paths, hl_interner_count(&identifier->ids)))
		return NULL;
	const char **slot = &identifier->first_paths.items[number];
	return *slot ? *slot : (*slot = hl_arena_strdup(&identifier->arena, path));
}

static struct hl_error *mark_listed(struct hl_identifier *identifier, const struct hl_recorded_file *file,
				    bool *is_new)
{
	HL_AUTO_OUT struct hl_out key = { 0 };
	hl_out_bytes(&key, file->build_id.bytes, HL_BUILD_ID_RECORDED_MAX);
	hl_out_str(&key, file->path);
	HL_TRY(hl_out_flush(&key));
	uint32_t known = hl_interner_count(&identifier->listed);
	uint32_t number = hl_intern(&identifier->listed, key.data, key.size);
	HL_TRY_ALLOC(number != HL_NO_ID && first_path(identifier, &file->build_id, file->path));
	*is_new = number == known;
	return NULL;
}

static struct hl_error *catch_up(struct hl_identifier *identifier)
{
	const struct hl_recording *recording = hl_stream_recording(identifier->stream);
	bool is_new = false;
	while (identifier->files_seen < recording->files.count)
		HL_TRY(mark_listed(identifier, &recording->files.items[identifier->files_seen++], &is_new));
	return NULL;
}

static struct hl_error *list_file(struct hl_identifier *identifier, const char *path,
				  const struct hl_build_id *id)
{
	struct hl_recorded_file file = { .path = path, .cpu_mode = PERF_RECORD_MISC_USER, .build_id = *id };
	bool is_new = false;
	HL_TRY(catch_up(identifier));
	HL_TRY(mark_listed(identifier, &file, &is_new));
	return is_new ? hl_recording_add_file(hl_stream_recording(identifier->stream), &file) : NULL;
}

/* Only plain files qualify: the kernel, the vDSO and JIT code are named through their mappings. */
static const struct hl_build_id *id_of_image(const struct hl_identifier *identifier, struct hl_image *image)
{
	const struct hl_image_info *info = image ? hl_image_info(image) : NULL;
	if (!info || info->kind != HL_IMAGE_FILE)
		return &no_id;
	const struct hl_elf *elf =
		!info->build_id.size && identifier->may_open_files ? hl_image_elf(image) : NULL;
	return elf ? &hl_elf_info(elf)->build_id : &info->build_id;
}

static struct hl_error *id_of_frame(struct hl_identifier *identifier, struct hl_frame frame,
				    const struct hl_build_id **out)
{
	*out = &no_id;
	if (!frame.image)
		return NULL;
	const struct hl_image_info *info = hl_image_info(frame.image);
	if (info->index >= identifier->image_ids.count)
		HL_TRY_ALLOC(hl_vec_resize(&identifier->image_ids, (size_t)info->index + 1));
	const struct hl_build_id **slot = &identifier->image_ids.items[info->index];
	if (!*slot) {
		const struct hl_build_id *id = id_of_image(identifier, frame.image);
		const struct hl_build_id *written = hl_build_id_may_be_hash(id) ? id : &no_id;
		HL_TRY_ALLOC(*slot = hl_arena_copy(&identifier->arena, written, sizeof *written));
		if (id->size)
			HL_TRY(list_file(identifier, info->path, id));
	}
	*out = *slot;
	return NULL;
}

/* The stack has one frame for each word of the chain that is not a marker. */
static struct hl_error *identify_chain(struct hl_identifier *identifier, struct hl_stack stack,
				       struct hl_chain *chain)
{
	HL_TRY_ALLOC(hl_vec_reserve(&identifier->words, chain->count) &&
		     hl_vec_reserve(&identifier->word_ids, chain->count));
	uint32_t depth = 0;
	for (uint32_t i = 0; i < chain->count; i++) {
		uint64_t word = chain->words[i];
		const struct hl_build_id *id = chain->ids ? &chain->ids[i] : &no_id;
		if (id->size) {
			depth++;
		} else if (!hl_is_context_marker(word) && depth < stack.depth) {
			struct hl_frame frame = hl_frames_get(identifier->frames, stack.frames[depth++]);
			HL_TRY(id_of_frame(identifier, frame, &id));
			word = id->size ? frame.offset.v : word;
		}
		identifier->words.items[i] = word;
		identifier->word_ids.items[i] = *id;
	}
	chain->words = identifier->words.items;
	chain->ids = identifier->word_ids.items;
	return NULL;
}

struct hl_error *hl_identify_frames(struct hl_identifier *identifier, const struct hl_hit *hit,
				    struct hl_sample *sample)
{
	struct hl_frame leaf = hl_frames_get(identifier->frames, hit->leaf);
	const struct hl_build_id *id = NULL;
	HL_TRY(id_of_frame(identifier, leaf, &id));
	if (id->size) {
		sample->ip = leaf.offset.v;
		sample->ip_id = id;
	}
	return identify_chain(identifier, hit->recorded_stack, &sample->chain);
}

/* Completes the mapping's `build_id`, or clears it unless the mapping is of a program's file. */
static struct hl_error *read_mapping(struct hl_identifier *identifier, const struct hl_record *record,
				     struct hl_mmap_record *out)
{
	HL_TRY(hl_decode_mmap(record, out));
	if (out->cpu_mode != PERF_RECORD_MISC_USER || out->path[0] != '/' || !out->is_executable) {
		out->build_id = no_id;
	} else if (!out->build_id.size && identifier->may_open_files) {
		struct hl_sample owner = { .event = record->event, .pid = out->pid, .tid = out->tid };
		hl_frame_id frame = hl_stream_frame(identifier->stream, &owner, out->cpu_mode,
						    (struct hl_addr){ out->start });
		HL_TRY_ALLOC(frame != HL_NO_ID);
		out->build_id = *id_of_image(identifier, hl_frames_get(identifier->frames, frame).image);
	}
	return NULL;
}

struct hl_error *hl_identify_mapping(struct hl_identifier *identifier, const struct hl_record *record)
{
	struct hl_mmap_record mapping;
	HL_TRY(read_mapping(identifier, record, &mapping));
	return mapping.build_id.size ? list_file(identifier, mapping.path, &mapping.build_id) : NULL;
}

struct hl_error *hl_mapping_is_needless(struct hl_identifier *identifier, const struct hl_record *record,
					bool *out)
{
	struct hl_mmap_record mapping;
	const struct hl_build_id *id = &mapping.build_id;
	*out = false;
	HL_TRY(read_mapping(identifier, record, &mapping));
	if (!hl_build_id_may_be_hash(id))
		return NULL;

	/* A reader takes an ID for the first path listed with it, unless a mapping says otherwise. */
	HL_TRY(catch_up(identifier));
	const char *first = first_path(identifier, id, mapping.path);
	HL_TRY_ALLOC(first);
	*out = hl_equal(first, mapping.path);
	return *out ? NULL : list_file(identifier, first, id);
}
