#include "annotate/excerpts.h"

#include "annotate/private.h"

enum {
	/* Finding a function's extent takes no decoder: we ask for the line of every other byte. */
	EXTENT_STEP = 2,
	MAX_EXTENT_SIZE = 16 << 20,
	MAX_SIGNATURE_LINES = 4,
};

/* A line is active at a frame. */
struct use {
	uint32_t excerpt, line;
	hl_frame_id frame;
	bool is_innermost; /* so that a sample at the frame is the line's own */
};

struct gathering {
	struct hl_annotator *annotator;
	struct hl_excerpts *excerpts;
	struct hl_weight *total;
	HL_MAP(uint32_t) excerpt_by_path; /* an index plus one */
	HL_VEC(struct use) uses;
};

static void gathering_deinit(struct gathering *gathering)
{
	hl_excerpts_destroy(gathering->excerpts);
	hl_map_deinit(&gathering->excerpt_by_path);
	hl_vec_deinit(&gathering->uses);
}

static struct hl_weight *new_weights(const struct gathering *gathering)
{
	return hl_arena_calloc(&gathering->excerpts->arena, gathering->annotator->columns,
			       sizeof(struct hl_weight));
}

static struct hl_error *begin(struct gathering *gathering)
{
	HL_TRY_ALLOC(gathering->excerpts = calloc(1, sizeof *gathering->excerpts));
	HL_TRY_ALLOC(gathering->excerpts->total = gathering->total = new_weights(gathering));
	struct hl_annotator *annotator = gathering->annotator;
	return hl_passes_index(&annotator->passes, annotator->profile, &annotator->section,
			       hl_names_frames(annotator->names)->by_id.count);
}

/* Finds or adds the excerpt of a place's file, and stretches it over the line. */
static struct hl_error *cover(struct gathering *gathering, struct hl_image *image,
			      const struct hl_source_frame *place, uint32_t *index)
{
	__auto_type list = &gathering->excerpts->list;
	const struct hl_source_file *file;
	HL_TRY(hl_source_file_get(gathering->annotator, image, place->file, &file));
	uint32_t *known = hl_map_insert(&gathering->excerpt_by_path, (uintptr_t)file->clean_path);
	HL_TRY_ALLOC(known &&
		     (*known || hl_vec_push(list, (struct hl_excerpt){ file, place->line, place->line })));
	*known = *known ?: (uint32_t)list->count;
	*index = *known - 1;
	struct hl_excerpt *excerpt = &list->items[*index];
	excerpt->first_line = HL_MIN(excerpt->first_line, place->line);
	excerpt->last_line = HL_MAX(excerpt->last_line, place->line);
	return NULL;
}

static bool has_line(const struct hl_source_frame *place)
{
	return place->file && place->line;
}

/* With no subject, the lines of all functions count. */
static struct hl_error *add_sites(struct gathering *gathering, struct hl_image *image,
				  struct hl_frame_sites sites, const struct hl_subject *subject)
{
	for (size_t s = 0; s < sites.count; s++) {
		struct hl_source_frames frames =
			hl_image_source_frames(image, (struct hl_file_off){ sites.items[s].offset });
		size_t depth = subject ? hl_subject_depth(gathering->annotator, subject, frames) : 0;
		for (size_t i = depth; i < frames.count && (!subject || i == depth); i++) {
			if (!has_line(&frames.items[i]))
				continue;
			struct use use = { .line = frames.items[i].line,
					   .frame = sites.items[s].frame,
					   .is_innermost = i == 0 };
			HL_TRY(cover(gathering, image, &frames.items[i], &use.excerpt));
			HL_TRY_ALLOC(hl_vec_push(&gathering->uses, use));
		}
	}
	return NULL;
}

static struct hl_error *cover_extent(struct gathering *gathering, const struct hl_subject *subject)
{
	for (uint64_t at = 0; at < HL_MIN(subject->symbol.size, MAX_EXTENT_SIZE); at += EXTENT_STEP) {
		struct hl_source_frames frames = hl_image_source_frames(
			subject->image, (struct hl_file_off){ subject->symbol.start.v + at });
		size_t depth = hl_subject_depth(gathering->annotator, subject, frames);
		uint32_t excerpt;
		if (depth < frames.count && has_line(&frames.items[depth]))
			HL_TRY(cover(gathering, subject->image, &frames.items[depth], &excerpt));
	}
	return NULL;
}

static int compare_uses(const void *left, const void *right)
{
	const struct use *a = left;
	const struct use *b = right;
	return HL_COMPARE(a->excerpt, b->excerpt) ?: HL_COMPARE(a->line, b->line);
}

/* Sums the uses of one line, which begin at `*next`, and steps over them. */
static struct hl_error *count_line(struct gathering *gathering, size_t *next, struct hl_line_cost *out)
{
	struct hl_annotator *annotator = gathering->annotator;
	const struct use *uses = gathering->uses.items;
	const struct use *first = &uses[*next];
	struct hl_weight *self = new_weights(gathering);
	struct hl_weight *total = new_weights(gathering);
	HL_TRY_ALLOC(self && total);
	hl_passes_begin_sum(&annotator->passes);
	for (; *next < gathering->uses.count && compare_uses(first, &uses[*next]) == 0; ++*next) {
		const struct use *use = &uses[*next];
		if (use->is_innermost)
			hl_weights_add(annotator, self,
				       hl_frame_weights(annotator, annotator->self, use->frame));
		hl_passes_add(&annotator->passes, use->frame, total);
	}
	*out = (struct hl_line_cost){ first->line, self, total };
	return NULL;
}

static struct hl_error *count_lines(struct gathering *gathering)
{
	hl_vec_sort(&gathering->uses, compare_uses);
	struct hl_line_cost *cost =
		hl_arena_calloc(&gathering->excerpts->arena, gathering->uses.count + 1, sizeof *cost);
	HL_TRY_ALLOC(cost);
	for (size_t next = 0; next < gathering->uses.count; cost++) {
		struct hl_excerpt *excerpt =
			&gathering->excerpts->list.items[gathering->uses.items[next].excerpt];
		if (!excerpt->cost_count++)
			excerpt->costs = cost;
		HL_TRY(count_line(gathering, &next, cost));
	}
	return NULL;
}

/* Whether a line is blank, or ends what came before a function. */
static bool separates_functions(const char *text)
{
	text += strspn(text, " ");
	return !*text || *text == '}' || *text == '#' || (*text == '*' && text[1] == '/');
}

/* The signature and the closing brace often have no code of their own. */
static void frame_function(struct hl_excerpt *excerpt)
{
	const struct hl_source_file *file = excerpt->file;
	excerpt->last_line = (uint32_t)HL_MIN(excerpt->last_line, file->lines.count);
	if (excerpt->first_line > excerpt->last_line) {
		*excerpt = (struct hl_excerpt){ file, 1, 0, excerpt->costs, excerpt->cost_count };
		return;
	}
	for (int i = 0; i < MAX_SIGNATURE_LINES &&
			!separates_functions(hl_source_line(file, excerpt->first_line - 1) ?: "");
	     i++)
		excerpt->first_line--;
	for (const char *next;
	     (next = hl_source_line(file, excerpt->last_line + 1)) && next[strspn(next, " ")] == '}';)
		excerpt->last_line++;
}

struct hl_error *hl_excerpts_of_function(struct hl_annotator *annotator, const struct hl_subject *subject,
					 struct hl_excerpts **out)
{
	HL_CLEANUP(gathering_deinit) struct gathering gathering = { annotator };
	HL_TRY(begin(&gathering));
	const struct hl_binary *binary = hl_annotator_binary(annotator, subject->image);
	HL_TRY_ALLOC(binary);
	struct hl_frame_sites sites =
		subject->inlined ? (struct hl_frame_sites){ binary->sites.items, binary->sites.count }
				 : hl_binary_sites_in(binary, &subject->symbol);
	HL_TRY(cover_extent(&gathering, subject));
	HL_TRY(add_sites(&gathering, subject->image, sites, subject));
	HL_TRY(count_lines(&gathering));
	hl_passes_begin_sum(&annotator->passes);
	hl_vec_foreach (use, &gathering.uses)
		hl_passes_add(&annotator->passes, use->frame, gathering.total);
	hl_vec_foreach (excerpt, &gathering.excerpts->list)
		frame_function(excerpt);
	*out = HL_TAKE(gathering.excerpts);
	return NULL;
}

struct hl_error *hl_excerpts_of_files(struct hl_annotator *annotator, struct hl_excerpts **out)
{
	HL_CLEANUP(gathering_deinit) struct gathering gathering = { annotator };
	HL_TRY(begin(&gathering));
	hl_vec_foreach (binary, &annotator->binaries)
		HL_TRY(add_sites(&gathering, (*binary)->image,
				 (struct hl_frame_sites){ (*binary)->sites.items, (*binary)->sites.count },
				 NULL));
	HL_TRY(count_lines(&gathering));
	hl_vec_foreach (excerpt, &gathering.excerpts->list) {
		excerpt->first_line = 1;
		excerpt->last_line = (uint32_t)excerpt->file->lines.count;
	}
	for (uint32_t column = 0; column < annotator->columns; column++)
		gathering.total[column] = hl_section_total(&annotator->section, annotator->profile, column);
	*out = HL_TAKE(gathering.excerpts);
	return NULL;
}

void hl_excerpts_destroy(struct hl_excerpts *excerpts)
{
	if (!excerpts)
		return;
	hl_vec_deinit(&excerpts->list);
	hl_arena_deinit(&excerpts->arena);
	free(excerpts);
}
