#include <stdio.h>
#include <sys/mman.h>

#include "base/text.h"
#include "binary/kernel/kallsyms.h"
#include "binary/kernel/modules.h"
#include "binary/kernel/running.h"
#include "record/describe.h"

/* `_text` follows only the per-CPU symbols, and reading all of kallsyms would take 60 ms. */
enum { KALLSYMS_LINES_TO_SEARCH = 20000 };

/* 0 if the kernel hides it. */
static uint64_t kernel_text_address(const char **anchor)
{
	*anchor = "[kernel.kallsyms]_text";
	FILE *kallsyms = fopen(HL_PROC_KALLSYMS, "re");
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

struct hl_error *hl_describe_kernel(const struct hl_describer *describer, const char *root)
{
	HL_CLEANUP(hl_arena_deinit) struct hl_arena arena = { 0 };
	HL_AUTO_VEC struct hl_loaded_modules modules = { 0 };
	HL_TRY(hl_loaded_modules_read(root, &arena, &modules));
	hl_vec_keep_if(module, &modules.all, module->address.v);

	const char *anchor;
	uint64_t start = kernel_text_address(&anchor);
	uint64_t end = UINT64_MAX;
	hl_vec_foreach (module, &modules.all) {
		if (module->address.v > start)
			end = HL_MIN(end, module->address.v);
	}
	struct hl_mmap_record kernel = kernel_mapping(anchor, start, end - start);
	kernel.page_offset = start;
	kernel.build_id = hl_running_kernel_id();
	hl_describe_mapping(describer, &kernel);
	hl_vec_foreach (module, &modules.all) {
		struct hl_mmap_record mapping = kernel_mapping(module->path, module->address.v, module->size);
		mapping.build_id = hl_running_module_id(module->name);
		hl_describe_mapping(describer, &mapping);
	}
	return hl_out_flush(describer->out);
}
