/* A function for each command, which templates/hotline.zsh calls. */
#include "writers.h"

/* For the inside of single quotes, where _arguments gives a meaning to the characters of `special`. */
static void write_quoted(struct hl_out *out, const char *text, const char *special)
{
	for (; *text; text++) {
		if (*text == '\'')
			hl_out_str(out, "'\\''");
		else
			hl_out_printf(out, "%s%c", strchr(special, *text) ? "\\" : "", *text);
	}
}

static void write_value(struct hl_out *out, const struct entry *entry)
{
	static const char *const actions[] = {
		[OFFER_NOTHING] = " ",	       [OFFER_FILES] = "_files", [OFFER_FOLDERS] = "_files -/",
		[OFFER_PROCESSES] = "_pids",   [OFFER_USERS] = "_users", [OFFER_EVENTS] = "_hotline_events",
		[OFFER_CHOICES] = "compadd -",
	};
	hl_out_str(out, entry->place == HL_VALUE_REQUIRED ? ":" : "::");
	write_quoted(out, entry->option->value, "\\:");
	hl_out_char(out, ':');
	if (entry->offer == OFFER_CHOICES && !entry->is_list) {
		hl_out_char(out, '(');
		entry_write_choices(out, entry);
		hl_out_char(out, ')');
		return;
	}
	if (entry->is_list && entry->offer != OFFER_NOTHING)
		hl_out_str(out, "_sequence ");
	hl_out_str(out, actions[entry->offer]);
	if (entry->offer == OFFER_CHOICES)
		entry_write_choices(out, entry);
}

static void write_spelling(struct hl_out *out, const struct entry *entry, const char *spelling)
{
	/* How a value attaches, to a letter and to a name. */
	static const char *const joints[][2] = {
		[HL_VALUE_NONE] = { "", "" },
		[HL_VALUE_REQUIRED] = { "+", "=" },
		[HL_VALUE_OPTIONAL] = { "+", "=" },
		[HL_VALUE_JOINED] = { "-", "=-" },
	};
	hl_out_printf(out, " \\\n\t\t'*%s%s[", spelling, joints[entry->place][spelling[1] == '-']);
	write_quoted(out, entry->option->help, "\\[]:");
	hl_out_char(out, ']');
	if (entry->place != HL_VALUE_NONE)
		write_value(out, entry);
	hl_out_char(out, '\'');
}

static void write_commands(struct hl_out *out)
{
	hl_out_str(out, "_hotline_commands() {\n\tlocal -a names=(\n");
	for (const struct hl_command *const *command = hl_commands; *command; command++) {
		hl_out_printf(out, "\t\t'%s:", (*command)->name);
		write_quoted(out, (*command)->summary, "\\");
		hl_out_str(out, "'\n");
	}
	hl_out_str(out, "\t)\n\t_describe command names\n}\n\n");
}

static const char *operands(const struct hl_command *command)
{
	if (command == &hl_program)
		return "'(-)*::: :_hotline_dispatch'";
	if (command->runs_a_command)
		return "'(-)*:::command:_hotline_run'";
	return command->takes_files ? "'*:file:_files'" : command->takes_operands ? "'*:argument: '" : NULL;
}

void write_zsh(struct hl_out *out, const struct hl_command *command, const struct entries *entries)
{
	if (command == &hl_program)
		write_commands(out);
	hl_out_printf(out, "_hotline_command_%s() {\n", command->name);
	if (takes_command_after_dashes(command))
		hl_out_str(out, "\tcompset -N '(--)' && { _normal; return }\n");
	/* -S would also remove a "--" that belongs to the command. */
	hl_out_printf(out, "\t_arguments -s%s", command == &hl_program ? "" : " -S");
	hl_vec_foreach (entry, &entries->list) {
		entry_foreach_spelling (spelling, entry)
			write_spelling(out, entry, *spelling);
	}
	if (operands(command))
		hl_out_printf(out, " \\\n\t\t%s", operands(command));
	hl_out_str(out, "\n}\n\n");
}
