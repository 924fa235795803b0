#include "view/text/report.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "view/text/percent.h"

enum { PERCENT_WIDTH = 8, NUMBER_WIDTH = 12, ADDRESS_WIDTH = 16 };

enum column_kind { TOTAL_SHARE, SELF_SHARE, SAMPLES, PERIOD, KEY };

struct column {
	enum column_kind kind;
	enum hl_sort_key key;
	const char *heading;
	size_t width; /* of one value; a group has several in each column of numbers */
	bool is_fixed;
};

struct layout {
	const struct hl_table *table;
	const struct hl_report_style *style;
	struct column columns[HL_REPORT_MAX_COLUMNS];
	size_t count;
	struct hl_out cell;
};

static void layout_deinit(struct layout *layout)
{
	hl_out_deinit(&layout->cell);
}

static void add_column(struct layout *layout, struct column column)
{
	uint32_t chosen = layout->style->widths[layout->count];
	column.is_fixed = chosen;
	if (chosen)
		column.width = chosen;
	layout->columns[layout->count++] = column;
}

static void choose_columns(struct layout *layout)
{
	const struct hl_table_options *options = &layout->table->options;
	if (options->children)
		add_column(layout, (struct column){ TOTAL_SHARE, .heading = "Children", PERCENT_WIDTH });
	add_column(layout, (struct column){ SELF_SHARE, .heading = options->children ? "Self" : "Overhead",
					    PERCENT_WIDTH });
	if (layout->style->show_samples)
		add_column(layout, (struct column){ SAMPLES, .heading = "Samples", NUMBER_WIDTH });
	if (layout->style->show_period)
		add_column(layout, (struct column){ PERIOD, .heading = "Period", NUMBER_WIDTH });
	for (uint32_t i = 0; i < options->keys.count; i++) {
		enum hl_sort_key key = options->keys.items[i];
		const char *heading = hl_sort_key_heading(key);
		if (!layout->style->hidden[key])
			add_column(layout, (struct column){ KEY, key, heading, strlen(heading) });
	}
}

/* Puts a key's value in the cell, and returns how much of it must fit the column: perf lets the mark of
 * an inlined function hang over. */
static size_t format_key(struct layout *layout, const struct hl_row *row, enum hl_sort_key key)
{
	const struct hl_function *function = hl_row_key_function(&row->key, key);
	layout->cell.size = 0;
	hl_row_key_write(&row->key, key, &layout->cell);
	size_t overhang = function && function->is_inlined ? strlen(HL_INLINED_SUFFIX) : 0;
	return layout->cell.size - HL_MIN(overhang, layout->cell.size);
}

static bool has_unnamed_function(const struct hl_row *row)
{
	return row->key.code.function && !row->key.code.function->is_named;
}

static void fit_column(struct layout *layout, struct column *column)
{
	/* perf leaves room for an address where one might stand in for a library's name. */
	bool keeps_room = column->key == HL_SORT_DSO && !layout->style->separator;
	hl_vec_foreach (row, &layout->table->rows) {
		size_t size = format_key(layout, *row, column->key);
		if (keeps_room && has_unnamed_function(*row))
			size = HL_MAX(size, ADDRESS_WIDTH);
		column->width = HL_MAX(column->width, size);
	}
}

static size_t full_width(const struct layout *layout, const struct column *column)
{
	if (column->kind == KEY)
		return column->width;
	return HL_MAX(column->width * layout->table->column_count, strlen(column->heading));
}

static void print_headings(const struct layout *layout, struct hl_out *out)
{
	const char *separator = layout->style->separator;
	for (size_t i = 0; i < layout->count; i++) {
		const struct column *column = &layout->columns[i];
		int width = (int)full_width(layout, column);
		hl_out_printf(out, "%s%*.*s",
			      !i	  ? "# "
			      : separator ? separator
					  : "  ",
			      column->kind == KEY ? -width : width, column->kind == KEY ? width : -1,
			      column->heading);
	}
	hl_out_char(out, '\n');
	if (separator)
		return;
	for (size_t i = 0; i < layout->count; i++) {
		hl_out_str(out, i ? "  " : "# ");
		hl_out_repeat(out, '.', (long)full_width(layout, &layout->columns[i]));
	}
	hl_out_str(out, "\n#\n");
}

static void format_numbers(struct layout *layout, const struct hl_row *row, const struct column *column)
{
	int width = layout->style->separator ? 0 : (int)column->width - 1;
	layout->cell.size = 0;
	for (uint32_t i = 0; i < layout->table->column_count; i++) {
		struct hl_weight weight =
			column->kind == TOTAL_SHARE ? row->costs[i].total : row->costs[i].self;
		hl_out_char(&layout->cell, ' ');
		if (column->kind == SAMPLES || column->kind == PERIOD)
			hl_out_unsigned(&layout->cell,
					column->kind == SAMPLES ? weight.samples : weight.period, width);
		else
			hl_out_percent(&layout->cell,
				       hl_percent(weight.period, layout->table->totals[i].period), width - 1);
	}
}

/* Cuts the first `body` bytes of the cell down to `width`, between characters. */
static void cut_cell(struct hl_out *cell, size_t body, size_t width)
{
	if (body <= width)
		return;
	while (width && (cell->data[width] & 0xc0) == 0x80)
		width--;
	memmove(cell->data + width, cell->data + body, cell->size - body);
	cell->size -= body - width;
}

static void hide_separators(struct hl_out *cell, const char *separator)
{
	for (size_t i = 0; separator && i < cell->size; i++) {
		if (cell->data[i] == separator[0])
			cell->data[i] = '.';
	}
}

static bool is_padded_at_line_end(const struct column *column, const struct hl_row *row)
{
	return column->kind == KEY && column->key != HL_SORT_SRCLINE && column->key != HL_SORT_SRCFILE &&
	       column->key != HL_SORT_CGROUP && column->key != HL_SORT_TRACE &&
	       !hl_row_key_function(&row->key, column->key);
}

static void print_row(struct layout *layout, const struct hl_row *row, struct hl_out *out)
{
	const char *separator = layout->style->separator;
	for (size_t i = 0; i < layout->count; i++) {
		const struct column *column = &layout->columns[i];
		if (column->kind == KEY) {
			cut_cell(&layout->cell, format_key(layout, row, column->key), column->width);
			hide_separators(&layout->cell, separator);
		} else {
			format_numbers(layout, row, column);
		}
		hl_out_str(out, !separator ? "  " : i ? separator : "");
		hl_out_bytes(out, layout->cell.data, layout->cell.size);
		if (i + 1 < layout->count || is_padded_at_line_end(column, row))
			hl_out_repeat(out, ' ', (long)full_width(layout, column) - (long)layout->cell.size);
	}
	hl_out_char(out, '\n');
}

static void print_rounded_count(uint64_t count, struct hl_out *out)
{
	const char *unit = " KMG";
	for (; count > 1000 && unit[1]; unit++)
		count /= 1000;
	hl_out_printf(out, "%" PRIu64 "%c", count, *unit);
}

static void print_wall_clock(const struct hl_profile *profile, const struct hl_section *section,
			     struct hl_out *out)
{
	hl_out_str(out, "# Wall-clock time:");
	for (uint32_t i = 0; i < section->event_count; i++) {
		const struct hl_profile_event *event = &profile->events.items[section->events[i]];
		hl_out_printf(out, "%s %.3f s %s", i ? "," : "",
			      (double)(event->total.period + event->dropped.period) / HL_NS_PER_SECOND,
			      event->is_waiting ? "waiting" : "running");
	}
	hl_out_char(out, '\n');
}

static void print_totals(const struct hl_profile *profile, const struct hl_section *section,
			 const struct hl_table *table, struct hl_out *out)
{
	struct hl_weight total = { 0 };
	for (uint32_t column = 0; column < table->column_count; column++)
		hl_weight_add(&total, table->totals[column]);
	hl_out_str(out, "# Samples: ");
	print_rounded_count(total.samples, out);
	hl_out_str(out, section->event_count > 1 ? " of events '" : " of event '");
	hl_out_text(out, section->name);
	hl_out_printf(out, "'\n# Event count (approx.): %" PRIu64 "\n", total.period);
	if (section->kind == HL_SECTION_WALL_CLOCK)
		print_wall_clock(profile, section, out);
	hl_out_str(out, "#\n");
}

void hl_report_print_trust(const struct hl_trust *trust, struct hl_out *out)
{
	hl_out_str(out, "# Trust: ");
	hl_trust_describe(trust, out);
	hl_out_printf(out, "\n#\n# Total Lost Samples: %" PRIu64 "\n#\n", trust->lost);
}

struct hl_error *hl_report_print_section(const struct hl_profile *profile, const struct hl_section *section,
					 const struct hl_table *table, const struct hl_report_style *style,
					 struct hl_out *out)
{
	HL_CLEANUP(layout_deinit) struct layout layout = { table, style };
	choose_columns(&layout);
	for (size_t i = 0; i < layout.count; i++) {
		if (layout.columns[i].kind == KEY && !layout.columns[i].is_fixed)
			fit_column(&layout, &layout.columns[i]);
	}
	if (!style->no_comments) {
		print_totals(profile, section, table, out);
		print_headings(&layout, out);
	}

	HL_OWNED(hl_graph_printer) *graphs = NULL;
	if (table->options.trees && style->graph.layout != HL_GRAPH_NONE)
		HL_TRY(hl_graph_printer_create(table, &style->graph, &graphs));
	hl_vec_foreach (row, &table->rows) {
		bool is_past_limit =
			style->max_rows && (uint64_t)(row - table->rows.items) == style->max_rows;
		if (out->os_error || is_past_limit || !hl_report_shows(style, table, *row))
			break;
		print_row(&layout, *row, out);
		if (graphs)
			HL_TRY(hl_graph_print(graphs, *row, out));
	}
	hl_out_str(out, "\n\n");
	HL_TRY_ALLOC(hl_out_string(&layout.cell));
	return NULL;
}
