/* The pieces form a treap: a search tree by address that is also a heap by a random priority, which keeps it
 * shallow in whatever order mappings arrive. Spaces share subtrees, and a change copies only the path that
 * leads to it, so a fork costs the same however much the parent has mapped. tsearch() cannot share. */
#include "process/space.h"

#include "base/map.h"

/* The part of a mapping that nothing has covered. Pieces never overlap. */
struct piece {
	uint64_t first, last; /* inclusive, so that a piece can reach the top of the address space */
	struct piece *below, *above;
	struct hl_mapping *mapping;
	uint64_t changed_at; /* no piece of this subtree came with a later change */
	uint32_t holders, priority;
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
		piece = piece->last < first ? piece->above : piece->below;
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
		struct piece *above = tree->above;
		release_tree(tree->below);
		if (!--tree->mapping->holders)
			free(tree->mapping);
		free(tree);
		tree = above;
	}
}

/* NULL if memory runs out. */
static struct piece *new_piece(const struct hl_space *space, uint64_t first, uint64_t last,
			       struct hl_mapping *mapping)
{
	struct piece *piece = malloc(sizeof *piece);
	if (!piece)
		return NULL;
	/* A recording cannot know where the piece was allocated, so it cannot choose the tree's shape. */
	uint64_t random = hl_hash_u64(hl_hash_u64((uintptr_t)piece) + space->changes);
	*piece = (struct piece){ .first = first,
				 .last = last,
				 .mapping = mapping,
				 .changed_at = space->changes,
				 .holders = 1,
				 .priority = (uint32_t)random };
	mapping->holders++;
	return piece;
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

/* Copies the shared pieces among those that split() at `address` would change. False if memory runs out. */
static bool own_path(struct hl_space *space, uint64_t address)
{
	for (struct piece **link = &space->root; *link;) {
		struct piece *piece = *link;
		if (piece->holders > 1) {
			struct piece *copy = malloc(sizeof *copy);
			if (!copy)
				return false;
			piece->holders--;
			*copy = *piece;
			copy->holders = 1;
			copy->mapping->holders++;
			share_tree(copy->below);
			share_tree(copy->above);
			*link = piece = copy;
		}
		piece->changed_at = space->changes;
		link = piece->first < address ? &piece->above : &piece->below;
	}
	return true;
}

/* Parts the pieces that begin below `address` from the rest. Returns the highest of them, or NULL. */
static struct piece *split(struct piece *tree, uint64_t address, struct piece **low, struct piece **high)
{
	struct piece *highest = NULL;
	while (tree) {
		if (tree->first < address) {
			*low = highest = tree;
			low = &tree->above;
			tree = *low;
		} else {
			*high = tree;
			high = &tree->below;
			tree = *high;
		}
	}
	*low = *high = NULL;
	return highest;
}

/* It changes only the two edges that face each other, which are what split() has left of its path. */
static struct piece *join(struct piece *low, struct piece *high)
{
	struct piece *tree, **link = &tree;
	while (low && high) {
		if (low->priority > high->priority) {
			*link = low;
			link = &low->above;
			low = *link;
		} else {
			*link = high;
			link = &high->below;
			high = *link;
		}
	}
	*link = low ?: high;
	return tree;
}

/* Puts `piece`, or nothing if it is NULL, in place of all from `first` to `last`. Takes `piece` over. All
 * that can fail comes before the first change. */
static struct hl_error *replace_range(struct hl_space *space, uint64_t first, uint64_t last,
				      struct piece *piece, bool *replaced)
{
	*replaced = find_overlap(space, first, last);
	bool cuts_above = *replaced && last < UINT64_MAX;
	const struct piece *top = cuts_above ? find_overlap(space, last, last) : NULL;
	bool leaves_rest = top && top->last > last;
	struct piece *rest = leaves_rest ? new_piece(space, last + 1, top->last, top->mapping) : NULL;
	if ((leaves_rest && !rest) || !own_path(space, first) || (cuts_above && !own_path(space, last + 1))) {
		release_tree(rest);
		release_tree(piece);
		return hl_error_nomem();
	}

	struct piece *low, *high, *covered = NULL;
	struct piece *before = split(space->root, first, &low, &high);
	if (before && before->last >= first)
		before->last = first - 1;
	if (cuts_above)
		split(high, last + 1, &covered, &high);
	else if (*replaced)
		covered = HL_TAKE(high);
	release_tree(covered);
	space->root = join(join(low, piece), join(rest, high));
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

	struct hl_mapping *copy = malloc(sizeof *copy);
	HL_TRY_ALLOC(copy);
	*copy = *mapping;
	copy->holders = 0;
	struct piece *piece = new_piece(*space, first, last, copy);
	if (piece)
		return replace_range(*space, first, last, piece, replaced);
	free(copy);
	return hl_error_nomem();
}

struct hl_error *hl_space_unmap(struct hl_space **space, struct hl_addr start, uint64_t size)
{
	if (!size)
		return NULL;
	bool replaced;
	HL_TRY(begin_change(space));
	return replace_range(*space, start.v, last_address(start.v, size), NULL, &replaced);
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
			piece = piece->above;
		} else if (piece->first > address.v) {
			extent->last = HL_MIN(extent->last, piece->first - 1);
			piece = piece->below;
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
	for (; tree && tree->changed_at > since; tree = tree->above) {
		const struct piece *lower = lowest_match(tree->below, since, question);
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
	for (; tree; tree = tree->above) {
		visit_tree(tree->below, visit, context);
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
