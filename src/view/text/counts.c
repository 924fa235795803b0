#include "view/text/counts.h"

#include <inttypes.h>
#include <jansson.h>

#include "base/clock.h"
#include "base/text.h"
#include "view/text/count_ratios.h"

enum { VALUE_WIDTH = 18, NAME_WIDTH = 32, RATIO_WIDTH = 35, RATIO_VALUE_WIDTH = 8, RATIO_UNIT_WIDTH = 23 };

/* One line, in any of the forms. */
struct row {
	const uint64_t *time_ns; /* NULL unless it is of an interval */
	const char *name, *unit;
	const char *missing; /* why there is no value, or NULL */
	double value;
	int decimals;
	bool has_spread;
	double spread_percent, running_percent;
	uint64_t running_ns;
	struct hl_ratio ratio;
};

static double spread_percent(const struct hl_mean *mean)
{
	return mean->value > 0 ? 100 * hl_mean_error(mean) / mean->value : 0;
}

static double seconds(double ns)
{
	return ns / HL_NS_PER_SECOND;
}

static struct row row_of(const struct hl_summary *summary, const struct hl_event_summary *event)
{
	const struct hl_selected_event *selected = event->count.event;
	struct hl_reading reading = event->count.reading;
	bool is_clock = hl_is_clock_event(selected);
	const char *missing = event->count.is_supported ? "<not counted>" : "<not supported>";
	return (struct row){
		.unit = is_clock ? "msec" : selected->unit,
		.missing = event->mean.count ? NULL : missing,
		.value = event->mean.value / (is_clock ? (double)HL_NS_PER_MS : 1),
		.decimals = is_clock || selected->scale != 1 ? 2 : 0,
		.has_spread = summary->elapsed_ns.count > 1,
		.spread_percent = spread_percent(&event->mean),
		.running_percent = reading.running_ns == reading.enabled_ns
					   ? 100
					   : 100 * (double)reading.running_ns / (double)reading.enabled_ns,
		.running_ns = reading.running_ns / summary->elapsed_ns.count,
		.ratio = hl_ratio_of(summary, event),
	};
}

static void print_table_row(const struct row *row, locale_t number_locale, struct hl_out *out)
{
	if (row->time_ns)
		hl_out_printf(out, "%16.9f ", seconds((double)*row->time_ns));
	locale_t usual = uselocale(number_locale);
	if (row->missing)
		hl_out_printf(out, "%*s ", VALUE_WIDTH, row->missing);
	else
		hl_out_printf(out, "%'*.*f ", VALUE_WIDTH, row->decimals, row->value);
	uselocale(usual);
	hl_out_text_padded(out, row->unit, -4);
	hl_out_char(out, ' ');

	bool shows_spread = row->has_spread && row->spread_percent > 0;
	bool has_remarks = shows_spread || row->running_percent < 100;
	const struct hl_ratio *ratio = &row->ratio;
	const char *gap = ratio->decimals == 2 ? " " : ""; /* lines the decimal points up */
	const char *mark = ratio->is_percent ? "%" : gap;
	hl_out_text_padded(out, row->name, ratio->unit || has_remarks ? -NAME_WIDTH : 0);
	if (ratio->unit)
		hl_out_printf(out, " # %*.*f%s %-*s", RATIO_VALUE_WIDTH - (int)strlen(mark), ratio->decimals,
			      ratio->value, mark, has_remarks ? RATIO_UNIT_WIDTH : 0, ratio->unit);
	else
		hl_out_repeat(out, ' ', has_remarks ? RATIO_WIDTH : 0);
	if (shows_spread)
		hl_out_printf(out, "  ( +-%6.2f%% )", row->spread_percent);
	if (row->running_percent < 100)
		hl_out_printf(out, "  (%.2f%%)", row->running_percent);
	hl_out_char(out, '\n');
}

static void print_separated_row(const struct row *row, const char *separator, struct hl_out *out)
{
	if (row->time_ns)
		hl_out_printf(out, "%16.9f%s", seconds((double)*row->time_ns), separator);
	if (row->missing)
		hl_out_str(out, row->missing);
	else
		hl_out_printf(out, "%.*f", row->decimals, row->value);
	hl_out_str(out, separator);
	hl_out_text(out, row->unit);
	hl_out_str(out, separator);
	hl_out_text(out, row->name);
	if (row->has_spread)
		hl_out_printf(out, "%s%.2f%%", separator, row->spread_percent);
	hl_out_printf(out, "%s%" PRIu64 "%s%.2f%s", separator, row->running_ns, separator,
		      row->running_percent, separator);
	if (row->ratio.unit)
		hl_out_printf(out, "%.*f", row->ratio.decimals, row->ratio.value);
	hl_out_printf(out, "%s%s\n", separator, row->ratio.unit ? row->ratio.unit : "");
}

static struct hl_error *print_json_text(const char *key, const char *text, struct hl_out *out)
{
	HL_AUTO_OUT struct hl_out valid = { 0 };
	hl_out_text(&valid, text);
	json_t *string = json_string(hl_out_string(&valid));
	HL_AUTO_FREE char *quoted = json_dumps(string, JSON_ENCODE_ANY);
	json_decref(string);
	HL_TRY_ALLOC(quoted);
	hl_out_printf(out, ", \"%s\" : %s", key, quoted);
	return NULL;
}

/* Spaced as perf does it, since scripts cut these lines apart as text too. */
static struct hl_error *print_json_row(const struct row *row, struct hl_out *out)
{
	hl_out_char(out, '{');
	if (row->time_ns)
		hl_out_printf(out, "\"interval\" : %.9f, ", seconds((double)*row->time_ns));
	if (row->missing)
		hl_out_printf(out, "\"counter-value\" : \"%s\"", row->missing);
	else
		hl_out_printf(out, "\"counter-value\" : \"%f\"", row->value);
	HL_TRY(print_json_text("unit", row->unit, out));
	HL_TRY(print_json_text("event", row->name, out));
	if (row->has_spread)
		hl_out_printf(out, ", \"variance\" : %.2f", row->spread_percent);
	hl_out_printf(out,
		      ", \"event-runtime\" : %" PRIu64
		      ", \"pcnt-running\" : %.2f, \"metric-value\" : %f, \"metric-unit\" : \"%s\"}\n",
		      row->running_ns, row->running_percent, row->ratio.value,
		      row->ratio.unit ? row->ratio.unit : "");
	return NULL;
}

static struct hl_error *print_rows(const struct hl_summary *summary, const uint64_t *time_ns,
				   const struct hl_counts_style *style, struct hl_out *out)
{
	hl_vec_foreach (event, &summary->events) {
		const struct hl_selected_event *selected = event->count.event;
		HL_AUTO_FREE char *name = hl_format(
			"%s%s", selected->name,
			event->count.is_user_only ? hl_user_mode_suffix(selected, selected->name) : "");
		HL_TRY_ALLOC(name);
		struct row row = row_of(summary, event);
		row.name = name;
		row.time_ns = time_ns;
		if (style->json)
			HL_TRY(print_json_row(&row, out));
		else if (style->separator)
			print_separated_row(&row, style->separator, out);
		else
			print_table_row(&row, style->number_locale, out);
	}
	return NULL;
}

static void print_times(const struct hl_summary *summary, struct hl_out *out)
{
	const struct hl_mean *elapsed = &summary->elapsed_ns;
	if (elapsed->count > 1) {
		hl_out_printf(out, "\n%*.6f +- %.6f seconds time elapsed  ( +-%6.2f%% )\n\n", VALUE_WIDTH,
			      seconds(elapsed->value), seconds(hl_mean_error(elapsed)),
			      spread_percent(elapsed));
		return;
	}
	hl_out_printf(out, "\n%*.9f seconds time elapsed\n\n", VALUE_WIDTH, seconds(elapsed->value));
	if (summary->user_ns || summary->system_ns)
		hl_out_printf(out, "%*.9f seconds user\n%*.9f seconds sys\n\n", VALUE_WIDTH,
			      seconds((double)summary->user_ns), VALUE_WIDTH,
			      seconds((double)summary->system_ns));
}

struct hl_error *hl_print_counts(const struct hl_summary *summary, const char *subject,
				 const struct hl_counts_style *style, struct hl_out *out)
{
	if (!hl_counts_are_a_table(style))
		return print_rows(summary, NULL, style, out);
	hl_out_str(out, "\n Performance counter stats for ");
	hl_out_text(out, subject);
	if (summary->elapsed_ns.count > 1)
		hl_out_printf(out, " (%" PRIu64 " runs)", summary->elapsed_ns.count);
	hl_out_str(out, ":\n\n");
	HL_TRY(print_rows(summary, NULL, style, out));
	print_times(summary, out);
	return NULL;
}

struct hl_error *hl_print_interval_counts(const struct hl_summary *summary, uint64_t time_ns, bool is_first,
					  const struct hl_counts_style *style, struct hl_out *out)
{
	if (is_first && hl_counts_are_a_table(style))
		hl_out_str(out, "#           time             counts unit events\n");
	return print_rows(summary, &time_ns, style, out);
}
