#include <time.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "binary/elf/elf.h"
#include "binary/store.h"
#include "cli/analysis.h"
#include "cli/quantity.h"

struct settings {
	struct hl_string_list add, remove, purge;
	const char *missing;
	uint64_t max_age_ns;
	bool list, purge_all, verbose;
};

#define FIELD(name) offsetof(struct settings, name)

static const struct hl_option options[] = {
	{ 'a', "add", HL_OPTION_LIST, FIELD(add), "FILE,...", "keep these binaries or debug files" },
	{ 'u', "update", HL_OPTION_LIST, FIELD(add), "FILE,...", "the same as --add" },
	{ 'r', "remove", HL_OPTION_LIST, FIELD(remove), "FILE|ID,...", "drop these builds" },
	{ 'p', "purge", HL_OPTION_LIST, FIELD(purge), "PATH,...",
	  "drop every build that came from these paths" },
	{ 'P', "purge-all", HL_OPTION_FLAG, FIELD(purge_all), NULL, "drop everything" },
	{ 0, "prune", HL_OPTION_CUSTOM, FIELD(max_age_ns), "AGE",
	  "drop what has not been recorded or added for this long, such as 30d", hl_parse_duration },
	{ 'l', "list", HL_OPTION_FLAG, FIELD(list), NULL, "print each build's ID and path" },
	{ 'M', "missing", HL_OPTION_STRING, FIELD(missing), "RECORDING",
	  "print the builds that a recording names and the store lacks" },
	{ 'v', "verbose", HL_OPTION_FLAG, FIELD(verbose), NULL, "say what is added and dropped" },
	{ 'f', "force", HL_OPTION_IGNORED, 0, NULL, "accepted: a recording is read whoever owns it" },
	HL_END_OF_LIST,
};

struct task {
	struct hl_cli *cli;
	const struct settings *settings;
	struct hl_store *store;
	struct hl_images *images;
	const char *purged_path; /* or NULL for any */
	int64_t purged_until;
	size_t purged;
	struct hl_interner listed;
};

static void task_deinit(struct task *task)
{
	hl_interner_deinit(&task->listed);
	hl_images_destroy(task->images);
	hl_store_destroy(task->store);
}

static void tell(const struct task *task, const char *verb, const struct hl_build_id *id, const char *path)
{
	if (task->settings->verbose)
		hl_console_notice(&task->cli->console, "%s %s %s", verb, hl_build_id_format(id).text, path);
}

static struct hl_error *for_each_word(struct task *task, const struct hl_string_list *lists,
				      struct hl_error *(*act)(struct task *task, const char *word))
{
	hl_vec_foreach (list, &lists->strings) {
		HL_AUTO_FREE char *words = strdup(*list);
		HL_TRY_ALLOC(words);
		for (char *rest, *word = strtok_r(words, ",", &rest); word; word = strtok_r(NULL, ",", &rest))
			HL_TRY(act(task, word));
	}
	return NULL;
}

static struct hl_error *add(struct task *task, const char *path)
{
	struct hl_image *image = NULL;
	HL_TRY(hl_images_open(task->images, path, &image));
	const struct hl_elf *elf = hl_image_elf(image);
	struct hl_store_item item = { hl_elf_is_debug_only(elf) ? HL_STORE_DEBUG : HL_STORE_ELF,
				      hl_image_info(image)->path, hl_store_id_of(elf) };
	HL_TRY(hl_store_add_path(task->store, &item, path));
	const struct hl_elf *debug_file = item.kind == HL_STORE_ELF ? hl_image_debug_file(image) : NULL;
	item.kind = HL_STORE_DEBUG;
	if (debug_file)
		HL_TRY(hl_store_add_path(task->store, &item, hl_elf_info(debug_file)->path));
	tell(task, "added", &item.id, item.path);
	return NULL;
}

static struct hl_error *remove_build(struct task *task, const char *file_or_id)
{
	struct hl_build_id id;
	if (access(file_or_id, F_OK) == 0 || !hl_build_id_parse(file_or_id, &id)) {
		HL_OWNED(hl_elf) *elf = NULL;
		HL_TRY(hl_elf_open(file_or_id, &elf));
		HL_AUTO_FREE char *path = realpath(file_or_id, NULL);
		id = hl_store_id_of(elf);
		id = hl_store_id_at(task->store, &id, path ?: file_or_id);
	}
	HL_TRY(hl_store_remove(task->store, &id));
	tell(task, "dropped", &id, file_or_id);
	return NULL;
}

static struct hl_error *purge_entry(void *context, const struct hl_store_entry *entry)
{
	struct task *task = context;
	if (entry->last_used > task->purged_until ||
	    (task->purged_path && !hl_equal(entry->path, task->purged_path)))
		return NULL;
	HL_TRY(hl_store_remove(task->store, &entry->id));
	tell(task, "dropped", &entry->id, entry->path);
	task->purged++;
	return NULL;
}

static struct hl_error *purge(struct task *task, const char *path, int64_t until)
{
	task->purged_path = path;
	task->purged_until = until;
	task->purged = 0;
	return hl_store_each(task->store, purge_entry, task);
}

/* The file itself may be gone by now. */
static struct hl_error *purge_path(struct task *task, const char *path)
{
	HL_AUTO_FREE char *full = realpath(path, NULL);
	HL_AUTO_FREE char *here = getcwd(NULL, 0);
	if (!full && here && path[0] != '/' && path[0] != '[')
		HL_TRY_ALLOC(full = hl_format("%s/%s", here, path + (hl_starts_with(path, "./") ? 2 : 0)));
	HL_TRY(purge(task, full ?: path, INT64_MAX));
	return task->purged ? NULL
			    : hl_error_new(HL_NOT_FOUND, "nothing in the store came from %s", full ?: path);
}

static struct hl_error *print_entry(void *context, const struct hl_store_entry *entry)
{
	struct hl_out *out = &((struct task *)context)->cli->console.out;
	hl_out_printf(out, "%s ", hl_build_id_format(&entry->id).text);
	hl_out_text(out, entry->path);
	hl_out_char(out, '\n');
	return NULL;
}

static bool keeps_any(const struct task *task, const struct hl_build_id *id, bool debug_file_counts)
{
	for (enum hl_store_kind kind = 0; kind < HL_STORE_KIND_COUNT; kind++) {
		HL_AUTO_FREE char *kept = hl_store_find(task->store, kind, id);
		if (kept && (debug_file_counts || kind != HL_STORE_DEBUG))
			return true;
	}
	return false;
}

/* A copy that failed leaves an empty folder. */
static struct hl_error *print_if_kept(void *task, const struct hl_store_entry *entry)
{
	return keeps_any(task, &entry->id, true) ? print_entry(task, entry) : NULL;
}

static struct hl_error *print_if_missing(struct task *task, struct hl_build_id id, const char *path)
{
	uint32_t known = hl_interner_count(&task->listed);
	if (!id.size || hl_intern(&task->listed, id.bytes, HL_BUILD_ID_RECORDED_MAX) < known)
		return NULL;
	if (keeps_any(task, &id, false))
		return NULL;
	return print_entry(task, &(struct hl_store_entry){ id, path });
}

static struct hl_error *print_missing_files(void *context, const struct hl_input *input)
{
	struct task *task = context;
	/* A file that has both is kept under its key, so its build ID is not looked for. */
	hl_vec_foreach (file, &input->recording->files)
		if (file->store_key.size)
			HL_TRY_ALLOC(hl_intern(&task->listed, file->build_id.bytes,
					       HL_BUILD_ID_RECORDED_MAX) != HL_NO_ID);
	hl_vec_foreach (file, &input->recording->files)
		if (!file->contents.size)
			HL_TRY(print_if_missing(task, file->store_key.size ? file->store_key : file->build_id,
						file->path));
	return NULL;
}

/* An ID can be in the recording's list of files, or only in a mapping or a sample. */
static struct hl_error *print_missing(struct task *task, const char *recording)
{
	const struct hl_analysis_settings settings = { 0 };
	HL_OWNED(hl_analysis) *analysis = NULL;
	HL_TRY(hl_analysis_create(task->cli, &settings, &analysis));
	HL_TRY(hl_analysis_read(analysis, recording, NULL,
				&(struct hl_visitor){ .end = print_missing_files, .context = task }));
	for (size_t i = 0; i < hl_images_count(analysis->images); i++) {
		const struct hl_image_info *info = hl_image_info(hl_images_at(analysis->images, i));
		if (info->kind != HL_IMAGE_VDSO)
			HL_TRY(print_if_missing(task, info->build_id, info->path));
	}
	return NULL;
}

static struct hl_error *run(struct hl_cli *cli, void *untyped, char **operands)
{
	const struct settings *settings = untyped;
	if (!settings->add.strings.count && !settings->remove.strings.count &&
	    !settings->purge.strings.count && !settings->purge_all && !settings->max_age_ns &&
	    !settings->list && !settings->missing)
		return hl_error_new(HL_USAGE,
				    "say what to do: --list, --add, --remove, --purge, --prune or --missing");
	HL_CLEANUP(task_deinit) struct task task = { cli, settings };
	HL_TRY(hl_store_create(cli->store, &task.store));
	HL_TRY(hl_images_create(&(struct hl_images_options){ cli->store, .notifier = &cli->console.notifier },
				&task.images));

	HL_TRY(for_each_word(&task, &settings->remove, remove_build));
	HL_TRY(for_each_word(&task, &settings->purge, purge_path));
	if (settings->purge_all)
		HL_TRY(purge(&task, NULL, INT64_MAX));
	if (settings->max_age_ns)
		HL_TRY(purge(&task, NULL, time(NULL) - (int64_t)(settings->max_age_ns / HL_NS_PER_SECOND)));
	HL_TRY(for_each_word(&task, &settings->add, add));
	if (settings->list)
		HL_TRY(hl_store_each(task.store, print_if_kept, &task));
	return settings->missing ? print_missing(&task, settings->missing) : NULL;
}

const struct hl_command hl_command_buildid_cache = {
	.name = "buildid-cache",
	.summary = "Manage the store of binaries that recordings need",
	.usage = "[options]",
	.description =
		"The store keeps each build of a binary that was recorded, so that the recording outlives "
		"it. It is ~/.debug, shared with perf, unless `hotline --buildid-dir DIR` names another.",
	.examples = "hotline buildid-cache --add server.debug\nGive names and lines to a stripped program.\n"
		    "hotline buildid-cache --missing perf.data\nList what a recording needs and the store "
		    "lacks.\n"
		    "hotline buildid-cache --prune 30d\nDrop what has not been recorded for a month.\n",
	.groups = (const struct hl_option_group[]){ { "Options", options }, HL_END_OF_LIST },
	.lacking = "debuginfod kcore target-ns",
	.settings_size = sizeof(struct settings),
	.run = run,
};
