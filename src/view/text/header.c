#include "view/text/header.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "perfdata/features.h"
#include "view/text/attr_text.h"

static void print_text(const char *label, const char *text, struct hl_out *out)
{
	if (!text)
		return;
	hl_out_printf(out, "# %s : ", label);
	hl_out_text(out, text);
	hl_out_char(out, '\n');
}

/* Prints the next string of a feature between two of ours. */
static void print_stored(const char *before, struct hl_cursor *c, const char *after, struct hl_out *out)
{
	hl_out_str(out, before);
	hl_out_text(out, hl_read_feature_string(c));
	hl_out_str(out, after);
}

static uint32_t read_count(struct hl_cursor *c)
{
	return hl_read_feature_count(c, sizeof(uint32_t));
}

static void print_time_of_day(uint64_t seconds, bool as_ctime, struct hl_out *out)
{
	time_t time = (time_t)seconds;
	struct tm parts;
	char text[64];
	if (localtime_r(&time, &parts) &&
	    strftime(text, sizeof text, as_ctime ? "%a %b %e %T %Y" : "%F %T", &parts))
		hl_out_str(out, text);
}

static void print_file(const struct hl_recording *recording, struct hl_out *out)
{
	if (recording->written_at) {
		hl_out_str(out, "# captured on    : ");
		print_time_of_day(recording->written_at, true, out);
		hl_out_char(out, '\n');
	}
	hl_out_printf(out,
		      "# header version : 1\n# data offset    : %" PRIu64 "\n# data size      : %" PRIu64
		      "\n# feat offset    : %" PRIu64 "\n",
		      recording->data_offset, recording->data_size,
		      recording->data_offset + recording->data_size);
	if (recording->hotline_version)
		hl_out_printf(out, "# hotline notes  : version %u\n", recording->hotline_version);
}

static void print_machine(const struct hl_recording *recording, struct hl_out *out)
{
	print_text("hostname", recording->hostname, out);
	print_text("os release", recording->os_release, out);
	print_text("perf version", recording->tool_version, out);
	print_text("arch", recording->arch, out);
	if (recording->cpus_available)
		hl_out_printf(out, "# nrcpus online : %u\n# nrcpus avail : %u\n", recording->cpus_online,
			      recording->cpus_available);
	print_text("cpudesc", recording->cpu_description, out);
	print_text("cpuid", recording->cpu_id, out);
	if (recording->memory_kib)
		hl_out_printf(out, "# total memory : %" PRIu64 " kB\n", recording->memory_kib);
	if (!recording->command_line.count)
		return;
	hl_out_str(out, "# cmdline : ");
	hl_vec_foreach (word, &recording->command_line) {
		hl_out_text(out, *word);
		hl_out_char(out, ' ');
	}
	hl_out_char(out, '\n');
}

static void print_event(const struct hl_event *event, struct hl_out *out)
{
	hl_out_str(out, "# event : name = ");
	hl_out_text(out, event->name);
	hl_out_str(out, ", , ");
	for (size_t i = 0; i < event->ids.count; i++)
		hl_out_printf(out, "%s%" PRIu64, i ? ", " : "id = { ", event->ids.items[i]);
	hl_out_str(out, event->ids.count ? " }, " : "");
	hl_print_attr(event, " = ", out);
	hl_out_char(out, '\n');
}

static void print_siblings(const char *label, struct hl_cursor *c, struct hl_out *out)
{
	for (uint32_t count = read_count(c); count && !c->overrun; count--)
		print_stored(label, c, "\n", out);
}

static void print_cpu_topology(const struct hl_recording *recording, struct hl_cursor *c, struct hl_out *out)
{
	print_siblings("# sibling sockets : ", c, out);
	print_siblings("# sibling threads : ", c, out);
	struct hl_cursor places = hl_read_part(c, (uint64_t)recording->cpus_available * 2 * sizeof(uint32_t));
	print_siblings("# sibling dies    : ", c, out);
	for (uint32_t cpu = 0; places.left; cpu++) {
		hl_out_printf(out, "# CPU %u: Core ID %d", cpu, (int)hl_read_u32(&places));
		if (c->left)
			hl_out_printf(out, ", Die ID %d", (int)hl_read_u32(c));
		hl_out_printf(out, ", Socket ID %d\n", (int)hl_read_u32(&places));
	}
}

static void print_nodes(const struct hl_recording *recording, struct hl_cursor *c, struct hl_out *out)
{
	for (uint32_t count = read_count(c); count && !c->overrun; count--) {
		uint32_t node = hl_read_u32(c);
		hl_out_printf(out, "# node%u meminfo  : total = %" PRIu64 " kB", node, hl_read_u64(c));
		hl_out_printf(out, ", free = %" PRIu64 " kB\n# node%u cpu list : ", hl_read_u64(c), node);
		print_stored("", c, "\n", out);
	}
}

static void print_caches(const struct hl_recording *recording, struct hl_cursor *c, struct hl_out *out)
{
	hl_read_u32(c); /* the version */
	hl_out_str(out, "# CPU cache info:\n");
	for (uint32_t count = read_count(c); count && !c->overrun; count--) {
		hl_out_printf(out, "#  L%u ", hl_read_u32(c));
		hl_read_array(c, 3, sizeof(uint32_t)); /* line size, sets, ways */
		hl_out_text_padded(out, hl_read_feature_string(c), -16);
		hl_out_text_padded(out, hl_read_feature_string(c), 8);
		print_stored(" [", c, "]\n", out);
	}
}

static void print_hybrid_cpus(const struct hl_recording *recording, struct hl_cursor *c, struct hl_out *out)
{
	hl_out_str(out, "# hybrid cpu system:\n");
	for (uint32_t count = read_count(c); count && !c->overrun; count--) {
		print_stored("# ", c, " cpu list : ", out);
		print_stored("", c, "\n", out);
	}
}

static void print_pmus(const struct hl_recording *recording, struct hl_cursor *c, struct hl_out *out)
{
	hl_out_str(out, "# pmu mappings:");
	hl_vec_foreach (pmu, &recording->pmus) {
		hl_out_str(out, pmu == recording->pmus.items ? " " : ", ");
		hl_out_text(out, pmu->name);
		hl_out_printf(out, " = %u", pmu->type);
	}
	hl_out_char(out, '\n');
}

static void print_groups(const struct hl_recording *recording, struct hl_cursor *c, struct hl_out *out)
{
	hl_vec_foreach (event, &recording->events) {
		if ((*event)->group_size <= 1)
			continue;
		hl_out_str(out, "# group: ");
		hl_print_group(recording, *event, out);
		hl_out_char(out, '\n');
	}
}

static void print_seconds(const char *before, uint64_t ns, struct hl_out *out)
{
	hl_out_printf(out, "%s%" PRIu64 ".%06" PRIu64, before, ns / HL_NS_PER_SECOND,
		      ns % HL_NS_PER_SECOND / HL_NS_PER_US);
}

static void print_sample_times(const struct hl_recording *recording, struct hl_cursor *c, struct hl_out *out)
{
	uint64_t first = hl_read_u64(c);
	uint64_t last = hl_read_u64(c);
	print_seconds("# time of first sample : ", first, out);
	print_seconds("\n# time of last sample : ", last, out);
	hl_out_printf(out, "\n# sample duration : %10.3f ms\n", (double)(last - first) / HL_NS_PER_MS);
}

static void print_compression(const struct hl_recording *recording, struct hl_cursor *c, struct hl_out *out)
{
	hl_read_array(c, 2, sizeof(uint32_t)); /* the version, and a type that is always zstd */
	hl_out_printf(out, "# compressed : Zstd, level = %d", (int)hl_read_u32(c));
	hl_out_printf(out, ", ratio = %u\n", hl_read_u32(c));
}

static void print_clock(const struct hl_recording *recording, struct hl_cursor *c, struct hl_out *out)
{
	static const char *const names[] = { [CLOCK_REALTIME] = "realtime",
					     [CLOCK_MONOTONIC] = "monotonic",
					     [CLOCK_MONOTONIC_RAW] = "monotonic_raw",
					     [CLOCK_BOOTTIME] = "boottime",
					     [CLOCK_TAI] = "tai" };
	const struct hl_clock_reference *clock = &recording->clock;
	const char *name = clock->clock < HL_COUNT_OF(names) ? names[clock->clock] : NULL;
	hl_out_printf(out, "# clockid: %s (%u)\n# reference time: ", name ? name : "unknown", clock->clock);
	print_time_of_day(clock->wall_ns / HL_NS_PER_SECOND, false, out);
	print_seconds(" = ", clock->wall_ns, out);
	print_seconds(" (TOD) = ", clock->clock_ns, out);
	hl_out_char(out, '\n');
}

static void print_capabilities(const char *pmu, struct hl_cursor c, struct hl_out *out)
{
	const char *separator = " ";
	hl_out_str(out, "# ");
	hl_out_text(out, pmu);
	hl_out_str(out, " pmu capabilities:");
	for (uint32_t count = read_count(&c); count && !c.overrun; count--, separator = ", ") {
		print_stored(separator, &c, "=", out);
		print_stored("", &c, "", out);
	}
	hl_out_char(out, '\n');
}

static void print_cpu_capabilities(const struct hl_recording *recording, struct hl_cursor *c,
				   struct hl_out *out)
{
	print_capabilities("cpu", *c, out);
}

/* A PMU's name comes after its list. */
static void print_pmu_capabilities(const struct hl_recording *recording, struct hl_cursor *c,
				   struct hl_out *out)
{
	for (uint32_t count = read_count(c); count && !c->overrun; count--) {
		struct hl_cursor list = *c;
		for (uint64_t strings = 2 * (uint64_t)read_count(c); strings && !c->overrun; strings--)
			hl_read_feature_string(c);
		print_capabilities(hl_read_feature_string(c), list, out);
	}
}

static const struct section {
	enum hl_feature feature;
	void (*print)(const struct hl_recording *recording, struct hl_cursor *c, struct hl_out *out);
	const char *topology_name; /* for one that is shown only on request */
	const char *line;	   /* for one that is only a flag */
} sections[] = {
	{ HL_FEATURE_CPU_TOPOLOGY, print_cpu_topology, "CPU_TOPOLOGY" },
	{ HL_FEATURE_NUMA_TOPOLOGY, print_nodes, "NUMA_TOPOLOGY" },
	{ HL_FEATURE_BRANCH_STACK, .line = "# contains samples with branch stack\n" },
	{ HL_FEATURE_PMU_MAPPINGS, print_pmus },
	{ HL_FEATURE_GROUP_DESC, print_groups },
	{ HL_FEATURE_AUXTRACE, .line = "# contains AUX area data (e.g. instruction trace)\n" },
	{ HL_FEATURE_STAT, .line = "# contains stat data\n" },
	{ HL_FEATURE_CACHE, print_caches, "CACHE" },
	{ HL_FEATURE_SAMPLE_TIME, print_sample_times },
	{ HL_FEATURE_DIR_FORMAT, .line = "# directory data version : 1\n" },
	{ HL_FEATURE_COMPRESSED, print_compression },
	{ HL_FEATURE_CPU_PMU_CAPS, print_cpu_capabilities },
	{ HL_FEATURE_CLOCK_DATA, print_clock },
	{ HL_FEATURE_HYBRID_TOPOLOGY, print_hybrid_cpus, "HYBRID_TOPOLOGY" },
	{ HL_FEATURE_PMU_CAPS, print_pmu_capabilities },
};

void hl_print_header(const struct hl_recording *recording, bool with_topology, struct hl_out *out)
{
	hl_out_str(out, "# ========\n");
	print_file(recording, out);
	print_machine(recording, out);
	hl_vec_foreach (event, &recording->events)
		print_event(*event, out);
	for (const struct section *section = sections; section < sections + HL_COUNT_OF(sections);
	     section++) {
		struct hl_cursor c = hl_feature_cursor(recording, section->feature);
		if (!c.at)
			continue;
		if (section->topology_name && !with_topology)
			hl_out_printf(out, "# %s info available, use -I to display\n",
				      section->topology_name);
		else if (section->line)
			hl_out_str(out, section->line);
		else
			section->print(recording, &c, out);
	}
	hl_out_str(out, "# ========\n#\n");
}
