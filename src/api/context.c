#include "api/context.h"

static bool keep(struct hl_context *context, const char *text, const char **kept)
{
	return !text || (*kept = hl_intern_string(&context->strings, text));
}

struct hl_error *hl_context_init(struct hl_context *context, const struct hotline_options *options)
{
	struct hotline_options given;
	HL_TRY(hl_copy_options(options, &given));
	context->notifier = (struct hl_notifier){ .warn = given.warn, .context = given.warn_context };
	struct hl_images_options images = { .offline = given.flags & HOTLINE_OFFLINE,
					    .notifier = &context->notifier };
	HL_TRY_ALLOC(keep(context, given.store, &images.store) && keep(context, given.symfs, &images.symfs) &&
		     keep(context, given.kallsyms, &images.kallsyms) &&
		     keep(context, given.vmlinux, &images.vmlinux));
	HL_TRY(hl_images_create(&images, &context->images));
	return hl_names_create(&context->frames, (struct hl_names_options){ .inlines = true, .lines = true },
			       &context->names);
}

void hl_context_deinit(struct hl_context *context)
{
	hl_names_destroy(context->names);
	hl_frames_deinit(&context->frames);
	hl_images_destroy(context->images);
	hl_vec_deinit(&context->published);
	hl_interner_deinit(&context->strings);
	hl_arena_deinit(&context->arena);
}

struct hl_error *hl_context_image(struct hl_context *context, const char *path, const char *build_id,
				  struct hl_image **out)
{
	if (!build_id)
		return path ? hl_images_open(context->images, path, out)
			    : hl_error_new(HL_USAGE, "give a path, a build ID or both");
	struct hl_image_spec spec = { .kind = HL_IMAGE_FILE, .path = path };
	if (!hl_build_id_parse(build_id, &spec.build_id))
		return hl_error_new(HL_USAGE, "'%s' is not a build ID in hex", build_id);
	return hl_images_get(context->images, &spec, out);
}
