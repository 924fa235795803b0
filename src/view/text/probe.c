#include "view/text/probe.h"

#include <inttypes.h>

#include "base/text.h"

enum { EVENT_WIDTH = 20, NUMBER_WIDTH = 7, BAR_WIDTH = 40 };

struct hl_error *hl_probe_write_event(struct hl_out *out, const char *group, const char *name,
				      const char *description)
{
	HL_AUTO_FREE char *full_name = hl_format("%s:%s", group, name);
	HL_TRY_ALLOC(full_name);
	hl_out_str(out, "  ");
	hl_out_text_padded(out, full_name, -EVENT_WIDTH);
	hl_out_str(out, " (on ");
	hl_out_text(out, description);
	hl_out_str(out, ")\n");
	return NULL;
}

struct hl_error *hl_probe_write_plan(struct hl_out *out, const struct hl_probe_plan *plan)
{
	hl_vec_foreach (event, &plan->events) {
		size_t points = 0;
		hl_vec_foreach (point, &plan->points)
			points += &plan->events.items[point->event] == event;
		HL_AUTO_OUT struct hl_out description = { 0 };
		hl_out_str(&description, event->place);
		if (plan->target->kind != HL_PROBE_KERNEL)
			hl_out_printf(&description, " in %s", plan->target->name);
		if (*event->fields)
			hl_out_printf(&description, " with%s", event->fields);
		if (points > 1)
			hl_out_printf(&description, ", at %zu places", points);
		HL_TRY_ALLOC(hl_out_string(&description));
		HL_TRY(hl_probe_write_event(out, event->group, event->name, description.data));
	}
	return NULL;
}

struct hl_error *hl_probe_write_definitions(struct hl_out *out, const struct hl_probe_plan *plan)
{
	hl_vec_foreach (point, &plan->points) {
		HL_AUTO_OUT struct hl_out line = { 0 };
		hl_probe_write_definition(&line, plan, point, NULL, NULL);
		HL_TRY_ALLOC(hl_out_string(&line));
		hl_out_text(out, line.data);
		hl_out_char(out, '\n');
	}
	return NULL;
}

/* A range with no end goes to the end of its file, or to its function's last statement and closing brace. */
static uint32_t last_line_of(const struct hl_source_range *range, const struct hl_source_file *source)
{
	uint32_t last_statement = range->sites.all.count ? hl_vec_last(&range->sites.all).line : range->first;
	uint32_t file_end = source->was_found ? (uint32_t)source->lines.count : last_statement;
	if (range->last != UINT32_MAX || !range->function)
		return HL_MIN(range->last, file_end);
	for (uint32_t line = last_statement; line <= file_end && hl_source_line(source, line); line++) {
		const char *text = hl_source_line(source, line);
		if (text[0] == '}' || (!text[0] && line > last_statement))
			return text[0] ? line : line - 1;
	}
	return last_statement;
}

void hl_probe_write_range(struct hl_out *out, const struct hl_source_range *range,
			  const struct hl_source_file *source)
{
	hl_out_char(out, '<');
	if (range->function) {
		hl_out_text(out, range->function);
		hl_out_char(out, '@');
	}
	hl_out_text(out, range->path);
	hl_out_printf(out, ":%u>\n", range->first - range->origin);

	size_t next = 0;
	for (uint32_t line = range->first, last = last_line_of(range, source); line <= last; line++) {
		bool can_be_probed = range->function && line == range->origin;
		for (; next < range->sites.all.count && range->sites.all.items[next].line == line; next++)
			can_be_probed = true;
		const char *text = hl_source_line(source, line);
		if (!text && !can_be_probed)
			continue;
		if (can_be_probed)
			hl_out_unsigned(out, line - range->origin, NUMBER_WIDTH);
		else
			hl_out_repeat(out, ' ', NUMBER_WIDTH);
		hl_out_str(out, "  ");
		hl_out_text(out, text ?: "");
		hl_out_char(out, '\n');
	}
}

void hl_probe_write_variables(struct hl_out *out, const char *label,
			      const struct hl_listed_variables *variables)
{
	hl_out_str(out, "\t@<");
	hl_out_text(out, label);
	hl_out_str(out, ">\n");
	if (!variables->all.count)
		hl_out_str(out, "\t\t(none)\n");
	hl_vec_foreach (variable, &variables->all) {
		hl_out_str(out, "\t\t");
		hl_out_text(out, variable->type);
		hl_out_char(out, '\t');
		hl_out_text(out, variable->name);
		hl_out_char(out, '\n');
	}
}

/* To three digits, with the number right-aligned in `width`. */
static void write_duration(struct hl_out *out, double nanoseconds, int width)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	size_t unit = 0;
	for (; nanoseconds >= 999.5 && unit + 1 < HL_COUNT_OF(units); unit++)
		nanoseconds /= 1000;
	int decimals = !unit || nanoseconds >= 99.95 ? 0 : nanoseconds >= 9.995 ? 1 : 2;
	hl_out_printf(out, "%*.*f %-*s", width, decimals, nanoseconds, width ? 2 : 0, units[unit]);
}

static void write_histogram(struct hl_out *out, const uint64_t *buckets)
{
	size_t first = HL_LATENCY_BUCKETS, last = 0;
	uint64_t fullest = 0;
	for (size_t i = 0; i < HL_LATENCY_BUCKETS; i++) {
		if (buckets[i]) {
			first = HL_MIN(first, i);
			last = i;
		}
		fullest = HL_MAX(fullest, buckets[i]);
	}
	for (size_t i = first; i <= last; i++) {
		double from = (double)(UINT64_C(1) << i);
		write_duration(out, from, 6);
		hl_out_str(out, " to");
		write_duration(out, 2 * from, 5);
		hl_out_unsigned(out, buckets[i], 10);
		hl_out_repeat(out, ' ', buckets[i] ? 2 : 0);
		hl_out_repeat(out, '#', (long)((buckets[i] * BAR_WIDTH + fullest - 1) / fullest));
		hl_out_char(out, '\n');
	}
}

void hl_probe_write_latency(struct hl_out *out, const struct hl_function_latency *function)
{
	hl_out_printf(out, "%s: %" PRIu64 " call%s", function->name, function->calls,
		      function->calls == 1 ? "" : "s");
	if (function->returns < function->calls)
		hl_out_printf(out, " (%" PRIu64 " not seen to return)", function->calls - function->returns);
	if (function->returns) {
		hl_out_str(out, ", min ");
		write_duration(out, (double)function->shortest_ns, 0);
		hl_out_str(out, ", mean ");
		write_duration(out, (double)function->total_ns / (double)function->returns, 0);
		hl_out_str(out, ", max ");
		write_duration(out, (double)function->longest_ns, 0);
		hl_out_str(out, ", total ");
		write_duration(out, (double)function->total_ns, 0);
	}
	hl_out_char(out, '\n');
	write_histogram(out, function->buckets);
}
