#include <errno.h>
#include <fnmatch.h>

#include "base/text.h"
#include "cli/command.h"
#include "record/events/generic.h"
#include "record/events/selection.h"
#include "record/kernel.h"

enum { NAME_WIDTH = 50 };

struct settings {
	bool no_descriptions, names_only;
};

static const struct hl_option options[] = {
	{ 0, "no-desc", HL_OPTION_FLAG, offsetof(struct settings, no_descriptions), NULL,
	  "leave out the descriptions" },
	{ 0, "raw-dump", HL_OPTION_FLAG, offsetof(struct settings, names_only), NULL,
	  "print only the names, for scripts" },
	{ 'd', NULL, HL_OPTION_IGNORED },
	{ 'v', "long-desc", HL_OPTION_IGNORED },
	HL_END_OF_LIST,
};

static const struct kind {
	enum hl_event_kind kind;
	const char *word, *long_word, *label;
} kinds[] = {
	{ HL_EVENT_HARDWARE, "hw", "hardware", "Hardware event" },
	{ HL_EVENT_SOFTWARE, "sw", "software", "Software event" },
	{ HL_EVENT_CACHE, "cache", "hwcache", "Hardware cache event" },
	{ HL_EVENT_PMU, "pmu", "pmu", "Kernel PMU event" },
	{ HL_EVENT_PFM, "pfm", "pmu", "libpfm4 event" },
	{ HL_EVENT_TRACEPOINT, "tracepoint", "tracepoint", "Tracepoint event" },
};

struct listing {
	const struct settings *settings;
	struct hl_out *out;
	const char *pattern; /* or NULL */
	const char *label;
	size_t count;
};

/* A pattern with no wildcard matches any part of a name. */
static bool matches(const char *pattern, const char *name)
{
	if (!name)
		return false;
	return strpbrk(pattern, "*?[") ? fnmatch(pattern, name, FNM_CASEFOLD) == 0
				       : strcasestr(name, pattern) != NULL;
}

/* A refusal says nothing about the CPU, so then the event stays in the list. */
static bool cpu_lacks(const struct hl_known_event *event)
{
	struct perf_event_attr attr = { .exclude_kernel = 1, .exclude_hv = 1 };
	if ((event->kind != HL_EVENT_HARDWARE && event->kind != HL_EVENT_CACHE) ||
	    !hl_generic_event_find(event->name, &attr))
		return false;
	int os_error = hl_kernel_try(&hl_linux, attr);
	return os_error && os_error != EACCES && os_error != EPERM;
}

static struct hl_error *print_event(void *context, const struct hl_known_event *event)
{
	struct listing *listing = context;
	struct hl_out *out = listing->out;
	const char *pattern = listing->pattern;
	if ((pattern && !matches(pattern, event->name) && !matches(pattern, event->alias)) ||
	    cpu_lacks(event))
		return NULL;
	listing->count++;
	if (listing->settings->names_only) {
		hl_out_text(out, event->name);
		hl_out_char(out, '\n');
		return NULL;
	}
	HL_AUTO_FREE char *names = hl_format("%s%s%s", event->name, event->alias ? " OR " : "",
					     event->alias ? event->alias : "");
	HL_TRY_ALLOC(names);
	hl_out_str(out, "  ");
	hl_out_text_padded(out, names, -NAME_WIDTH);
	hl_out_printf(out, " [%s]\n", listing->label);
	if (event->description && !listing->settings->no_descriptions) {
		hl_out_str(out, "       [");
		hl_out_text(out, event->description);
		hl_out_str(out, "]\n");
	}
	return NULL;
}

static struct hl_error *list_kind(struct listing *listing, const struct kind *kind)
{
	listing->label = kind->label;
	HL_TRY(hl_catalog_each(kind->kind, &(struct hl_catalog_visitor){ print_event, listing }));
	listing->label = "Tool event";
	for (int tool = HL_TOOL_DURATION; kind->kind == HL_EVENT_SOFTWARE && tool < HL_TOOL_END; tool++)
		HL_TRY(print_event(listing,
				   &(struct hl_known_event){ kind->kind, hl_tool_event_names[tool] }));
	return NULL;
}

static bool names_kind(const char *word, const struct kind *kind)
{
	return word && (hl_equal(word, kind->word) || hl_equal(word, kind->long_word));
}

/* `word` is a kind, a pattern, or NULL for everything. Only a kind that was asked for must be readable. */
static struct hl_error *list_matching(struct hl_console *console, const struct settings *settings,
				      const char *word)
{
	struct listing listing = { settings, &console->out, word };
	for (const struct kind *kind = kinds; kind < kinds + HL_COUNT_OF(kinds); kind++)
		listing.pattern = names_kind(word, kind) ? NULL : listing.pattern;
	for (const struct kind *kind = kinds; kind < kinds + HL_COUNT_OF(kinds); kind++) {
		if (names_kind(word, kind))
			HL_TRY(list_kind(&listing, kind));
		else if (listing.pattern == word)
			hl_warn_error(&console->notifier, hl_error_wrap(list_kind(&listing, kind),
									"not listing %s events", kind->word));
	}
	if (!listing.count)
		hl_console_notice(console, "this machine has no events that match '%s'", word);
	return NULL;
}

static struct hl_error *run(struct hl_cli *cli, void *settings, char **operands)
{
	hl_console_page(&cli->console);
	HL_TRY(list_matching(&cli->console, settings, *operands));
	while (*operands && *++operands)
		HL_TRY(list_matching(&cli->console, settings, *operands));
	return NULL;
}

const struct hl_command hl_command_list = {
	.name = "list",
	.summary = "List the events that this machine has",
	.usage = "[OPTIONS] [hw|sw|cache|pmu|pfm|tracepoint|PATTERN]...",
	.description =
		"Prints the names that -e accepts: all, those of one kind, or those that match a pattern. "
		"Hardware events that this CPU cannot count are left out.",
	.examples = "hotline list sw\nThe events that need no hardware counters.\n"
		    "hotline list 'sched:*'\nThe scheduler's tracepoints.\n",
	.groups = (const struct hl_option_group[]){ { "Options", options }, HL_END_OF_LIST },
	.lacking = "cputype debug deprecated details json unit",
	.takes_operands = true,
	.settings_size = sizeof(struct settings),
	.run = run,
};
