/* The kernel itself. Names come from kallsyms, which is quick and nearly always there; vmlinux gives lines
 * and code, and names if the user asks for it or there is no kallsyms.
 *
 * Each boot moves the kernel by a random slide. The recording gives the address of one symbol, the anchor,
 * and where a source has that symbol shows how far off all its others are. */
#include "binary/find/find.h"
#include "binary/kinds/kernel_sources.h"
#include "binary/object.h"

/* False if the slide cannot be known, and is taken to be 0. */
static bool measure_slide(const struct hl_image *image, const struct hl_kallsyms *kallsyms, uint64_t *slide)
{
	const struct hl_image_spec *spec = &image->spec;
	uint64_t listed = 0;
	bool is_known =
		spec->address.v && spec->anchor && hl_kallsyms_address_of(kallsyms, spec->anchor, &listed);
	*slide = is_known ? spec->address.v - listed : 0;
	return is_known;
}

static bool accept_any(struct hl_image *image, const struct hl_kallsyms *kallsyms)
{
	return true;
}

static void search_usual_places(struct hl_search *search)
{
	const struct hl_image_spec *spec = &search->image->spec;
	const char *release = spec->os_release;
	hl_search_store(search, HL_STORE_ELF);
	hl_search_store(search, HL_STORE_DEBUG);
	hl_search_debug_folder(search, ".debug");
	if (spec->path && spec->path[0] == '/')
		hl_search_system(search, "%s", spec->path);
	if (!release || spec->is_guest)
		return;
	hl_search_system(search, "/usr/lib/debug/boot/vmlinux-%s", release);
	hl_search_system(search, "/usr/lib/debug/lib/modules/%s/vmlinux", release);
	hl_search_system(search, "/boot/vmlinux-%s", release);
	hl_search_system(search, "/lib/modules/%s/build/vmlinux", release);
}

static struct hl_error *load_vmlinux(struct hl_image *image)
{
	const struct hl_kernel_state *state = image->state;
	const bool gives_names = !state || !state->kallsyms;
	const char *given = image->spec.is_guest ? NULL : image->images->options.vmlinux;
	struct hl_search search = hl_search_begin(image);
	search.is_for_debug_file = !gives_names;
	image->is_object_loaded = true;

	hl_search_file(&search, given);
	if (given && !search.found)
		hl_warn(image->images->options.notifier, "not using %s: %s", given,
			search.problem == HL_PROBLEM_CHANGED ? "it is not the recorded kernel"
							     : "it is not an ELF file");
	search_usual_places(&search);
	/* It is hundreds of megabytes: too much to fetch for inlined frames alone. */
	if (gives_names && !given)
		hl_search_debuginfod(&search, true);
	if (!search.found)
		return NULL;

	HL_TRY(gives_names ? hl_search_finish(&search) : hl_object_adopt(image, search.found));
	struct hl_elf_vaddr anchor;
	if (image->spec.address.v && image->spec.anchor &&
	    hl_object_address_of(image->object, image->spec.anchor, &anchor))
		image->bias = anchor.v - image->spec.address.v;
	else if (gives_names)
		image->status.is_verified = false;
	return NULL;
}

static struct hl_error *load(struct hl_image *image)
{
	struct hl_kernel_state *state = NULL;
	HL_TRY(hl_kernel_state_create(image, &state));
	state->kallsyms = NULL;
	if (image->images->options.vmlinux)
		HL_TRY(load_vmlinux(image));
	if (image->object)
		return NULL;
	if (!hl_kernel_find_kallsyms(image, accept_any))
		return image->is_object_loaded ? NULL : load_vmlinux(image);
	if (!measure_slide(image, state->kallsyms, &state->slide))
		image->status.is_verified = false;
	return NULL;
}

static bool publish(struct hl_kernel_state *state, const struct hl_kernel_symbol *found, uint64_t size,
		    struct hl_symbol *out)
{
	*out = (struct hl_symbol){ hl_kernel_state_name(state, found),
				   { found->address + state->slide },
				   size };
	return out->name;
}

static bool symbol_at(struct hl_image *image, struct hl_file_off offset, struct hl_symbol *out)
{
	struct hl_kernel_state *state = image->state;
	if (!state || !state->kallsyms)
		return hl_object_symbol(image->object, offset, out);
	struct hl_kernel_symbol found;
	uint64_t size;
	if (!hl_kallsyms_find(state->kallsyms, offset.v - state->slide, &found, &size) ||
	    !publish(state, &found, size, out))
		return false;
	out->is_undivided = true; /* it ends where the next begins */
	return true;
}

static void each_name(struct hl_image *image, struct hl_file_off from, hl_symbol_visitor *visit,
		      void *context)
{
	struct hl_kernel_state *state = image->state;
	if (!state || !state->kallsyms) {
		hl_object_each_name(image->object, from, visit, context);
		return;
	}
	struct hl_cursor lines = hl_kallsyms_core_from(state->kallsyms, from.v ? from.v - state->slide : 0);
	struct hl_cursor aliases;
	struct hl_kernel_symbol found;
	struct hl_symbol symbol;
	for (uint64_t size; hl_kallsyms_next_function(&lines, &found, &size, &aliases);) {
		do {
			if (found.is_code && publish(state, &found, size, &symbol) &&
			    !visit(context, &symbol))
				return;
		} while (hl_kallsyms_next(&aliases, &found));
	}
}

static bool locate_now(struct hl_image *image, struct hl_addr *address)
{
	const struct hl_kallsyms *running = hl_kernel_running_kallsyms(image);
	uint64_t slide;
	if (!running || !measure_slide(image, running, &slide))
		return false;
	address->v -= slide;
	return true;
}

static struct hl_bytes code_at(struct hl_image *image, struct hl_file_off offset, uint64_t size)
{
	return hl_kernel_code(image, offset, size, locate_now);
}

const struct hl_image_ops hl_kernel_ops = {
	.load = load,
	.load_object = load_vmlinux,
	.destroy_state = hl_kernel_state_destroy,
	.symbol = symbol_at,
	.each_name = each_name,
	.code = code_at,
};
