#include <errno.h>
#include <fcntl.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/quantity.h"
#include "cli/recording.h"
#include "record/counting/defaults.h"
#include "record/counting/run.h"
#include "view/text/counts.h"

struct settings {
	struct hl_event_words events;
	struct hl_counting_options counting;
	struct hl_counts_style style;
	uint64_t detail, repeats, interval_ms, timeout_ms;
	const char *output;
	bool no_events, append, no_scale, no_big_numbers;
};

static struct hl_error *count_use(void *field, const char *value)
{
	++*(uint64_t *)field;
	return NULL;
}

#define FIELD(name) offsetof(struct settings, name)

static const struct hl_option counting_options[] = {
	{ 'e', "event", HL_OPTION_CUSTOM, FIELD(events), "EVENT,...", "what to count (see `hotline list`)",
	  hl_parse_event_word },
	{ 0, "filter", HL_OPTION_CUSTOM, FIELD(events), "FILTER",
	  "a condition on the fields of the last -e's tracepoints", hl_parse_filter_word },
	{ 'd', "detailed", HL_OPTION_CUSTOM, FIELD(detail), NULL,
	  "add the data caches; twice, the code cache and TLBs; three times, prefetches", count_use },
	{ 'n', "null", HL_OPTION_FLAG, FIELD(no_events), NULL, "count nothing, and only take the time" },
	{ 0, "all-user", HL_OPTION_FLAG, FIELD(counting.counters.user_only), NULL,
	  "count only in user mode" },
	{ 0, "all-kernel", HL_OPTION_FLAG, FIELD(counting.counters.kernel_only), NULL,
	  "count only in the kernel" },
	{ 'i', "no-inherit", HL_OPTION_FLAG, FIELD(counting.counters.no_inherit), NULL,
	  "leave out new threads and children" },
	{ 'r', "repeat", HL_OPTION_UNSIGNED, FIELD(repeats), "N",
	  "run the command N times (0: until interrupted), and show the mean and its spread" },
	{ 0, "duration", HL_OPTION_CUSTOM, FIELD(counting.duration_ns), "TIME",
	  "stop after this long, as in 10s", hl_parse_duration },
	{ 0, "timeout", HL_OPTION_UNSIGNED, FIELD(timeout_ms), "MS", "the same, in milliseconds" },
	HL_END_OF_LIST,
};

static const struct hl_option output_options[] = {
	{ 'I', "interval-print", HL_OPTION_UNSIGNED, FIELD(interval_ms), "MS",
	  "print the counts of each interval" },
	{ 0, "interval-count", HL_OPTION_UNSIGNED, FIELD(counting.interval_limit), "N",
	  "stop after N intervals" },
	{ 'x', "field-separator", HL_OPTION_STRING, FIELD(style.separator), "TEXT",
	  "print values with this between them" },
	{ 'j', "json-output", HL_OPTION_FLAG, FIELD(style.json), NULL,
	  "print a line of JSON for each event" },
	{ 'o', "output", HL_OPTION_STRING, FIELD(output), "FILE", "write here, and not to standard error" },
	{ 0, "append", HL_OPTION_FLAG, FIELD(append), NULL, "add to that file" },
	{ 0, "no-scale", HL_OPTION_FLAG, FIELD(no_scale), NULL,
	  "do not extrapolate events that had to share a counter" },
	{ 0, "no-big-num", HL_OPTION_FLAG, FIELD(no_big_numbers), NULL,
	  "do not group digits as the locale does" },
	{ 'B', NULL, HL_OPTION_IGNORED },
	{ 0, "no-merge", HL_OPTION_IGNORED },
	HL_END_OF_LIST,
};

static struct hl_error *check_and_complete(struct settings *settings, char **command)
{
	struct hl_counting_options *counting = &settings->counting;
	if (settings->repeats != 1 && (!*command || settings->interval_ms))
		return hl_error_new(HL_USAGE, "-r needs a command, and cannot go with -I");
	if (counting->interval_limit && !settings->interval_ms)
		return hl_error_new(HL_USAGE, "--interval-count needs -I");
	if (settings->style.json && settings->style.separator)
		return hl_error_new(HL_USAGE, "give -x or -j, not both");
	if (counting->counters.user_only && counting->counters.kernel_only)
		return hl_error_new(HL_USAGE, "give --all-user or --all-kernel, not both");
	if (settings->interval_ms > UINT32_MAX || settings->timeout_ms > UINT32_MAX)
		return hl_error_new(HL_USAGE, "the limit for -I and --timeout is %u ms", UINT32_MAX);
	if (settings->style.separator && hl_equal(settings->style.separator, "\\t"))
		settings->style.separator = "\t";
	counting->command = command;
	counting->interval_ns = settings->interval_ms * HL_NS_PER_MS;
	if (settings->timeout_ms)
		counting->duration_ns = settings->timeout_ms * HL_NS_PER_MS;
	return NULL;
}

static bool watches_cpus(const struct hl_counting_options *counting)
{
	const struct hl_target_spec *target = &counting->target;
	return !target->pids && !target->tids && !target->user &&
	       (hl_target_spec_names_any(target) || !*counting->command);
}

static struct hl_error *choose_events(const struct settings *settings, struct hl_selection *selection)
{
	if (settings->no_events)
		return NULL;
	HL_TRY(hl_select_events(&settings->events, selection));
	if (!selection->events.count)
		HL_TRY(hl_select_usual_counts(selection, watches_cpus(&settings->counting)));
	return hl_select_cache_counts(selection, settings->detail);
}

static void describe_subject(const struct hl_counting_options *counting, struct hl_out *out)
{
	const struct hl_target_spec *target = &counting->target;
	const char *const named[][2] = {
		{ "process id '", target->pids }, { "thread id '", target->tids },
		{ "user '", target->user },	  { "cgroup '", target->cgroups },
		{ "'CPU(s) ", target->cpus },	  { "'", watches_cpus(counting) ? "system wide" : NULL },
	};
	for (size_t i = 0; i < HL_COUNT_OF(named); i++) {
		if (named[i][1]) {
			hl_out_printf(out, "%s%s'", named[i][0], named[i][1]);
			return;
		}
	}
	for (char *const *word = counting->command; *word; word++)
		hl_out_printf(out, "%c%s", word == counting->command ? '\'' : ' ', *word);
	hl_out_char(out, '\'');
}

struct printer {
	const struct settings *settings;
	struct hl_out out;
	bool owns_fd;
	struct hl_summary summary;
	bool has_printed;
};

static void printer_deinit(struct printer *printer)
{
	if (printer->owns_fd)
		hl_close_fd(&printer->out.fd);
	if (printer->settings->style.number_locale)
		freelocale(printer->settings->style.number_locale);
	hl_out_deinit(&printer->out);
	hl_summary_deinit(&printer->summary);
}

/* Otherwise the counts wait in memory, and then take the file's place in one step. Intervals are followed
 * while they come. */
static bool writes_in_place(const struct settings *settings)
{
	struct stat status;
	if (settings->append || settings->interval_ms || lstat(settings->output, &status) < 0 ||
	    !S_ISREG(status.st_mode) || !status.st_size || access(settings->output, W_OK) < 0)
		return true;
	HL_OWNED(hl_new_file) *trial = NULL;
	HL_OWNED(hl_error) *error = hl_new_file_create(settings->output, DEFFILEMODE, &trial);
	return error && error->os_error == EACCES;
}

static struct hl_error *open_output(struct printer *printer)
{
	const struct settings *settings = printer->settings;
	struct hl_out *out = &printer->out;
	*out = (struct hl_out){ 0 };
	printer->owns_fd = writes_in_place(settings);
	if (printer->owns_fd) {
		int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (settings->append ? O_APPEND : O_TRUNC);
		*out = hl_out_to_fd(open(settings->output, flags, DEFFILEMODE), settings->output);
		if (out->fd < 0)
			return hl_error_os(errno, "opening %s", settings->output);
	}
	char date[sizeof "Thu Jan  1 00:00:00 1970\n"];
	if (!settings->style.json && ctime_r(&(time_t){ time(NULL) }, date))
		hl_out_printf(out, "# started on %s\n", date);
	return NULL;
}

static struct hl_error *close_output(struct printer *printer)
{
	const char *path = printer->settings->output;
	if (printer->owns_fd)
		return hl_close_written(&printer->out.fd, path);
	HL_OWNED(hl_new_file) *file = NULL;
	HL_TRY(hl_new_file_create(path, DEFFILEMODE, &file));
	hl_out_bytes(&file->out, printer->out.data, printer->out.size);
	return hl_new_file_commit(file);
}

static struct hl_error *take_counts(void *context, const struct hl_counts *counts, uint64_t time_ns)
{
	struct printer *printer = context;
	const struct settings *settings = printer->settings;
	if (!settings->interval_ms)
		return hl_summary_add(&printer->summary, counts, !settings->no_scale);
	HL_CLEANUP(hl_summary_deinit) struct hl_summary interval = { 0 };
	HL_TRY(hl_summary_add(&interval, counts, !settings->no_scale));
	HL_TRY(hl_print_interval_counts(&interval, time_ns, !printer->has_printed, &settings->style,
					&printer->out));
	printer->has_printed = true;
	return hl_out_flush(&printer->out);
}

static struct hl_error *print_summary(struct printer *printer)
{
	HL_AUTO_OUT struct hl_out subject = { 0 };
	describe_subject(&printer->settings->counting, &subject);
	HL_TRY_ALLOC(hl_out_string(&subject));
	HL_TRY(hl_print_counts(&printer->summary, subject.data, &printer->settings->style, &printer->out));
	return hl_out_flush(&printer->out);
}

static struct hl_error *run(struct hl_cli *cli, void *untyped, char **operands)
{
	struct settings *settings = untyped;
	HL_AUTO_SELECTION struct hl_selection selection = { .accepts_tool_events = true };
	HL_TRY(check_and_complete(settings, operands));
	HL_TRY(choose_events(settings, &selection));

	HL_CLEANUP(printer_deinit)
	struct printer printer = { settings, hl_out_to_fd(STDERR_FILENO, "standard error") };
	if (settings->output)
		HL_TRY(open_output(&printer));
	if (!settings->no_big_numbers)
		settings->style.number_locale = newlocale(LC_NUMERIC_MASK, "", (locale_t)0);
	struct hl_counting_options counting = settings->counting;
	counting.counters.kernel = &hl_linux;
	counting.counters.selection = &selection;
	counting.report = take_counts;
	counting.context = &printer;

	struct hl_ending ending = { 0 };
	bool was_interrupted = false;
	for (uint64_t runs = 0; !was_interrupted && (!settings->repeats || runs < settings->repeats); runs++)
		HL_TRY(hl_counting_run(&counting, &ending, &was_interrupted));
	hl_recording_pass_on(cli, ending);
	if (!settings->interval_ms)
		HL_TRY(print_summary(&printer));
	return settings->output ? close_output(&printer) : NULL;
}

const struct hl_command hl_command_stat = {
	.name = "stat",
	.summary = "Count events while a program runs",
	.usage = "[OPTIONS] [--] COMMAND\n[OPTIONS] -p PID|-a [--] [COMMAND]",
	.description = "Counts CPU time, switches, faults, cycles, instructions and branches, or the events "
		       "of -e, and prints them with their ratios to standard error. With a target, a command "
		       "only sets how long to count. The exit status is the command's.",
	.examples = "hotline stat make\nThe default counters.\n"
		    "hotline stat -r 10 -e cycles,instructions ./program\nThe mean of ten runs, and how far "
		    "it can be trusted.\n"
		    "hotline stat -I 1000 -x, -p 4242\nComma-separated counts of a running process, every "
		    "second.\n",
	.groups =
		(const struct hl_option_group[]){
			{ "What to watch", hl_target_options, FIELD(counting.target) },
			{ "What to count", counting_options },
			{ "Output", output_options },
			HL_END_OF_LIST,
		},
	.lacking = "control cputype delay for-each-cgroup group hybrid-merge interval-clear iostat log-fd "
		   "metric-no-group metric-no-merge metric-only metrics no-aggr no-csv-summary per-core "
		   "per-die per-node per-socket per-thread percore-show-thread post pre quiet smi-cost "
		   "summary sync table td-level topdown transaction verbose",
	.takes_operands = true,
	.runs_a_command = true,
	.settings_size = sizeof(struct settings),
	.defaults = &(const struct settings){ .repeats = 1 },
	.run = run,
};
