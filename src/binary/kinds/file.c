/* Programs, libraries and the vDSO: images whose offsets are those of an ELF file. */
#include "base/text.h"
#include "binary/elf/twins.h"
#include "binary/find/find.h"
#include "binary/kernel/running.h"

static const char deleted_suffix[] = " (deleted)";

/* Where the file would be here, to free; or NULL. */
static char *recorded_path(const struct hl_search *search)
{
	const char *path = search->image->spec.path;
	if (!path)
		return NULL;
	size_t size = strlen(path);
	/* What is at a deleted file's path now can be the same build, but only an ID can show it. */
	if (hl_ends_with(path, deleted_suffix) && (search->build_id || search->store_key))
		size -= strlen(deleted_suffix);
	return hl_format("%s%.*s", search->image->images->options.symfs ?: "", (int)size, path);
}

/* eu-strip leaves the binary's segments in the debug file; objcopy empties and moves them. */
static bool knows_code_offsets(const struct hl_elf *elf)
{
	struct hl_file_off offset;
	hl_elf_foreach_header (header, elf)
		if (header->flags & SHF_EXECINSTR && header->size)
			return hl_elf_vaddr_to_offset(elf, header->vaddr, &offset);
	return true;
}

static struct hl_error *load_file(struct hl_image *image)
{
	struct hl_search search = hl_search_begin(image);
	HL_AUTO_FREE char *original = recorded_path(&search);
	hl_search_kept_binary(&search, original);
	hl_search_file(&search, original);
	hl_search_debug_folder(&search, "");
	hl_search_debuginfod(&search, false);
	if (!search.found && search.build_id && !search.store_key &&
	    hl_build_id_may_be_hash(search.build_id)) {
		search.found = hl_find_debug_file_by_id(image, search.build_id);
		search.is_verified = true;
	}
	HL_TRY(hl_search_finish(&search));
	if (search.found && !knows_code_offsets(search.found))
		image->status.problem = HL_PROBLEM_DEBUG_ONLY;
	return NULL;
}

static struct hl_error *load_vdso(struct hl_image *image)
{
	const struct hl_image_spec *spec = &image->spec;
	struct hl_search search = hl_search_begin(image);
	hl_search_memory(&search, spec->contents, "the recording");
	search.is_verified = search.found;
	hl_search_store(&search, HL_STORE_VDSO);
	bool has_our_word_size = !spec->word_size || spec->word_size == sizeof(void *);
	if (has_our_word_size && (search.build_id || hl_recorded_on_this_kernel(spec)))
		hl_search_memory(&search, hl_running_vdso(), "this machine's vDSO");
	return hl_search_finish(&search);
}

const struct hl_image_ops hl_file_ops = { .load = load_file };
const struct hl_image_ops hl_vdso_ops = { .load = load_vdso };
