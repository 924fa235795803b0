#include "probe/kernel_symbols.h"

#include <inttypes.h>

#include "binary/kernel/kallsyms.h"

static bool count_symbol(void *context, const struct hl_symbol *symbol)
{
	++*(size_t *)context;
	return true;
}

/* Static functions can share a name, and the kernel would take the first. Such a one is reached from the
 * nearest function before it whose name is unique. */
static struct hl_error *find_anchor(struct hl_probe_target *target, const struct hl_site *site,
				    struct hl_symbol *anchor)
{
	enum { MAX_PADDING = 256 };
	for (struct hl_file_off at = site->offset; hl_image_symbol(target->image, at, anchor);) {
		size_t count = 0;
		if (anchor->name)
			hl_image_each_symbol_named(target->image, anchor->name, count_symbol, &count);
		if (count == 1)
			return NULL;
		struct hl_symbol previous;
		at.v = anchor->start.v - 1;
		while (anchor->start.v - at.v < MAX_PADDING && !hl_image_symbol(target->image, at, &previous))
			at.v--;
	}
	return hl_error_new(HL_UNSUPPORTED, "no symbol of %s names this place without doubt", target->name);
}

struct hl_error *hl_kernel_place(struct hl_probe_target *target, const struct hl_site *site, const char **out)
{
	struct hl_symbol anchor;
	HL_TRY(find_anchor(target, site, &anchor));
	bool is_module = target->kind == HL_PROBE_MODULE;
	HL_TRY_ALLOC(*out = hl_arena_printf(&target->arena, "%s%s%s+%" PRIu64, is_module ? target->name : "",
					    is_module ? ":" : "", anchor.name,
					    site->offset.v - anchor.start.v));
	return NULL;
}

/* A fetch cannot say which module it means. */
static bool names_something_else(const char *name)
{
	HL_OWNED(hl_kallsyms) *kallsyms = NULL;
	HL_OWNED(hl_error) *error = hl_kallsyms_read(HL_PROC_KALLSYMS, &kallsyms);
	if (error)
		return false;
	struct hl_bytes text = hl_kallsyms_text(kallsyms);
	struct hl_cursor lines = hl_cursor_over(text.data, text.size, false);
	size_t count = 0;
	for (struct hl_kernel_symbol symbol; hl_kallsyms_next(&lines, &symbol);)
		if (hl_bytes_spell(symbol.name, name))
			count += symbol.module.size ? 1 : 2;
	return count > 1;
}

struct hl_error *hl_kernel_data_fetch(struct hl_probe_target *target, const struct hl_site *site,
				      struct hl_elf_vaddr address, const char **out)
{
	struct hl_data_symbol base;
	if (target->kind == HL_PROBE_KERNEL) {
		/* The kernel moves as a whole, and may list only its functions. */
		struct hl_symbol anchor;
		HL_TRY(find_anchor(target, site, &anchor));
		base = (struct hl_data_symbol){ anchor.name,
						{ site->vaddr.v - (site->offset.v - anchor.start.v) } };
		const struct hl_elf_section_header *text = hl_elf_header_named(target->elf, ".text");
		const struct hl_elf_section_header *per_cpu =
			hl_elf_header_named(target->elf, ".data..percpu");
		if ((text && address.v < text->vaddr.v) ||
		    (per_cpu && address.v - per_cpu->vaddr.v < per_cpu->size))
			return hl_error_new(HL_UNSUPPORTED,
					    "it has a copy for each CPU, which a probe cannot choose");
	} else if (!hl_image_data_symbol(target->image, address, &base) || names_something_else(base.name)) {
		return hl_error_new(HL_UNSUPPORTED, "it has no symbol that names it without doubt");
	}
	HL_TRY_ALLOC(*out = hl_arena_printf(&target->arena, "@%s%+" PRId64, base.name,
					    (int64_t)(address.v - base.start.v)));
	return NULL;
}
