/* Valgrind's callgrind format, which KCachegrind reads: each function's cost by line, and the cost of each
 * call that it makes.
 *
 * Readers take a function's inclusive cost to be the sum of the calls to it. So that recursion does not count
 * twice, only the outermost call on a stack carries the cost; and so that no stack is missed, all of them
 * start with a call from "all". Sampling does not count calls, so those figures are numbers of samples. */
#include <ctype.h>
#include <inttypes.h>

#include "base/text.h"
#include "view/export/formats.h"

/* A site's own cost, or that of its calls to one function. */
struct entry {
	uint32_t site;
	uint32_t callee; /* a label, or HL_NO_ID */
	uint32_t index;
};

struct callgrind {
	const struct hl_export *export;
	struct hl_out *out;
	struct hl_interner keys;
	HL_VEC(struct entry) entries;
	HL_VEC(uint64_t) costs;	     /* for each entry: its samples, then its period in each measure */
	HL_VEC(uint32_t) identities; /* by label */
	HL_VEC(const struct hl_export_stack *) last_stack; /* by identity */
	struct hl_site_path path;
	struct hl_interner objects, files, functions;
};

static void callgrind_deinit(struct callgrind *callgrind)
{
	hl_interner_deinit(&callgrind->keys);
	hl_vec_deinit(&callgrind->entries);
	hl_vec_deinit(&callgrind->costs);
	hl_vec_deinit(&callgrind->identities);
	hl_vec_deinit(&callgrind->last_stack);
	hl_vec_deinit(&callgrind->path.sites);
	hl_interner_deinit(&callgrind->objects);
	hl_interner_deinit(&callgrind->files);
	hl_interner_deinit(&callgrind->functions);
}

static const char *object_of(const struct hl_label *label)
{
	return label->function && label->function->image ? hl_image_info(label->function->image)->path : NULL;
}

/* Readers know a function by its object, file and name. So to them a function and its inlined copy are one,
 * as are overloads, and a call from one to the other is recursion. */
static struct hl_error *identify_labels(struct callgrind *callgrind)
{
	HL_CLEANUP(hl_interner_deinit) struct hl_interner known = { 0 };
	HL_AUTO_OUT struct hl_out key = { 0 };
	hl_vec_foreach (label, &callgrind->export->tree.labels) {
		key.size = 0;
		hl_out_printf(&key, "%s\n%s\n%s", object_of(label) ?: "", label->file ?: "", label->name);
		HL_TRY(hl_out_flush(&key));
		uint32_t identity = hl_intern(&known, key.data, key.size);
		HL_TRY_ALLOC(identity != HL_NO_ID && hl_vec_push(&callgrind->identities, identity));
	}
	HL_TRY_ALLOC(hl_vec_resize(&callgrind->last_stack, hl_interner_count(&known)));
	return NULL;
}

static struct hl_error *charge(struct callgrind *callgrind, struct entry entry,
			       const struct hl_export_stack *stack, uint64_t period)
{
	size_t width = 1 + callgrind->export->measures.count;
	uint64_t key = hl_pair_key(entry.site, entry.callee);
	entry.index = hl_intern(&callgrind->keys, &key, sizeof key);
	HL_TRY_ALLOC(entry.index != HL_NO_ID);
	if (entry.index == callgrind->entries.count)
		HL_TRY_ALLOC(hl_vec_push(&callgrind->entries, entry) &&
			     hl_vec_resize(&callgrind->costs, callgrind->entries.count * width));
	uint64_t *costs = &callgrind->costs.items[entry.index * width];
	costs[0] += stack->weight.samples;
	costs[1 + stack->measure] += period;
	return NULL;
}

static struct hl_error *charge_stack(struct callgrind *callgrind, const struct hl_export_stack *stack)
{
	const struct hl_stack_tree *tree = &callgrind->export->tree;
	HL_TRY(hl_stack_tree_path(tree, stack->node, &callgrind->path));
	uint32_t caller = HL_ROOT;
	hl_vec_foreach (site, &callgrind->path.sites) {
		uint32_t callee = tree->sites.items[*site].label;
		uint32_t identity = callgrind->identities.items[callee];
		bool is_outermost = callgrind->last_stack.items[identity] != stack;
		callgrind->last_stack.items[identity] = stack;
		HL_TRY(charge(callgrind, (struct entry){ caller, callee }, stack,
			      is_outermost ? stack->weight.period : 0));
		caller = *site;
	}
	return charge(callgrind, (struct entry){ caller, HL_NO_ID }, stack, stack->weight.period);
}

static int compare_entries(const void *left, const void *right, void *sites)
{
	const struct entry *a = left;
	const struct entry *b = right;
	const struct hl_label_site *site = sites;
	int order = HL_COMPARE(site[a->site].label, site[b->site].label);
	return order ? order : HL_COMPARE(a->index, b->index);
}

/* A name is spelt out the first time, and given by its number after that. */
static struct hl_error *write_name(struct callgrind *callgrind, const char *key, struct hl_interner *known,
				   const char *name)
{
	if (!name || !*name)
		name = "???";
	uint32_t count = hl_interner_count(known);
	uint32_t number = hl_intern(known, name, strlen(name));
	HL_TRY_ALLOC(number != HL_NO_ID);
	hl_out_printf(callgrind->out, "%s=(%u)", key, number + 1);
	if (number == count) {
		hl_out_char(callgrind->out, ' ');
		hl_out_text(callgrind->out, name);
	}
	hl_out_char(callgrind->out, '\n');
	return NULL;
}

/* `caller` is NULL for the function whose costs follow. */
static struct hl_error *write_function(struct callgrind *callgrind, uint32_t index,
				       const struct hl_label *caller)
{
	const struct hl_label *label = &callgrind->export->tree.labels.items[index];
	HL_TRY(write_name(callgrind, caller ? "cob" : "ob", &callgrind->objects, object_of(label)));
	if (!caller || caller->file != label->file)
		HL_TRY(write_name(callgrind, caller ? "cfi" : "fl", &callgrind->files, label->file));
	return write_name(callgrind, caller ? "cfn" : "fn", &callgrind->functions, label->name);
}

static struct hl_error *write_entry(struct callgrind *callgrind, const struct entry *entry)
{
	const struct hl_export *export = callgrind->export;
	const struct hl_label_site *site = &export->tree.sites.items[entry->site];
	const struct hl_label *function = &export->tree.labels.items[site->label];
	const uint64_t *costs = &callgrind->costs.items[entry->index * (1 + export->measures.count)];
	if (entry->callee != HL_NO_ID) {
		HL_TRY(write_function(callgrind, entry->callee, function));
		hl_out_printf(callgrind->out, "calls=%" PRIu64 " 0\n", costs[0]);
	}
	/* A function keeps to one file, or readers would show it as several. */
	hl_out_unsigned(callgrind->out, site->file == function->file ? site->line : 0, 0);
	for (size_t measure = 0; measure < export->measures.count; measure++)
		hl_out_printf(callgrind->out, " %" PRIu64, costs[1 + measure]);
	hl_out_char(callgrind->out, '\n');
	return NULL;
}

static void write_header(const struct hl_export *export, struct hl_out *out)
{
	hl_out_str(out, "# callgrind format\nversion: 1\ncreator: hotline " HL_VERSION "\ncmd: ");
	hl_out_text(out, export->options.title);
	hl_out_str(out, "\npositions: line\nevents:");
	hl_vec_foreach (measure, &export->measures) {
		hl_out_char(out, ' ');
		for (const char *at = measure->name; *at && !hl_starts_with(at, " {"); at++)
			hl_out_char(out, isalnum((unsigned char)*at) ? *at : '_');
	}
	hl_out_str(out, "\nsummary:");
	for (uint32_t measure = 0; measure < export->measures.count; measure++) {
		uint64_t total = 0;
		hl_vec_foreach (stack, &export->stacks)
			total += stack->measure == measure ? stack->weight.period : 0;
		hl_out_printf(out, " %" PRIu64, total);
	}
	hl_out_char(out, '\n');
}

struct hl_error *hl_write_callgrind(const struct hl_export *export, struct hl_out *out)
{
	HL_CLEANUP(callgrind_deinit) struct callgrind callgrind = { .export = export, .out = out };
	HL_TRY(identify_labels(&callgrind));
	hl_vec_foreach (stack, &export->stacks)
		HL_TRY(charge_stack(&callgrind, stack));
	hl_vec_sort_with(&callgrind.entries, compare_entries, export->tree.sites.items);

	write_header(export, out);
	uint32_t current = HL_NO_ID;
	hl_vec_foreach (entry, &callgrind.entries) {
		uint32_t label = export->tree.sites.items[entry->site].label;
		if (label != current) {
			hl_out_char(out, '\n');
			HL_TRY(write_function(&callgrind, current = label, NULL));
		}
		HL_TRY(write_entry(&callgrind, entry));
	}
	return NULL;
}
