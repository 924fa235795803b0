#include "view/export/stack_tree.h"

#include <inttypes.h>

#include "base/text.h"
#include "profile/diff/pairing.h"

const char *hl_label_kind_name(enum hl_label_kind kind)
{
	static const char *const names[] = {
		[HL_LABEL_FUNCTION] = "function",
		[HL_LABEL_INLINED] = "inlined",
		[HL_LABEL_CUT] = "cut",
		[HL_LABEL_GROUP] = "group",
	};
	return names[kind];
}

static struct hl_error *intern_label(struct hl_stack_tree *tree, struct hl_label label, uint32_t *out)
{
	HL_TRY_ALLOC(label.name = hl_intern_string(&tree->label_names, label.name));
	bool by_function = tree->detail >= HL_DETAIL_FUNCTION;
	const void *key[] = { label.name, by_function ? label.function : NULL };
	/* The key's size keeps a function apart from a thread of the same name. */
	*out = hl_intern(&tree->label_keys, key, label.function ? sizeof key : sizeof key[0]);
	HL_TRY_ALLOC(*out != HL_NO_ID && (*out < tree->labels.count || hl_vec_push(&tree->labels, label)));
	return NULL;
}

static struct hl_error *intern_site(struct hl_stack_tree *tree, struct hl_label_site site, uint32_t *out)
{
	uint64_t key[3] = { hl_pair_key(site.label, 0) };
	if (tree->detail >= HL_DETAIL_LINE) {
		key[0] |= site.line;
		key[1] = (uintptr_t)site.file;
	}
	if (tree->detail >= HL_DETAIL_ADDRESS)
		key[2] = hl_pair_key(site.frame, site.inline_depth);
	*out = hl_intern(&tree->site_keys, key, sizeof key);
	HL_TRY_ALLOC(*out != HL_NO_ID && (*out < tree->sites.count || hl_vec_push(&tree->sites, site)));
	if (!tree->labels.items[site.label].file)
		tree->labels.items[site.label].file = site.file;
	return NULL;
}

static struct hl_error *intern_plain_site(struct hl_stack_tree *tree, enum hl_label_kind kind,
					  const char *name, uint32_t *out)
{
	struct hl_label_site site = { .frame = HL_NO_ID };
	HL_TRY(intern_label(tree, (struct hl_label){ name, kind }, &site.label));
	return intern_site(tree, site, out);
}

static void write_name(const struct hl_stack_tree *tree, const struct hl_function *function,
		       struct hl_out *out)
{
	uint64_t start;
	if (tree->detail == HL_DETAIL_PAIRING_NAME)
		hl_pairing_name(function, out);
	else if (function->is_named)
		hl_out_str(out, function->name);
	else if (function->image && hl_parse_unsigned(function->name, 16, &start))
		hl_out_printf(out, "%s+0x%" PRIx64, function->dso, start);
	else
		hl_out_printf(out, *function->dso == '[' ? "%s" : "[%s]", function->dso);
}

static struct hl_error *intern_place(struct hl_stack_tree *tree, const struct hl_place *place,
				     uint32_t inline_depth, uint32_t *out)
{
	tree->name.size = 0;
	write_name(tree, place->function, &tree->name);
	struct hl_label label = {
		.name = hl_out_string(&tree->name),
		.kind = place->function->is_inlined ? HL_LABEL_INLINED : HL_LABEL_FUNCTION,
		.function = place->function,
	};
	HL_TRY_ALLOC(label.name);
	struct hl_label_site site = { 0, place->line, place->file, place->frame, inline_depth };
	HL_TRY(intern_label(tree, label, &site.label));
	return intern_site(tree, site, out);
}

static struct hl_error *name_frame(struct hl_stack_tree *tree, hl_frame_id frame)
{
	struct hl_places places;
	HL_TRY(hl_names_places(tree->names, frame, &places));
	tree->first_site_of_frame.items[frame] = (uint32_t)tree->sites_of_frames.count;
	for (uint32_t depth = 0; depth < (tree->hides_inlined ? 1 : places.count); depth++) {
		uint32_t site;
		HL_TRY(intern_place(tree, &places.items[places.count - 1 - depth], depth, &site));
		HL_TRY_ALLOC(hl_vec_push(&tree->sites_of_frames, site));
	}
	HL_TRY_ALLOC(hl_vec_push(&tree->sites_of_frames, HL_NO_ID));
	return NULL;
}

static struct hl_error *add_node(struct hl_stack_tree *tree, uint32_t parent, uint32_t site)
{
	HL_TRY_ALLOC(hl_vec_push(&tree->nodes, (struct hl_stack_node){ parent, site }) &&
		     hl_vec_push(&tree->first_child, 0));
	return NULL;
}

/* Most nodes have one child, which then takes no hashing to find. */
static struct hl_error *enter_site(struct hl_stack_tree *tree, uint32_t site, uint32_t *node)
{
	uint32_t parent = *node;
	uint32_t *child = &tree->first_child.items[parent];
	if (*child && tree->nodes.items[*child].site != site)
		HL_TRY_ALLOC(child = hl_map_insert(&tree->later_children, hl_pair_key(parent, site)));
	if (*child) {
		*node = *child;
		return NULL;
	}
	*node = *child = (uint32_t)tree->nodes.count;
	return add_node(tree, parent, site);
}

struct hl_error *hl_stack_tree_init(struct hl_stack_tree *tree, struct hl_names *names, enum hl_detail detail)
{
	*tree = (struct hl_stack_tree){ .names = names, .detail = detail };
	/* No frame's sites start at 0, which can then mean that it has not been named. */
	HL_TRY_ALLOC(hl_vec_push(&tree->sites_of_frames, HL_NO_ID));
	uint32_t site;
	HL_TRY(intern_plain_site(tree, HL_LABEL_GROUP, "all", &site));
	return add_node(tree, HL_ROOT, site);
}

void hl_stack_tree_deinit(struct hl_stack_tree *tree)
{
	hl_vec_deinit(&tree->labels);
	hl_vec_deinit(&tree->sites);
	hl_vec_deinit(&tree->nodes);
	hl_interner_deinit(&tree->label_names);
	hl_interner_deinit(&tree->label_keys);
	hl_interner_deinit(&tree->site_keys);
	hl_vec_deinit(&tree->sites_of_frames);
	hl_vec_deinit(&tree->first_site_of_frame);
	hl_vec_deinit(&tree->first_child);
	hl_map_deinit(&tree->later_children);
	hl_out_deinit(&tree->name);
}

struct hl_error *hl_stack_tree_enter_label(struct hl_stack_tree *tree, enum hl_label_kind kind,
					   const char *name, uint32_t *node)
{
	uint32_t site;
	HL_TRY(intern_plain_site(tree, kind, name, &site));
	return enter_site(tree, site, node);
}

struct hl_error *hl_stack_tree_enter_stack(struct hl_stack_tree *tree, struct hl_stack stack, uint32_t *node)
{
	HL_TRY_ALLOC(hl_vec_resize(&tree->first_site_of_frame, hl_names_frames(tree->names)->by_id.count));
	for (uint32_t depth = stack.depth; depth--;) {
		const uint32_t *first = &tree->first_site_of_frame.items[stack.frames[depth]];
		if (!*first)
			HL_TRY(name_frame(tree, stack.frames[depth]));
		for (const uint32_t *site = &tree->sites_of_frames.items[*first]; *site != HL_NO_ID; site++)
			HL_TRY(enter_site(tree, *site, node));
	}
	return NULL;
}

struct hl_error *hl_stack_tree_path(const struct hl_stack_tree *tree, uint32_t node,
				    struct hl_site_path *path)
{
	size_t depth = 0;
	for (uint32_t at = node; at != HL_ROOT; at = tree->nodes.items[at].parent)
		depth++;
	HL_TRY_ALLOC(hl_vec_resize(&path->sites, depth));
	for (; depth--; node = tree->nodes.items[node].parent)
		path->sites.items[depth] = tree->nodes.items[node].site;
	return NULL;
}

static int compare_backwards(const void *left, const void *right, void *tree)
{
	const struct hl_visit *a = left;
	const struct hl_visit *b = right;
	int order = strcmp(hl_node_label(tree, b->node)->name, hl_node_label(tree, a->node)->name);
	return order ? order : HL_COMPARE(b->node, a->node);
}

struct hl_error *hl_stack_tree_preorder(const struct hl_stack_tree *tree, struct hl_preorder *order)
{
	HL_AUTO_FREE uint32_t *next_sibling = calloc(tree->nodes.count, sizeof *next_sibling);
	HL_AUTO_VEC HL_VEC(struct hl_visit) pending = { 0 };
	HL_TRY_ALLOC(next_sibling && hl_vec_push(&pending, (struct hl_visit){ HL_ROOT, 0 }));
	for (uint32_t node = HL_ROOT + 1; node < tree->nodes.count; node++) {
		uint32_t first = tree->first_child.items[tree->nodes.items[node].parent];
		if (node != first) {
			next_sibling[node] = next_sibling[first];
			next_sibling[first] = node;
		}
	}
	while (pending.count) {
		struct hl_visit visit = pending.items[--pending.count];
		HL_TRY_ALLOC(hl_vec_push(&order->visits, visit));
		size_t start = pending.count;
		for (uint32_t child = tree->first_child.items[visit.node]; child; child = next_sibling[child])
			HL_TRY_ALLOC(hl_vec_push(&pending, (struct hl_visit){ child, visit.depth + 1 }));
		if (pending.count - start > 1)
			qsort_r(pending.items + start, pending.count - start, sizeof *pending.items,
				compare_backwards, (void *)tree);
	}
	return NULL;
}
