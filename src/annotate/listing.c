#include <inttypes.h>

#include "annotate/instructions.h"
#include "annotate/private.h"
#include "base/text.h"

static struct hl_error *add_costs(struct hl_annotator *annotator, struct hl_listing *listing)
{
	/* Each instruction's two arrays, and then the whole's. */
	size_t columns = annotator->columns;
	struct hl_weight *weights = hl_arena_calloc(&listing->arena, 2 * listing->instructions.count + 1,
						    columns * sizeof *weights);
	const struct hl_binary *binary = hl_annotator_binary(annotator, listing->subject.image);
	HL_TRY_ALLOC(weights && binary);
	for (size_t i = 0; i < listing->instructions.count; i++) {
		listing->instructions.items[i].self = weights + 2 * i * columns;
		listing->instructions.items[i].callees = weights + (2 * i + 1) * columns;
	}
	struct hl_weight *whole = weights + 2 * listing->instructions.count * columns;
	listing->self = whole;

	struct hl_frame_sites sites = hl_binary_sites_in(binary, &listing->subject.symbol);
	for (size_t i = 0; i < sites.count; i++) {
		uint64_t distance = sites.items[i].offset - listing->subject.symbol.start.v;
		size_t index = hl_listing_find(listing, (struct hl_elf_vaddr){ listing->start.v + distance });
		if (index == HL_NO_ID)
			continue;
		const struct hl_weight *self =
			hl_frame_weights(annotator, annotator->self, sites.items[i].frame);
		hl_weights_add(annotator, whole, self);
		hl_weights_add(annotator, weights + 2 * index * columns, self);
		hl_weights_add(annotator, weights + (2 * index + 1) * columns,
			       hl_frame_weights(annotator, annotator->callees, sites.items[i].frame));
	}
	return NULL;
}

/* What the rows so far have told the reader. */
struct heading {
	struct hl_out scope, next_scope;
	uint32_t line;
};

static void heading_deinit(struct heading *heading)
{
	hl_out_deinit(&heading->scope);
	hl_out_deinit(&heading->next_scope);
}

static struct hl_error *describe_scope(struct hl_annotator *annotator, const struct hl_listing *listing,
				       struct hl_source_frames frames, struct hl_out *out)
{
	const struct hl_source_frame *inner = frames.items;
	const char *name = frames.count == 1 ? listing->subject.name
					     : hl_annotator_show(annotator, inner->function ?: "?");
	HL_TRY_ALLOC(name);
	out->size = 0;
	hl_out_printf(out, "%s() in %s", name, hl_base_name(inner->file));
	for (size_t i = 1; i < frames.count; i++)
		hl_out_printf(out, "%s %s:%" PRIu32, i == 1 ? ", inlined at" : " <",
			      hl_base_name(frames.items[i].file ?: "?"), frames.items[i].line);
	HL_TRY_ALLOC(hl_out_string(out));
	return NULL;
}

static struct hl_error *add_source_rows(struct hl_annotator *annotator, struct hl_listing *listing,
					uint32_t index, struct heading *heading)
{
	struct hl_file_off offset = hl_listing_offset(listing, listing->instructions.items[index].address);
	struct hl_source_frames frames = hl_image_source_frames(listing->subject.image, offset);
	if (!frames.count || !frames.items->file)
		return NULL;
	HL_TRY(describe_scope(annotator, listing, frames, &heading->next_scope));
	const char *scope = hl_out_string(&heading->next_scope);
	if (!heading->scope.size || !hl_equal(scope, hl_out_string(&heading->scope))) {
		struct hl_listing_row row = { HL_LISTING_SCOPE, hl_arena_strdup(&listing->arena, scope),
					      index };
		HL_TRY_ALLOC(row.text && hl_vec_push(&listing->rows, row));
		*heading = (struct heading){ .scope = heading->next_scope, .next_scope = heading->scope };
	}

	/* Line 0 is code that the compiler made up. It stays under the line before it. */
	struct hl_listing_row row = { HL_LISTING_SOURCE, .instruction = index, .line = frames.items->line };
	if (!row.line || row.line == heading->line)
		return NULL;
	heading->line = row.line;
	HL_TRY(hl_source_file_get(annotator, listing->subject.image, frames.items->file, &row.file));
	row.text = hl_source_line(row.file, row.line) ?: "";
	row.text += strspn(row.text, " ");
	HL_TRY_ALLOC(hl_vec_push(&listing->rows, row));
	return NULL;
}

static struct hl_error *add_rows(struct hl_annotator *annotator, struct hl_listing *listing)
{
	HL_CLEANUP(heading_deinit) struct heading heading = { 0 };
	for (uint32_t i = 0; i < listing->instructions.count; i++) {
		struct hl_instruction *instruction = &listing->instructions.items[i];
		if (instruction->label) {
			struct hl_listing_row label = {
				HL_LISTING_LABEL,
				hl_arena_printf(&listing->arena, ".L%" PRIu32 ":", instruction->label), i
			};
			HL_TRY_ALLOC(label.text && hl_vec_push(&listing->rows, label));
		}
		HL_TRY(add_source_rows(annotator, listing, i, &heading));
		instruction->row = (uint32_t)listing->rows.count;
		HL_TRY_ALLOC(hl_vec_push(&listing->rows, (struct hl_listing_row){ HL_LISTING_INSTRUCTION,
										  instruction->text, i }));
	}
	return NULL;
}

struct hl_error *hl_listing_create(struct hl_annotator *annotator, const struct hl_subject *subject,
				   struct hl_listing **out)
{
	HL_OWNED(hl_listing) *listing = calloc(1, sizeof *listing);
	HL_TRY_ALLOC(listing);
	listing->subject = *subject;
	HL_TRY(hl_error_wrap(hl_listing_decode(annotator, listing), "cannot annotate %s", subject->name));
	HL_TRY(add_costs(annotator, listing));
	HL_TRY(add_rows(annotator, listing));
	*out = HL_TAKE(listing);
	return NULL;
}

void hl_listing_destroy(struct hl_listing *listing)
{
	if (!listing)
		return;
	hl_vec_deinit(&listing->instructions);
	hl_vec_deinit(&listing->rows);
	hl_arena_deinit(&listing->arena);
	free(listing);
}

uint32_t hl_listing_find(const struct hl_listing *listing, struct hl_elf_vaddr address)
{
	const struct hl_instruction *all = listing->instructions.items;
	size_t count = hl_count_at_most(all, listing->instructions.count, address.v, address.v);
	return count && address.v - all[count - 1].address.v < all[count - 1].bytes.size ? (uint32_t)count - 1
											 : HL_NO_ID;
}
