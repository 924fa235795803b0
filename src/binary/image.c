/* What all kinds of image share: loading once, warning once, and passing lookups to the kind. */
#include "base/text.h"
#include "binary/object.h"
#include "binary/symbols.h"

/* A recording from another machine can name hundreds of files that are not here. */
enum { MAX_WARNINGS = 20 };

/* A debug file has addresses but no offsets. It lends each address one that no sample can have, so that
 * it still answers those who start from an address. */
#define LENT_OFFSET (UINT64_C(1) << 62)

void hl_image_destroy(struct hl_image *image)
{
	if (image->state)
		image->ops->destroy_state(image->state);
	hl_object_destroy(image->object);
	hl_vec_foreach (object, &image->dropped)
		hl_object_destroy(*object);
	hl_vec_deinit(&image->dropped);
	hl_vec_deinit(&image->status.attempts);
	hl_arena_deinit(&image->arena);
	free(image);
}

void hl_image_unload(struct hl_image *image)
{
	if (image->object && !hl_vec_push(&image->dropped, image->object))
		return;
	image->object = NULL;
	image->is_loaded = image->is_object_loaded = false;
	hl_vec_deinit(&image->status.attempts);
	image->status = (struct hl_image_status){ 0 };
}

void hl_image_note(struct hl_image *image, bool is_for_debug_file, const char *place, const char *outcome)
{
	struct hl_attempt attempt = { hl_arena_strdup(&image->arena, place),
				      hl_arena_strdup(&image->arena, outcome), is_for_debug_file };
	hl_vec_foreach (earlier, &image->status.attempts)
		if (hl_equal(earlier->place, place) && hl_equal(earlier->outcome, outcome) &&
		    earlier->is_for_debug_file == is_for_debug_file)
			return;
	if (!attempt.place || !attempt.outcome || !hl_vec_push(&image->status.attempts, attempt))
		hl_warn_error(image->images->options.notifier, hl_error_nomem());
}

const char *hl_image_problem_describe(enum hl_image_problem problem)
{
	static const char *const texts[] = {
		[HL_PROBLEM_NONE] = "was found",
		[HL_PROBLEM_MISSING] = "was not found",
		[HL_PROBLEM_FORBIDDEN] = "cannot be read by this user",
		[HL_PROBLEM_CHANGED] = "has changed since the recording",
		[HL_PROBLEM_DAMAGED] = "is damaged, or is not an ELF file",
		[HL_PROBLEM_DEBUG_ONLY] = "is gone, and its debug file alone does not say where its code lay",
		[HL_PROBLEM_HIDDEN] =
			"hides its addresses from this user (see kernel.kptr_restrict, or run as root)",
		[HL_PROBLEM_UNTRUSTED] = "belongs to another user (--force reads it anyway)",
	};
	return texts[problem];
}

static void warn_about_problem(struct hl_image *image)
{
	enum hl_image_problem problem = image->status.problem;
	/* Most anonymous code never had a map. */
	if (!problem || image->has_warned ||
	    (problem == HL_PROBLEM_MISSING && image->info.kind == HL_IMAGE_ANONYMOUS))
		return;
	image->has_warned = true;
	const struct hl_notifier *notifier = image->images->options.notifier;
	unsigned earlier = atomic_fetch_add(&image->images->warnings, 1);
	if (earlier < MAX_WARNINGS)
		hl_warn(notifier, "no names for %s: it %s", image->info.path,
			hl_image_problem_describe(problem));
	else if (earlier == MAX_WARNINGS)
		hl_warn(notifier, "more files give no names; `hotline explain` lists them all");
}

void hl_images_stop_warning(struct hl_images *images)
{
	images->warnings = MAX_WARNINGS + 1;
}

static void run_loader(struct hl_image *image, struct hl_error *(*loader)(struct hl_image *))
{
	hl_warn_error(image->images->options.notifier,
		      hl_error_wrap(loader(image), "reading %s", image->info.path));
}

static const struct hl_image_ops *load(struct hl_image *image)
{
	if (HL_UNLIKELY(!image->is_loaded)) {
		image->is_loaded = true;
		if (image->ops->load)
			run_loader(image, image->ops->load);
		else
			image->status.is_verified = true;
		if (image->status.problem != HL_PROBLEM_DEBUG_ONLY) /* it still serves lookups by address */
			warn_about_problem(image);
	}
	return image->ops;
}

struct hl_object *hl_image_object(struct hl_image *image)
{
	if (load(image)->load_object && !image->is_object_loaded) {
		image->is_object_loaded = true;
		run_loader(image, image->ops->load_object);
	}
	return image->object;
}

const struct hl_image_status *hl_image_status(struct hl_image *image)
{
	load(image);
	return &image->status;
}

enum hl_image_trust hl_image_trust(struct hl_image *image)
{
	switch (hl_image_status(image)->problem) {
	case HL_PROBLEM_NONE:
		return image->status.is_verified ? HL_IMAGE_VERIFIED : HL_IMAGE_UNVERIFIED;
	case HL_PROBLEM_CHANGED:
		return HL_IMAGE_CHANGED;
	case HL_PROBLEM_DAMAGED:
		return HL_IMAGE_DAMAGED;
	default:
		return HL_IMAGE_MISSING;
	}
}

static bool has_file_offsets(const struct hl_image *image)
{
	return image->info.kind == HL_IMAGE_FILE || image->info.kind == HL_IMAGE_VDSO;
}

bool hl_image_vaddr(struct hl_image *image, struct hl_file_off offset, struct hl_elf_vaddr *out)
{
	const struct hl_elf *elf = hl_image_elf(image);
	if (!has_file_offsets(image)) {
		out->v = offset.v + image->bias;
		return true;
	}
	if (offset.v < LENT_OFFSET) {
		warn_about_problem(image);
		return elf && !image->status.problem && hl_elf_offset_to_vaddr(elf, offset, out);
	}
	out->v = offset.v - LENT_OFFSET;
	return elf && hl_elf_is_debug_only(elf);
}

bool hl_image_offset(struct hl_image *image, struct hl_elf_vaddr vaddr, struct hl_file_off *out)
{
	const struct hl_elf *elf = hl_image_elf(image);
	if (!has_file_offsets(image)) {
		out->v = vaddr.v - image->bias;
		return true;
	}
	if (!elf || hl_elf_vaddr_to_offset(elf, vaddr, out))
		return elf;
	out->v = vaddr.v + LENT_OFFSET;
	return hl_elf_is_debug_only(elf);
}

bool hl_image_symbol(struct hl_image *image, struct hl_file_off offset, struct hl_symbol *out)
{
	if (load(image)->symbol)
		return image->ops->symbol(image, offset, out);
	return hl_object_symbol(image->object, offset, out);
}

/* Which of an image's names to pass on. */
struct selection {
	hl_symbol_visitor *visit;
	void *context;
	struct hl_symbol symbol; /* the last one seen, or the one wanted */
};

static void each_name(struct hl_image *image, struct hl_file_off from, hl_symbol_visitor *select,
		      struct selection selection)
{
	if (load(image)->each_name)
		image->ops->each_name(image, from, select, &selection);
	else
		hl_object_each_name(image->object, from, select, &selection);
}

static bool select_first_names(void *context, const struct hl_symbol *symbol)
{
	struct selection *selection = context;
	if (selection->symbol.name && selection->symbol.start.v == symbol->start.v)
		return true;
	selection->symbol = *symbol;
	return selection->visit(selection->context, symbol);
}

void hl_image_each_symbol(struct hl_image *image, hl_symbol_visitor *visit, void *context)
{
	each_name(image, (struct hl_file_off){ 0 }, select_first_names, (struct selection){ visit, context });
}

static bool select_aliases(void *context, const struct hl_symbol *symbol)
{
	const struct selection *selection = context;
	if (symbol->start.v != selection->symbol.start.v)
		return false;
	return hl_equal(symbol->name, selection->symbol.name) || selection->visit(selection->context, symbol);
}

void hl_image_each_alias(struct hl_image *image, struct hl_file_off offset, hl_symbol_visitor *visit,
			 void *context)
{
	struct hl_symbol symbol;
	if (hl_image_symbol(image, offset, &symbol) && symbol.name)
		each_name(image, symbol.start, select_aliases, (struct selection){ visit, context, symbol });
}

/* One function can have the name several times, under different versions. */
static bool select_named(void *context, const struct hl_symbol *symbol)
{
	struct selection *selection = context;
	struct hl_symbol *wanted = &selection->symbol;
	if (!hl_symbol_is_named(symbol->name, wanted->name) ||
	    (wanted->size && wanted->start.v == symbol->start.v))
		return true;
	*wanted = (struct hl_symbol){ wanted->name, symbol->start, symbol->size };
	return selection->visit(selection->context, symbol);
}

void hl_image_each_symbol_named(struct hl_image *image, const char *name, hl_symbol_visitor *visit,
				void *context)
{
	each_name(image, (struct hl_file_off){ 0 }, select_named,
		  (struct selection){ visit, context, { name } });
}

static struct hl_data_symbol as_data_symbol(const struct hl_table_symbol *symbol)
{
	return (struct hl_data_symbol){ symbol->name, { symbol->start }, symbol->size };
}

bool hl_image_data_symbol(struct hl_image *image, struct hl_elf_vaddr vaddr, struct hl_data_symbol *out)
{
	const struct hl_symbols *variables = hl_object_variables(hl_image_object(image));
	struct hl_table_symbol symbol;
	if (!variables || !hl_symbols_find(variables, vaddr.v, &symbol))
		return false;
	*out = as_data_symbol(&symbol);
	return true;
}

bool hl_image_data_symbol_named(struct hl_image *image, const char *name, struct hl_data_symbol *out)
{
	const struct hl_symbols *variables = hl_object_variables(hl_image_object(image));
	for (size_t i = 0; variables && i < variables->all.count; i++) {
		if (hl_symbol_is_named(variables->all.items[i].name, name)) {
			*out = as_data_symbol(&variables->all.items[i]);
			return true;
		}
	}
	return false;
}

struct hl_source_frames hl_image_source_frames(struct hl_image *image, struct hl_file_off offset)
{
	if (load(image)->frames)
		return image->ops->frames(image, offset);
	return hl_object_frames(hl_image_object(image), offset);
}

struct hl_bytes hl_image_code(struct hl_image *image, struct hl_file_off offset, uint64_t size)
{
	if (load(image)->code)
		return image->ops->code(image, offset, size);
	return hl_object_code(hl_image_object(image), offset, size);
}

struct hl_elf *hl_image_elf(struct hl_image *image)
{
	return hl_object_elf(hl_image_object(image));
}

struct hl_elf *hl_image_debug_file(struct hl_image *image)
{
	return hl_object_debug_file(hl_image_object(image));
}

struct hl_dwarf *hl_image_dwarf(struct hl_image *image)
{
	return hl_object_dwarf(hl_image_object(image));
}

struct hl_unwind_tables *hl_image_unwind_tables(struct hl_image *image)
{
	if (load(image)->unwind_tables)
		return image->ops->unwind_tables(image);
	return hl_object_unwind_tables(hl_image_object(image));
}

struct hl_unwind_tables *hl_image_debug_unwind_tables(struct hl_image *image)
{
	return hl_object_debug_unwind_tables(hl_image_object(image));
}
