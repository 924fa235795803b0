#include "annotate/find.h"

#include <inttypes.h>

#include "annotate/match.h"
#include "annotate/private.h"
#include "base/text.h"

enum { MAX_CANDIDATES = 8 };

static const char *own_name(const struct hl_subject *subject)
{
	return subject->inlined ?: subject->name;
}

static int compare_hottest_first(const void *left, const void *right)
{
	const struct hl_found_subject *a = left;
	const struct hl_found_subject *b = right;
	return HL_COMPARE(b->weight.period, a->weight.period) ?: strcmp(own_name(&a->subject), own_name(&b->subject))
	     ?: HL_COMPARE(hl_image_info(a->subject.image)->index, hl_image_info(b->subject.image)->index)
	     ?: HL_COMPARE(a->subject.symbol.start.v, b->subject.symbol.start.v);
}

static bool was_sampled(const struct hl_annotator *annotator, hl_frame_id frame)
{
	for (uint32_t column = 0; column < annotator->columns; column++)
		if (hl_frame_weights(annotator, annotator->self, frame)[column].samples)
			return true;
	return false;
}

/* Sites are in address order, so those of one function come together. */
static struct hl_error *list_functions(struct hl_annotator *annotator, bool with_callers,
				       struct hl_subjects *out)
{
	hl_vec_foreach (binary, &annotator->binaries) {
		hl_vec_foreach (site, &(*binary)->sites) {
			if (!with_callers && !was_sampled(annotator, site->frame))
				continue;
			struct hl_subject subject;
			HL_TRY(hl_subject_at(annotator, (*binary)->image,
					     (struct hl_file_off){ site->offset }, &subject));
			if (!subject.image)
				continue;
			const struct hl_subject *last =
				out->list.count ? &hl_vec_last(&out->list).subject : NULL;
			if (!last || last->image != subject.image ||
			    last->symbol.start.v != subject.symbol.start.v)
				HL_TRY_ALLOC(hl_vec_push(&out->list, (struct hl_found_subject){ subject }));
			hl_weight_add(&hl_vec_last(&out->list).weight,
				      *hl_frame_weights(annotator, annotator->self, site->frame));
		}
	}
	hl_vec_sort(&out->list, compare_hottest_first);
	return NULL;
}

struct hl_error *hl_find_sampled(struct hl_annotator *annotator, struct hl_subjects *out)
{
	return list_functions(annotator, false, out);
}

/* One subject for each function that is inlined in `holder` at one of its sites. */
static struct hl_error *list_inlined(struct hl_annotator *annotator, const struct hl_subject *holder,
				     struct hl_subjects *out)
{
	const struct hl_binary *binary = hl_annotator_binary(annotator, holder->image);
	HL_TRY_ALLOC(binary);
	struct hl_frame_sites sites = hl_binary_sites_in(binary, &holder->symbol);
	HL_AUTO_MAP HL_MAP(size_t) position_by_name = { 0 }; /* counted from 1 */
	for (size_t s = 0; s < sites.count; s++) {
		struct hl_source_frames frames =
			hl_image_source_frames(holder->image, (struct hl_file_off){ sites.items[s].offset });
		for (size_t i = 0; i + 1 < frames.count; i++) {
			struct hl_found_subject copy = { *holder };
			if (!frames.items[i].function)
				continue;
			HL_TRY_ALLOC(copy.subject.inlined =
					     hl_annotator_show(annotator, frames.items[i].function));
			size_t *position = hl_map_insert(&position_by_name, (uintptr_t)copy.subject.inlined);
			HL_TRY_ALLOC(position && (*position || hl_vec_push(&out->list, copy)));
			*position = *position ?: out->list.count;
			hl_weight_add(&out->list.items[*position - 1].weight,
				      *hl_frame_weights(annotator, annotator->self, sites.items[s].frame));
		}
	}
	return NULL;
}

static uint64_t address_of(const struct hl_subject *subject)
{
	struct hl_elf_vaddr vaddr;
	return hl_image_vaddr(subject->image, subject->symbol.start, &vaddr) ? vaddr.v
									     : subject->symbol.start.v;
}

typedef bool name_test(const char *typed, const struct hl_subject *subject);

static bool is_exactly(const char *typed, const struct hl_subject *subject)
{
	return hl_equal(typed, own_name(subject)) ||
	       (!subject->inlined && subject->symbol.name && hl_equal(typed, subject->symbol.name));
}

static bool is_address_in(const char *typed, const struct hl_subject *subject)
{
	uint64_t address;
	return hl_starts_with(typed, "0x") && hl_parse_unsigned(typed, 16, &address) &&
	       address - address_of(subject) < subject->symbol.size;
}

static bool look_for_name(void *wanted, const struct hl_symbol *alias)
{
	const char **name = wanted;
	size_t size = strlen(*name);
	if (strncmp(alias->name, *name, size) == 0 && (!alias->name[size] || alias->name[size] == '@'))
		*name = NULL;
	return *name;
}

static bool is_alias(const char *typed, const struct hl_subject *subject)
{
	hl_image_each_alias(subject->image, subject->symbol.start, look_for_name, &typed);
	return !typed;
}

static bool is_abbreviation(const char *typed, const struct hl_subject *subject)
{
	return hl_name_abbreviates(typed, own_name(subject));
}

/* Does nothing if `out` already has a match. */
static struct hl_error *select_by(name_test *test, const char *typed, const struct hl_subjects *all,
				  struct hl_subjects *out)
{
	if (out->list.count)
		return NULL;
	hl_vec_foreach (found, &all->list)
		if (test(typed, &found->subject))
			HL_TRY_ALLOC(hl_vec_push(&out->list, *found));
	return NULL;
}

static struct hl_error *refuse_ambiguous(const char *typed, const struct hl_subjects *matches)
{
	HL_AUTO_OUT struct hl_out text = { 0 };
	for (size_t i = 0; i < HL_MIN(matches->list.count, MAX_CANDIDATES); i++) {
		const struct hl_subject *subject = &matches->list.items[i].subject;
		hl_out_printf(&text, "%s%s (%s", i ? ", " : "", own_name(subject),
			      hl_image_info(subject->image)->short_name);
		hl_out_printf(&text, subject->inlined ? ", inlined)" : ", 0x%" PRIx64 ")",
			      address_of(subject));
	}
	HL_TRY_ALLOC(hl_out_string(&text));
	return hl_error_new(HL_NOT_FOUND,
			    "'%s' is ambiguous; give a full name or an address, or use --dsos: %s%s", typed,
			    text.data, matches->list.count > MAX_CANDIDATES ? " and more" : "");
}

struct candidate {
	const char *name;
	size_t distance, rank;
};

static int compare_candidates(const void *left, const void *right)
{
	const struct candidate *a = left;
	const struct candidate *b = right;
	return HL_COMPARE(a->distance, b->distance) ?: HL_COMPARE(a->rank, b->rank);
}

static struct hl_error *refuse_unknown(const char *typed, const struct hl_subjects *all)
{
	HL_AUTO_VEC HL_VEC(struct candidate) candidates = { 0 };
	HL_AUTO_MAP HL_MAP(bool) was_tried = { 0 };
	hl_vec_foreach (found, &all->list) {
		const char *name = own_name(&found->subject);
		bool *tried = hl_map_insert(&was_tried, (uintptr_t)name);
		HL_TRY_ALLOC(tried);
		struct candidate candidate = { name, *tried ? SIZE_MAX : hl_name_distance(typed, name),
					       candidates.count };
		*tried = true;
		HL_TRY_ALLOC(candidate.distance == SIZE_MAX || hl_vec_push(&candidates, candidate));
	}
	hl_vec_sort(&candidates, compare_candidates);
	HL_AUTO_OUT struct hl_out text = { 0 };
	for (size_t i = 0; i < HL_MIN(candidates.count, MAX_CANDIDATES); i++)
		hl_out_printf(&text, "%s%s", i ? ", " : "; similar names: ", candidates.items[i].name);
	HL_TRY_ALLOC(hl_out_string(&text));
	return hl_error_new(HL_NOT_FOUND, "no function named '%s' has samples%s", typed, text.data);
}

/* The copies of one inlined function are one answer. */
static bool is_ambiguous(const struct hl_subjects *matches)
{
	const char *inlined = matches->list.items[0].subject.inlined;
	hl_vec_foreach (match, &matches->list)
		if (match != matches->list.items && (!inlined || match->subject.inlined != inlined))
			return true;
	return false;
}

struct hl_error *hl_find_named(struct hl_annotator *annotator, const char *name, struct hl_subjects *out)
{
	HL_AUTO_VEC struct hl_subjects functions = { 0 };
	HL_TRY(list_functions(annotator, true, &functions));
	HL_TRY(select_by(is_exactly, name, &functions, out));
	HL_TRY(select_by(is_address_in, name, &functions, out));
	HL_TRY(select_by(is_alias, name, &functions, out));
	HL_TRY(select_by(is_abbreviation, name, &functions, out));

	/* Only now is the debug information of every binary worth reading. */
	HL_AUTO_VEC struct hl_subjects copies = { 0 };
	for (size_t i = 0; i < functions.list.count && !out->list.count; i++)
		HL_TRY(list_inlined(annotator, &functions.list.items[i].subject, &copies));
	hl_vec_sort(&copies.list, compare_hottest_first);
	HL_TRY(select_by(is_exactly, name, &copies, out));
	HL_TRY(select_by(is_abbreviation, name, &copies, out));

	if (out->list.count)
		return is_ambiguous(out) ? refuse_ambiguous(name, out) : NULL;
	HL_TRY_ALLOC(hl_vec_extend(&functions.list, copies.list.items, copies.list.count));
	return refuse_unknown(name, &functions);
}
