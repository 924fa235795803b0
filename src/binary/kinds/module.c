/* Code that is loaded into a running kernel: modules and BPF programs.
 *
 * A module's own file serves any boot. kallsyms serves only if it has the module where the recording does,
 * since each load puts it somewhere else. */
#include "base/text.h"
#include "binary/find/find.h"
#include "binary/kernel/running.h"
#include "binary/kinds/kernel_sources.h"
#include "binary/object.h"

/* A module's code starts with a function, give or take padding and stubs. */
enum { MAX_FIRST_FUNCTION_OFFSET = 4096 };

static bool is_own_function(const struct hl_image *image, const struct hl_kernel_symbol *symbol)
{
	return symbol->is_code && hl_bytes_spell(symbol->module, image->info.short_name);
}

static bool lists_module_in_place(struct hl_image *image, const struct hl_kallsyms *kallsyms)
{
	struct hl_cursor lines = hl_kallsyms_modules(kallsyms);
	bool starts_here = false;
	for (struct hl_kernel_symbol symbol; hl_kallsyms_next(&lines, &symbol);) {
		if (!is_own_function(image, &symbol))
			continue;
		/* A function just before the load address shows an earlier load that overlapped this one. */
		if (image->spec.address.v - symbol.address - 1 < MAX_FIRST_FUNCTION_OFFSET)
			return false;
		starts_here |= symbol.address - image->spec.address.v < MAX_FIRST_FUNCTION_OFFSET;
	}
	return starts_here;
}

static struct hl_error *collect_from_kallsyms(struct hl_image *image, struct hl_kernel_state *state)
{
	struct hl_cursor lines = hl_kallsyms_modules(state->kallsyms);
	const uint64_t size = HL_MIN(image->spec.size ?: UINT32_MAX, UINT32_MAX);
	for (struct hl_kernel_symbol found; hl_kallsyms_next(&lines, &found);) {
		uint64_t start = found.address - image->spec.address.v;
		if (!is_own_function(image, &found) || start >= size || found.name.data[0] == '$')
			continue;
		struct hl_table_symbol symbol = { start, hl_kernel_state_name(state, &found),
						  (uint32_t)(size - start), .is_label = true };
		HL_TRY_ALLOC(symbol.name && hl_vec_push(&state->module_symbols.all, symbol));
	}
	return hl_symbols_sort(&state->module_symbols);
}

static struct hl_error *load_module(struct hl_image *image)
{
	struct hl_kernel_state *state = NULL;
	HL_TRY(hl_kernel_state_create(image, &state));
	hl_symbols_deinit(&state->module_symbols);
	struct hl_search search = hl_search_begin(image);
	hl_search_store(&search, HL_STORE_ELF);
	if (image->info.path[0] == '/')
		hl_search_system(&search, "%s", image->info.path);
	hl_search_store(&search, HL_STORE_DEBUG);
	hl_search_debug_folder(&search, ".debug");
	HL_TRY(hl_search_finish(&search));
	if (search.found)
		return NULL;

	if (hl_kernel_find_kallsyms(image, lists_module_in_place)) {
		image->status.is_verified =
			false; /* it may have been rebuilt and loaded at the same address */
		return collect_from_kallsyms(image, state);
	}
	hl_search_debuginfod(&search, true);
	return search.found ? hl_search_finish(&search) : NULL;
}

static struct hl_symbol publish(const struct hl_table_symbol *symbol)
{
	return (struct hl_symbol){ symbol->name, { symbol->start }, symbol->size };
}

static bool module_symbol_at(struct hl_image *image, struct hl_file_off offset, struct hl_symbol *out)
{
	const struct hl_kernel_state *state = image->state;
	struct hl_table_symbol symbol;
	if (!state || !hl_symbols_find(&state->module_symbols, offset.v, &symbol))
		return hl_object_symbol(image->object, offset, out);
	*out = publish(&symbol);
	return true;
}

struct walk {
	hl_symbol_visitor *visit;
	void *context;
};

static bool visit_name(void *context, const struct hl_table_symbol *found)
{
	const struct walk *walk = context;
	struct hl_symbol symbol = publish(found);
	return walk->visit(walk->context, &symbol);
}

static void each_module_name(struct hl_image *image, struct hl_file_off from, hl_symbol_visitor *visit,
			     void *context)
{
	const struct hl_kernel_state *state = image->state;
	if (state && !image->object)
		hl_symbols_each(&state->module_symbols, from.v, visit_name, &(struct walk){ visit, context });
	else
		hl_object_each_name(image->object, from, visit, context);
}

static bool is_module_still_loaded(struct hl_image *image, struct hl_addr *address)
{
	const struct hl_kallsyms *running = hl_kernel_running_kallsyms(image);
	const char *bracketed = image->info.short_name;
	HL_AUTO_FREE char *name = strndup(bracketed + 1, strcspn(bracketed + 1, "]"));
	if (!running || !name || !lists_module_in_place(image, running))
		return false;
	struct hl_build_id loaded = hl_running_module_id(name);
	return !image->spec.build_id.size || hl_build_id_matches(&image->spec.build_id, &loaded);
}

static struct hl_bytes module_code_at(struct hl_image *image, struct hl_file_off offset, uint64_t size)
{
	return hl_kernel_code(image, offset, size, is_module_still_loaded);
}

const struct hl_image_ops hl_module_ops = {
	.load = load_module,
	.destroy_state = hl_kernel_state_destroy,
	.symbol = module_symbol_at,
	.each_name = each_module_name,
	.code = module_code_at,
};

/* A BPF program or trampoline is one function, which the recording names. */

static struct hl_error *load_ksymbol(struct hl_image *image)
{
	struct hl_kernel_state *state = NULL;
	image->status.is_verified = true;
	return hl_kernel_state_create(image, &state);
}

static bool ksymbol_at(struct hl_image *image, struct hl_file_off offset, struct hl_symbol *out)
{
	*out = (struct hl_symbol){ image->info.path, { 0 }, image->spec.size };
	return offset.v < out->size;
}

static void each_ksymbol_name(struct hl_image *image, struct hl_file_off from, hl_symbol_visitor *visit,
			      void *context)
{
	struct hl_symbol symbol;
	if (!from.v && ksymbol_at(image, from, &symbol))
		visit(context, &symbol);
}

/* A program's name holds a hash of its instructions, so the same name means the same code. */
static bool is_ksymbol_still_loaded(struct hl_image *image, struct hl_addr *address)
{
	const struct hl_kallsyms *running = hl_kernel_running_kallsyms(image);
	if (!running)
		return false;
	struct hl_cursor lines = hl_kallsyms_modules(running);
	for (struct hl_kernel_symbol symbol; hl_kallsyms_next(&lines, &symbol);)
		if (symbol.address == image->spec.address.v && hl_bytes_spell(symbol.name, image->info.path))
			return true;
	return false;
}

static struct hl_bytes ksymbol_code_at(struct hl_image *image, struct hl_file_off offset, uint64_t size)
{
	return hl_kernel_code(image, offset, size, is_ksymbol_still_loaded);
}

const struct hl_image_ops hl_ksymbol_ops = {
	.load = load_ksymbol,
	.destroy_state = hl_kernel_state_destroy,
	.symbol = ksymbol_at,
	.each_name = each_ksymbol_name,
	.code = ksymbol_code_at,
};
