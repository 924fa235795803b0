/* Such code is taken to keep a frame pointer. Where it has none, following the register skips a caller
 * without a trace, so on x86 we look at the instructions to see whether the frame is there. */
#include "unwind/untabled.h"

#include "base/text.h"
#include "binary/cfi/tables.h"
#include "binary/elf/elf.h"
#include "unwind/runtimes.h"

/* How far into a function we look for the instruction that sets the frame pointer. */
enum { MAX_PROLOGUE_SIZE = 64 * 1024 };

struct pattern {
	const char *bytes;
	uint8_t size;
};

static const struct pattern x86_leaves[] = {
	{ "\xc3", 1 },	       /* ret */
	{ "\xc2", 1 },	       /* ret $n */
	{ "\xf3\x0f\x1e", 3 }, /* endbr: the target of a call */
	{ 0 },
};

static const struct pattern x86_64_sets_fp[] = {
	{ "\x48\x89\xe5", 3 },				      /* mov %rsp, %rbp, in both encodings */
	{ "\x48\x8b\xec", 3 },	   { "\x48\x8d\x6c\x24", 4 }, /* lea n(%rsp), %rbp, as in older Go */
	{ "\x48\x8d\xac\x24", 4 }, { 0 },
};

static const struct pattern i386_sets_fp[] = { { "\x89\xe5", 2 }, { "\x8b\xec", 2 }, { 0 } };
static const struct pattern x86_64_system_call[] = { { "\x0f\x05", 2 }, { 0 } };

static bool code_is(struct hl_image *image, uint64_t offset, const struct pattern *patterns)
{
	for (; patterns->size; patterns++) {
		struct hl_bytes code = hl_image_code(image, (struct hl_file_off){ offset }, patterns->size);
		if (code.size == patterns->size && !memcmp(code.data, patterns->bytes, code.size))
			return true;
	}
	return false;
}

static bool has_passed(struct hl_rule_site site, struct hl_file_off start, const struct pattern *patterns)
{
	uint64_t size = HL_MIN(site.offset.v - start.v, (uint64_t)MAX_PROLOGUE_SIZE);
	struct hl_bytes code = hl_image_code(site.image, start, size);
	for (; code.size && patterns->size; patterns++) {
		if (memmem(code.data, code.size, patterns->bytes, patterns->size))
			return true;
	}
	return false;
}

/* A stripped musl has no names for its entry functions, but they hand their callee's result to an exit. */
static bool returns_into_exit(struct hl_rule_site site)
{
	static const struct {
		struct pattern code[2];
		const char *callee;
	} exits[] = {
		{ { { "\x89\xc7\xe8", 3 } }, "exit" }, /* mov %eax, %edi; call */
		{ { { "\x48\x89\xc7\xe8", 4 } }, "pthread_exit" },
	};
	for (size_t i = 0; i < HL_COUNT_OF(exits); i++) {
		if (!code_is(site.image, site.offset.v + 1, exits[i].code))
			continue;
		struct hl_file_off operand = { site.offset.v + 1 + exits[i].code->size };
		struct hl_bytes bytes = hl_image_code(site.image, operand, sizeof(int32_t));
		struct hl_cursor distance = hl_cursor_over(bytes.data, bytes.size, false);
		struct hl_file_off target = { operand.v + bytes.size +
					      (uint64_t)(int32_t)hl_read_u32(&distance) };
		struct hl_symbol callee;
		return hl_image_symbol(site.image, target, &callee) && callee.name &&
		       hl_equal(callee.name, exits[i].callee);
	}
	return false;
}

bool hl_is_coroutine_entry(const struct hl_arch *arch, struct hl_rule_site site)
{
	static const struct pattern leaves_stack[] = { { "\x48\x89\xdc", 3 }, /* mov %rbx, %rsp */
						       { "\xf3\x0f\x1e\xfa\x48\x89\xdc",
							 7 }, /* the same after endbr */
						       { 0 } };
	struct hl_file_off returns_to = { site.offset.v + 1 };
	if (arch != &hl_arch_x86_64 || site.is_exact || !code_is(site.image, returns_to.v, leaves_stack))
		return false;
	struct hl_unwind_tables *tables = hl_image_unwind_tables(site.image);
	struct hl_elf_vaddr vaddr;
	struct hl_unwind_entry entry;
	return tables && hl_image_vaddr(site.image, returns_to, &vaddr) &&
	       hl_unwind_tables_entry(tables, vaddr, &entry) && entry.start.v == vaddr.v;
}

bool hl_is_linker_code(struct hl_rule_site site)
{
	static const char *const sections[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };
	struct hl_elf *elf = hl_image_elf(site.image);
	for (size_t i = 0; elf && i < HL_COUNT_OF(sections); i++) {
		const struct hl_elf_section_header *header = hl_elf_header_named(elf, sections[i]);
		if (header && site.offset.v - header->offset.v < header->size)
			return true;
	}
	return false;
}

/* `function` is NULL if its bounds are unknown. */
static struct hl_rule rule_from_x86_code(const struct hl_arch *arch, struct hl_rule_site site,
					 const struct hl_symbol *function)
{
	const struct pattern *sets_fp = arch->word_size == 8 ? x86_64_sets_fp : i386_sets_fp;
	if (site.is_exact) {
		if (code_is(site.image, site.offset.v, x86_leaves))
			return hl_rule_at_entry(arch, 0);
		if (code_is(site.image, site.offset.v, (struct pattern[]){ sets_fp[0], sets_fp[1], { 0 } }))
			return hl_rule_at_entry(arch, arch->word_size);
	}
	if (!site.is_exact && !function && returns_into_exit(site))
		return hl_rule_to_stop(HL_STACK_WHOLE);
	/* glibc's clone() ends its table just before the system call. */
	bool is_frameless =
		function ? !has_passed(site, function->start, sets_fp)
			 : site.is_exact && code_is(site.image, site.offset.v - 2, x86_64_system_call);
	return (struct hl_rule){ .kind = is_frameless ? HL_RULE_FRAMELESS : HL_RULE_FRAME_POINTER };
}

struct hl_rule hl_rule_without_tables(const struct hl_arch *arch, struct hl_rule_site site)
{
	if (hl_is_program_start(site) || hl_is_thread_entry(site))
		return hl_rule_to_stop(HL_STACK_WHOLE);
	if (site.is_exact && hl_is_linker_code(site))
		return hl_rule_at_entry(arch, 0);
	struct hl_symbol function;
	bool has_bounds = hl_image_symbol(site.image, site.offset, &function);
	if (site.is_exact && has_bounds && function.start.v == site.offset.v)
		return hl_rule_at_entry(arch, 0);
	if (!hl_arch_has_link_register(arch))
		return rule_from_x86_code(arch, site, has_bounds ? &function : NULL);
	return (struct hl_rule){ .kind = HL_RULE_FRAME_POINTER };
}

struct hl_rule hl_rule_without_file(struct hl_rule_site site)
{
	/* Runtimes that may not have writable code map it twice, through a file in memory. */
	if (hl_starts_with(hl_image_info(site.image)->path, "/memfd:"))
		return (struct hl_rule){ .kind = HL_RULE_FRAME_POINTER };
	return hl_rule_to_stop(HL_STACK_CUT_NO_FILE);
}
