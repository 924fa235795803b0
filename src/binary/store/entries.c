/* Listing and removing. The links are the index: a folder that has none is not an entry. */
#include <errno.h>
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "binary/store/layout.h"

enum { OPEN_FOLDERS = 8 };

/* `link` ends in "AB/CDEF". */
static bool id_of_link(const char *link, struct hl_build_id *out)
{
	const char *rest = hl_base_name(link);
	HL_AUTO_FREE char *hex = hl_format("%.2s%s", rest - strlen("AB/"), rest);
	return hex && hl_build_id_parse(hex, out);
}

/* glob() must take the store's own name literally. */
static char *pattern_of_links(const struct hl_store *store)
{
	HL_AUTO_OUT struct hl_out escaped = { 0 };
	for (const char *at = hl_store_directory(store); *at; at++) {
		if (strchr("*?[\\", *at))
			hl_out_char(&escaped, '\\');
		hl_out_char(&escaped, *at);
	}
	return hl_out_string(&escaped) ? hl_format("%s/" HL_STORE_LINKS "/?"
						   "?/*",
						   escaped.data)
				       : NULL;
}

struct hl_error *hl_store_each(const struct hl_store *store,
			       struct hl_error *(*visit)(void *context, const struct hl_store_entry *entry),
			       void *context)
{
	HL_AUTO_FREE char *pattern = pattern_of_links(store);
	HL_CLEANUP(globfree) glob_t links = { 0 };
	HL_TRY_ALLOC(pattern && glob(pattern, 0, NULL, &links) != GLOB_NOSPACE);
	for (size_t i = 0; i < links.gl_pathc; i++) {
		struct hl_store_entry entry;
		struct stat status;
		if (!id_of_link(links.gl_pathv[i], &entry.id) || stat(links.gl_pathv[i], &status) < 0)
			continue;
		HL_AUTO_FREE char *path = hl_store_original_path(store, &entry.id);
		entry.path = path;
		entry.last_used = status.st_mtime;
		if (path)
			HL_TRY(visit(context, &entry));
	}
	return NULL;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	return remove(path);
}

/* Removes the folders above `path` that are now empty, up to the store's own. */
static void remove_empty_parents(const struct hl_store *store, char *path)
{
	const char *top = path + strlen(hl_store_directory(store));
	for (char *slash; (slash = strrchr(path, '/')) > top;) {
		*slash = '\0';
		if (rmdir(path) < 0)
			return;
	}
}

struct hl_error *hl_store_remove(const struct hl_store *store, const struct hl_build_id *id)
{
	struct hl_build_id short_id = hl_store_short_id(id);
	HL_AUTO_FREE char *name = hl_store_read_link(store, &short_id);
	if (!name)
		return hl_error_new(HL_NOT_FOUND, "%s is not in the store", hl_build_id_format(id).text);
	HL_AUTO_FREE char *link = hl_store_link(store, &short_id);
	HL_AUTO_FREE char *folder = hl_format("%s/%s", hl_store_directory(store), name);
	HL_TRY_ALLOC(link && folder);
	if (unlink(link) < 0 ||
	    (nftw(folder, remove_one, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) < 0 && errno != ENOENT))
		return hl_error_os(errno, "removing %s", folder);
	remove_empty_parents(store, folder);
	return NULL;
}
