#include "view/tui/model/focus.h"

static void forget_thread(struct hl_focus *focus)
{
	hl_table_destroy(HL_TAKE(focus->thread_table));
	focus->generation++;
}

static void forget(struct hl_focus *focus)
{
	forget_thread(focus);
	hl_table_destroy(HL_TAKE(focus->whole_table));
	hl_annotator_destroy(HL_TAKE(focus->annotator));
}

void hl_focus_show(struct hl_focus *focus, const struct hl_profile *profile,
		   const struct hl_sections *sections)
{
	forget(focus);
	focus->profile = profile;
	focus->sections = sections;
	if (focus->section >= sections->list.count)
		focus->section = 0;
}

void hl_focus_deinit(struct hl_focus *focus)
{
	forget(focus);
	free(HL_TAKE(focus->thread));
}

const struct hl_section *hl_focus_section(const struct hl_focus *focus)
{
	return focus->sections->list.count ? &focus->sections->list.items[focus->section] : NULL;
}

static bool is_in_thread(const void *context, const struct hl_tally *tally)
{
	const struct hl_focus *focus = context;
	return tally->origin->tid == focus->tid;
}

static struct hl_table_options table_options(const struct hl_focus *focus)
{
	const struct hl_section *section = hl_focus_section(focus);
	struct hl_table_options options = focus->source.table_options(focus->source.context, section);
	options.children = options.trees =
		!options.branches && hl_section_has_stacks(section, focus->profile);
	return options;
}

static bool leaves_threads_out(const struct hl_focus *focus)
{
	if (focus->thread) {
		hl_vec_foreach (tally, &focus->profile->tallies)
			if (!is_in_thread(focus, tally))
				return true;
	}
	return false;
}

struct hl_error *hl_focus_table(struct hl_focus *focus, const struct hl_table **out)
{
	bool is_zoomed = focus->thread_table || leaves_threads_out(focus);
	struct hl_table **table = is_zoomed ? &focus->thread_table : &focus->whole_table;
	if (!*table && hl_focus_section(focus)) {
		struct hl_table_options options = table_options(focus);
		options.accepts = is_zoomed ? is_in_thread : NULL;
		options.context = focus;
		HL_TRY(hl_table_create(focus->profile, focus->source.names, hl_focus_section(focus), &options,
				       table));
	}
	*out = *table;
	return NULL;
}

struct hl_error *hl_focus_annotator(struct hl_focus *focus, struct hl_annotator **out)
{
	if (!focus->annotator && hl_focus_section(focus))
		HL_TRY(hl_annotator_create(focus->profile, hl_focus_section(focus), focus->source.names,
					   &focus->source.annotate, &focus->annotator));
	*out = focus->annotator;
	return NULL;
}

void hl_focus_next_section(struct hl_focus *focus, bool backwards)
{
	size_t count = focus->sections->list.count;
	if (count < 2)
		return;
	focus->section = (focus->section + (backwards ? count - 1 : 1)) % count;
	forget(focus);
}

struct hl_error *hl_focus_threads(const struct hl_focus *focus, const struct hl_row *row,
				  struct hl_table **out)
{
	struct hl_table_options options = table_options(focus);
	options.trees = false;
	options.only_code = row ? &row->key.code : NULL;
	if (!row) {
		options.keys.count = 0;
		options.children = false;
	}
	hl_sort_keys_add(&options.keys, HL_SORT_TID);
	return hl_table_create(focus->profile, focus->source.names, hl_focus_section(focus), &options, out);
}

struct hl_error *hl_focus_zoom_thread(struct hl_focus *focus, const struct hl_context_key *thread)
{
	free(HL_TAKE(focus->thread));
	if (thread) {
		HL_TRY_ALLOC(focus->thread = strdup(thread->thread_name ? thread->thread_name : ""));
		focus->tid = thread->tid;
	}
	forget_thread(focus);
	return NULL;
}

struct hl_error *hl_focus_zoom_thread_of(struct hl_focus *focus, const struct hl_row *row)
{
	HL_OWNED(hl_table) *threads = NULL;
	HL_TRY(hl_focus_threads(focus, row, &threads));
	const struct hl_sort_keys keys = table_options(focus).keys;
	hl_vec_foreach (each, &threads->rows) {
		if (!hl_row_key_compare(&keys, &(*each)->key, &row->key))
			return hl_focus_zoom_thread(focus, &(*each)->key.context);
	}
	return NULL;
}

void hl_focus_zoom_library(struct hl_focus *focus, const char *dso, bool only_kernel)
{
	focus->dso = dso;
	focus->only_kernel = only_kernel;
}

bool hl_focus_zoom_out(struct hl_focus *focus)
{
	if (focus->dso || focus->only_kernel) {
		hl_focus_zoom_library(focus, NULL, false);
		return true;
	}
	if (!focus->thread)
		return false;
	free(HL_TAKE(focus->thread));
	forget_thread(focus);
	return true;
}

bool hl_focus_includes(const struct hl_focus *focus, const char *dso, const struct hl_function *function)
{
	if (focus->only_kernel)
		return function && function->cpu_mode == PERF_RECORD_MISC_KERNEL;
	return !focus->dso || focus->dso == (function ? function->dso : dso);
}
