#include "unwind/runtimes.h"

#include "base/text.h"
#include "binary/elf/elf.h"

/* The dynamic loader's start-up code is the longest: it also runs the libraries' constructors. */
enum { MAX_START_CODE_SIZE = 128 };

static const char *function_name(struct hl_rule_site site)
{
	struct hl_symbol symbol;
	return hl_image_symbol(site.image, site.offset, &symbol) && symbol.name ? symbol.name : "";
}

bool hl_is_program_start(struct hl_rule_site site)
{
	struct hl_elf *elf = hl_image_elf(site.image);
	struct hl_elf_vaddr vaddr;
	if (!elf || !hl_image_vaddr(site.image, site.offset, &vaddr))
		return false;
	uint64_t entry = hl_elf_info(elf)->entry.v & ~UINT64_C(1);
	if (!entry || vaddr.v - entry >= MAX_START_CODE_SIZE)
		return false;

	/* In a small program other functions lie this close, and a library's "entry" is just its first one.
	 */
	struct hl_symbol symbol;
	if (!hl_image_symbol(site.image, site.offset, &symbol) || !symbol.name)
		return hl_elf_has_section(elf, ".interp") || !hl_elf_has_section(elf, ".init_array");
	return hl_starts_with(symbol.name, "_start") || hl_starts_with(symbol.name, "_dl_start") ||
	       hl_starts_with(symbol.name, "_dlstart");
}

static bool is_thread_entry(struct hl_rule_site site)
{
	/* musl has no tables, and reaches main() through jumps that leave no frames. */
	static const char *const entries[] = {
		"clone",	   "__clone", "clone3", "__clone3", "thread_start", "libc_start_main_stage2",
		"__start_context",
	};
	/* A thread that is sampled inside clone() is more likely the parent. */
	if (site.is_exact || hl_image_info(site.image)->kind != HL_IMAGE_FILE)
		return false;
	const char *name = function_name(site);
	for (size_t i = 0; i < HL_COUNT_OF(entries); i++) {
		if (hl_equal(name, entries[i]))
			return true;
	}
	return false;
}

bool hl_rule_is_thread_entry(struct hl_rule *rule, struct hl_rule_site site)
{
	if (!rule->entry_was_checked)
		rule->is_entry = is_thread_entry(site);
	rule->entry_was_checked = true;
	return rule->is_entry;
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
	struct hl_elf *elf = hl_image_elf(site.image);
	if (!elf || !hl_elf_header_named(elf, ".go.buildinfo"))
		return false;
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
