#include "unwind/runtimes.h"

#include "base/text.h"
#include "binary/cfi/tables.h"

/* The dynamic loader's start-up code is the longest: it also runs the libraries' constructors. */
enum { MAX_START_CODE_SIZE = 128 };

static const char *function_name(struct hl_rule_site site)
{
	struct hl_symbol symbol;
	return hl_image_symbol(site.image, site.offset, &symbol) && symbol.name ? symbol.name : "";
}

bool hl_is_program_start(struct hl_rule_site site)
{
	struct hl_elf *elf =
		hl_image_info(site.image)->kind == HL_IMAGE_FILE ? hl_image_elf(site.image) : NULL;
	struct hl_elf_vaddr vaddr;
	if (!elf || !hl_image_vaddr(site.image, site.offset, &vaddr))
		return false;
	uint64_t entry = hl_elf_info(elf)->entry.v & ~UINT64_C(1);
	if (!entry || vaddr.v - entry >= MAX_START_CODE_SIZE)
		return false;

	/* In a small program other functions lie this close, and a library's "entry" is just its first one.
	 */
	const char *name = function_name(site);
	if (*name)
		return hl_starts_with(name, "_start") || hl_starts_with(name, "_dl_start") ||
		       hl_starts_with(name, "_dlstart");
	struct hl_unwind_tables *tables = hl_image_unwind_tables(site.image);
	struct hl_unwind_entry covering;
	bool is_plain_library = !hl_elf_has_section(elf, ".interp") && hl_elf_has_section(elf, ".init_array");
	return !is_plain_library &&
	       !(tables && hl_unwind_tables_entry(tables, (struct hl_elf_vaddr){ entry }, &covering));
}

static bool note_symbol(void *found, const struct hl_symbol *symbol)
{
	*(bool *)found = true;
	return false;
}

bool hl_is_thread_entry(struct hl_rule_site site)
{
	/* musl has no tables, and reaches main() from here through jumps that leave no frames. */
	static const char musl_main[] = "libc_start_main_stage2";
	static const char *const entries[] = { musl_main, "clone",    "__clone",
					       "clone3",  "__clone3", "thread_start" };
	/* A thread that is sampled inside clone() is more likely the parent. */
	if (site.is_exact)
		return false;
	const char *name = function_name(site);
	for (size_t i = 0; i < HL_COUNT_OF(entries); i++) {
		if (hl_equal(name, entries[i]))
			return true;
	}
	bool is_musl = false;
	if (hl_equal(name, "start") || hl_equal(name, "start_c11"))
		hl_image_each_symbol_named(site.image, musl_main, note_symbol, &is_musl);
	return is_musl;
}

bool hl_is_go(struct hl_image *image)
{
	struct hl_elf *elf = hl_image_elf(image);
	return elf && hl_elf_header_named(elf, ".go.buildinfo");
}

bool hl_go_stack_ends_at(struct hl_rule_site site, enum hl_stack_end *end)
{
	static const struct {
		const char *name;
		enum hl_stack_end end;
	} functions[] = {
		{ "runtime.goexit", HL_STACK_WHOLE },
		{ "runtime.mstart", HL_STACK_WHOLE },
		{ "runtime.rt0_go", HL_STACK_WHOLE },
		{ "runtime.mcall", HL_STACK_WHOLE }, /* the scheduler starts afresh from here */
		{ "runtime.systemstack", HL_STACK_CUT_OTHER_STACK },
		{ "runtime.morestack", HL_STACK_CUT_OTHER_STACK },
		{ "runtime.asmcgocall", HL_STACK_CUT_OTHER_STACK },
		{ "runtime.cgocallback", HL_STACK_CUT_OTHER_STACK },
		{ "runtime.nanotime1", HL_STACK_CUT_OTHER_STACK },
		{ "runtime.walltime", HL_STACK_CUT_OTHER_STACK },
		{ "time.now", HL_STACK_CUT_OTHER_STACK },
	};
	const char *name = function_name(site);
	for (size_t i = 0; i < HL_COUNT_OF(functions); i++) {
		if (!hl_starts_with(name, functions[i].name))
			continue;
		const char *rest = name + strlen(functions[i].name);
		if (!*rest || hl_equal(rest, ".abi0")) {
			*end = functions[i].end;
			return true;
		}
	}
	return false;
}

bool hl_is_python_interpreter(struct hl_rule_site site)
{
	/* The file's name comes first, to spare other runtimes the reading of their symbols. */
	const struct hl_image_info *info = hl_image_info(site.image);
	return info->kind == HL_IMAGE_FILE && strstr(info->short_name, "python") &&
	       hl_starts_with(function_name(site), "_PyEval_EvalFrameDefault");
}
