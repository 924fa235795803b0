/* Each frame of interest is first given the lines that are active at it. One pass over the stacks then
 * adds their weights to those lines. */
#include "annotate/excerpts.h"

#include "annotate/private.h"

enum {
	/* Finding a function's extent takes no decoder: we ask for the line of every other byte. */
	EXTENT_STEP = 2,
	MAX_EXTENT_SIZE = 16 << 20,
	MAX_SIGNATURE_LINES = 4,
};

struct line {
	uint32_t excerpt, number;
	struct hl_weight *self, *total;
	const struct hl_tally *last_counted;
};

struct frame_lines {
	uint32_t first, count; /* in `lines_of_frames` */
	bool begins_innermost; /* so that a sample here is the first line's own */
};

struct gathering {
	struct hl_annotator *annotator;
	struct hl_excerpts *excerpts;
	struct hl_weight *total;
	HL_MAP(uint32_t) excerpt_by_path; /* each map holds an index plus one */
	HL_MAP(uint32_t) line_by_place;
	HL_VEC(struct line) lines;
	HL_VEC(struct frame_lines) by_frame;
	HL_VEC(uint32_t) lines_of_frames;
};

static void gathering_deinit(struct gathering *gathering)
{
	hl_excerpts_destroy(gathering->excerpts);
	hl_map_deinit(&gathering->excerpt_by_path);
	hl_map_deinit(&gathering->line_by_place);
	hl_vec_deinit(&gathering->lines);
	hl_vec_deinit(&gathering->by_frame);
	hl_vec_deinit(&gathering->lines_of_frames);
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
	HL_TRY_ALLOC(hl_vec_resize(&gathering->by_frame,
				   hl_names_frames(gathering->annotator->names)->by_id.count));
	return NULL;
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

static struct hl_error *add_line(struct gathering *gathering, struct hl_image *image,
				 const struct hl_source_frame *place)
{
	uint32_t excerpt;
	HL_TRY(cover(gathering, image, place, &excerpt));
	uint32_t *known = hl_map_insert(&gathering->line_by_place, hl_pair_key(excerpt, place->line));
	HL_TRY_ALLOC(known);
	if (!*known) {
		struct line line = { excerpt, place->line, new_weights(gathering), new_weights(gathering) };
		HL_TRY_ALLOC(line.self && line.total && hl_vec_push(&gathering->lines, line));
		*known = (uint32_t)gathering->lines.count;
	}
	HL_TRY_ALLOC(hl_vec_push(&gathering->lines_of_frames, *known - 1));
	return NULL;
}

static bool has_line(const struct hl_source_frame *place)
{
	return place->file && place->line;
}

/* With no subject, the lines of all functions count. */
static struct hl_error *add_sites(struct gathering *gathering, struct hl_image *image, struct hl_sites sites,
				  const struct hl_subject *subject)
{
	for (size_t s = 0; s < sites.count; s++) {
		struct hl_source_frames frames =
			hl_image_source_frames(image, (struct hl_file_off){ sites.items[s].offset });
		size_t depth = subject ? hl_subject_depth(gathering->annotator, subject, frames) : 0;
		struct frame_lines *lines = &gathering->by_frame.items[sites.items[s].frame];
		lines->first = (uint32_t)gathering->lines_of_frames.count;
		for (size_t i = depth; i < frames.count && (!subject || i == depth); i++) {
			if (!has_line(&frames.items[i]))
				continue;
			HL_TRY(add_line(gathering, image, &frames.items[i]));
			lines->count++;
			lines->begins_innermost |= i == 0;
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

/* Returns whether the stack passes through any of the lines. */
static bool count_tally(struct gathering *gathering, const struct hl_tally *tally, uint32_t column)
{
	struct hl_stack stack = hl_profile_stack(gathering->annotator->profile, tally->stack);
	bool passes = false;
	for (uint32_t depth = 0; depth < stack.depth; depth++) {
		const struct frame_lines *lines = &gathering->by_frame.items[stack.frames[depth]];
		for (uint32_t i = 0; i < lines->count; i++) {
			struct line *line =
				&gathering->lines.items[gathering->lines_of_frames.items[lines->first + i]];
			if (depth == 0 && i == 0 && lines->begins_innermost)
				hl_weight_add(&line->self[column], tally->weight);
			if (line->last_counted != tally)
				hl_weight_add(&line->total[column], tally->weight);
			line->last_counted = tally;
			passes = true;
		}
	}
	return passes;
}

static int compare_lines(const void *left, const void *right)
{
	const struct line *a = left;
	const struct line *b = right;
	return HL_COMPARE(a->excerpt, b->excerpt) ?: HL_COMPARE(a->number, b->number);
}

static struct hl_error *count_lines(struct gathering *gathering)
{
	const struct hl_annotator *annotator = gathering->annotator;
	hl_vec_foreach (tally, &annotator->profile->tallies) {
		uint32_t column = hl_section_column(&annotator->section, tally->event);
		if (column != HL_NO_ID && count_tally(gathering, tally, column))
			hl_weight_add(&gathering->total[column], tally->weight);
	}

	hl_vec_sort(&gathering->lines, compare_lines);
	struct hl_line_cost *cost =
		hl_arena_calloc(&gathering->excerpts->arena, gathering->lines.count + 1, sizeof *cost);
	HL_TRY_ALLOC(cost);
	hl_vec_foreach (line, &gathering->lines) {
		struct hl_excerpt *excerpt = &gathering->excerpts->list.items[line->excerpt];
		if (!excerpt->cost_count++)
			excerpt->costs = cost;
		*cost++ = (struct hl_line_cost){ line->number, line->self, line->total };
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
	struct hl_sites sites = subject->inlined
					? (struct hl_sites){ binary->sites.items, binary->sites.count }
					: hl_binary_sites_in(binary, &subject->symbol);
	HL_TRY(cover_extent(&gathering, subject));
	HL_TRY(add_sites(&gathering, subject->image, sites, subject));
	HL_TRY(count_lines(&gathering));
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
				 (struct hl_sites){ (*binary)->sites.items, (*binary)->sites.count }, NULL));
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
