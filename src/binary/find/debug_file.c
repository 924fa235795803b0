#include <limits.h>

#include "base/text.h"
#include "binary/find/find.h"

static void search_beside(struct hl_search *search, const char *path, const char *link)
{
	int folder = (int)(hl_base_name(path) - path);
	if (link) {
		hl_search_system(search, "%.*s%s", folder, path, link);
		hl_search_system(search, "%.*s.debug/%s", folder, path, link);
		hl_search_system(search, "/usr/lib/debug%.*s%s", folder, path, link);
	}
	if (search->build_id && path[0] == '/') {
		/* Packages of debug files keep modules unpacked. */
		const char *packed = strstr(hl_base_name(path), ".ko.");
		int size = packed ? (int)(packed - path + strlen(".ko")) : INT_MAX;
		hl_search_system(search, "/usr/lib/debug%.*s.debug", size, path);
		hl_search_system(search, "/usr/lib/debug%.*s", size, path);
	}
}

static bool was_tried(const struct hl_image *image, const char *path)
{
	hl_vec_foreach (attempt, &image->status.attempts)
		if (hl_ends_with(attempt->place, path))
			return true;
	return false;
}

struct hl_elf *hl_find_debug_file(struct hl_image *image, struct hl_elf *binary)
{
	const struct hl_elf_info *info = hl_elf_info(binary);
	uint32_t crc = 0;
	const char *link = hl_elf_debug_link(binary, &crc);
	struct hl_search search = {
		.image = image,
		.is_for_debug_file = true,
		.build_id = info->build_id.size ? &info->build_id : NULL,
		.crc = &crc,
		.binary = image->info.kind == HL_IMAGE_FILE ? binary : NULL,
	};
	if (!search.build_id && !link)
		return NULL;

	hl_search_store(&search, HL_STORE_DEBUG);
	hl_search_debug_folder(&search, ".debug");
	const char *path = image->spec.path;
	if (path && path[0] != '[') {
		search_beside(&search, path, link);
		/* The store may hold a stripped copy of the same build. */
		if (search.build_id && !was_tried(image, path) && !hl_elf_has_section(binary, ".symtab"))
			hl_search_system(&search, "%s", path);
	}
	hl_search_debuginfod(&search, true);
	return search.found;
}

struct hl_elf *hl_find_debug_file_by_id(struct hl_image *image, const struct hl_build_id *build_id)
{
	struct hl_search search = { .image = image, .build_id = build_id };
	hl_search_store(&search, HL_STORE_DEBUG);
	hl_search_debug_folder(&search, ".debug");
	hl_search_debuginfod(&search, true);
	return search.found;
}

struct hl_build_id hl_split_dwarf_key(const struct hl_image *image, const char *name)
{
	struct hl_build_id binary = hl_image_store_key(image);
	return hl_store_key_under(&binary, name);
}

struct hl_elf *hl_find_split_dwarf(struct hl_image *image, const char *name)
{
	HL_AUTO_FREE char *path =
		hl_image_find_kept(image, HL_STORE_SPLIT_DWARF, hl_split_dwarf_key(image, name));
	struct hl_elf *elf = NULL;
	if (path)
		hl_error_destroy(hl_elf_open(path, &elf));
	return elf;
}
