#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "base/intern.h"
#include "base/text.h"
#include "binary/kernel/running.h"
#include "record/describe.h"

/* `_text` follows only the per-CPU symbols, and reading all of kallsyms would take 60 ms. */
enum { KALLSYMS_LINES_TO_SEARCH = 20000 };

/* 0 if the kernel hides it. */
static uint64_t kernel_text_address(const char **anchor)
{
	*anchor = "[kernel.kallsyms]_text";
	FILE *kallsyms = fopen("/proc/kallsyms", "re");
	if (!kallsyms)
		return 0;
	uint64_t address = 0;
	char line[1024];
	for (int i = 0; i < KALLSYMS_LINES_TO_SEARCH && fgets(line, sizeof line, kallsyms); i++) {
		bool is_text = hl_ends_with(line, " _text\n");
		if (!is_text && !hl_ends_with(line, " _stext\n"))
			continue;
		address = strtoull(line, NULL, 16);
		*anchor = is_text ? "[kernel.kallsyms]_text" : "[kernel.kallsyms]_stext";
		break;
	}
	fclose(kallsyms);
	return address;
}

static struct hl_mmap_record kernel_mapping(const char *path, uint64_t start, uint64_t size)
{
	return (struct hl_mmap_record){ .pid = UINT32_MAX,
					.start = start,
					.size = size,
					.path = path,
					.cpu_mode = PERF_RECORD_MISC_KERNEL,
					.is_executable = true,
					.protection = PROT_READ | PROT_EXEC };
}

/* The loaded modules. */
struct modules {
	struct hl_interner names;
	HL_VEC(struct hl_mmap_record) mappings; /* parallel */
	struct hl_arena paths;
};

static void modules_deinit(struct modules *modules)
{
	hl_interner_deinit(&modules->names);
	hl_vec_deinit(&modules->mappings);
	hl_arena_deinit(&modules->paths);
}

/* A kernel without modules has neither of their two lists. NULL then, or else text to free. */
static char *read_list(const char *folder, const char *name)
{
	HL_AUTO_FREE char *path = hl_format("%s/%s", folder, name);
	char *text = NULL;
	if (path)
		hl_error_destroy(hl_read_text_file(path, &text));
	return text;
}

/* "NAME SIZE USERS DEPENDANTS STATE ADDRESS" */
static struct hl_error *add_module(struct modules *modules, char *line)
{
	const char *name = strsep(&line, " ");
	const char *address = line ? strstr(line, " 0x") : NULL;
	uint64_t start = address ? strtoull(address, NULL, 16) : 0;
	if (!start || hl_intern(&modules->names, name, strlen(name)) != modules->mappings.count)
		return NULL;
	struct hl_mmap_record mapping = kernel_mapping(hl_arena_printf(&modules->paths, "[%s]", name), start,
						       strtoull(line, NULL, 10));
	mapping.build_id = hl_running_module_id(name);
	HL_TRY_ALLOC(mapping.path && hl_vec_push(&modules->mappings, mapping));
	return NULL;
}

/* "kernel/sound/snd-pcm.ko.xz: DEPENDENCIES" is the file of snd_pcm. */
static struct hl_error *add_module_path(struct modules *modules, const char *folder, char *line)
{
	const char *file = strsep(&line, ":");
	char name[NAME_MAX + 1];
	const char *base = hl_base_name(file);
	size_t size = HL_MIN(strcspn(base, "."), sizeof name);
	for (size_t i = 0; i < size; i++)
		name[i] = base[i] == '-' ? '_' : base[i];
	uint32_t number = hl_interner_find(&modules->names, name, size);
	if (number < modules->mappings.count)
		HL_TRY_ALLOC(modules->mappings.items[number].path =
				     hl_arena_printf(&modules->paths, "%s/%s", folder, file));
	return NULL;
}

static struct hl_error *find_modules(const char *root, struct modules *modules)
{
	HL_AUTO_FREE char *loaded = read_list(root, "proc/modules");
	for (char *rest = loaded; rest;)
		HL_TRY(add_module(modules, strsep(&rest, "\n")));
	if (!modules->mappings.count)
		return NULL;

	struct utsname system;
	uname(&system);
	HL_AUTO_FREE char *folder = hl_format("%s/lib/modules/%s", root, system.release);
	HL_TRY_ALLOC(folder);
	HL_AUTO_FREE char *installed = read_list(folder, "modules.dep");
	for (char *rest = installed; rest;)
		HL_TRY(add_module_path(modules, folder, strsep(&rest, "\n")));
	return NULL;
}

struct hl_error *hl_describe_kernel(const struct hl_describer *describer, const char *root)
{
	HL_CLEANUP(modules_deinit) struct modules modules = { 0 };
	HL_TRY(find_modules(root, &modules));

	const char *anchor;
	uint64_t start = kernel_text_address(&anchor);
	uint64_t end = UINT64_MAX;
	hl_vec_foreach (module, &modules.mappings) {
		if (module->start > start)
			end = HL_MIN(end, module->start);
	}
	struct hl_mmap_record kernel = kernel_mapping(anchor, start, end - start);
	kernel.page_offset = start;
	kernel.build_id = hl_running_kernel_id();
	hl_describe_mapping(describer, &kernel);
	hl_vec_foreach (module, &modules.mappings)
		hl_describe_mapping(describer, module);
	return hl_out_flush(describer->out);
}
