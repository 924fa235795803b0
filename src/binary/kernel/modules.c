#include "binary/kernel/modules.h"

#include <sys/utsname.h>

#include "base/file.h"
#include "base/intern.h"
#include "base/text.h"

const char *hl_module_name(struct hl_arena *arena, const char *path)
{
	const char *file = hl_base_name(path);
	const char *end = strstr(file, ".ko") ?: strchrnul(file, '.');
	char *name = hl_arena_copy(arena, file, (size_t)(end - file));
	for (char *dash = name; dash && (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

/* Text to free, or NULL if there is no such list. */
static char *read_list(const char *folder, const char *name)
{
	HL_AUTO_FREE char *path = hl_format("%s/%s", folder, name);
	char *text = NULL;
	if (path)
		hl_error_destroy(hl_read_text_file(path, &text));
	return text;
}

/* "NAME SIZE USERS DEPENDANTS STATE ADDRESS" */
static struct hl_error *add_module(char *line, struct hl_arena *arena, struct hl_loaded_modules *modules)
{
	enum { NAME, SIZE, ADDRESS = 5 };
	const char *words[ADDRESS + 1];
	for (size_t i = 0; i < HL_COUNT_OF(words); i++)
		words[i] = strsep(&line, " ");
	struct hl_loaded_module module;
	if (!words[ADDRESS] || !hl_parse_unsigned(words[SIZE], 10, &module.size) ||
	    !hl_parse_unsigned(words[ADDRESS], 16, &module.address.v))
		return NULL;
	module.name = hl_arena_strdup(arena, words[NAME]);
	module.path = hl_arena_printf(arena, "[%s]", words[NAME]);
	HL_TRY_ALLOC(module.name && module.path && hl_vec_push(&modules->all, module));
	return NULL;
}

/* Each line of modules.dep is "FILE: DEPENDENCIES". */
static struct hl_error *find_files(const char *folder, struct hl_arena *arena,
				   struct hl_loaded_modules *modules)
{
	HL_CLEANUP(hl_interner_deinit) struct hl_interner names = { 0 }; /* numbered as the modules are */
	hl_vec_foreach (module, &modules->all)
		HL_TRY_ALLOC(hl_intern_string(&names, module->name));
	HL_AUTO_FREE char *installed = read_list(folder, "modules.dep");
	for (char *rest = installed, *line; (line = strsep(&rest, "\n"));) {
		const char *file = strsep(&line, ":");
		const char *name = hl_module_name(arena, file);
		HL_TRY_ALLOC(name);
		uint32_t number = hl_interner_find(&names, name, strlen(name));
		if (number != HL_NO_ID)
			HL_TRY_ALLOC(modules->all.items[number].path =
					     hl_arena_printf(arena, "%s/%s", folder, file));
	}
	return NULL;
}

struct hl_error *hl_loaded_modules_read(const char *root, struct hl_arena *arena,
					struct hl_loaded_modules *out)
{
	HL_AUTO_FREE char *loaded = read_list(root, "proc/modules");
	for (char *rest = loaded; rest;)
		HL_TRY(add_module(strsep(&rest, "\n"), arena, out));
	if (!out->all.count)
		return NULL;
	struct utsname system;
	uname(&system);
	HL_AUTO_FREE char *folder = hl_format("%s/lib/modules/%s", root, system.release);
	HL_TRY_ALLOC(folder);
	return find_files(folder, arena, out);
}
