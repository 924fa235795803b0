#include "binary/store/layout.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/out.h"
#include "base/text.h"

struct hl_store {
	char *directory;
};

struct hl_error *hl_store_create(const char *directory, struct hl_store **out)
{
	const char *home = getenv("HOME");
	if (!directory && (!home || !*home))
		return hl_error_new(HL_NOT_FOUND, "HOME is not set, so name the store with --buildid-dir");
	HL_OWNED(hl_store) *store = calloc(1, sizeof *store);
	HL_TRY_ALLOC(store);
	HL_TRY_ALLOC(store->directory = directory ? strdup(directory) : hl_format("%s/.debug", home));
	*out = HL_TAKE(store);
	return NULL;
}

void hl_store_destroy(struct hl_store *store)
{
	if (store)
		free(store->directory);
	free(store);
}

const char *hl_store_directory(const struct hl_store *store)
{
	return store->directory;
}

const char *hl_store_kind_name(enum hl_store_kind kind)
{
	static const char *const names[HL_STORE_KIND_COUNT] = {
		[HL_STORE_ELF] = "elf",
		[HL_STORE_DEBUG] = "debug",
		[HL_STORE_VDSO] = "vdso",
		[HL_STORE_KALLSYMS] = "kallsyms",
		[HL_STORE_PERF_MAP] = "perf-map",
		[HL_STORE_JITDUMP] = "jitdump",
		[HL_STORE_UNIDENTIFIED] = "unidentified",
		[HL_STORE_SPLIT_DWARF] = "split-dwarf",
	};
	return names[kind];
}

struct hl_build_id hl_store_short_id(const struct hl_build_id *id)
{
	return hl_build_id_from(id->bytes, HL_MIN(id->size, HL_BUILD_ID_RECORDED_MAX));
}

char *hl_store_link(const struct hl_store *store, const struct hl_build_id *id)
{
	struct hl_build_id_text hex = hl_build_id_format(id);
	return hl_format("%s/" HL_STORE_LINKS "/%.2s/%s", store->directory, hex.text, hex.text + 2);
}

char *hl_store_read_link(const struct hl_store *store, const struct hl_build_id *id)
{
	static const char to_top[] = "../../";
	HL_AUTO_FREE char *link = hl_store_link(store, id);
	char target[PATH_MAX] = "";
	if (!link || readlink(link, target, sizeof target - 1) < 0 || !hl_starts_with(target, to_top))
		return NULL;
	const char *folder = target + strlen(to_top);
	if (strstr(folder - 1, "/../") || !hl_equal(hl_base_name(folder), hl_build_id_format(id).text))
		return NULL;
	return strdup(folder + strspn(folder, "/"));
}

static char *find_exactly(const struct hl_store *store, enum hl_store_kind kind, const struct hl_build_id *id)
{
	HL_AUTO_FREE char *link = hl_store_link(store, id);
	struct stat status;
	if (!link || stat(link, &status) < 0)
		return NULL;
	/* Before perf 4.8, the link led to the file itself. */
	if (!S_ISDIR(status.st_mode))
		return kind != HL_STORE_DEBUG ? HL_TAKE(link) : NULL;
	HL_AUTO_FREE char *path = hl_format("%s/%s", link, hl_store_kind_name(kind));
	return path && access(path, F_OK) == 0 ? HL_TAKE(path) : NULL;
}

char *hl_store_find(const struct hl_store *store, enum hl_store_kind kind, const struct hl_build_id *id)
{
	struct hl_build_id form = hl_store_short_id(id);
	char *path;
	while (!(path = find_exactly(store, kind, &form)) && hl_build_id_drop_padding(&form))
		;
	return path;
}

struct hl_build_id hl_store_id_at(const struct hl_store *store, const struct hl_build_id *id,
				  const char *path)
{
	struct hl_build_id key = hl_store_twin_key(id, path);
	HL_AUTO_FREE char *link = hl_store_link(store, &key);
	return link && access(link, F_OK) == 0 ? key : *id;
}

char *hl_store_find_unlinked(const struct hl_store *store, const struct hl_build_id *id, const char *path)
{
	struct hl_build_id form = hl_store_short_id(id);
	do {
		HL_AUTO_FREE char *file =
			hl_format("%s/%s/%s/%s", store->directory, path, hl_build_id_format(&form).text,
				  hl_store_kind_name(HL_STORE_ELF));
		if (file && access(file, F_OK) == 0)
			return HL_TAKE(file);
	} while (hl_build_id_drop_padding(&form));
	return NULL;
}

char *hl_store_original_path(const struct hl_store *store, const struct hl_build_id *id)
{
	struct hl_build_id form = hl_store_short_id(id);
	HL_AUTO_FREE char *folder = NULL;
	while (!(folder = hl_store_read_link(store, &form)) && hl_build_id_drop_padding(&form))
		;
	const char *end = folder ? strrchr(folder, '/') : NULL;
	return end ? hl_format("%s%.*s", folder[0] == '[' ? "" : "/", (int)(end - folder), folder) : NULL;
}
