#include "binary/files.h"

#include "base/file.h"
#include "binary/dwarf/dwarf.h"
#include "binary/find/find.h"
#include "binary/kinds/kernel_sources.h"
#include "binary/object.h"

struct walk {
	struct hl_image *image;
	hl_file_visitor *visit;
	void *context;
};

static struct hl_error *offer(const struct walk *walk, enum hl_store_kind kind, struct hl_build_id id,
			      struct hl_bytes contents)
{
	const char *path = kind == HL_STORE_KALLSYMS ? HL_KERNEL_NAME : walk->image->info.path;
	return id.size ? walk->visit(walk->context, &(struct hl_store_item){ kind, path, id }, contents)
		       : NULL;
}

/* Reading DWARF patches the mapped file, so this maps it afresh. */
static struct hl_error *offer_elf(const struct walk *walk, enum hl_store_kind kind, struct hl_build_id id,
				  const struct hl_elf *elf)
{
	HL_OWNED(hl_elf) *untouched = NULL;
	if (walk->image->info.kind != HL_IMAGE_VDSO || kind == HL_STORE_DEBUG)
		HL_TRY(hl_elf_open(hl_elf_info(elf)->path, &untouched));
	return offer(walk, kind, id, hl_elf_info(untouched ?: elf)->bytes);
}

static struct hl_error *offer_companion(void *context, const struct hl_elf *elf, const char *split_name)
{
	const struct walk *walk = context;
	if (split_name)
		return offer_elf(walk, HL_STORE_SPLIT_DWARF, hl_split_dwarf_key(walk->image, split_name),
				 elf);
	return offer_elf(walk, HL_STORE_DEBUG, hl_elf_info(elf)->build_id, elf);
}

static enum hl_store_kind kind_of_binary(const struct hl_image *image, const struct hl_elf *elf)
{
	if (!image->spec.build_id.size && !image->spec.store_key.size)
		return HL_STORE_UNIDENTIFIED;
	if (image->info.kind == HL_IMAGE_VDSO)
		return HL_STORE_VDSO;
	return hl_elf_is_debug_only(elf) ? HL_STORE_DEBUG : HL_STORE_ELF;
}

static struct hl_error *offer_object(struct walk *walk, struct hl_build_id key)
{
	struct hl_image *image = walk->image;
	const struct hl_elf *elf = hl_image_elf(image);
	if (!elf)
		return NULL;
	HL_TRY(offer_elf(walk, kind_of_binary(image, elf), key, elf));
	const struct hl_elf *debug_file = hl_image_debug_file(image);
	if (debug_file) {
		const struct hl_elf_info *info = hl_elf_info(debug_file);
		HL_TRY(offer_elf(walk, HL_STORE_DEBUG, info->build_id.size ? info->build_id : key,
				 debug_file));
	}
	struct hl_dwarf *dwarf = hl_image_dwarf(image);
	return dwarf ? hl_dwarf_each_companion(dwarf, offer_companion, walk) : NULL;
}

static struct hl_error *offer_jit_file(const struct walk *walk, struct hl_build_id key)
{
	const struct hl_image *image = walk->image;
	if (image->status.problem || !image->status.attempts.count)
		return NULL;
	HL_AUTO_OUT struct hl_out contents = { 0 };
	HL_TRY(hl_read_file(hl_vec_last(&image->status.attempts).place, &contents));
	return offer(walk, image->info.kind == HL_IMAGE_ANONYMOUS ? HL_STORE_PERF_MAP : HL_STORE_JITDUMP, key,
		     (struct hl_bytes){ (const uint8_t *)contents.data, contents.size });
}

struct hl_error *hl_image_each_file(struct hl_image *image, hl_file_visitor *visit, void *context)
{
	struct walk walk = { image, visit, context };
	const struct hl_build_id key = hl_image_store_key(image);
	const enum hl_image_kind kind = image->info.kind;
	hl_image_status(image);
	if (kind == HL_IMAGE_ANONYMOUS || kind == HL_IMAGE_JITTED)
		return offer_jit_file(&walk, key);
	const struct hl_kernel_state *kernel =
		kind == HL_IMAGE_KERNEL || kind == HL_IMAGE_MODULE ? image->state : NULL;
	if (kernel && kernel->kallsyms)
		HL_TRY(offer(&walk, HL_STORE_KALLSYMS, hl_kallsyms_key(image),
			     hl_kallsyms_text(kernel->kallsyms)));
	return offer_object(&walk, key);
}
