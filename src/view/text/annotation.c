#include "view/text/annotation.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/text.h"
#include "profile/table.h"

enum { COST_WIDTH = 8, PERIOD_WIDTH = 12, RULE_WIDTH = 100, BYTES_SHOWN = 8, MAX_ALIASES = 8 };

/* perf's thresholds, in percent. */
#define HOT 5.0
#define WARM 0.5

static uint32_t column_count(const struct hl_annotation_view *view)
{
	return hl_section_column_count(view->section);
}

static int cost_width(const struct hl_annotation_view *view)
{
	return view->style.cost == HL_SHOW_PERIOD ? PERIOD_WIDTH : COST_WIDTH;
}

static double share(const struct hl_annotation_view *view, struct hl_weight part, struct hl_weight whole)
{
	return view->style.share_of_samples ? hl_percent(part.samples, whole.samples)
					    : hl_percent(part.period, whole.period);
}

/* One cost for each column, or blanks if `costs` is NULL. */
static void print_costs(const struct hl_annotation_view *view, const struct hl_weight *costs,
			const struct hl_weight *whole, struct hl_out *out)
{
	const struct hl_annotation_style *style = &view->style;
	if (!costs) {
		hl_out_repeat(out, ' ', (long)column_count(view) * cost_width(view));
		return;
	}
	for (uint32_t column = 0; column < column_count(view); column++) {
		double percent =
			share(view, costs[column],
			      style->share_of_all ? hl_section_total(view->section, view->profile, column)
						  : whole[column]);
		bool is_coloured = style->colour && percent >= WARM;
		if (is_coloured)
			hl_out_str(out, percent >= HOT ? "\033[31m" : "\033[32m");
		hl_out_char(out, ' ');
		if (style->cost == HL_SHOW_SHARE && percent == 0)
			hl_out_text_padded(out, "0.00", COST_WIDTH - 1); /* most are, and printf is slow */
		else if (style->cost == HL_SHOW_SHARE)
			hl_out_printf(out, "%*.2f", COST_WIDTH - 1, percent);
		else
			hl_out_unsigned(out,
					style->cost == HL_SHOW_PERIOD ? costs[column].period
								      : costs[column].samples,
					cost_width(view) - 1);
		if (is_coloured)
			hl_out_str(out, "\033[m");
	}
}

static void print_title(const struct hl_annotation_view *view, const char *title, struct hl_out *out)
{
	hl_out_printf(out, "%*s", (int)column_count(view) * cost_width(view), title);
}

/* Ends a heading, and draws a line under it. */
static void print_events(const struct hl_annotation_view *view, const struct hl_weight *whole,
			 struct hl_out *out)
{
	const struct hl_section *section = view->section;
	hl_out_str(out, " for ");
	for (uint32_t column = 0; column < column_count(view); column++) {
		hl_out_str(out, column ? ", " : "");
		hl_out_text(out, section->kind == HL_SECTION_GROUP
					 ? view->profile->events.items[section->events[column]].name
					 : section->name);
	}
	for (uint32_t column = 0; column < column_count(view); column++)
		hl_out_printf(out, "%s%" PRIu64, column ? ", " : " (", whole[column].samples);
	hl_out_printf(out, " samples, percent: %s %s)\n", view->style.share_of_all ? "global" : "local",
		      view->style.share_of_samples ? "hits" : "period");
	hl_out_repeat(out, '-', RULE_WIDTH);
	hl_out_char(out, '\n');
}

static void begin_remark(const struct hl_annotation_view *view, struct hl_out *out)
{
	print_costs(view, NULL, NULL, out);
	hl_out_str(out, " : ");
}

struct alias_line {
	struct hl_out *out;
	size_t count;
};

static bool print_alias(void *context, const struct hl_symbol *alias)
{
	struct alias_line *line = context;
	hl_out_str(line->out, line->count++ ? ", " : "  # also named ");
	hl_out_text(line->out, line->count > MAX_ALIASES ? "..." : alias->name);
	return line->count <= MAX_ALIASES;
}

static void print_function_name(const struct hl_annotation_view *view, const struct hl_listing *listing,
				struct hl_out *out)
{
	const struct hl_subject *subject = &listing->subject;
	begin_remark(view, out);
	hl_out_printf(out, "%016" PRIx64 " <", listing->start.v);
	hl_out_text(out, subject->name);
	hl_out_str(out, ">:");
	if (subject->inlined) {
		hl_out_str(out, "  # only its copy of ");
		hl_out_text(out, subject->inlined);
	}
	hl_image_each_alias(subject->image, subject->symbol.start, print_alias, &(struct alias_line){ out });
	hl_out_char(out, '\n');
}

static void print_instruction(const struct hl_annotation_view *view, const struct hl_listing *listing,
			      const struct hl_instruction *instruction, struct hl_out *out)
{
	static const char *const arrows[] = {
		[HL_ARROW_NONE] = "   ", [HL_ARROW_UP] = " ↑ ", [HL_ARROW_DOWN] = " ↓ "
	};
	print_costs(view, instruction->self, listing->self, out);
	hl_out_str(out, " :   ");
	hl_out_hex(out, instruction->address.v, 0);
	hl_out_char(out, ':');
	if (view->style.show_bytes) {
		for (size_t i = 0; i < instruction->bytes.size; i++)
			hl_out_printf(out, " %02x", instruction->bytes.data[i]);
		hl_out_repeat(out, ' ', 3 * (BYTES_SHOWN - (long)instruction->bytes.size));
	}
	hl_out_str(out, arrows[hl_instruction_arrow(instruction)]);
	hl_out_text(out, instruction->text);
	if (instruction->flow == HL_FLOW_CALL && instruction->callees->samples)
		hl_out_printf(out, "  # %.2f%% of all samples are under this call",
			      share(view, *instruction->callees,
				    hl_section_total(view->section, view->profile, 0)));
	hl_out_char(out, '\n');
}

void hl_annotation_print_listing(const struct hl_annotation_view *view, const struct hl_listing *listing,
				 struct hl_out *out)
{
	static const char *const titles[] = {
		[HL_SHOW_SHARE] = "Percent", [HL_SHOW_SAMPLES] = "Samples", [HL_SHOW_PERIOD] = "Period"
	};
	print_title(view, titles[view->style.cost], out);
	hl_out_str(out, " |\tSource code & Disassembly of ");
	hl_out_text(out, hl_image_info(listing->subject.image)->short_name);
	print_events(view, listing->self, out);
	print_function_name(view, listing, out);

	hl_vec_foreach (row, &listing->rows) {
		if (row->kind == HL_LISTING_INSTRUCTION) {
			print_instruction(view, listing, &listing->instructions.items[row->instruction], out);
		} else if (row->kind == HL_LISTING_LABEL || !view->style.hide_source) {
			begin_remark(view, out);
			if (row->kind == HL_LISTING_SOURCE)
				hl_out_printf(out, *row->text ? "%-4" PRIu32 " " : "%" PRIu32, row->line);
			hl_out_text(out, row->text);
			hl_out_char(out, '\n');
		}
	}
	hl_out_char(out, '\n');
}

static void print_source_line(const struct hl_annotation_view *view, const struct hl_source_file *file,
			      uint32_t line, const struct hl_line_cost *cost, const struct hl_weight *whole,
			      struct hl_out *out)
{
	const char *text = hl_source_line(file, line) ?: "";
	print_costs(view, cost ? cost->self : NULL, whole, out);
	print_costs(view, cost ? cost->total : NULL, whole, out);
	hl_out_printf(out, " : %5" PRIu32 "%s", line, *text ? "  " : "");
	hl_out_text(out, text);
	hl_out_char(out, '\n');
}

/* Lines that have a cost but no text follow the others. */
static void print_excerpt(const struct hl_annotation_view *view, const struct hl_excerpt *excerpt,
			  const struct hl_weight *whole, struct hl_out *out)
{
	const struct hl_source_file *file = excerpt->file;
	print_costs(view, NULL, NULL, out);
	begin_remark(view, out);
	hl_out_text(out, file->path);
	hl_out_str(out, !file->was_found ? "  # not found; see --prefix\n"
			: file->is_newer ? "  # newer than the binary\n"
					 : "\n");

	size_t next = 0;
	for (uint32_t line = excerpt->first_line; line <= excerpt->last_line; line++) {
		bool has_cost = next < excerpt->cost_count && excerpt->costs[next].line == line;
		print_source_line(view, file, line, has_cost ? &excerpt->costs[next++] : NULL, whole, out);
	}
	for (; next < excerpt->cost_count; next++)
		print_source_line(view, file, excerpt->costs[next].line, &excerpt->costs[next], whole, out);
}

static void print_source_titles(const struct hl_annotation_view *view, struct hl_out *out)
{
	print_title(view, "Self", out);
	print_title(view, "Total", out);
	hl_out_str(out, " |\tSource code");
}

void hl_annotation_print_source(const struct hl_annotation_view *view, const struct hl_subject *subject,
				const struct hl_excerpts *excerpts, struct hl_out *out)
{
	print_source_titles(view, out);
	hl_out_str(out, " of ");
	hl_out_text(out, subject->inlined ?: subject->name);
	hl_out_str(out, subject->inlined ? " (inlined) in " : " in ");
	hl_out_text(out, hl_image_info(subject->image)->short_name);
	print_events(view, excerpts->total, out);
	hl_vec_foreach (excerpt, &excerpts->list)
		print_excerpt(view, excerpt, excerpts->total, out);
	hl_out_char(out, '\n');
}

static struct hl_error *write_file(const struct hl_annotation_view *view, const struct hl_excerpt *excerpt,
				   const struct hl_weight *whole, const char *directory)
{
	HL_AUTO_FREE char *path = hl_format("%s/%s.txt", directory, excerpt->file->clean_path);
	HL_TRY_ALLOC(path);
	HL_AUTO_FREE char *folder = strndup(path, (size_t)(hl_base_name(path) - path));
	HL_TRY_ALLOC(folder);
	HL_TRY(hl_make_directories(folder, ACCESSPERMS));
	HL_OWNED(hl_new_file) *file = NULL;
	HL_TRY(hl_new_file_create(path, DEFFILEMODE, &file));
	print_source_titles(view, &file->out);
	print_events(view, whole, &file->out);
	print_excerpt(view, excerpt, whole, &file->out);
	return hl_new_file_commit(file);
}

struct hl_error *hl_annotation_write_files(const struct hl_annotation_view *view,
					   const struct hl_excerpts *files, const char *directory,
					   size_t *written)
{
	struct hl_annotation_view plain = *view;
	plain.style.colour = false;
	plain.style.share_of_all = true;
	hl_vec_foreach (excerpt, &files->list) {
		if (excerpt->file->was_found)
			HL_TRY(write_file(&plain, excerpt, files->total, directory));
		*written += excerpt->file->was_found;
	}
	return NULL;
}
