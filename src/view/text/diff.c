#include "view/text/diff.h"

#include <inttypes.h>

#include "base/text.h"
#include "view/amount.h"
#include "view/json_stream.h"

static enum hl_unit unit_of_whole(const struct hl_diff *diff)
{
	return diff->is_time ? HL_UNIT_NS : HL_UNIT_COUNT;
}

static void write_summary(const struct hl_diff *diff, struct hl_out *out)
{
	const struct hl_change *whole = &diff->whole;
	enum hl_unit unit = unit_of_whole(diff);
	hl_out_str(out, "# ");
	hl_out_text(out, diff->measure);
	hl_out_printf(out, ": %s before, %s after: %s (%+.1f%%) +/- %s%s\n",
		      hl_format_amount(whole->before, unit).text, hl_format_amount(whole->after, unit).text,
		      hl_format_change(hl_change_amount(whole), unit).text,
		      whole->before > 0 ? 100 * hl_change_amount(whole) / whole->before : 0,
		      hl_format_amount(whole->margin, unit).text,
		      whole->is_significant ? "" : ", within noise");
	for (enum hl_side side = 0; side < HL_SIDE_COUNT; side++) {
		uint32_t runs = diff->noise.runs[side];
		hl_out_printf(out, "# %s: %u recording%s, %" PRIu64 " samples; ", hl_side_name(side), runs,
			      runs == 1 ? "" : "s", diff->trust[side].samples);
		hl_trust_describe(&diff->trust[side], out);
		hl_out_char(out, '\n');
	}
	if (diff->noise.measures_run_noise)
		hl_out_str(out, "# Costs are per run. Margins cover sampling and the measured spread between "
				"runs.\n");
	else
		hl_out_printf(out,
			      "# Margins cover sampling and an assumed %g%% between runs; "
			      "give two or more runs a side to measure that.\n",
			      100 * diff->noise.assumed_run_noise);
}

#define ROW_FORMAT "%11s %9s %9s %9s  %12s %9s  "

static void write_row(const struct hl_diff_row *row, enum hl_unit unit, struct hl_out *out)
{
	hl_out_printf(out, "  " ROW_FORMAT, hl_format_change(hl_change_amount(&row->self), unit).text,
		      hl_format_amount(row->self.margin, unit).text,
		      hl_format_amount(row->self.before, unit).text,
		      hl_format_amount(row->self.after, unit).text,
		      hl_format_change(hl_change_amount(&row->total), unit).text,
		      hl_format_amount(row->total.margin, unit).text);
	hl_out_text(out, row->name);
	hl_out_char(out, '\n');
}

void hl_diff_write_table(const struct hl_diff *diff, size_t most_within_noise, struct hl_out *out)
{
	static const char *const headings[] = {
		[HL_DIFF_CHANGED] = "Changed",
		[HL_DIFF_CALLEES_CHANGED] = "Changed only through what they call",
		[HL_DIFF_WITHIN_NOISE] = "Within noise",
	};
	write_summary(diff, out);
	hl_out_printf(out, "#\n# " ROW_FORMAT "Function\n", "Self change", "+/-", "Before", "After",
		      "Total change", "+/-");
	const struct hl_diff_row *rows = diff->rows.items;
	if (!diff->rows.count || rows[0].verdict == HL_DIFF_WITHIN_NOISE)
		hl_out_str(out, "#\n# No function changed by more than noise.\n");
	for (size_t i = 0; i < diff->rows.count; i++) {
		if (!i || rows[i].verdict != rows[i - 1].verdict)
			hl_out_printf(out, "#\n# %s\n", headings[rows[i].verdict]);
		if (rows[i].verdict == HL_DIFF_WITHIN_NOISE && !most_within_noise--) {
			hl_out_printf(out, "# and %zu more, which --all lists\n", diff->rows.count - i);
			return;
		}
		write_row(&rows[i], hl_diff_unit(diff), out);
	}
}

static void write_change(const char *name, const struct hl_change *change, struct hl_out *out)
{
	hl_out_printf(out,
		      "\"%s\":{\"before\":%.15g,\"after\":%.15g,\"change\":%.15g,\"margin\":%.6g,"
		      "\"significant\":%s}",
		      name, change->before, change->after, hl_change_amount(change), change->margin,
		      hl_json_bool(change->is_significant));
}

void hl_diff_write_changes(const struct hl_diff_row *row, struct hl_out *out)
{
	write_change("self", &row->self, out);
	hl_out_char(out, ',');
	write_change("total", &row->total, out);
}

static void write_json_row(const struct hl_diff_row *row, struct hl_out *out)
{
	hl_out_str(out, "\n{\"name\":");
	hl_out_json(out, row->name);
	hl_out_str(out, ",\"dso\":");
	hl_out_json(out, row->dso);
	hl_out_char(out, ',');
	hl_diff_write_changes(row, out);
	hl_out_char(out, '}');
}

void hl_diff_write_json(const struct hl_diff *diff, struct hl_out *out)
{
	hl_out_str(out, "{\"event\":");
	hl_out_json(out, diff->measure);
	hl_out_printf(out, ",\"unit\":\"%s\",\"relative\":%s,\"run_noise\":\"%s\",",
		      hl_unit_name(unit_of_whole(diff)), hl_json_bool(diff->options.relative),
		      diff->noise.measures_run_noise ? "measured" : "assumed");
	for (enum hl_side side = 0; side < HL_SIDE_COUNT; side++)
		hl_out_printf(out, "\"%s\":{\"runs\":%u,\"samples\":%" PRIu64 "},", hl_side_name(side),
			      diff->noise.runs[side], diff->trust[side].samples);
	write_change("whole", &diff->whole, out);
	HL_JSON_LIST(out, "functions", diff->rows.count, write_json_row(&diff->rows.items[row], out));
	hl_out_str(out, "}\n");
}
