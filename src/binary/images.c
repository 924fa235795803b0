#include <errno.h>
#include <inttypes.h>

#include "base/file.h"
#include "base/text.h"
#include "binary/elf/relocatable.h"
#include "binary/kernel/modules.h"
#include "binary/object.h"

static const struct hl_image_ops opaque_ops;

static const struct hl_image_ops *const ops_by_kind[] = {
	[HL_IMAGE_FILE] = &hl_file_ops,		 [HL_IMAGE_VDSO] = &hl_vdso_ops,
	[HL_IMAGE_KERNEL] = &hl_kernel_ops,	 [HL_IMAGE_MODULE] = &hl_module_ops,
	[HL_IMAGE_ANONYMOUS] = &hl_perf_map_ops, [HL_IMAGE_JITTED] = &hl_jitted_ops,
	[HL_IMAGE_KSYMBOL] = &hl_ksymbol_ops,	 [HL_IMAGE_IMPORTED] = &hl_imported_ops,
	[HL_IMAGE_OPAQUE] = &opaque_ops,
};

static struct hl_error *check_exists(const char *option, const char *path)
{
	return path && access(path, R_OK) < 0 ? hl_error_os(errno, "%s %s", option, path) : NULL;
}

struct hl_error *hl_images_create(const struct hl_images_options *options, struct hl_images **out)
{
	HL_TRY(check_exists("--symfs", options->symfs));
	HL_TRY(check_exists("--kallsyms", options->kallsyms));
	HL_TRY(check_exists("--vmlinux", options->vmlinux));
	HL_TRY_ALLOC(*out = calloc(1, sizeof **out));
	(*out)->options = *options;
	pthread_mutex_init(&(*out)->lock, NULL);
	hl_error_destroy(hl_store_create(options->store, &(*out)->store));
	return NULL;
}

void hl_images_destroy(struct hl_images *images)
{
	if (!images)
		return;
	hl_vec_foreach (image, &images->all)
		hl_image_destroy(*image);
	hl_vec_deinit(&images->all);
	hl_vec_deinit(&images->by_key);
	hl_interner_deinit(&images->keys);
	hl_kallsyms_destroy(images->given_kallsyms.kallsyms);
	hl_kallsyms_destroy(images->running_kallsyms.kallsyms);
	hl_store_destroy(images->store);
	pthread_mutex_destroy(&images->lock);
	free(images);
}

size_t hl_images_count(const struct hl_images *images)
{
	return images->all.count;
}

struct hl_image *hl_images_at(const struct hl_images *images, size_t index)
{
	return images->all.items[index];
}

/* "/lib/a-b.ko.xz" and "a-b" are both "[a_b]". */
static const char *module_short_name(struct hl_image *image, const char *path)
{
	const char *name = hl_base_name(path);
	if (name[0] == '[')
		return name;
	name = hl_module_name(&image->arena, name);
	return name ? hl_image_printf(image, "[%s]", name) : NULL;
}

static bool name_image(struct hl_image *image)
{
	const struct hl_image_spec *spec = &image->spec;
	struct hl_image_info *info = &image->info;
	info->path = spec->path ?: hl_image_printf(image, "%s", hl_build_id_format(&spec->build_id).text);
	if (!info->path)
		return false;
	switch (spec->kind) {
	case HL_IMAGE_KERNEL:
		if (!spec->path)
			info->path = HL_KERNEL_NAME;
		if (info->path[0] == '[')
			info->short_name = info->path;
		else
			info->short_name =
				strstr(info->path, "vmlinux") ? "[kernel.vmlinux]" : HL_KERNEL_NAME;
		break;
	case HL_IMAGE_MODULE:
		info->short_name = module_short_name(image, info->path);
		break;
	case HL_IMAGE_ANONYMOUS:
	case HL_IMAGE_JITTED:
		if (spec->kind == HL_IMAGE_ANONYMOUS)
			info->path = hl_image_printf(image, "/tmp/perf-%" PRIu32 ".map", spec->pid);
		info->short_name = hl_image_printf(image, "[JIT] tid %" PRIu32, spec->pid);
		break;
	case HL_IMAGE_KSYMBOL:
		info->short_name = info->path;
		break;
	default:
		info->short_name = hl_base_name(info->path);
	}
	return info->path && info->short_name;
}

static bool copy_in_place(struct hl_image *image, const char **text)
{
	return !*text || (*text = hl_arena_strdup(&image->arena, *text));
}

static bool copy_spec(struct hl_image *image)
{
	struct hl_image_spec *spec = &image->spec;
	return copy_in_place(image, &spec->path) && copy_in_place(image, &spec->anchor) &&
	       copy_in_place(image, &spec->hostname) && copy_in_place(image, &spec->os_release) &&
	       copy_in_place(image, &spec->recording_directory) &&
	       (!spec->contents.size || (spec->contents.data = hl_arena_copy(
						 &image->arena, spec->contents.data, spec->contents.size)));
}

struct hl_error *hl_images_add(struct hl_images *images, const struct hl_image_spec *spec,
			       struct hl_image **out)
{
	struct hl_image *image = calloc(1, sizeof *image);
	HL_TRY_ALLOC(image);
	*image = (struct hl_image){
		.info = { .index = (uint32_t)images->all.count,
			  .kind = spec->kind,
			  .build_id = spec->build_id,
			  .is_identified = spec->build_id.size || spec->store_key.size,
			  .load_address = { spec->kind == HL_IMAGE_KERNEL ? 0 : spec->address.v } },
		.spec = *spec,
		.ops = ops_by_kind[spec->kind],
		.images = images,
		.bias = spec->kind == HL_IMAGE_MODULE ? HL_MODULE_BASE : 0,
	};
	if (!copy_spec(image) || !name_image(image) || !hl_vec_push(&images->all, image)) {
		hl_image_destroy(image);
		return hl_error_nomem();
	}
	*out = image;
	return NULL;
}

#define put_field(key, field) hl_out_bytes(key, &(field), sizeof(field))

static void put_text(struct hl_out *key, const char *text)
{
	hl_out_bytes(key, text ?: "", strlen(text ?: "") + 1);
}

/* What makes two specs the same image. The path counts even with an ID, since reports show it. */
static void make_key(const struct hl_image_spec *spec, struct hl_out *key)
{
	put_field(key, spec->kind);
	put_text(key, spec->kind == HL_IMAGE_ANONYMOUS ? NULL : spec->path);
	if (spec->kind == HL_IMAGE_ANONYMOUS || spec->kind == HL_IMAGE_JITTED)
		put_field(key, spec->pid);
	if (spec->kind == HL_IMAGE_KERNEL || spec->kind == HL_IMAGE_MODULE ||
	    spec->kind == HL_IMAGE_KSYMBOL) {
		put_field(key, spec->address);
		put_field(key, spec->size);
		put_field(key, spec->is_guest);
	}
	const struct hl_build_id *id = spec->store_key.size ? &spec->store_key : &spec->build_id;
	if (id->size) {
		hl_out_bytes(key, id->bytes, HL_BUILD_ID_RECORDED_MAX);
		return;
	}
	if (spec->kind == HL_IMAGE_FILE) {
		put_field(key, spec->device);
		put_field(key, spec->inode);
		put_field(key, spec->generation);
	}
	put_field(key, spec->word_size);
	put_field(key, spec->recorded_at);
	put_text(key, spec->hostname);
	hl_out_bytes(key, spec->contents.data, spec->contents.size);
}

struct hl_build_id hl_image_store_key(const struct hl_image *image)
{
	const struct hl_image_spec *spec = &image->spec;
	if (image->info.is_identified)
		return spec->store_key.size ? spec->store_key : spec->build_id;
	HL_AUTO_OUT struct hl_out key = { 0 };
	make_key(spec, &key);
	return hl_store_key_of_bytes((struct hl_bytes){ (const uint8_t *)key.data, key.size });
}

char *hl_image_find_kept(const struct hl_image *image, enum hl_store_kind kind, struct hl_build_id key)
{
	return image->images->store && key.size ? hl_store_find(image->images->store, kind, &key) : NULL;
}

/* Where the image of `spec` is or will be kept, until the next call. NULL if memory runs out. */
static struct hl_image **slot_of(struct hl_images *images, const struct hl_image_spec *spec)
{
	HL_AUTO_OUT struct hl_out key = { 0 };
	make_key(spec, &key);
	uint32_t number = key.os_error ? HL_NO_ID : hl_intern(&images->keys, key.data, key.size);
	if (number == HL_NO_ID || !hl_vec_resize(&images->by_key, hl_interner_count(&images->keys)))
		return NULL;
	return &images->by_key.items[number];
}

static void offer_as(struct hl_image *image, const struct hl_image_spec *spec)
{
	struct hl_image **slot = slot_of(image->images, spec);
	if (slot && !*slot)
		*slot = image;
}

/* Lets the image be found under the identity that it has now, and a file by its bare build ID. */
static void offer(struct hl_image *image)
{
	offer_as(image, &image->spec);
	if (image->spec.kind == HL_IMAGE_FILE && image->spec.build_id.size)
		offer_as(image, &(struct hl_image_spec){ HL_IMAGE_FILE, .build_id = image->spec.build_id });
}

struct hl_error *hl_images_get(struct hl_images *images, const struct hl_image_spec *spec,
			       struct hl_image **out)
{
	struct hl_image **slot = slot_of(images, spec);
	HL_TRY_ALLOC(slot);
	if (*slot) {
		*out = *slot;
		return NULL;
	}
	struct hl_image_spec named = *spec;
	HL_AUTO_FREE char *kept_path = NULL;
	if (spec->kind == HL_IMAGE_FILE && !spec->path && images->store)
		named.path = kept_path = hl_store_original_path(images->store, &spec->build_id);
	HL_TRY(hl_images_add(images, &named, slot));
	*out = *slot;
	offer(*out);
	return NULL;
}

static bool holds_build(const struct hl_image *image, const struct hl_build_id *build_id)
{
	const struct hl_elf *elf = hl_object_elf(image->object);
	return elf && hl_build_id_matches(&hl_elf_info(elf)->build_id, build_id);
}

void hl_image_identify(struct hl_image *image, const struct hl_build_id *build_id,
		       const struct hl_build_id *store_key)
{
	struct hl_image_spec *spec = &image->spec;
	if (image->info.is_identified)
		return;
	if (build_id)
		image->info.build_id = spec->build_id = *build_id;
	if (store_key)
		spec->store_key = *store_key;
	image->info.is_identified = spec->build_id.size || spec->store_key.size;
	if (!image->info.is_identified)
		return;
	offer(image);
	if (holds_build(image, &spec->build_id))
		image->status.is_verified = true;
	else if (!image->is_attached)
		hl_image_unload(image);
}

/* Takes `elf` over. */
static struct hl_error *attach_elf(struct hl_image *image, struct hl_elf *elf)
{
	hl_image_unload(image);
	HL_TRY(hl_object_adopt(image, elf));
	image->is_loaded = image->is_attached = image->status.is_verified = true;
	hl_image_note(image, false, hl_elf_info(elf)->path, "used");
	hl_image_identify(image, &hl_elf_info(elf)->build_id, NULL);
	return NULL;
}

struct hl_error *hl_image_attach_file(struct hl_image *image, int fd)
{
	if (image->is_attached)
		return NULL;
	if (image->ops->attach)
		return image->ops->attach(image, fd);
	HL_OWNED(hl_elf) *elf = NULL;
	HL_TRY(hl_elf_open_fd(fd, image->info.path, &elf));
	if (image->spec.build_id.size &&
	    !hl_build_id_matches(&image->spec.build_id, &hl_elf_info(elf)->build_id))
		return hl_error_new(HL_NOT_FOUND, "%s is no longer the build that was mapped",
				    image->info.path);
	return attach_elf(image, HL_TAKE(elf));
}

struct hl_error *hl_images_open(struct hl_images *images, const char *path, struct hl_image **out)
{
	HL_OWNED(hl_elf) *elf = NULL;
	HL_TRY(hl_elf_open(path, &elf));
	const struct hl_elf_info *info = hl_elf_info(elf);
	HL_AUTO_FREE char *real_path = realpath(path, NULL);
	struct hl_image_spec spec = {
		.kind = info->type == ET_REL ? HL_IMAGE_MODULE : HL_IMAGE_FILE,
		.path = real_path ?: path,
		.build_id = info->build_id,
		.store_key =
			info->build_id.size ? (struct hl_build_id){ 0 } : hl_store_key_of_bytes(info->bytes),
	};
	HL_TRY(hl_images_get(images, &spec, out));
	return (*out)->is_attached ? NULL : attach_elf(*out, HL_TAKE(elf));
}

struct hl_error *hl_images_get_jitdump(struct hl_images *images, const struct hl_image_spec *spec,
				       struct hl_jitdump **out)
{
	struct hl_image_spec dump = *spec;
	dump.kind = HL_IMAGE_JITTED;
	struct hl_image *image = NULL;
	HL_TRY(hl_images_get(images, &dump, &image));
	return hl_jitdump_of(image, out);
}
