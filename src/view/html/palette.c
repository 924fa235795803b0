#include "view/html/palette.h"

/* The heaviest library gets a flame's orange, and blue is kept for the kernel. */
static const unsigned USER_HUES[] = { 55, 175, 95, 320, 135, 10, 210, 290 };
enum { KERNEL_HUE = 250 };

static int compare_libraries(const void *left, const void *right)
{
	const struct hl_library *a = left;
	const struct hl_library *b = right;
	return a->period != b->period ? HL_COMPARE(b->period, a->period) : strcmp(a->name, b->name);
}

uint32_t hl_palette_library(const struct hl_palette *palette, const struct hl_label *label)
{
	return label->function ? *hl_map_find(&palette->by_name, (uintptr_t)label->function->dso) : HL_NO_ID;
}

struct hl_error *hl_palette_make(const struct hl_export *export, struct hl_palette *palette)
{
	hl_vec_foreach (label, &export->tree.labels) {
		const struct hl_function *function = label->function;
		if (!function || hl_map_find(&palette->by_name, (uintptr_t)function->dso))
			continue;
		uint32_t *index = hl_map_insert(&palette->by_name, (uintptr_t)function->dso);
		struct hl_library library = { function->dso,
					      .is_kernel = function->cpu_mode == PERF_RECORD_MISC_KERNEL };
		HL_TRY_ALLOC(index && hl_vec_push(&palette->libraries, library));
		*index = (uint32_t)palette->libraries.count - 1;
	}
	hl_vec_foreach (stack, &export->stacks) {
		uint32_t library = hl_palette_library(palette, hl_node_label(&export->tree, stack->node));
		palette->libraries.items[library].period += stack->weight.period;
	}
	hl_vec_sort(&palette->libraries, compare_libraries);
	size_t user_libraries = 0;
	for (uint32_t index = 0; index < palette->libraries.count; index++) {
		struct hl_library *library = &palette->libraries.items[index];
		library->hue = library->is_kernel ? KERNEL_HUE
						  : USER_HUES[user_libraries++ % HL_COUNT_OF(USER_HUES)];
		*hl_map_find(&palette->by_name, (uintptr_t)library->name) = index;
	}
	return NULL;
}

void hl_palette_deinit(struct hl_palette *palette)
{
	hl_vec_deinit(&palette->libraries);
	hl_map_deinit(&palette->by_name);
}
