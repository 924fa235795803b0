/* Named stacks merged into one tree from the root, so that a stack is one number: its innermost node. */
#pragma once

#include "base/map.h"
#include "base/out.h"
#include "profile/names.h"

/* What tells two calls apart. Each is finer than the one before. */
enum hl_detail {
	HL_DETAIL_PAIRING_NAME, /* as `diff` pairs functions */
	HL_DETAIL_NAME,
	HL_DETAIL_FUNCTION,
	HL_DETAIL_LINE,
	HL_DETAIL_ADDRESS,
};

enum hl_label_kind {
	HL_LABEL_FUNCTION,
	HL_LABEL_INLINED,
	HL_LABEL_CUT,	/* stands for the callers that a cut stack lacks */
	HL_LABEL_GROUP, /* the root, a thread, a host */
};

const char *hl_label_kind_name(enum hl_label_kind kind);

/* What a viewer shows as a function. Strings are not escaped. */
struct hl_label {
	const char *name; /* a function without a name is "libfoo.so+0x1139" */
	enum hl_label_kind kind;
	const struct hl_function *function; /* the first that it stood for; NULL if it is no function */
	const char *file;		    /* that of its first site to have one */
};

/* A label at one place. */
struct hl_label_site {
	uint32_t label;
	uint32_t line;
	const char *file;      /* or NULL */
	hl_frame_id frame;     /* the first that it stood for, or HL_NO_ID */
	uint32_t inline_depth; /* 0 for the function that holds the frame */
};

struct hl_stack_node {
	uint32_t parent; /* always an earlier node */
	uint32_t site;
};

/* Node, site and label 0 are the root. */
enum { HL_ROOT = 0 };

struct hl_stack_tree {
	struct hl_names *names;
	enum hl_detail detail;
	bool hides_inlined; /* their code then counts at the line that calls them */
	HL_VEC(struct hl_label) labels;
	HL_VEC(struct hl_label_site) sites;
	HL_VEC(struct hl_stack_node) nodes;

	/* private */
	struct hl_interner label_names, label_keys, site_keys;
	HL_VEC(uint32_t) sites_of_frames; /* each frame's, outermost first and ended by HL_NO_ID */
	HL_VEC(uint32_t) first_site_of_frame;
	HL_VEC(uint32_t) first_child;
	HL_MAP(uint32_t) later_children;
	struct hl_out name;
};

struct hl_error *hl_stack_tree_init(struct hl_stack_tree *tree, struct hl_names *names, enum hl_detail detail)
	HL_MUST_USE;
void hl_stack_tree_deinit(struct hl_stack_tree *tree);

/* These go down from `*node`, adding what is new, and leave there the node that they reach. */
struct hl_error *hl_stack_tree_enter_label(struct hl_stack_tree *tree, enum hl_label_kind kind,
					   const char *name, uint32_t *node) HL_MUST_USE;
struct hl_error *hl_stack_tree_enter_stack(struct hl_stack_tree *tree, struct hl_stack stack, uint32_t *node)
	HL_MUST_USE;

static inline const struct hl_label_site *hl_node_site(const struct hl_stack_tree *tree, uint32_t node)
{
	return &tree->sites.items[tree->nodes.items[node].site];
}

static inline const struct hl_label *hl_node_label(const struct hl_stack_tree *tree, uint32_t node)
{
	return &tree->labels.items[hl_node_site(tree, node)->label];
}

struct hl_site_path {
	HL_VEC(uint32_t) sites;
};

/* Replaces the contents of `path` with the sites from below the root down to `node`. */
struct hl_error *hl_stack_tree_path(const struct hl_stack_tree *tree, uint32_t node,
				    struct hl_site_path *path) HL_MUST_USE;

struct hl_visit {
	uint32_t node, depth;
};

struct hl_preorder {
	HL_VEC(struct hl_visit) visits;
};

/* Fills an empty `order` with every node, each before its children, and siblings in order of name. */
struct hl_error *hl_stack_tree_preorder(const struct hl_stack_tree *tree, struct hl_preorder *order)
	HL_MUST_USE;
