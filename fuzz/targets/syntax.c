/* What users type: probes with their C expressions, events, filters, and every command's options. Probes are
 * planned and events resolved for a made-up machine, and neither is ever given to the kernel. */
#include "cli/command.h"
#include "harness.h"
#include "probe/latency.h"
#include "probe/plan.h"
#include "profile/ranges.h"
#include "record/events/selection.h"
#include "record/sampling.h"
#include "record/target.h"

enum { MAX_POINTS = 16 };

static void plan_probe(const struct hl_probe_spec *spec,
		       struct hl_error *(*planner)(struct hl_probe_plan *, const struct hl_probe_spec *))
{
	struct hl_probe_target_spec program = { FUZZ_FIXTURES "/values", .images.offline = true };
	HL_OWNED(hl_probe_target) *target = NULL;
	FUZZ_CHECK(fuzz_succeeds(hl_probe_target_create(&program, &target)));
	HL_AUTO_PROBE_PLAN struct hl_probe_plan plan = { target, .max_points = MAX_POINTS };
	if (!fuzz_succeeds(planner(&plan, spec)))
		return;
	hl_vec_foreach (point, &plan.points) {
		HL_AUTO_OUT struct hl_out line = { 0 };
		hl_probe_write_definition(&line, &plan, point, NULL, NULL);
		/* The kernel would take what follows a line's end for a second definition. */
		FUZZ_CHECK(hl_out_string(&line) && !strchr(line.data, '\n'));
	}
}

static void as_probe(const char *text)
{
	HL_CLEANUP(hl_arena_deinit) struct hl_arena arena = { 0 };
	struct hl_probe_spec spec;
	if (fuzz_succeeds(hl_probe_spec_parse(&arena, text, &spec)))
		plan_probe(&spec, spec.argument_count ? hl_probe_plan_add : hl_latency_plan);
	fuzz_succeeds(hl_line_range_parse(&arena, text, &spec.place));
}

static void as_events(const char *text)
{
	static const char *const machines[] = { FUZZ_FIXTURES "/plain", FUZZ_FIXTURES "/hybrid" };
	setenv("LIBPFM_FORCE_PMU", "skl", false);
	HL_AUTO_SELECTION struct hl_selection selection = {
		.sysfs = machines[strlen(text) % HL_COUNT_OF(machines)],
		.tracefs = FUZZ_FIXTURES "/tracefs",
		.accepts_tool_events = true,
	};
	if (fuzz_succeeds(hl_selection_add(&selection, text)))
		fuzz_succeeds(hl_selection_filter(&selection, text));
	else
		FUZZ_CHECK(!selection.events.count);
	hl_vec_foreach (event, &selection.events) {
		FUZZ_CHECK(event->leader < selection.events.count);
		fuzz_read_text(hl_user_mode_suffix(event, event->name));
	}
}

static void as_lists(const char *text)
{
	HL_AUTO_VEC struct hl_ranges ranges = { 0 };
	fuzz_succeeds(hl_ranges_parse_numbers(text, &ranges));
	fuzz_succeeds(hl_ranges_parse_times(text, &ranges));
	fuzz_succeeds(hl_ranges_parse_slices(text, (struct hl_range){ 1, UINT64_MAX }, &ranges));
	HL_AUTO_VEC struct hl_cpus cpus = { 0 };
	fuzz_succeeds(hl_cpus_parse(text, &cpus));
	struct hl_stack_request stacks = { 0 };
	fuzz_succeeds(hl_stack_request_parse(text, &stacks));
}

/* Sort keys, fields, sizes, times and the like have their parsers in the tables of options. */
static void as_option_values(const struct hl_command *command, void *settings, const char *text)
{
	hl_options_foreach (group, option, command) {
		if (option->kind == HL_OPTION_CUSTOM && option->value)
			fuzz_succeeds(
				option->parse((char *)settings + group->settings + option->field, text));
	}
}

static void as_command_line(const struct hl_command *command, void *settings, const char *text)
{
	HL_AUTO_FREE char *copy = strdup(text);
	HL_AUTO_VEC HL_VEC(char *) words = { 0 };
	FUZZ_CHECK(hl_vec_push(&words, (char *)command->name));
	for (char *rest = copy; rest;)
		FUZZ_CHECK(hl_vec_push(&words, strsep(&rest, " ")));
	FUZZ_CHECK(hl_vec_push(&words, NULL));
	char **operands;
	fuzz_succeeds(hl_options_parse(command, (int)words.count - 1, words.items, settings, &operands));
}

void fuzz_one(struct hl_bytes input)
{
	HL_AUTO_FREE char *text = strndup((const char *)input.data, input.size);
	FUZZ_CHECK(text);
	as_probe(text);
	as_events(text);
	as_lists(text);
	for (const struct hl_command *const *command = hl_commands; *command; command++) {
		HL_AUTO_FREE void *settings = calloc(1, HL_MAX((*command)->settings_size, 1));
		FUZZ_CHECK(settings);
		(*text == '-' ? as_command_line : as_option_values)(*command, settings, text);
		hl_options_deinit(*command, settings);
	}
}
