/* The expected numbers are those of `perf stat -vv`, and of the CPU manuals' bit layouts. */
#include "unit.h"

#include <stdio.h>

#include "base/file.h"
#include "base/text.h"
#include "record/events/selection.h"

#define DEVICES(machine) machine "/bus/event_source/devices/"

/* libpfm has tables only for the family of CPUs that it was built for. */
#if defined(__aarch64__) || defined(__arm__)
#define LIBPFM_MODEL "arm_ac57"
#define LIBPFM_CASES                             \
	{ "l1d_cache_refill", 4, 0x3 },          \
	{                                        \
		"arm_ac57::INST_RETIRED", 4, 0x8 \
	}
#else
#define LIBPFM_MODEL "skl"
#define LIBPFM_CASES                                          \
	{ "mem_load_retired.l3_miss", 4, 0x20d1 },            \
	{                                                     \
		"skl::MEM_LOAD_RETIRED:L3_MISS:pp", 4, 0x20d1 \
	}
#endif

/* Made in the working directory, which is a temporary one. */
static const char *const made_up_files[][2] = {
	{ DEVICES("plain") "cpu/type", "4" },
	{ DEVICES("plain") "cpu/format/event", "config:0-7,32-35" },
	{ DEVICES("plain") "cpu/format/umask", "config:8-15" },
	{ DEVICES("plain") "cpu/format/inv", "config:23" },
	{ DEVICES("plain") "cpu/format/ldlat", "config1:0-15" },
	{ DEVICES("plain") "cpu/format/wide", "config3:4-7" },
	{ DEVICES("plain") "cpu/events/mem-loads", "event=0xcd,umask=0x1,ldlat=3" },
	{ DEVICES("plain") "cpu/events/open", "event=0x10,umask=?" },
	{ DEVICES("plain") "uncore_imc_0/type", "14" },
	{ DEVICES("plain") "uncore_imc_0/cpumask", "0,8" },
	{ DEVICES("plain") "uncore_imc_0/format/event", "config:0-7" },
	{ DEVICES("plain") "uncore_imc_0/events/reads", "event=4" },
	{ DEVICES("plain") "uncore_imc_0/events/reads.scale", "6.103515625e-5" },
	{ DEVICES("plain") "uncore_imc_0/events/reads.unit", "MiB" },
	{ DEVICES("plain") "uncore_imc_1/type", "15" },
	{ DEVICES("plain") "uncore_imc_1/cpumask", "0,8" },
	{ DEVICES("plain") "uncore_imc_1/format/event", "config:0-7" },
	{ DEVICES("plain") "uncore_imc_1/events/reads", "event=4" },
	{ DEVICES("hybrid") "cpu_core/type", "4" },
	{ DEVICES("hybrid") "cpu_core/cpus", "0-7" },
	{ DEVICES("hybrid") "cpu_atom/type", "8" },
	{ DEVICES("hybrid") "cpu_atom/cpus", "8-15" },
	{ "tracefs/events/sched/sched_switch/id", "300" },
	{ "tracefs/events/sched/sched_wakeup/id", "301" },
	{ "tracefs/events/sched/enable", "0" },
	{ "tracefs/events/probe_a/h/id", "400" },
};

static int make_up_files(void **state)
{
	for (size_t i = 0; i < HL_COUNT_OF(made_up_files); i++) {
		const char *path = made_up_files[i][0];
		HL_AUTO_FREE char *folder = strndup(path, (size_t)(hl_base_name(path) - path));
		assert_ok(hl_make_directories(folder, 0700));
		FILE *file = fopen(path, "w");
		fprintf(file, "%s\n", made_up_files[i][1]);
		fclose(file);
	}
	return setenv("LIBPFM_FORCE_PMU", LIBPFM_MODEL, 1);
}

static struct hl_selection select_on(const char *machine, const char *text)
{
	struct hl_selection selection = { .sysfs = machine, .tracefs = "tracefs" };
	assert_ok(hl_selection_add(&selection, text));
	return selection;
}

static void names_give_types_and_configs(void **state)
{
	static const struct {
		const char *text;
		uint32_t type;
		uint64_t config, config1;
	} cases[] = {
		{ "cycles", 0, 0 },
		{ "branch-misses", 0, 5 },
		{ "cs", 1, 3 },
		{ "L1-dcache-load-misses", 3, 0x10000 },
		{ "LLC-stores", 3, 0x102 },
		{ "dTLB-misses", 3, 0x10003 },
		{ "branch-load-misses", 3, 0x10005 },
		{ "r1a8", 4, 0x1a8 },
		{ "cpu/r1a8/", 4, 0x1a8 },
		{ "cpu/event=0x1c2,umask=3,inv/", 4, 0x1008003c2 },
		{ "cpu/mem-loads/", 4, 0x1cd, 3 },
		{ "cpu/mem-loads,ldlat=30/P", 4, 0x1cd, 30 },
		{ "mem-loads:u", 4, 0x1cd, 3 },
		{ "cpu/open,umask=2/", 4, 0x210 },
		{ "cpu/config=0x99,config1=7/", 4, 0x99, 7 },
		{ "mem:0x1000/8:w", 5, 0, 0x1000 },
		{ "sched:sched_switch", 2, 300 },
		{ "probe_a:h", 2, 400 },
		LIBPFM_CASES,
	};
	for (size_t i = 0; i < HL_COUNT_OF(cases); i++) {
		HL_AUTO_SELECTION struct hl_selection selection = select_on("plain", cases[i].text);
		assert_int_equal(selection.events.count, 1);
		assert_string_equal(selection.events.items->name, cases[i].text);
		assert_int_equal(selection.events.items->attr.type, cases[i].type);
		assert_int_equal(selection.events.items->attr.config, cases[i].config);
		assert_int_equal(selection.events.items->attr.config1, cases[i].config1);
	}
}

static void a_group_adds_its_modifiers_to_its_members(void **state)
{
	HL_AUTO_SELECTION struct hl_selection selection =
		select_on("plain", "cs, pair{cycles:kp, faults}:upSD");
	const struct hl_selected_event *events = selection.events.items;
	assert_int_equal(selection.events.count, 3);
	assert_true(events[0].leader == 0 && events[1].leader == 1 && events[2].leader == 1);
	assert_true(events[0].group_size == 0 && events[1].group_size == 2);
	assert_string_equal(events[1].group_name, "pair");
	assert_true(!events[1].attr.exclude_user && !events[1].attr.exclude_kernel &&
		    events[1].attr.exclude_hv);
	assert_true(!events[2].attr.exclude_user && events[2].attr.exclude_kernel);
	assert_true(events[1].attr.precise_ip == 2 && events[2].attr.precise_ip == 1);
	assert_true(events[1].attr.pinned && !events[2].attr.pinned && events[2].wishes.sample_read);
}

static void terms_override_the_command(void **state)
{
	HL_AUTO_SELECTION struct hl_selection selection = select_on(
		"plain", "cs/freq=99,name='a,b/c',call-graph=dwarf,stack-size=1001,no-inherit/,cpu/wide=3/");
	const struct hl_selected_event *events = selection.events.items;
	assert_true(events[0].attr.freq && events[0].attr.sample_freq == 99);
	assert_string_equal(events[0].name, "a,b/c");
	assert_string_equal(events[0].wishes.call_graph, "dwarf");
	assert_int_equal(events[0].wishes.stack_size, 1008);
	assert_int_equal(events[0].wishes.inherit, HL_TERM_OFF);
	assert_int_equal(events[1].attr.size, 136);
	assert_int_equal(hl_load_u64(events[1].attr_bytes + 128, HL_HOST_BIG_ENDIAN), 0x30);
}

static void a_hybrid_cpu_gets_a_group_for_each_kind_of_core(void **state)
{
	HL_AUTO_SELECTION struct hl_selection selection =
		select_on("hybrid", "{instructions:u,cs},r3c,cpu_atom/cycles/");
	static const struct {
		const char *name, *cpus;
		uint32_t type, leader;
		uint64_t config;
	} expected[] = {
		{ "cpu_atom/instructions/u", "8-15", 0, 0, 0x800000001 },
		{ "cs", "8-15", 1, 0, 3 },
		{ "cpu_core/instructions/u", "0-7", 0, 2, 0x400000001 },
		{ "cs", "0-7", 1, 2, 3 },
		{ "cpu_atom/r3c/", "8-15", 8, 4, 0x3c },
		{ "cpu_core/r3c/", "0-7", 4, 5, 0x3c },
		{ "cpu_atom/cycles/", "8-15", 0, 6, 0x800000000 },
	};
	assert_int_equal(selection.events.count, HL_COUNT_OF(expected));
	for (size_t i = 0; i < HL_COUNT_OF(expected); i++) {
		const struct hl_selected_event *event = &selection.events.items[i];
		assert_string_equal(event->name, expected[i].name);
		assert_string_equal(event->cpus, expected[i].cpus);
		assert_int_equal(event->attr.type, expected[i].type);
		assert_int_equal(event->attr.config, expected[i].config);
		assert_int_equal(event->leader, expected[i].leader);
	}
}

static void numbered_pmus_share_a_name(void **state)
{
	HL_AUTO_SELECTION struct hl_selection selection = select_on("plain", "imc/reads/");
	const struct hl_selected_event *events = selection.events.items;
	assert_int_equal(selection.events.count, 2);
	assert_string_equal(events[1].name, "uncore_imc_1/reads/");
	assert_true(events[0].is_uncore && !events[0].attr.exclude_guest && events[0].scale == 1.0 / 16384);
	assert_string_equal(events[0].unit, "MiB");
}

static void a_filter_goes_to_each_tracepoint_of_the_last_text(void **state)
{
	HL_AUTO_SELECTION struct hl_selection selection = select_on("plain", "probe_a:h");
	assert_ok(hl_selection_add(&selection, "sch*:*"));
	assert_ok(hl_selection_filter(&selection, "a"));
	assert_ok(hl_selection_filter(&selection, "b"));
	assert_int_equal(selection.events.count, 3);
	assert_null(selection.events.items[0].filter);
	assert_string_equal(selection.events.items[2].name, "sched:sched_wakeup");
	assert_string_equal(selection.events.items[2].filter, "(a) && (b)");
	assert_ok(hl_selection_add(&selection, "cs"));
	assert_fails(hl_selection_filter(&selection, "a"), HL_USAGE, "tracepoint");
}

static void mistakes_are_named_and_add_nothing(void **state)
{
	static const char *const cases[][2] = {
		{ "cs,nothing", "'nothing': there is no such event" },
		{ "cycles:x", "modifiers" },
		{ "cycles:pppp", "ppp" },
		{ "L1-icache-stores", "no such event" },
		{ "cpu/umask=256/", "term 'umask': the largest value is 0xff" },
		{ "cpu/colour=1/", "it takes event, inv, ldlat" },
		{ "cpu/open/", "a value for 'umask'" },
		{ "cpu/event=1", "closing '/'" },
		{ "cs/period=x/", "not a number" },
		{ "cs/percore/", "does not have" },
		{ "{cs,faults", "closing '}'" },
		{ "cs,", "expected an event" },
		{ "mem:zz", "mem:ADDRESS" },
		{ "sched:absent", "no such event" },
	};
	for (size_t i = 0; i < HL_COUNT_OF(cases); i++) {
		HL_AUTO_SELECTION struct hl_selection selection = { .sysfs = "plain", .tracefs = "tracefs" };
		assert_fails(hl_selection_add(&selection, cases[i][0]), HL_USAGE, cases[i][1]);
		assert_int_equal(selection.events.count, 0);
	}
}

static void any_text_gives_sound_groups_or_an_error(void **state)
{
	static const char *const pieces[] = { "cs", "cycles", "cpu_atom", "{", "}",    ",",    ",", "/",
					      ":",  "u",      "'",	  "=", "name", "mem:", "1", " " };
	uint64_t seed = 7;
	for (int round = 0; round < 2000; round++) {
		HL_AUTO_OUT struct hl_out text = { 0 };
		for (uint64_t left = next_random(&seed) % 8; left; left--)
			hl_out_str(&text, pieces[next_random(&seed) % HL_COUNT_OF(pieces)]);
		HL_AUTO_SELECTION struct hl_selection selection = { .sysfs = "hybrid", .tracefs = "tracefs" };
		HL_OWNED(hl_error) *error = hl_selection_add(&selection, hl_out_string(&text));
		assert_int_equal(error != NULL, selection.events.count == 0);
		for (size_t i = 0; i < selection.events.count; i++)
			assert_true(selection.events.items[i].leader <= i);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_give_types_and_configs),
		cmocka_unit_test(a_group_adds_its_modifiers_to_its_members),
		cmocka_unit_test(terms_override_the_command),
		cmocka_unit_test(a_hybrid_cpu_gets_a_group_for_each_kind_of_core),
		cmocka_unit_test(numbered_pmus_share_a_name),
		cmocka_unit_test(a_filter_goes_to_each_tracepoint_of_the_last_text),
		cmocka_unit_test(mistakes_are_named_and_add_nothing),
		cmocka_unit_test(any_text_gives_sound_groups_or_an_error),
	};
	return cmocka_run_group_tests(tests, make_up_files, NULL);
}
