/* Calls of `complete`, whose conditions are functions of templates/hotline.fish. */
#include "writers.h"

static void write_description(struct hl_out *out, const char *text)
{
	hl_out_str(out, " -d '");
	for (; *text; text++)
		hl_out_printf(out, "%s%c", strchr("\\'", *text) ? "\\" : "", *text);
	hl_out_str(out, "'\n");
}

static void write_offer(struct hl_out *out, const struct entry *entry)
{
	static const char *const sources[] = {
		[OFFER_FILES] = "__hotline_files",	    [OFFER_FOLDERS] = "__fish_complete_directories",
		[OFFER_PROCESSES] = "__fish_complete_pids", [OFFER_USERS] = "__fish_complete_users",
		[OFFER_EVENTS] = "__hotline_events",	    [OFFER_CHOICES] = "string join \\n",
	};
	if (entry->offer == OFFER_FILES && !entry->is_list) {
		hl_out_str(out, " -F");
	} else if (entry->offer == OFFER_NOTHING) {
		hl_out_str(out, " -f");
	} else {
		hl_out_printf(out, " -f -a '(%s%s", entry->is_list ? "__hotline_list " : "",
			      sources[entry->offer]);
		if (entry->offer == OFFER_CHOICES)
			entry_write_choices(out, entry);
		hl_out_str(out, ")'");
	}
}

static void write_option(struct hl_out *out, const struct hl_command *command, const struct entry *entry)
{
	hl_out_printf(out, "complete -c hotline -n '__hotline_takes_options_of \"%s\"'", command->name);
	entry_foreach_spelling (spelling, entry)
		hl_out_printf(out, " %s %s", (*spelling)[1] == '-' ? "-l" : "-s",
			      *spelling + strspn(*spelling, "-"));
	if (entry->place == HL_VALUE_REQUIRED)
		hl_out_str(out, " -r");
	if (entry->place != HL_VALUE_NONE)
		write_offer(out, entry);
	write_description(out, entry->option->help);
}

/* The options that take the next word, so that it is not mistaken for an operand. */
static void write_options_with_values(struct hl_out *out, const struct hl_command *command,
				      const struct entries *entries)
{
	hl_out_printf(out, "set -ga __hotline_options_with_values");
	hl_vec_foreach (entry, &entries->list) {
		entry_foreach_spelling (spelling, entry) {
			if (entry->place == HL_VALUE_REQUIRED)
				hl_out_printf(out, " %s:%s", command->name, *spelling);
		}
	}
	hl_out_char(out, '\n');
}

void write_fish(struct hl_out *out, const struct hl_command *command, const struct entries *entries)
{
	hl_out_char(out, '\n');
	write_options_with_values(out, command, entries);
	if (command != &hl_program) {
		hl_out_printf(out, "complete -c hotline -n __hotline_takes_name -a %s", command->name);
		write_description(out, command->summary);
		if (command->runs_a_command || takes_command_after_dashes(command))
			hl_out_printf(out, "set -ga __hotline_%s %s\n",
				      command->runs_a_command ? "runners" : "runners_after_dashes",
				      command->name);
		if (command->takes_files)
			hl_out_printf(out, "set -ga __hotline_file_readers %s\n", command->name);
	}
	hl_vec_foreach (entry, &entries->list)
		write_option(out, command, entry);
}
