#include "base/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>

#include "base/file.h"

static void close_folder(DIR **folder)
{
	if (*folder)
		closedir(*folder);
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

struct hl_error *hl_folder_list(struct hl_arena *arena, const char *folder, const char *pattern,
				struct hl_folder_names *out)
{
	HL_CLEANUP(close_folder) DIR *entries = opendir(folder);
	if (!entries)
		return errno == ENOENT || errno == ENOTDIR ? NULL
							   : hl_error_os(errno, "cannot list %s", folder);
	for (const struct dirent *entry; (entry = readdir(entries));) {
		if (entry->d_name[0] == '.' || fnmatch(pattern, entry->d_name, 0) != 0)
			continue;
		const char *name = hl_arena_strdup(arena, entry->d_name);
		HL_TRY_ALLOC(name && hl_vec_push(&out->names, name));
	}
	hl_vec_sort(&out->names, compare_names);
	return NULL;
}

const char *hl_folder_text(struct hl_arena *arena, const char *path_format, ...)
{
	HL_AUTO_OUT struct hl_out path = { 0 };
	va_list arguments;
	va_start(arguments, path_format);
	hl_out_vprintf(&path, path_format, arguments);
	va_end(arguments);
	if (!hl_out_string(&path))
		return NULL;

	HL_AUTO_FREE char *text = NULL;
	HL_OWNED(hl_error) *error = hl_read_text_file(path.data, &text);
	return error ? NULL : hl_arena_strdup(arena, text);
}
