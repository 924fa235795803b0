#include <inttypes.h>
#include <strings.h>

#include "base/text.h"
#include "cli/quantity.h"
#include "cli/recording.h"
#include "view/text/attr_text.h"

enum { MAX_COMPRESSION_LEVEL = 22 };

struct settings {
	struct hl_recording_settings recording;
	struct hl_recorder_options recorder;
	bool data_addresses, cpus, weights, raw_data, physical_addresses;
	bool no_store, quiet, verbose, dry_run;
};

static struct hl_error *parse_compression(void *field, const char *value)
{
	uint64_t level = 1;
	if (value && (!hl_parse_unsigned(value, 10, &level) || level > MAX_COMPRESSION_LEVEL))
		return hl_error_new(HL_USAGE, "'%s' is not a level from 0 to %d", value,
				    MAX_COMPRESSION_LEVEL);
	*(int *)field = (int)level;
	return NULL;
}

/* "signal", a size, a time, or several of them. */
static struct hl_error *parse_switch_rule(void *field, const char *value)
{
	struct hl_switch_rule *rule = field;
	HL_AUTO_FREE char *words = strdup(value ? value : "signal");
	HL_TRY_ALLOC(words);
	for (char *rest = words; rest;) {
		const char *word = strsep(&rest, ",");
		if (hl_equal(word, "signal"))
			rule->on_signal = true;
		else if (strpbrk(word, "BKkMG"))
			HL_TRY(hl_parse_size(&rule->size, word));
		else if (strpbrk(word, "smhd"))
			HL_TRY(hl_parse_duration(&rule->interval_ns, word));
		else
			return hl_error_new(HL_USAGE,
					    "'%s' is not `signal`, a size such as 100M or a time such as 30s",
					    word);
	}
	return NULL;
}

static struct hl_error *parse_clock(void *field, const char *value)
{
	static const struct {
		const char *name;
		clockid_t clock;
	} clocks[] = {
		{ "monotonic", CLOCK_MONOTONIC },
		{ "mono", CLOCK_MONOTONIC },
		{ "1", CLOCK_MONOTONIC },
		{ "monotonic_raw", CLOCK_MONOTONIC_RAW },
		{ "raw", CLOCK_MONOTONIC_RAW },
		{ "4", CLOCK_MONOTONIC_RAW },
		{ "realtime", CLOCK_REALTIME },
		{ "real", CLOCK_REALTIME },
		{ "0", CLOCK_REALTIME },
		{ "boottime", CLOCK_BOOTTIME },
		{ "boot", CLOCK_BOOTTIME },
		{ "7", CLOCK_BOOTTIME },
		{ "tai", CLOCK_TAI },
		{ "11", CLOCK_TAI },
	};
	struct hl_sampling *sampling = field;
	const char *name = strncasecmp(value, "CLOCK_", strlen("CLOCK_")) ? value : value + strlen("CLOCK_");
	for (size_t i = 0; i < HL_COUNT_OF(clocks); i++) {
		if (strcasecmp(name, clocks[i].name) == 0) {
			sampling->has_clock = true;
			sampling->clock = clocks[i].clock;
			return NULL;
		}
	}
	return hl_error_new(HL_USAGE,
			    "'%s' is not one of monotonic, monotonic_raw, realtime, boottime and tai", value);
}

static struct hl_error *parse_branches(void *field, const char *value)
{
	return hl_parse_branch_filter(value ? value : "any", field);
}

#define FIELD(field) offsetof(struct settings, field)
#define SAMPLING(field) FIELD(recording.sampling.field)

HL_DEFINE_CHOICES(clock_names, "monotonic", "monotonic_raw", "realtime", "boottime", "tai")

static const struct hl_option content_options[] = {
	{ 0, "raw-stacks", HL_OPTION_FLAG, SAMPLING(raw_stacks), NULL,
	  "keep registers and stack bytes, as perf does" },
	{ 0, "buildid-offset", HL_OPTION_FLAG, SAMPLING(build_id_offset), NULL,
	  "write addresses as build ID + file offset" },
	{ 'b', "branch-any", HL_OPTION_CUSTOM, SAMPLING(branch_filter), NULL,
	  "the last branches taken, and no stacks unless -g", parse_branches },
	{ 'j', "branch-filter", HL_OPTION_CUSTOM, SAMPLING(branch_filter), "KIND,...",
	  "only some branches, such as any_call,u", parse_branches, hl_branch_filter_name },
	{ 'd', "data", HL_OPTION_FLAG, FIELD(data_addresses), NULL, "data addresses" },
	{ 0, "phys-data", HL_OPTION_FLAG, FIELD(physical_addresses), NULL, "physical data addresses" },
	{ 'W', "weight", HL_OPTION_FLAG, FIELD(weights), NULL, "the cost that some events give each sample" },
	{ 'R', "raw-samples", HL_OPTION_FLAG, FIELD(raw_data), NULL, "each event's raw data" },
	{ 0, "sample-cpu", HL_OPTION_FLAG, FIELD(cpus), NULL, "the CPU of each sample" },
	{ 0, "switch-events", HL_OPTION_FLAG, SAMPLING(switch_events), NULL,
	  "a record for each context switch" },
	{ 'k', "clockid", HL_OPTION_CUSTOM, FIELD(recording.sampling), "CLOCK",
	  "the clock for time stamps (default: monotonic)", parse_clock, clock_names },
	{ 'T', "timestamp", HL_OPTION_IGNORED },
	{ 'P', "period", HL_OPTION_IGNORED },
	{ 0, "sample-identifier", HL_OPTION_IGNORED },
	{ 0, "buildid-mmap", HL_OPTION_IGNORED },
	{ 0, "no-bpf-event", HL_OPTION_IGNORED },
	{ 0, "timestamp-boundary", HL_OPTION_IGNORED },
	{ 0, "proc-map-timeout", HL_OPTION_IGNORED, 0, "MS" },
	HL_END_OF_LIST,
};

static const struct hl_option output_options[] = {
	{ 'o', "output", HL_OPTION_STRING, FIELD(recorder.path), "FILE",
	  "where to write (default: perf.data); - for standard output" },
	{ 'z', "compression-level", HL_OPTION_CUSTOM, FIELD(recorder.compression), "[=N]",
	  "compress with zstd, at a level from 1 to 22", parse_compression },
	{ 'N', "no-buildid-cache", HL_OPTION_FLAG, FIELD(no_store), NULL, "copy no binaries to the store" },
	{ 'B', "no-buildid", HL_OPTION_FLAG, FIELD(no_store) },
	{ 0, "kcore", HL_OPTION_FLAG, FIELD(recorder.with_kcore), NULL,
	  "write a folder that also holds the kernel's code" },
	{ 0, "max-size", HL_OPTION_CUSTOM, FIELD(recorder.max_size), "SIZE",
	  "stop recording at this size, such as 100M", hl_parse_size },
	{ 0, "switch-output", HL_OPTION_CUSTOM, FIELD(recorder.switch_rule), "[=WHEN]",
	  "go on in a new file at SIGUSR2, or at a size (100M) or a time (30s)", parse_switch_rule },
	{ 0, "switch-max-files", HL_OPTION_UNSIGNED, FIELD(recorder.max_files), "N",
	  "keep only the last N of those files" },
	{ 0, "timestamp-filename", HL_OPTION_FLAG, FIELD(recorder.names_by_time), NULL,
	  "add the time to the file's name" },
	{ 'q', "quiet", HL_OPTION_FLAG, FIELD(quiet), NULL, "print only errors" },
	{ 'v', "verbose", HL_OPTION_FLAG, FIELD(verbose), NULL, "print the attributes of the events" },
	{ 0, "dry-run", HL_OPTION_FLAG, FIELD(dry_run), NULL, "check the options, and record nothing" },
	{ 'f', "force", HL_OPTION_IGNORED },
	HL_END_OF_LIST,
};

static uint64_t extra_fields(const struct settings *settings)
{
	return (settings->data_addresses ? PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC : 0) |
	       (settings->physical_addresses ? PERF_SAMPLE_PHYS_ADDR : 0) |
	       (settings->weights ? PERF_SAMPLE_WEIGHT : 0) | (settings->raw_data ? PERF_SAMPLE_RAW : 0) |
	       (settings->cpus ? PERF_SAMPLE_CPU : 0);
}

static void announce_file(void *context, const char *path, uint64_t size, uint64_t samples)
{
	hl_console_notice(context, "wrote %" PRIu64 " sample%s to %s (%.3f MB)", samples,
			  samples == 1 ? "" : "s", hl_equal(path, "-") ? "standard output" : path,
			  (double)size / 1e6);
}

/* For -v: the real kernel, showing each distinct attribute that it is given, accepted or not. */
struct verbose_kernel {
	struct hl_kernel kernel;
	struct hl_console *console;
	struct hl_interner *shown;
};

static int show_and_open(const struct hl_kernel *kernel, const struct perf_event_attr *attr,
			 const struct hl_event_place *place)
{
	const struct verbose_kernel *verbose = (const struct verbose_kernel *)kernel;
	int result = hl_linux.open(&hl_linux, attr, place);
	bool is_only_a_trial = place->task == 0;
	uint32_t known = hl_interner_count(verbose->shown);
	if (is_only_a_trial || hl_intern(verbose->shown, attr, sizeof *attr) != known)
		return result;
	HL_AUTO_OUT struct hl_out text = { 0 };
	hl_print_attr(&(struct hl_event){ .attr = *attr }, ": ", &text);
	if (hl_out_string(&text))
		hl_console_notice(verbose->console, "%s %s", result < 0 ? "refused" : "opened", text.data);
	return result;
}

static struct hl_error *run(struct hl_cli *cli, void *untyped, char **operands)
{
	struct settings *settings = untyped;
	struct hl_recorder_options *recorder = &settings->recorder;
	cli->console.quiet = settings->quiet;
	if (!*operands && !hl_target_spec_names_any(&settings->recording.target))
		return hl_error_new(
			HL_USAGE,
			"record: name a command or a process to sample, or give -a for the whole machine");

	HL_AUTO_SELECTION struct hl_selection selection = { 0 };
	settings->recording.sampling.extra_fields = extra_fields(settings);
	HL_TRY(hl_recording_session_options(cli, &settings->recording, operands, &selection,
					    &recorder->session));
	recorder->session.keeps_files = !settings->no_store;
	recorder->session.command_output_to_stderr = hl_equal(recorder->path, "-");
	recorder->argv = cli->argv;
	recorder->wrote_file = announce_file;
	recorder->context = &cli->console;

	HL_CLEANUP(hl_interner_deinit) struct hl_interner shown = { 0 };
	struct verbose_kernel verbose = { { show_and_open, hl_linux.control }, &cli->console, &shown };
	recorder->session.kernel = settings->verbose ? &verbose.kernel : NULL;
	return settings->dry_run ? NULL : hl_recording_run(cli, recorder);
}

const struct hl_command hl_command_record = {
	.name = "record",
	.summary = "Sample a command or running processes into perf.data",
	.usage = "[options] [--] COMMAND [ARGUMENT...]\n[options] -p PID [--duration TIME]",
	.description =
		"Samples a command, its threads and its children, and writes perf.data. An existing one "
		"becomes perf.data.old. Stacks are unwound while recording, and need no frame pointers. The "
		"binaries that have samples are kept in ~/.debug, so the recording outlives a rebuild.\n\n"
		"With another target, a command only bounds the run. Ctrl-C ends it too.",
	.examples = "hotline record ./server --port 8080\nSample a command until it ends.\n"
		    "hotline record -p 1234 --duration 10\nSample a running process for ten seconds.\n"
		    "hotline record --off-cpu make -j8\nSee where the time goes, both running and waiting.\n"
		    "hotline record -e sched:sched_switch -a sleep 5\nRecord a tracepoint on all CPUs for "
		    "five seconds.\n"
		    "hotline record -p 1234 --switch-output=10m --switch-max-files=6\nKeep the last hour, in "
		    "six files.\n",
	.groups = (const struct hl_option_group[]){ HL_RECORDING_GROUPS(struct settings, recording),
						    { "What else to keep", content_options },
						    { "Output", output_options },
						    HL_END_OF_LIST },
	.lacking = "affinity aio aux-sample buildid-all clang-opt clang-path code-page-size control "
		   "data-page-size debuginfod exclude-perf group intr-regs kernel-callchains latency "
		   "mmap-flush namespaces no-buffering no-samples num-thread-synthesize overwrite per-thread "
		   "realtime running-time snapshot stat strict-freq switch-output-event synth "
		   "tail-synthesize threads transaction user-callchains user-regs vmlinux",
	.runs_a_command = true,
	.settings_size = sizeof(struct settings),
	.defaults = &(const struct settings){ .recorder.path = "perf.data" },
	.run = run,
};
