#include "api/frame.h"
#include "binary/status.h"
#include "perfdata/abi.h"

struct hotline_symbolizer {
	struct hl_context context;
	HL_MAP(struct hl_image *) by_path; /* keyed by the interned path's address, to open each once */
};

void hotline_symbolizer_close(struct hotline_symbolizer *symbolizer)
{
	if (!symbolizer)
		return;
	hl_map_deinit(&symbolizer->by_path);
	hl_context_deinit(&symbolizer->context);
	free(symbolizer);
}
HL_DEFINE_HANDLE(hotline_symbolizer)

static struct hl_error *open_symbolizer(const struct hotline_options *options,
					struct hotline_symbolizer **symbolizer)
{
	HL_REQUIRE_RESULT(symbolizer);
	HL_OWNED(hotline_symbolizer) *opened = calloc(1, sizeof *opened);
	HL_TRY_ALLOC(opened);
	HL_TRY(hl_context_init(&opened->context, options));
	/* Here a binary that cannot be had is an error. */
	hl_images_stop_warning(opened->context.images);
	*symbolizer = HL_TAKE(opened);
	return NULL;
}

struct hotline_error *hotline_symbolizer_open(const struct hotline_options *options,
					      struct hotline_symbolizer **symbolizer)
{
	return hl_publish(open_symbolizer(options, symbolizer));
}

static struct hl_error *find_image(struct hotline_symbolizer *symbolizer,
				   const struct hotline_location *location, struct hl_image **out)
{
	struct hl_context *context = &symbolizer->context;
	if (location->build_id || !location->path)
		return hl_context_image(context, location->path, location->build_id, out);
	const char *path = hl_intern_string(&context->strings, location->path);
	struct hl_image **known = path ? hl_map_insert(&symbolizer->by_path, (uintptr_t)path) : NULL;
	HL_TRY_ALLOC(known);
	if (!*known) {
		HL_TRY(hl_context_image(context, path, NULL, out));
		*known = *out;
	}
	*out = *known;
	return NULL;
}

static struct hl_error *require_file(struct hl_image *image)
{
	enum hl_image_problem problem = hl_image_status(image)->problem;
	if (!problem)
		return NULL;
	return hl_error_new(problem == HL_PROBLEM_DAMAGED ? HL_CORRUPT : HL_NOT_FOUND, "%s %s",
			    hl_image_info(image)->path,
			    problem == HL_PROBLEM_CHANGED ? "is another build"
							  : hl_image_problem_describe(problem));
}

static struct hl_error *symbolize(struct hotline_symbolizer *symbolizer,
				  const struct hotline_location *location, const struct hotline_frame **frame)
{
	HL_REQUIRE_RESULT(frame);
	HL_REQUIRE(symbolizer);
	struct hotline_location given;
	HL_TRY(HL_COPY_SIZED(location, offset, &given));
	HL_TRY(hl_check_flags(given.flags, HOTLINE_RETURN_ADDRESS));
	struct hl_frame found = { .offset = { given.offset },
				  .cpu_mode = PERF_RECORD_MISC_USER,
				  .is_return = given.flags & HOTLINE_RETURN_ADDRESS };
	HL_TRY(find_image(symbolizer, &given, &found.image));
	HL_TRY(require_file(found.image));
	return hl_publish_new_frame(&symbolizer->context, &found, frame);
}

struct hotline_error *hotline_symbolize(struct hotline_symbolizer *symbolizer,
					const struct hotline_location *location,
					const struct hotline_frame **frame)
{
	return hl_publish(symbolize(symbolizer, location, frame));
}
