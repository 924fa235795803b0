/* Folded stacks: "main;parse;read 12" on each line, in order of name. */
#include "view/export/formats.h"
#include "view/export/snippets.h"
#include "view/quote.h"

static void write_name(const struct hl_export *export, uint32_t label, struct hl_out *out)
{
	const char *name = export->tree.labels.items[label].name;
	/* Readers take a line that begins with '#' for a comment. */
	hl_out_text_without(out, name, *name == '#' ? ";#" : ";");
}

struct hl_error *hl_write_folded(const struct hl_export *export, struct hl_out *out)
{
	HL_CLEANUP(hl_snippets_deinit) struct hl_snippets names = { 0 };
	HL_TRY(hl_snippets_make(&names, export, export->tree.labels.count, write_name));
	HL_AUTO_VEC struct hl_preorder order = { 0 };
	HL_TRY(hl_stack_tree_preorder(&export->tree, &order));
	HL_AUTO_FREE uint64_t *periods = hl_export_node_periods(export, 0, false);
	HL_TRY_ALLOC(periods);

	HL_AUTO_OUT struct hl_out line = { 0 };
	HL_AUTO_VEC HL_VEC(size_t) size_at_depth = { 0 };
	hl_vec_foreach (visit, &order.visits) {
		HL_TRY_ALLOC(hl_vec_resize(&size_at_depth, visit->depth + 1));
		if (visit->node == HL_ROOT)
			continue;
		line.size = size_at_depth.items[visit->depth - 1];
		if (visit->depth > 1)
			hl_out_char(&line, ';');
		hl_out_snippet(&line, &names, hl_node_site(&export->tree, visit->node)->label);
		size_at_depth.items[visit->depth] = line.size;
		HL_TRY_ALLOC(!line.os_error);
		if (!periods[visit->node])
			continue;
		hl_out_bytes(out, line.data, line.size);
		hl_out_char(out, ' ');
		hl_out_unsigned(out, periods[visit->node], 0);
		hl_out_char(out, '\n');
	}
	return NULL;
}
