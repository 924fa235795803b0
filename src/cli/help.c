#include "cli/help.h"

#include "cli/program.h"

enum { PAGE_WIDTH = 80, HELP_COLUMN = 30 };

/* Fills lines from column `indent` on. The first line already holds that many columns. */
static void print_wrapped(struct hl_out *out, const char *text, long indent)
{
	long column = indent;
	while (*text) {
		long size = (long)strcspn(text, " \n");
		if (column > indent && column + 1 + size > PAGE_WIDTH) {
			hl_out_char(out, '\n');
			hl_out_repeat(out, ' ', indent);
			column = indent;
		} else if (column > indent) {
			hl_out_char(out, ' ');
			column++;
		}
		hl_out_bytes(out, text, (size_t)size);
		column += size;
		text += size;
		if (*text == '\n') {
			hl_out_char(out, '\n');
			hl_out_repeat(out, ' ', indent);
			column = indent;
		}
		text += *text != '\0';
	}
	hl_out_char(out, '\n');
}

static void print_option(struct hl_out *out, const struct hl_option *option, const char *name)
{
	HL_AUTO_OUT struct hl_out spelling = { 0 };
	if (option->letter)
		hl_out_printf(&spelling, "  -%c%s", option->letter, name ? ", " : "");
	else
		hl_out_str(&spelling, "      ");
	if (name)
		hl_out_printf(&spelling, "--%s%s", option->kind == HL_OPTION_CHOICE ? "[no-]" : "", name);
	if (option->value)
		hl_out_printf(&spelling, "%s%s", hl_option_value_place(option) == HL_VALUE_JOINED ? "" : " ",
			      option->value);
	hl_out_bytes(out, spelling.data, spelling.size);

	long column = (long)spelling.size;
	if (column + 2 > HELP_COLUMN) {
		hl_out_char(out, '\n');
		column = 0;
	}
	hl_out_repeat(out, ' ', HELP_COLUMN - column);
	print_wrapped(out, option->help, HELP_COLUMN);
}

/* Prints the first line of `*text` and steps past it. */
static void print_line(struct hl_out *out, const char **text)
{
	size_t size = strcspn(*text, "\n");
	hl_out_bytes(out, *text, size);
	hl_out_char(out, '\n');
	*text += size + ((*text)[size] != '\0');
}

static void print_usage(struct hl_out *out, const struct hl_command *command)
{
	const char *usage = command->usage;
	do {
		hl_out_printf(out, "%s hotline%s%s%s",
			      usage == command->usage ? "Usage:" : "   or:", *command->name ? " " : "",
			      command->name, *usage ? " " : "");
		print_line(out, &usage);
	} while (*usage);
	hl_out_char(out, '\n');
	print_wrapped(out, command->description, 0);
}

static void print_options_and_examples(struct hl_out *out, const struct hl_command *command)
{
	hl_options_foreach (group, option, command) {
		if (option == group->options && group->title)
			hl_out_printf(out, "\n%s:\n", group->title);
		if (option->help)
			print_option(out, option, hl_option_usable_name(command, option));
	}

	hl_out_str(out, "\nExamples:\n");
	for (const char *example = command->examples; *example;) {
		hl_out_str(out, "  ");
		print_line(out, &example);
		hl_out_str(out, "      ");
		print_line(out, &example);
	}
}

void hl_help_command(struct hl_out *out, const struct hl_command *command)
{
	print_usage(out, command);
	print_options_and_examples(out, command);
}

void hl_help_overview(struct hl_out *out)
{
	print_usage(out, &hl_program);
	hl_out_str(out, "\nCommands:\n");
	for (const struct hl_command *const *command = hl_commands; *command; command++)
		hl_out_printf(out, "  %-15s%s\n", (*command)->name, (*command)->summary);
	print_options_and_examples(out, &hl_program);
}
