/* `stat` against a made-up kernel whose CPU has counters, and too few of them. */
#include "unit.h"

#include <errno.h>
#include <unistd.h>

#include "record/counting/counters.h"
#include "view/text/counts.h"

enum { MS = 1000000 };

static struct hl_reading made_up_reading(const struct perf_event_attr *attr)
{
	if (attr->type == PERF_TYPE_SOFTWARE)
		return (struct hl_reading){ 100 * MS, 100 * MS, 100 * MS };
	if (attr->type == PERF_TYPE_HW_CACHE)
		return (struct hl_reading){ attr->config >> 16 ? 30 : 1000, 100 * MS, 100 * MS };
	switch (attr->config) {
	case PERF_COUNT_HW_CPU_CYCLES:
		return (struct hl_reading){ 150 * MS, 100 * MS, 50 * MS };
	case PERF_COUNT_HW_INSTRUCTIONS:
		return (struct hl_reading){ 150 * MS, 100 * MS, 25 * MS };
	case PERF_COUNT_HW_BRANCH_INSTRUCTIONS:
		return (struct hl_reading){ 8000, 100 * MS, 100 * MS };
	case PERF_COUNT_HW_BRANCH_MISSES:
		return (struct hl_reading){ 100, 100 * MS, 100 * MS };
	default:
		return (struct hl_reading){ 0, 100 * MS, 0 };
	}
}

static int open_made_up(const struct hl_kernel *kernel, const struct perf_event_attr *attr,
			const struct hl_event_place *place)
{
	if (attr->type == PERF_TYPE_HARDWARE && attr->config == PERF_COUNT_HW_BUS_CYCLES)
		return -ENOENT;
	int ends[2];
	struct hl_reading reading = made_up_reading(attr);
	assert_int_equal(pipe(ends), 0);
	assert_int_equal(write(ends[1], &reading, sizeof reading), sizeof reading);
	close(ends[1]);
	return ends[0];
}

static void assert_prints(const char *events, bool scales, struct hl_counts_style style, const char *expected)
{
	static const struct hl_kernel kernel = { .open = open_made_up };
	HL_AUTO_SELECTION struct hl_selection selection = { .sysfs = "/nonexistent" };
	HL_CLEANUP(hl_target_deinit) struct hl_target target = { 0 };
	struct hl_counter_options options = { &kernel, &selection };
	HL_OWNED(hl_counter_set) *set = NULL;
	assert_ok(hl_selection_add(&selection, events));
	assert_ok(hl_target_resolve(&(struct hl_target_spec){ 0 }, getpid(), &target));
	assert_ok(hl_counter_set_create(&options, &target, &set));

	HL_AUTO_VEC struct hl_counts counts = { .elapsed_ns = 200 * MS };
	HL_CLEANUP(hl_summary_deinit) struct hl_summary summary = { 0 };
	HL_AUTO_OUT struct hl_out out = { 0 };
	assert_ok(hl_counter_set_read(set, &counts));
	assert_ok(hl_summary_add(&summary, &counts, scales));
	assert_ok(hl_print_counts(&summary, "'x'", &style, &out));
	assert_string_equal(hl_out_string(&out), expected);
}

static void shared_counters_are_scaled_before_ratios_are_taken(void **state)
{
	assert_prints("task-clock,cycles,instructions,branches,branch-misses,LLC-loads,LLC-load-misses,ref-"
		      "cycles,bus-cycles",
		      true, (struct hl_counts_style){ 0 },
		      "\n Performance counter stats for 'x':\n\n"
		      "            100.00 msec task-clock                       #    0.500 CPUs utilized\n"
		      "         300000000      cycles                           #    3.000 GHz               "
		      "       (50.00%)\n"
		      "         600000000      instructions                     #    2.00  insn per cycle    "
		      "       (25.00%)\n"
		      "              8000      branches                         #   80.000 K/sec\n"
		      "               100      branch-misses                    #    1.25% of all branches\n"
		      "              1000      LLC-loads                        #   10.000 K/sec\n"
		      "                30      LLC-load-misses                  #    3.00% of all LL-cache "
		      "accesses\n"
		      "     <not counted>      ref-cycles                                                    "
		      "       (0.00%)\n"
		      "   <not supported>      bus-cycles\n"
		      "\n       0.200000000 seconds time elapsed\n\n");
}

static void scaling_can_be_left_out(void **state)
{
	assert_prints("cycles", false, (struct hl_counts_style){ "," },
		      "150000000,,cycles,50000000,50.00,,\n");
}

static void a_ratio_needs_events_of_the_same_modes(void **state)
{
	assert_prints("cycles:k,instructions:u", true, (struct hl_counts_style){ "," },
		      "300000000,,cycles:k,50000000,50.00,,\n600000000,,instructions:u,25000000,25.00,,\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(shared_counters_are_scaled_before_ratios_are_taken),
		cmocka_unit_test(scaling_can_be_left_out),
		cmocka_unit_test(a_ratio_needs_events_of_the_same_modes),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
