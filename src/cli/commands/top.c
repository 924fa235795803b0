#include "base/clock.h"
#include "cli/browsing.h"
#include "cli/quantity.h"
#include "cli/recording.h"
#include "cli/top/watch.h"

#define DEFAULT_INTERVAL (2 * HL_NS_PER_SECOND)
/* The browser has something to show this soon, and looks for a change of the terminal's size this often. */
#define QUICK_INTERVAL (250 * HL_NS_PER_MS)

enum { DEFAULT_ENTRIES = 20 };

struct settings {
	struct hl_recording_settings recording;
	struct hl_analysis_settings analysis;
	struct hl_table_settings table;
	uint64_t interval_ns;
	bool zero;
};

#define FIELD(name) offsetof(struct settings, name)

static const struct hl_option options[] = {
	{ 'd', "delay", HL_OPTION_CUSTOM, FIELD(interval_ns), "TIME",
	  "refresh this often, such as 1 or 500ms (default 2)", hl_parse_duration },
	{ 'z', "zero", HL_OPTION_FLAG, FIELD(zero), NULL, "show only the samples since the last refresh" },
	{ 'E', "entries", HL_OPTION_UNSIGNED, FIELD(table.style.max_rows), "N",
	  "print this many rows of text (default 20)" },
	{ 0, "comms", HL_OPTION_STRING, FIELD(analysis.filter.comms), "NAME,...",
	  "only threads with these names" },
	{ 0, "dsos", HL_OPTION_STRING, FIELD(analysis.filter.dsos), "NAME,...",
	  "only samples in these binaries" },
	{ 0, "symbols", HL_OPTION_STRING, FIELD(analysis.filter.symbols), "NAME,...",
	  "only samples in these functions" },
	{ 'k', "vmlinux", HL_OPTION_STRING, FIELD(analysis.vmlinux), "FILE",
	  "take the kernel's names, lines and code from FILE" },
	HL_END_OF_LIST,
};

static int milliseconds_until(uint64_t time)
{
	uint64_t now = hl_clock_ns(CLOCK_MONOTONIC);
	return time > now ? (int)HL_MIN((time - now) / HL_NS_PER_MS + 1, INT32_MAX) : 0;
}

static struct hl_error *print_snapshot(const struct hl_watch *watch, const struct settings *settings,
				       struct hl_out *out)
{
	const struct hl_profile *profile = watch->shown.profile;
	struct hl_trust trust;
	HL_TRY(hl_trust_measure(profile, watch->analysis->names, &trust));
	hl_report_print_trust(&trust, out);
	/* Stacks are taken unasked, but would bury a short table. */
	bool wants_graphs = settings->recording.sampling.stacks.mode != HL_STACKS_DEFAULT;
	hl_vec_foreach (section, &watch->shown.sections.list) {
		bool uses_stacks = hl_section_has_stacks(section, profile) &&
				   (wants_graphs || settings->table.children == HL_CHOICE_YES);
		struct hl_table_options table_options =
			hl_table_settings_apply(&settings->table, uses_stacks);
		table_options.trees &= wants_graphs;
		HL_OWNED(hl_table) *table = NULL;
		HL_TRY(hl_table_create(profile, watch->analysis->names, section, &table_options, &table));
		HL_TRY(hl_report_print_section(profile, section, table, &settings->table.style, out));
	}
	return NULL;
}

static struct hl_error *watch_as_text(struct hl_cli *cli, struct hl_watch *watch,
				      const struct settings *settings,
				      const struct hl_session_options *session)
{
	HL_TRY(hl_watch_start(watch, session, false));
	while (!hl_watch_has_ended(watch)) {
		uint64_t refresh_time = hl_clock_ns(CLOCK_MONOTONIC) + settings->interval_ns;
		while (!hl_watch_has_ended(watch) && milliseconds_until(refresh_time))
			HL_TRY(hl_watch_wait(watch, -1, milliseconds_until(refresh_time), false));
		HL_TRY(hl_watch_refresh(watch, !settings->zero));
		HL_TRY(print_snapshot(watch, settings, &cli->console.out));
		/* The output remembers a failure, and the console judges it when the command returns. */
		HL_OWNED(hl_error) *failure = hl_out_flush(&cli->console.out);
		if (failure)
			return NULL;
	}
	hl_recording_pass_on(cli, hl_watch_close(watch));
	return NULL;
}

/* Until the user quits or the session ends. */
static struct hl_error *browse_live(struct hl_watch *watch, const struct settings *settings,
				    struct hl_browser *browser, struct hl_terminal *terminal)
{
	struct hl_browser_wishes *wishes = hl_browser_wishes(browser);
	uint64_t refresh_time = hl_clock_ns(CLOCK_MONOTONIC) + QUICK_INTERVAL;
	HL_TRY(hl_browser_attend(browser, terminal, false));
	while (!wishes->quit && !hl_watch_has_ended(watch)) {
		int timeout_ms = (int)(QUICK_INTERVAL / HL_NS_PER_MS);
		if (!wishes->pause)
			timeout_ms = HL_MIN(timeout_ms, milliseconds_until(refresh_time));
		HL_TRY(hl_watch_wait(watch, hl_terminal_fd(terminal), timeout_ms, wishes->pause));

		bool is_due =
			wishes->restart || !milliseconds_until(refresh_time) || hl_watch_has_ended(watch);
		if (is_due && !wishes->pause) {
			HL_TRY(hl_watch_refresh(watch, !settings->zero && !wishes->restart));
			HL_TRY(hl_browser_show(browser, watch->shown.profile, &watch->shown.sections));
			uint64_t interval =
				watch->shown.sections.list.count ? settings->interval_ns : QUICK_INTERVAL;
			refresh_time = hl_clock_ns(CLOCK_MONOTONIC) + interval;
			wishes->restart = false;
		}
		HL_TRY(hl_browser_attend(browser, terminal, false));
	}
	return NULL;
}

static struct hl_error *watch_in_browser(struct hl_cli *cli, struct hl_watch *watch,
					 const struct settings *settings,
					 const struct hl_session_options *session)
{
	struct hl_browser_options browsing = hl_browsing_options(watch->analysis, &settings->table);
	browsing.title = session->command[0] ? session->command[0] : "";
	browsing.is_live = true;
	HL_OWNED(hl_browser) *browser = NULL;
	HL_OWNED(hl_terminal) *terminal = NULL;
	HL_TRY(hl_browser_create(&browsing, &browser));
	struct hl_error *error = hl_watch_start(watch, session, true);
	error = error ?: hl_browser_show(browser, watch->shown.profile, &watch->shown.sections);
	error = error ?: hl_terminal_create(&terminal);
	error = error ?: browse_live(watch, settings, browser, terminal);

	bool was_cut_short = error || hl_browser_wishes(browser)->quit;
	if (was_cut_short)
		hl_terminal_destroy(HL_TAKE(terminal));
	struct hl_ending ending = hl_watch_close(watch);
	if (was_cut_short)
		return error;
	hl_recording_pass_on(cli, ending);
	hl_browser_stop_live(browser);
	for (bool waits = false; !ending.signal && !hl_browser_wishes(browser)->quit; waits = true)
		HL_TRY(hl_browser_attend(browser, terminal, waits));
	return NULL;
}

static struct hl_error *run(struct hl_cli *cli, void *untyped, char **command)
{
	struct settings *settings = untyped;
	const struct hl_sort_keys *keys = &settings->table.keys;
	if (hl_sort_keys_need_branches(keys) || hl_sort_keys_have(keys, HL_SORT_PARENT) ||
	    hl_sort_keys_have(keys, HL_SORT_TRACE))
		return hl_error_new(HL_USAGE,
				    "only `report` sorts by parent, by trace or by the ends of branches");
	settings->analysis.wants_lines = hl_table_settings_need_lines(&settings->table);
	settings->recording.sampling.all_cgroups |= hl_sort_keys_have(keys, HL_SORT_CGROUP);
	if (hl_sort_keys_have(keys, HL_SORT_CPU))
		settings->recording.sampling.extra_fields |= PERF_SAMPLE_CPU;

	HL_AUTO_SELECTION struct hl_selection selection = { 0 };
	struct hl_session_options session;
	HL_OWNED(hl_analysis) *analysis = NULL;
	HL_TRY(hl_recording_session_options(cli, &settings->recording, command, &selection, &session));
	HL_TRY(hl_analysis_create(cli, &settings->analysis, &analysis));

	bool browses = !settings->table.stdio && hl_terminal_is_usable();
	HL_CLEANUP(hl_watch_deinit)
	struct hl_watch watch = {
		.analysis = analysis,
		.dimensions = hl_sort_keys_dimensions(keys) | HL_BROWSER_DIMENSIONS,
		.grouping = browses ? HL_GROUP_WALL_CLOCK : HL_GROUP_AS_RECORDED,
	};
	return (browses ? watch_in_browser : watch_as_text)(cli, &watch, settings, &session);
}

const struct hl_command hl_command_top = {
	.name = "top",
	.summary = "Watch where the time goes, live",
	.usage = "[OPTIONS]\n[OPTIONS] -p PID\n[OPTIONS] [--] COMMAND [ARGUMENT...]",
	.description = "Samples the whole machine, running processes or a command, and shows them in the "
		       "browser of `report`. At each refresh an eighth of the older samples is forgotten. In "
		       "the browser f pauses, and a command's input and output are /dev/null. Off a terminal "
		       "it prints a table at each refresh.",
	.examples = "hotline top\nWatch the whole machine.\n"
		    "hotline top -p 1234 -d 1\nWatch one process, refreshing every second.\n"
		    "hotline top --stdio -n -- make\nPrint the hottest functions of a build while it runs.\n",
	.groups =
		(const struct hl_option_group[]){
			{ "What to show", options, 0 },
			{ "The table", hl_table_options, FIELD(table) },
			HL_RECORDING_GROUPS(struct settings, recording),
			{ "Stacks", hl_stack_options, FIELD(analysis) },
			HL_END_OF_LIST,
		},
	.lacking = "asm-raw branch-any branch-filter count-filter disassembler-style dump-symtab fields "
		   "force group group-sort-idx hide_kernel_symbols hide_user_symbols hierarchy "
		   "ignore-callees ignore-vmlinux kallsyms namespaces num-thread-synthesize objdump "
		   "overwrite percentage prefix prefix-strip proc-map-timeout raw-trace realtime source "
		   "switch-off switch-on sym-annotate verbose",
	.runs_a_command = true,
	.settings_size = sizeof(struct settings),
	.defaults =
		&(const struct settings){ .table.style = { .max_rows = DEFAULT_ENTRIES,
							   .graph.min_percent = HL_DEFAULT_GRAPH_PERCENT },
					  .interval_ns = DEFAULT_INTERVAL },
	.run = run,
};
