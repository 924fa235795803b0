#include "base/text.h"
#include "binary/elf/elf.h"
#include "binary/kernel/running.h"
#include "cli/analysis.h"
#include "process/catalog.h"

struct settings {
	struct hl_analysis_settings analysis;
	bool with_hits, kernel;
};

#define FIELD(name) offsetof(struct settings, name)

static const struct hl_option options[] = {
	{ 'i', "input", HL_OPTION_LIST, FIELD(analysis.inputs), "FILE",
	  "the recording (default perf.data; - is standard input), or an ELF file" },
	{ 'H', "with-hits", HL_OPTION_FLAG, FIELD(with_hits), NULL,
	  "only the files in which a sample was taken" },
	{ 'k', "kernel", HL_OPTION_FLAG, FIELD(kernel), NULL, "print the running kernel's build ID instead" },
	{ 'f', "force", HL_OPTION_IGNORED },
	{ 'v', "verbose", HL_OPTION_IGNORED },
	HL_END_OF_LIST,
};

struct entry {
	struct hl_build_id id;
	const char *path;
};

struct listing {
	const struct hl_frames *frames;
	struct hl_interner keys; /* of `entries`: a padded ID, then the path */
	HL_VEC(struct entry) entries;
	size_t files_seen;
	HL_MAP(struct hl_image *) hit_images; /* by index */
	struct hl_interner hit_ids;
};

static void listing_deinit(struct listing *listing)
{
	hl_interner_deinit(&listing->keys);
	hl_vec_deinit(&listing->entries);
	hl_map_deinit(&listing->hit_images);
	hl_interner_deinit(&listing->hit_ids);
}

static struct hl_error *add_entry(struct listing *listing, const struct hl_build_id *id, const char *path)
{
	if (!id->size)
		return NULL;
	HL_AUTO_OUT struct hl_out key = { 0 };
	hl_out_bytes(&key, id->bytes, HL_BUILD_ID_RECORDED_MAX);
	hl_out_str(&key, path);
	HL_TRY(hl_out_flush(&key));
	uint32_t number = hl_intern(&listing->keys, key.data, key.size);
	HL_TRY_ALLOC(number != HL_NO_ID);
	const char *stored_path =
		(const char *)hl_interner_key(&listing->keys, number) + HL_BUILD_ID_RECORDED_MAX;
	HL_TRY_ALLOC(number < listing->entries.count ||
		     hl_vec_push(&listing->entries, (struct entry){ *id, stored_path }));
	return NULL;
}

static struct hl_error *add_listed_files(void *context, const struct hl_input *input)
{
	struct listing *listing = context;
	while (listing->files_seen < input->recording->files.count) {
		const struct hl_recorded_file *file = &input->recording->files.items[listing->files_seen++];
		HL_TRY(add_entry(listing, &file->build_id, file->path));
	}
	return hl_input_require_records(input);
}

static struct hl_error *add_mapped_file(void *context, const struct hl_input *input,
					const struct hl_record *record)
{
	struct hl_mmap_record mapping;
	if (record->type != PERF_RECORD_MMAP2)
		return NULL;
	HL_TRY(hl_decode_mmap(record, &mapping));
	/* The kernel's mapping has the name of a symbol after its own. */
	bool is_kernel = hl_starts_with(mapping.path, HL_KERNEL_NAME);
	return add_entry(context, &mapping.build_id, is_kernel ? HL_KERNEL_NAME : mapping.path);
}

static struct hl_error *note_hit(void *context, const struct hl_input *input, const struct hl_hit *hit,
				 uint32_t tally)
{
	struct listing *listing = context;
	struct hl_image *image = hl_frames_get(listing->frames, hit->leaf).image;
	if (!image)
		return NULL;
	struct hl_image **slot = hl_map_insert(&listing->hit_images, hl_image_info(image)->index);
	HL_TRY_ALLOC(slot);
	*slot = image;
	return NULL;
}

/* An image may learn its ID after its samples, so the IDs are gathered last. */
static struct hl_error *print_entries(struct listing *listing, bool only_with_hits, struct hl_out *out)
{
	hl_map_foreach (hit, &listing->hit_images) {
		const struct hl_build_id *id = &hl_image_info(hit->value)->build_id;
		HL_TRY_ALLOC(hl_intern(&listing->hit_ids, id->bytes, HL_BUILD_ID_RECORDED_MAX) != HL_NO_ID);
	}
	int width = 2 * HL_BUILD_ID_RECORDED_MAX;
	hl_vec_foreach (entry, &listing->entries)
		width = HL_MAX(width, 2 * entry->id.size);
	hl_vec_foreach (entry, &listing->entries) {
		if (only_with_hits && hl_interner_find(&listing->hit_ids, entry->id.bytes,
						       HL_BUILD_ID_RECORDED_MAX) == HL_NO_ID)
			continue;
		hl_out_printf(out, "%-*s ", width, hl_build_id_format(&entry->id).text);
		hl_out_text(out, entry->path);
		hl_out_char(out, '\n');
	}
	return NULL;
}

static struct hl_error *list_recording(struct hl_cli *cli, struct settings *settings, const char *path)
{
	settings->analysis.skip_stacks = true;
	HL_OWNED(hl_analysis) *analysis = NULL;
	HL_TRY(hl_analysis_create(cli, &settings->analysis, &analysis));
	HL_CLEANUP(listing_deinit) struct listing listing = { .frames = &analysis->frames };
	struct hl_visitor visitor = {
		.begin = add_listed_files,
		.record = add_mapped_file,
		.hit = note_hit,
		.end = add_listed_files,
		.context = &listing,
	};
	HL_TRY(hl_analysis_read(analysis, path, NULL, &visitor));
	/* A sample may give an ID that nothing else mentions. */
	for (size_t i = 0; i < hl_images_count(analysis->images); i++) {
		const struct hl_image_info *info = hl_image_info(hl_images_at(analysis->images, i));
		if (info->kind == HL_IMAGE_FILE)
			HL_TRY(add_entry(&listing, &info->build_id, info->path));
	}
	return print_entries(&listing, settings->with_hits, &cli->console.out);
}

static struct hl_error *print_id(struct hl_build_id id, const char *owner, struct hl_out *out)
{
	if (!id.size)
		return hl_error_new(HL_NOT_FOUND, "%s has no build ID", owner);
	hl_out_printf(out, "%s\n", hl_build_id_format(&id).text);
	return NULL;
}

static struct hl_error *run(struct hl_cli *cli, void *untyped, char **operands)
{
	struct settings *settings = untyped;
	if (settings->kernel)
		return print_id(hl_running_kernel_id(), "the running kernel", &cli->console.out);
	const char *path;
	HL_TRY(hl_analysis_only_input(&settings->analysis, &path));
	HL_OWNED(hl_elf) *elf = NULL;
	hl_error_destroy(hl_elf_open(path, &elf));
	return elf ? print_id(hl_elf_info(elf)->build_id, path, &cli->console.out)
		   : list_recording(cli, settings, path);
}

const struct hl_command hl_command_buildid_list = {
	.name = "buildid-list",
	.summary = "List the build IDs of a recording's binaries",
	.usage = "[OPTIONS]",
	.description = "Prints an ID and a path for each binary that the recording identifies, in its table "
		       "of build IDs, in a mapping or in a sample.",
	.examples = "hotline buildid-list -H\nThe binaries that perf.data has samples in.\n"
		    "hotline buildid-list -i ./program\nThe ID of a binary, to compare with those.\n",
	.groups = (const struct hl_option_group[]){ { "Options", options }, HL_END_OF_LIST },
	.lacking = "kernel-maps",
	.settings_size = sizeof(struct settings),
	.run = run,
};
