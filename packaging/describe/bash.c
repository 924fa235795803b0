/* A branch of the `case` in templates/hotline.bash, which says what the variables mean. */
#include "writers.h"

static void write_spelling(struct hl_out *out, const struct entry *entry, const char *spelling)
{
	static const char *const places[] = {
		[HL_VALUE_NONE] = "none",
		[HL_VALUE_REQUIRED] = "next",
		[HL_VALUE_OPTIONAL] = "optional",
		[HL_VALUE_JOINED] = "joined",
	};
	static const char *const offers[] = {
		[OFFER_NOTHING] = "nothing",	 [OFFER_FILES] = "files", [OFFER_FOLDERS] = "folders",
		[OFFER_PROCESSES] = "processes", [OFFER_USERS] = "users", [OFFER_EVENTS] = "events",
		[OFFER_CHOICES] = "choices",
	};
	hl_out_printf(out, "\t\t\t[%s]='%s %s %s", spelling, places[entry->place],
		      entry->is_list ? "list" : "one", offers[entry->offer]);
	if (entry->offer == OFFER_CHOICES)
		entry_write_choices(out, entry);
	hl_out_str(out, "'\n");
}

static void write_operands(struct hl_out *out, const struct hl_command *command)
{
	if (command == &hl_program) {
		hl_out_str(out, "choices");
		for (const struct hl_command *const *other = hl_commands; *other; other++)
			hl_out_printf(out, " %s", (*other)->name);
	} else if (command->runs_a_command) {
		hl_out_str(out, "command");
	} else if (takes_command_after_dashes(command)) {
		hl_out_str(out, "command-after-dashes");
	} else {
		hl_out_str(out, command->takes_files ? "files" : "nothing");
	}
}

void write_bash(struct hl_out *out, const struct hl_command *command, const struct entries *entries)
{
	hl_out_printf(out, "\t'%s')\n\t\toperands='", command->name);
	write_operands(out, command);
	hl_out_str(out, "'\n\t\toptions=(\n");
	hl_vec_foreach (entry, &entries->list) {
		entry_foreach_spelling (spelling, entry)
			write_spelling(out, entry, *spelling);
	}
	hl_out_str(out, "\t\t)\n\t\t;;\n");
}
