#include "cli/recording.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/guards/signals.h"
#include "cli/quantity.h"

#define TARGET(field) offsetof(struct hl_target_spec, field)
#define SETTING(field) offsetof(struct hl_recording_settings, field)

#define MAX_RING_SIZE (UINT64_C(1) << 30)

const struct hl_option hl_target_options[] = {
	{ 'p', "pid", HL_OPTION_STRING, TARGET(pids), "PID,...",
	  "running processes, with all their threads" },
	{ 't', "tid", HL_OPTION_STRING, TARGET(tids), "TID,...", "running threads" },
	{ 'u', "uid", HL_OPTION_STRING, TARGET(user), "USER", "all of a user's processes" },
	{ 'a', "all-cpus", HL_OPTION_FLAG, TARGET(all_cpus), NULL, "everything, on all CPUs" },
	{ 'C', "cpu", HL_OPTION_STRING, TARGET(cpus), "LIST", "everything on some CPUs, such as 0-3,8" },
	{ 'G', "cgroup", HL_OPTION_STRING, TARGET(cgroups), "NAME,...", "everything in these cgroups" },
	HL_END_OF_LIST,
};

static struct hl_error *add_word(struct hl_event_words *words, struct hl_event_word word)
{
	if (words->count == HL_MAX_EVENT_WORDS)
		return hl_error_new(HL_USAGE,
				    "the limit is %d of -e and --filter; one -e can list many events",
				    HL_MAX_EVENT_WORDS);
	words->items[words->count++] = word;
	return NULL;
}

struct hl_error *hl_parse_event_word(void *field, const char *value)
{
	return add_word(field, (struct hl_event_word){ value, false });
}

struct hl_error *hl_parse_filter_word(void *field, const char *value)
{
	return add_word(field, (struct hl_event_word){ value, true });
}

struct hl_error *hl_select_events(const struct hl_event_words *words, struct hl_selection *selection)
{
	for (size_t i = 0; i < words->count; i++) {
		const struct hl_event_word *word = &words->items[i];
		HL_TRY(word->is_filter ? hl_selection_filter(selection, word->text)
				       : hl_selection_add(selection, word->text));
	}
	return NULL;
}

static struct hl_error *parse_positive(void *field, const char *value)
{
	uint64_t *number = field;
	if (!hl_parse_unsigned(value, 0, number) || !*number || *number > INT64_MAX)
		return hl_error_new(HL_USAGE, "'%s' is not a whole number above 0", value);
	return NULL;
}

static struct hl_error *parse_frequency(void *field, const char *value)
{
	*(uint64_t *)field = HL_FREQUENCY_MAX;
	return hl_equal(value, "max") ? NULL : parse_positive(field, value);
}

static struct hl_error *parse_call_graph(void *field, const char *value)
{
	return hl_stack_request_parse(value, field);
}

static struct hl_error *turn_stacks_on(void *field, const char *value)
{
	struct hl_stack_request *stacks = field;
	if (stacks->mode == HL_STACKS_DEFAULT)
		stacks->mode = HL_STACKS_UNWOUND;
	return NULL;
}

/* A number of pages, or a size with a unit. */
static struct hl_error *parse_ring_size(void *field, const char *value)
{
	uint64_t *size = field;
	if (hl_parse_unsigned(value, 10, size))
		*size = HL_MIN(*size, MAX_RING_SIZE) * (uint64_t)getpagesize();
	else
		HL_TRY(hl_parse_size(field, value));
	if (!*size || *size > MAX_RING_SIZE)
		return hl_error_new(HL_USAGE, "a buffer has from one page to 1 GiB, not '%s'", value);
	return NULL;
}

static struct hl_error *parse_delay(void *field, const char *value)
{
	uint64_t *delay_ms = field;
	if (!hl_parse_unsigned(value, 10, delay_ms) || *delay_ms > UINT32_MAX)
		return hl_error_new(
			HL_USAGE,
			"'%s' is not a number of milliseconds; perf's -1 and ranges are not supported",
			value);
	return NULL;
}

HL_DEFINE_CHOICES(stack_modes, "dwarf", "fp", "lbr", "none")

const struct hl_option hl_sampling_options[] = {
	{ 'e', "event", HL_OPTION_CUSTOM, SETTING(events), "EVENT,...",
	  "what to sample (default: cycles, or cpu-clock)", hl_parse_event_word },
	{ 0, "filter", HL_OPTION_CUSTOM, SETTING(events), "FILTER",
	  "a condition on the fields of the last -e's tracepoints", hl_parse_filter_word },
	{ 'F', "freq", HL_OPTION_CUSTOM, SETTING(sampling.frequency), "HZ|max",
	  "samples per second (default: 999)", parse_frequency },
	{ 'c', "count", HL_OPTION_CUSTOM, SETTING(sampling.period), "N", "one sample for every N events",
	  parse_positive },
	{ 'g', NULL, HL_OPTION_CUSTOM, SETTING(sampling.stacks), NULL, "record stacks, as is the default",
	  turn_stacks_on },
	{ 0, "call-graph", HL_OPTION_CUSTOM, SETTING(sampling.stacks), "MODE",
	  "dwarf[,SIZE] (default), fp[,DEPTH][,defer], lbr or none", parse_call_graph, stack_modes },
	{ 0, "off-cpu", HL_OPTION_FLAG, SETTING(sampling.off_cpu), NULL,
	  "also record the time that threads spend blocked" },
	{ 0, "all-user", HL_OPTION_FLAG, SETTING(sampling.user_only), NULL, "sample only in user mode" },
	{ 0, "all-kernel", HL_OPTION_FLAG, SETTING(sampling.kernel_only), NULL, "sample only in the kernel" },
	{ 0, "all-cgroups", HL_OPTION_FLAG, SETTING(sampling.all_cgroups), NULL,
	  "note each sample's cgroup" },
	{ 'i', "no-inherit", HL_OPTION_FLAG, SETTING(sampling.no_inherit), NULL,
	  "leave out new threads and children" },
	{ 'm', "mmap-pages", HL_OPTION_CUSTOM, SETTING(sampling.ring_size), "PAGES|SIZE",
	  "the buffer for each CPU (default: 2M to 16M)", parse_ring_size },
	{ 'D', "delay", HL_OPTION_CUSTOM, SETTING(delay_ms), "MS", "wait this long before sampling",
	  parse_delay },
	{ 0, "duration", HL_OPTION_CUSTOM, SETTING(duration_ns), "TIME",
	  "stop after this long, such as 10, 500ms or 2m", hl_parse_duration },
	HL_END_OF_LIST,
};

struct hl_error *hl_recording_session_options(struct hl_cli *cli,
					      const struct hl_recording_settings *settings, char **command,
					      struct hl_selection *selection, struct hl_session_options *out)
{
	const struct hl_sampling *sampling = &settings->sampling;
	if (sampling->frequency && sampling->period)
		return hl_error_new(HL_USAGE, "give a frequency (-F) or a period (-c), not both");
	if (sampling->user_only && sampling->kernel_only)
		return hl_error_new(HL_USAGE, "give --all-user or --all-kernel, not both");
	HL_TRY(hl_select_events(&settings->events, selection));
	hl_tolerate_lost_pages();
	*out = (struct hl_session_options){
		.selection = selection,
		.sampling = *sampling,
		.target = settings->target,
		.command = command,
		.delay_ns = settings->delay_ms * HL_NS_PER_MS,
		.duration_ns = settings->duration_ns,
		.store = cli->store,
		.notifier = &cli->console.notifier,
	};
	return NULL;
}

void hl_recording_pass_on(struct hl_cli *cli, struct hl_ending ending)
{
	cli->exit_status = ending.exit_status;
	cli->die_by_signal = ending.signal;
	/* If the command crashed, our own core must not take the place of its. */
	if (cli->die_by_signal)
		setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
}

struct hl_error *hl_recording_run(struct hl_cli *cli, const struct hl_recorder_options *options)
{
	struct hl_recorder_result result;
	HL_TRY(hl_recorder_run(options, &result));
	if (result.lost_samples)
		hl_warn(&cli->console.notifier,
			"%" PRIu64 " samples were lost (%.1f%%); try larger buffers (-m), a lower rate, or "
			"--call-graph fp",
			result.lost_samples,
			100.0 * (double)result.lost_samples / (double)(result.lost_samples + result.samples));
	if (result.throttles)
		hl_warn(&cli->console.notifier,
			"the kernel held the sampling back %" PRIu64 " times; try a lower rate",
			result.throttles);
	hl_recording_pass_on(cli, result.ending);
	return NULL;
}
