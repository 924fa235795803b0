/* The pieces form an AVL tree by address. Spaces share subtrees, and a change copies only the path that leads
 * to it, so a fork costs the same however much the parent has mapped. tsearch() cannot share. */
#include "process/space.h"

#include "base/map.h"

enum { BELOW, ABOVE };

/* The part of a mapping that nothing has covered. Pieces never overlap. */
struct piece {
	uint64_t first, last; /* inclusive, so that a piece can reach the top of the address space */
	struct piece *sides[2];
	struct hl_mapping *mapping;
	uint64_t changed_at; /* no piece of this subtree came with a later change */
	uint32_t holders;
	uint8_t heights[2]; /* kept here so that balancing need not fetch the side that did not change */
};

/* What a search last gave. */
struct answer {
	uint64_t given_at; /* the space's count of changes, or 0 for never */
	uint64_t address;
	uint32_t edition;
	bool was_found;
};

struct hl_space {
	struct piece *root;
	uint64_t changes;
	uint32_t holders;
	HL_MAP(struct answer) answers; /* by subject */
};

static const struct piece *find_overlap(const struct hl_space *space, uint64_t first, uint64_t last)
{
	const struct piece *piece = space->root;
	while (piece && (piece->last < first || piece->first > last))
		piece = piece->sides[piece->last < first];
	return piece;
}

static struct piece *share_tree(struct piece *tree)
{
	if (tree)
		tree->holders++;
	return tree;
}

static void release_tree(struct piece *tree)
{
	while (tree && !--tree->holders) {
		struct piece *above = tree->sides[ABOVE];
		release_tree(tree->sides[BELOW]);
		if (!--tree->mapping->holders)
			free(tree->mapping);
		free(tree);
		tree = above;
	}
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
	release_tree(space->root);
	hl_map_deinit(&space->answers);
	free(space);
}

static struct hl_error *begin_change(struct hl_space **space)
{
	struct hl_space *shared = *space;
	if (!shared || shared->holders > 1) {
		struct hl_space *own = malloc(sizeof *own);
		HL_TRY_ALLOC(own);
		*own = (struct hl_space){ .root = shared ? share_tree(shared->root) : NULL,
					  .changes = shared ? shared->changes : 0,
					  .holders = 1 };
		hl_space_release(shared);
		*space = own;
	}
	(*space)->changes++;
	return NULL;
}

/* Makes the piece at `link` this space's own to change, as its parent must be already. NULL if memory runs
 * out. */
static struct piece *own(const struct hl_space *space, struct piece **link)
{
	struct piece *piece = *link;
	if (piece->holders > 1) {
		struct piece *copy = malloc(sizeof *copy);
		if (!copy)
			return NULL;
		piece->holders--;
		*copy = *piece;
		copy->holders = 1;
		copy->mapping->holders++;
		share_tree(copy->sides[BELOW]);
		share_tree(copy->sides[ABOVE]);
		*link = piece = copy;
	}
	piece->changed_at = space->changes;
	return piece;
}

static uint8_t height_of(const struct piece *tree)
{
	return tree ? (uint8_t)(1 + HL_MAX(tree->heights[BELOW], tree->heights[ABOVE])) : 0;
}

/* Raises the child on that side. If memory runs out the tree stays as it is, right but taller. */
static void rotate(const struct hl_space *space, struct piece **link, bool side)
{
	struct piece *parent = *link;
	struct piece *child = own(space, &parent->sides[side]);
	if (!child)
		return;
	parent->sides[side] = child->sides[!side];
	parent->heights[side] = child->heights[!side];
	child->sides[!side] = parent;
	child->heights[!side] = height_of(parent);
	*link = child;
}

static void rebalance(const struct hl_space *space, struct piece **link, bool changed_side)
{
	struct piece *piece = *link;
	piece->heights[changed_side] = height_of(piece->sides[changed_side]);
	if (abs(piece->heights[ABOVE] - piece->heights[BELOW]) < 2)
		return;
	bool tall = piece->heights[ABOVE] > piece->heights[BELOW];
	const struct piece *child = piece->sides[tall];
	if (child->heights[!tall] > child->heights[tall] && own(space, &piece->sides[tall]))
		rotate(space, &piece->sides[tall], !tall);
	rotate(space, link, tall);
}

/* Nothing may lie in the way. False if memory runs out. */
static bool add_piece(const struct hl_space *space, struct piece **link, const struct piece *model)
{
	if (!*link) {
		if (!(*link = malloc(sizeof **link)))
			return false;
		**link = (struct piece){ model->first, model->last, .mapping = model->mapping,
					 .changed_at = space->changes, .holders = 1 };
		model->mapping->holders++;
		return true;
	}
	struct piece *piece = own(space, link);
	if (!piece)
		return false;
	bool side = model->first > piece->first;
	if (!add_piece(space, &piece->sides[side], model))
		return false;
	rebalance(space, link, side);
	return true;
}

/* Unlinks and returns the piece that begins at `first`. NULL if memory runs out, as for the next. */
static struct piece *take_piece(const struct hl_space *space, struct piece **link, uint64_t first)
{
	struct piece *piece = own(space, link);
	if (!piece)
		return NULL;
	bool is_here = piece->first == first;
	if (is_here && !(piece->sides[BELOW] && piece->sides[ABOVE])) {
		*link = piece->sides[BELOW] ?: piece->sides[ABOVE];
		piece->sides[BELOW] = piece->sides[ABOVE] = NULL;
		return piece;
	}
	/* A piece with two children keeps its place, and trades its contents with the next one up. */
	bool side = first >= piece->first;
	for (const struct piece *next = piece->sides[ABOVE]; is_here && next; next = next->sides[BELOW])
		first = next->first;
	struct piece *taken = take_piece(space, &piece->sides[side], first);
	if (!taken)
		return NULL;
	if (is_here) {
		struct piece next = *taken;
		*taken = (struct piece){ piece->first, piece->last, .mapping = piece->mapping, .holders = 1 };
		piece->first = next.first;
		piece->last = next.last;
		piece->mapping = next.mapping;
	}
	rebalance(space, link, side);
	return taken;
}

static struct piece *own_piece(struct hl_space *space, uint64_t first)
{
	struct piece *piece = own(space, &space->root);
	while (piece && piece->first != first)
		piece = own(space, &piece->sides[first > piece->first]);
	return piece;
}

static struct hl_error *clear_range(struct hl_space *space, uint64_t first, uint64_t last, bool *cleared)
{
	for (const struct piece *found; (found = find_overlap(space, first, last));) {
		*cleared = true;
		bool is_covered = found->first >= first && found->last <= last;
		struct piece *piece = is_covered ? take_piece(space, &space->root, found->first)
						 : own_piece(space, found->first);
		HL_TRY_ALLOC(piece);
		if (is_covered) {
			release_tree(piece);
		} else if (piece->first >= first) {
			piece->first = last + 1;
		} else {
			struct piece rest = { last + 1, piece->last, .mapping = piece->mapping };
			piece->last = first - 1;
			HL_TRY_ALLOC(rest.last <= last || add_piece(space, &space->root, &rest));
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
	HL_TRY(begin_change(space));
	HL_TRY(clear_range(*space, first, last, replaced));

	struct hl_mapping *copy = malloc(sizeof *copy);
	HL_TRY_ALLOC(copy);
	*copy = *mapping;
	copy->holders = 0;
	if (add_piece(*space, &(*space)->root, &(struct piece){ first, last, .mapping = copy }))
		return NULL;
	free(copy);
	return hl_error_nomem();
}

struct hl_error *hl_space_unmap(struct hl_space **space, struct hl_addr start, uint64_t size)
{
	if (!size)
		return NULL;
	bool cleared = false;
	HL_TRY(begin_change(space));
	return clear_range(*space, start.v, last_address(start.v, size), &cleared);
}

struct hl_mapping *hl_space_find(const struct hl_space *space, struct hl_addr address)
{
	if (!space)
		return NULL;
	const struct piece *piece = find_overlap(space, address.v, address.v);
	return piece ? piece->mapping : NULL;
}

void hl_space_narrow(const struct hl_space *space, struct hl_addr address, struct hl_extent *extent)
{
	for (const struct piece *piece = space ? space->root : NULL; piece;) {
		if (piece->last < address.v) {
			extent->first = HL_MAX(extent->first, piece->last + 1);
			piece = piece->sides[ABOVE];
		} else if (piece->first > address.v) {
			extent->last = HL_MIN(extent->last, piece->first - 1);
			piece = piece->sides[BELOW];
		} else {
			*extent = (struct hl_extent){ HL_MAX(extent->first, piece->first),
						      HL_MIN(extent->last, piece->last) };
			return;
		}
	}
}

/* Passes over the subtrees that have gained nothing since that change. */
static const struct piece *lowest_match(const struct piece *tree, uint64_t since,
					const struct hl_space_question *question)
{
	for (; tree && tree->changed_at > since; tree = tree->sides[ABOVE]) {
		const struct piece *lower = lowest_match(tree->sides[BELOW], since, question);
		if (lower)
			return lower;
		if (question->matches(question->context, tree->mapping))
			return tree;
	}
	return NULL;
}

struct hl_error *hl_space_search(struct hl_space *space, const struct hl_space_question *question,
				 struct hl_mapping **out)
{
	*out = NULL;
	if (!space)
		return NULL;
	struct answer *answer = hl_map_insert(&space->answers, question->subject);
	HL_TRY_ALLOC(answer);
	const struct piece *best =
		answer->was_found ? find_overlap(space, answer->address, answer->address) : NULL;
	if (best && !question->matches(question->context, best->mapping))
		best = NULL;
	bool still_holds = answer->edition == question->edition && answer->was_found == (best != NULL);
	const struct piece *other = lowest_match(space->root, still_holds ? answer->given_at : 0, question);
	if (!best || (other && other->first < best->first))
		best = other;
	*answer = (struct answer){ space->changes, best ? best->first : 0, question->edition, best };
	*out = best ? best->mapping : NULL;
	return NULL;
}

static void visit_tree(const struct piece *tree, hl_space_visitor *visit, void *context)
{
	for (; tree; tree = tree->sides[ABOVE]) {
		visit_tree(tree->sides[BELOW], visit, context);
		struct hl_mapping part = *tree->mapping;
		part.record.page_offset = hl_mapping_offset(&part, (struct hl_addr){ tree->first }).v;
		part.record.start = tree->first;
		part.record.size = tree->last - tree->first + 1;
		visit(context, &part);
	}
}

void hl_space_each(const struct hl_space *space, hl_space_visitor *visit, void *context)
{
	if (space)
		visit_tree(space->root, visit, context);
}
