#include "binary/kinds/kernel_sources.h"

#include "base/text.h"
#include "binary/find/find.h"
#include "binary/kernel/running.h"
#include "binary/object.h"

typedef bool acceptor(struct hl_image *image, const struct hl_kallsyms *kallsyms);

struct hl_error *hl_kernel_state_create(struct hl_image *image, struct hl_kernel_state **out)
{
	if (!image->state)
		HL_TRY_ALLOC(image->state = calloc(1, sizeof **out));
	*out = image->state;
	return NULL;
}

void hl_kernel_state_destroy(void *state)
{
	struct hl_kernel_state *kernel = state;
	hl_kallsyms_destroy(kernel->own_kallsyms);
	hl_interner_deinit(&kernel->names);
	hl_symbols_deinit(&kernel->module_symbols);
	hl_kcore_destroy(kernel->saved_kcore);
	hl_kcore_destroy(kernel->running_kcore);
	hl_out_deinit(&kernel->code);
	free(kernel);
}

const char *hl_kernel_state_name(struct hl_kernel_state *state, const struct hl_kernel_symbol *symbol)
{
	uint32_t number = hl_intern(&state->names, symbol->name.data, symbol->name.size);
	return number == HL_NO_ID ? NULL : hl_interner_key(&state->names, number);
}

static const struct hl_kallsyms *read_shared(struct hl_images *images, struct hl_shared_kallsyms *shared,
					     const char *path)
{
	pthread_mutex_lock(&images->lock);
	if (!shared->was_read)
		hl_warn_error(images->options.notifier, hl_kallsyms_read(path, &shared->kallsyms));
	shared->was_read = true;
	pthread_mutex_unlock(&images->lock);
	return shared->kallsyms;
}

static const struct hl_build_id *kernel_id_of(const struct hl_image *image)
{
	return image->info.kind == HL_IMAGE_KERNEL ? &image->spec.build_id : &image->spec.kernel_id;
}

struct hl_build_id hl_kallsyms_key(const struct hl_image *image)
{
	return kernel_id_of(image)->size ? *kernel_id_of(image) : hl_image_store_key(image);
}

static const struct hl_kallsyms *read_running(struct hl_image *image)
{
	const struct hl_build_id *kernel_id = kernel_id_of(image);
	struct hl_build_id running = hl_running_kernel_id();
	bool is_same = kernel_id->size && running.size ? hl_build_id_matches(kernel_id, &running)
						       : hl_recorded_on_this_kernel(&image->spec);
	return is_same ? read_shared(image->images, &image->images->running_kallsyms, HL_PROC_KALLSYMS)
		       : NULL;
}

const struct hl_kallsyms *hl_kernel_running_kallsyms(struct hl_image *image)
{
	const struct hl_kallsyms *kallsyms = read_running(image);
	return kallsyms && !hl_kallsyms_is_hidden(kallsyms) ? kallsyms : NULL;
}

static bool offer(struct hl_image *image, const struct hl_kallsyms *kallsyms, const char *place,
		  acceptor *accept)
{
	const char *outcome = "used";
	if (hl_kallsyms_is_hidden(kallsyms)) {
		image->status.problem = HL_PROBLEM_HIDDEN;
		outcome = "its addresses are hidden";
	} else if (accept(image, kallsyms)) {
		image->status.problem = HL_PROBLEM_NONE;
		((struct hl_kernel_state *)image->state)->kallsyms = kallsyms;
	} else {
		outcome = "does not list it at that address";
	}
	hl_image_note(image, false, place, outcome);
	return !image->status.problem;
}

static bool offer_copy(struct hl_image *image, const char *path, acceptor *accept)
{
	struct hl_kernel_state *state = image->state;
	HL_OWNED(hl_kallsyms) *kallsyms = NULL;
	HL_OWNED(hl_error) *error = path ? hl_kallsyms_map(path, &kallsyms) : NULL;
	if (error)
		hl_image_note(image, false, path, hl_describe_refusal(error));
	if (!kallsyms || !offer(image, kallsyms, path, accept))
		return false;
	hl_kallsyms_destroy(state->own_kallsyms);
	state->own_kallsyms = HL_TAKE(kallsyms);
	return true;
}

/* NULL unless the recording is a directory. */
static char *saved_path(const struct hl_image *image, const char *name)
{
	const char *directory = image->spec.is_guest ? NULL : image->spec.recording_directory;
	return directory ? hl_format("%s/" HL_KCORE_FOLDER "/%s", directory, name) : NULL;
}

bool hl_kernel_find_kallsyms(struct hl_image *image, acceptor *accept)
{
	struct hl_images *images = image->images;
	if (!image->status.problem)
		image->status.problem = HL_PROBLEM_MISSING;
	const char *given_path = images->options.kallsyms;
	if (given_path && !image->spec.is_guest) {
		const struct hl_kallsyms *given = read_shared(images, &images->given_kallsyms, given_path);
		return given && offer(image, given, given_path, accept);
	}

	image->status.is_verified = kernel_id_of(image)->size;
	HL_AUTO_FREE char *saved = saved_path(image, "kallsyms");
	HL_AUTO_FREE char *kept = hl_image_find_kept(image, HL_STORE_KALLSYMS, hl_kallsyms_key(image));
	if (offer_copy(image, saved, accept) || offer_copy(image, kept, accept))
		return true;
	const struct hl_kallsyms *running = read_running(image);
	if (!running)
		hl_image_note(image, false, HL_PROC_KALLSYMS, "another kernel");
	return running && offer(image, running, HL_PROC_KALLSYMS, accept);
}

static struct hl_bytes read_kcore(struct hl_kernel_state *state, struct hl_kcore *kcore,
				  struct hl_addr address, uint64_t size)
{
	state->code.size = 0;
	if (kcore)
		hl_kcore_read(kcore, address, size, &state->code);
	return (struct hl_bytes){ (const uint8_t *)state->code.data, state->code.size };
}

struct hl_bytes hl_kernel_code(struct hl_image *image, struct hl_file_off offset, uint64_t size,
			       bool (*locate)(struct hl_image *image, struct hl_addr *address))
{
	struct hl_kernel_state *state = image->state;
	if (!state)
		return (struct hl_bytes){ 0 };
	if (!state->were_kcores_opened) {
		HL_AUTO_FREE char *saved = saved_path(image, "kcore");
		if (saved)
			hl_error_destroy(hl_kcore_open(saved, &state->saved_kcore));
		hl_error_destroy(hl_kcore_open("/proc/kcore", &state->running_kcore));
		state->were_kcores_opened = true;
	}
	struct hl_addr address = { offset.v +
				   (image->info.kind == HL_IMAGE_KERNEL ? 0 : image->spec.address.v) };
	struct hl_bytes code = read_kcore(state, state->saved_kcore, address, size);
	if (!code.size)
		code = hl_object_code(hl_image_object(image), offset, size);
	if (!code.size && state->running_kcore && locate(image, &address))
		code = read_kcore(state, state->running_kcore, address, size);
	return code;
}
