/* A flame graph as SVG. It is complete without its script, and fills whatever width it is given: positions
 * are percentages, and each box is a nested svg element, which clips its own name. */
#include <math.h>

#include "view/export/formats.h"
#include "view/html/palette.h"
#include "view/html/template.h"
#include "view/quote.h"

enum { ROW_HEIGHT = 18, HEADER_HEIGHT = 52, FOOTER_HEIGHT = 10, GREW_HUE = 25, SHRANK_HUE = 250 };

#define NARROWEST_BOX_PERCENT 0.02
#define NARROWEST_NAMED_PERCENT 2.0
#define PLAIN_COLOR 0xe9e7e3

struct box {
	uint32_t node, depth;
	double x, width; /* in percent */
};

struct graph {
	const struct hl_export *export;
	const struct hl_export_measure *measure;
	uint64_t *totals, *totals_before; /* by node; the second only for a diff */
	struct hl_palette palette;
	HL_VEC(struct box) boxes; /* in preorder */
	uint32_t rows;
	bool is_pruned;
};

static void graph_deinit(struct graph *graph)
{
	free(graph->totals);
	free(graph->totals_before);
	hl_palette_deinit(&graph->palette);
	hl_vec_deinit(&graph->boxes);
}

static struct hl_error *lay_out(struct graph *graph)
{
	HL_AUTO_VEC struct hl_preorder order = { 0 };
	HL_TRY(hl_stack_tree_preorder(&graph->export->tree, &order));
	HL_AUTO_VEC HL_VEC(double) next_x = { 0 }; /* by depth */
	double scale = 100 / fmax(1, (double)graph->totals[HL_ROOT]);
	hl_vec_foreach (visit, &order.visits) {
		HL_TRY_ALLOC(hl_vec_resize(&next_x, visit->depth + 2));
		struct box box = { visit->node, visit->depth, next_x.items[visit->depth],
				   (double)graph->totals[visit->node] * scale };
		next_x.items[box.depth] += box.width;
		next_x.items[box.depth + 1] = box.x;
		if (box.width < NARROWEST_BOX_PERCENT) {
			graph->is_pruned |= box.width > 0;
			continue;
		}
		HL_TRY_ALLOC(hl_vec_push(&graph->boxes, box));
		graph->rows = HL_MAX(graph->rows, box.depth + 1);
	}
	return NULL;
}

/* The colours of page/paint.js, as plain RGB: many programs that show SVG know no other kind. `strength` runs
 * from 0, which is near white, to about 1. The matrices are those that define the Oklab colour space. */
static unsigned tint(double hue, double strength)
{
	static const double to_cones[3][2] = { { 0.3963, 0.2158 },
					       { -0.1056, -0.0639 },
					       { -0.0895, -1.2915 } };
	static const double to_rgb[3][3] = { { 4.0767, -3.3077, 0.2310 },
					     { -1.2684, 2.6098, -0.3413 },
					     { -0.0042, -0.7034, 1.7076 } };
	double lightness = 0.97 - 0.14 * strength;
	double a = 0.115 * strength * cos(hue * M_PI / 180);
	double b = 0.115 * strength * sin(hue * M_PI / 180);
	unsigned color = 0;
	for (int channel = 0; channel < 3; channel++) {
		double linear = 0;
		for (int cone = 0; cone < 3; cone++)
			linear += to_rgb[channel][cone] *
				  pow(lightness + to_cones[cone][0] * a + to_cones[cone][1] * b, 3);
		color = color << 8 | (unsigned)lround(255 * pow(fmin(1, fmax(0, linear)), 1 / 2.2));
	}
	return color;
}

static double value_of(const struct graph *graph, uint32_t node)
{
	return (double)graph->totals[node] * graph->measure->scale;
}

static double value_before(const struct graph *graph, uint32_t node)
{
	return (double)graph->totals_before[node] * graph->export->measures.items[HL_BEFORE].scale;
}

static unsigned color_of(const struct graph *graph, uint32_t node)
{
	const struct hl_stack_tree *tree = &graph->export->tree;
	const struct hl_label *label = hl_node_label(tree, node);
	if (!label->function)
		return PLAIN_COLOR;
	if (graph->export->diff) {
		double after = value_of(graph, node);
		double before = value_before(graph, node);
		if (!hl_diff_find(graph->export->diff, label->name)->total.is_significant)
			return PLAIN_COLOR;
		return tint(after > before ? GREW_HUE : SHRANK_HUE,
			    1.3 * sqrt(fabs(after - before) / fmax(after, before)));
	}
	/* Neighbours from one library differ a little, so that the eye can follow a function. */
	double shade = (hl_node_site(tree, node)->label * 7 % 11) / 10.0 - 0.5;
	unsigned hue = graph->palette.libraries.items[hl_palette_library(&graph->palette, label)].hue;
	return tint(hue + 10 * shade, 1 - 0.16 * shade);
}

static void write_tooltip(const struct graph *graph, const struct box *box, struct hl_out *out)
{
	const struct hl_label *label = hl_node_label(&graph->export->tree, box->node);
	double value = value_of(graph, box->node);
	hl_out_str(out, "<title>");
	hl_out_xml(out, label->name);
	hl_out_printf(out, " (%s, %.2f%%", hl_format_amount(value, graph->measure->unit).text, box->width);
	if (graph->export->diff)
		hl_out_printf(
			out, ", %s",
			hl_format_change(value - value_before(graph, box->node), graph->measure->unit).text);
	hl_out_char(out, ')');
	if (label->function) {
		hl_out_str(out, label->kind == HL_LABEL_INLINED ? " inlined in " : " in ");
		hl_out_xml(out, label->function->dso);
	}
	hl_out_str(out, "</title>");
}

static void write_box(const struct graph *graph, const struct box *box, struct hl_out *out)
{
	const struct hl_label *label = hl_node_label(&graph->export->tree, box->node);
	hl_out_printf(out, "<svg x=\"%.4f%%\" y=\"%u\" width=\"%.4f%%\" height=\"%d\" class=\"%s%s\">",
		      box->x, box->depth * ROW_HEIGHT, box->width, ROW_HEIGHT,
		      hl_label_kind_name(label->kind), box->width < NARROWEST_NAMED_PERCENT ? " narrow" : "");
	write_tooltip(graph, box, out);
	hl_out_printf(out,
		      "<rect width=\"100%%\" height=\"%d\" rx=\"2\" fill=\"#%06x\"/><text x=\"4\" y=\"13\">",
		      ROW_HEIGHT - 1, color_of(graph, box->node));
	hl_out_xml(out, label->name);
	hl_out_str(out, "</text></svg>\n");
}

static struct hl_error *write_header(const struct graph *graph, struct hl_out *out)
{
	const struct hl_export *export = graph->export;
	HL_AUTO_OUT struct hl_out note = { 0 };
	if (export->diff) {
		hl_out_str(&note, "Widths are as after. Red grew, blue shrank, and grey is within noise.");
	} else {
		hl_out_printf(&note, "%s of %s; ",
			      hl_format_amount(value_of(graph, HL_ROOT), graph->measure->unit).text,
			      graph->measure->name);
		hl_trust_describe(&export->trust[0], &note);
	}
	HL_TRY_ALLOC(hl_out_string(&note));
	hl_out_str(out, "<pattern id=\"hatch\" width=\"5\" height=\"5\" patternUnits=\"userSpaceOnUse\" "
			"patternTransform=\"rotate(45)\"><rect width=\"2\" height=\"5\" "
			"fill=\"#f6bdb6\"/></pattern>\n"
			"<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n<text class=\"title\" "
			"x=\"1%\" y=\"22\">");
	hl_out_xml(out, export->options.title);
	hl_out_str(out, "</text>\n<text class=\"note\" x=\"1%\" y=\"41\">");
	hl_out_xml(out, note.data);
	hl_out_str(out,
		   "</text>\n<g text-anchor=\"end\">"
		   "<text id=\"search\" class=\"control hidden\" x=\"99%\" y=\"22\">Search ( / )</text>"
		   "<text id=\"reset\" class=\"control hidden\" x=\"99%\" y=\"41\">Reset zoom</text></g>\n");
	return NULL;
}

struct hl_error *hl_write_svg(const struct hl_export *export, struct hl_out *out)
{
	uint32_t shown = export->diff ? HL_AFTER : 0;
	HL_CLEANUP(graph_deinit) struct graph graph = { export, &export->measures.items[shown] };
	HL_TRY_ALLOC(graph.totals = hl_export_node_periods(export, shown, true));
	if (export->diff)
		HL_TRY_ALLOC(graph.totals_before = hl_export_node_periods(export, HL_BEFORE, true));
	HL_TRY(hl_palette_make(export, &graph.palette));
	HL_TRY(lay_out(&graph));

	hl_out_printf(out,
		      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"100%%\" height=\"%u\">\n",
		      HEADER_HEIGHT + graph.rows * ROW_HEIGHT + FOOTER_HEIGHT);
	const char *ending = hl_template_begin(hl_svg_template, out);
	HL_TRY(write_header(&graph, out));
	hl_out_printf(out, "<svg id=\"boxes\" x=\"1%%\" y=\"%d\" width=\"98%%\"%s>\n", HEADER_HEIGHT,
		      graph.is_pruned ? " data-pruned=\"\"" : "");
	hl_vec_foreach (box, &graph.boxes)
		write_box(&graph, box, out);
	hl_out_printf(out, "</svg>%s</svg>\n", ending);
	return NULL;
}
