#include "process/space.h"

#include <search.h>

/* The part of a mapping that nothing has covered. Pieces never overlap. */
struct piece {
	uint64_t first, last; /* inclusive, so that a piece can reach the top of the address space */
	struct hl_mapping *mapping;
};

struct hl_space {
	void *pieces;	     /* a tsearch() tree */
	struct piece latest; /* a copy of the last one found: the frames of a stack are mostly in one file */
	uint32_t holders;
};

/* Ranges that overlap are "equal", so that a search finds one of the pieces in a range. */
static int compare_ranges(const void *left, const void *right)
{
	const struct piece *a = left;
	const struct piece *b = right;
	return (a->first > b->last) - (a->last < b->first);
}

static struct piece *find_overlap(const struct hl_space *space, uint64_t first, uint64_t last)
{
	struct piece **found = tfind(&(struct piece){ first, last }, &space->pieces, compare_ranges);
	return found ? *found : NULL;
}

static bool add_piece(struct hl_space *space, struct piece value)
{
	struct piece *piece = malloc(sizeof *piece);
	if (!piece)
		return false;
	*piece = value;
	if (!tsearch(piece, &space->pieces, compare_ranges)) {
		free(piece);
		return false;
	}
	piece->mapping->holders++;
	return true;
}

static void destroy_piece(void *node)
{
	struct piece *piece = node;
	if (!--piece->mapping->holders)
		free(piece->mapping);
	free(piece);
}

struct hl_space *hl_space_share(struct hl_space *space)
{
	if (space)
		space->holders++;
	return space;
}

void hl_space_release(struct hl_space *space)
{
	if (!space || --space->holders)
		return;
	tdestroy(space->pieces, destroy_piece);
	free(space);
}

struct walk {
	bool (*stops_at)(void *context, const struct piece *piece);
	void *context;
	const struct piece *stopped_at;
};

static void walk_node(const void *node, VISIT visit, void *context)
{
	struct walk *walk = context;
	const struct piece *piece = *(const struct piece *const *)node;
	if ((visit == postorder || visit == leaf) && !walk->stopped_at &&
	    walk->stops_at(walk->context, piece))
		walk->stopped_at = piece;
}

static const struct piece *walk_until(const struct hl_space *space,
				      bool (*stops_at)(void *context, const struct piece *piece),
				      void *context)
{
	struct walk walk = { stops_at, context };
	if (space)
		twalk_r(space->pieces, walk_node, &walk);
	return walk.stopped_at;
}

static bool fails_to_copy(void *copy, const struct piece *piece)
{
	return !add_piece(copy, *piece);
}

static struct hl_error *make_private(struct hl_space **space)
{
	if (*space && (*space)->holders == 1)
		return NULL;
	struct hl_space *copy = calloc(1, sizeof *copy);
	HL_TRY_ALLOC(copy);
	copy->holders = 1;
	if (walk_until(*space, fails_to_copy, copy)) {
		hl_space_release(copy);
		return hl_error_nomem();
	}
	hl_space_release(*space);
	*space = copy;
	return NULL;
}

static struct hl_error *clear_range(struct hl_space *space, uint64_t first, uint64_t last, bool *cleared)
{
	space->latest.mapping = NULL;
	for (struct piece *piece; (piece = find_overlap(space, first, last));) {
		*cleared = true;
		struct piece whole = *piece;
		if (whole.first < first) {
			piece->last = first - 1;
			if (whole.last > last)
				HL_TRY_ALLOC(add_piece(
					space, (struct piece){ last + 1, whole.last, whole.mapping }));
		} else if (whole.last > last) {
			piece->first = last + 1;
		} else {
			tdelete(piece, &space->pieces, compare_ranges);
			destroy_piece(piece);
		}
	}
	return NULL;
}

static uint64_t last_address(uint64_t start, uint64_t size)
{
	return start + HL_MIN(size - 1, UINT64_MAX - start);
}

struct hl_error *hl_space_map(struct hl_space **space, const struct hl_mapping *mapping, bool *replaced)
{
	*replaced = false;
	if (!mapping->record.size)
		return NULL;
	uint64_t first = mapping->record.start;
	uint64_t last = last_address(first, mapping->record.size);
	HL_TRY(make_private(space));
	HL_TRY(clear_range(*space, first, last, replaced));

	struct hl_mapping *copy = malloc(sizeof *copy);
	HL_TRY_ALLOC(copy);
	*copy = *mapping;
	copy->holders = 0;
	if (add_piece(*space, (struct piece){ first, last, copy }))
		return NULL;
	free(copy);
	return hl_error_nomem();
}

struct hl_error *hl_space_unmap(struct hl_space **space, struct hl_addr start, uint64_t size)
{
	bool cleared = false;
	HL_TRY(make_private(space));
	return size ? clear_range(*space, start.v, last_address(start.v, size), &cleared) : NULL;
}

struct hl_mapping *hl_space_find(struct hl_space *space, struct hl_addr address)
{
	if (!space)
		return NULL;
	if (!space->latest.mapping || address.v < space->latest.first || address.v > space->latest.last) {
		const struct piece *piece = find_overlap(space, address.v, address.v);
		if (!piece)
			return NULL;
		space->latest = *piece;
	}
	return space->latest.mapping;
}

struct search {
	bool (*matches)(void *context, const struct hl_mapping *mapping);
	void *context;
};

static bool piece_matches(void *context, const struct piece *piece)
{
	const struct search *search = context;
	return search->matches(search->context, piece->mapping);
}

struct hl_mapping *hl_space_search(const struct hl_space *space,
				   bool (*matches)(void *context, const struct hl_mapping *mapping),
				   void *context)
{
	const struct piece *piece = walk_until(space, piece_matches, &(struct search){ matches, context });
	return piece ? piece->mapping : NULL;
}

struct visitor {
	void (*visit)(void *context, const struct hl_mapping *part);
	void *context;
};

static bool visit_piece(void *context, const struct piece *piece)
{
	const struct visitor *visitor = context;
	struct hl_mapping part = *piece->mapping;
	part.record.page_offset = hl_mapping_offset(&part, (struct hl_addr){ piece->first }).v;
	part.record.start = piece->first;
	part.record.size = piece->last - piece->first + 1;
	visitor->visit(visitor->context, &part);
	return false;
}

void hl_space_each(const struct hl_space *space, void (*visit)(void *context, const struct hl_mapping *part),
		   void *context)
{
	walk_until(space, visit_piece, &(struct visitor){ visit, context });
}
