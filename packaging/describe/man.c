#include <ctype.h>

#include "base/text.h"
#include "writers.h"

/* Writes `size` bytes of `text` so that roff prints them as they are, and they can be pasted in a shell. */
static void write_literal(struct hl_out *out, const char *text, size_t size)
{
	static const char *const escapes[UINT8_MAX + 1] = {
		['\\'] = "\\e",	 ['-'] = "\\-",	  ['\''] = "\\(aq", ['`'] = "\\(ga",
		['"'] = "\\(dq", ['~'] = "\\(ti", ['^'] = "\\(ha",
	};
	if (*text == '.')
		hl_out_str(out, "\\&");
	for (size_t i = 0; i < size; i++) {
		const char *escape = escapes[(uint8_t)text[i]];
		if (escape)
			hl_out_str(out, escape);
		else
			hl_out_char(out, text[i]);
	}
}

static void write_in_font(struct hl_out *out, char font, const char *prefix, const char *text)
{
	hl_out_printf(out, "\\f%c", font);
	write_literal(out, prefix, strlen(prefix));
	write_literal(out, text, strlen(text));
	hl_out_str(out, "\\fR");
}

/* Writes the first line of `*text` and steps past it. */
static void write_line(struct hl_out *out, const char **text)
{
	size_t size = strcspn(*text, "\n");
	write_literal(out, *text, size);
	*text += size + ((*text)[size] != '\0');
}

/* As in the help, a newline ends a paragraph, and `quoted` words are to be typed. */
static void write_prose(struct hl_out *out, const char *text)
{
	for (bool is_quoted = false; *text;) {
		size_t size = strcspn(text, "`\n");
		write_literal(out, text, size);
		text += size;
		if (*text == '`') {
			is_quoted = !is_quoted;
			hl_out_str(out, is_quoted ? "\\fB" : "\\fR");
			text++;
		} else if (*text) {
			hl_out_str(out, "\n.PP\n");
			text += strspn(text, "\n");
		}
	}
	hl_out_char(out, '\n');
}

static void write_page_name(struct hl_out *out, const struct hl_command *command)
{
	write_in_font(out, 'B', command == &hl_program ? "hotline" : "hotline-", command->name);
}

static void write_head(struct hl_out *out, const struct hl_command *command)
{
	const char *dash = command == &hl_program ? "" : "\\-";
	hl_out_printf(out, ".TH HOTLINE%s", dash);
	for (const char *c = command->name; *c; c++)
		write_literal(out, (char[]){ (char)toupper(*c) }, 1);
	hl_out_str(out, " 1 " HL_DATE " \"hotline " HL_VERSION "\" \"hotline manual\"\n.nh\n.ad l\n");

	hl_out_printf(out, ".SH NAME\nhotline%s", dash);
	write_literal(out, command->name, strlen(command->name));
	hl_out_printf(out, " \\- %c", tolower(command->summary[0]));
	write_prose(out, command->summary + 1);

	hl_out_str(out, ".SH SYNOPSIS\n");
	const char *usage = command->usage;
	do {
		write_in_font(out, 'B', command == &hl_program ? "hotline" : "hotline ", command->name);
		hl_out_str(out, *usage ? " " : "");
		write_line(out, &usage);
		hl_out_str(out, *usage ? "\n.br\n" : "\n");
	} while (*usage);

	hl_out_str(out, ".SH DESCRIPTION\n");
	write_prose(out, command->description);
}

static void write_option(struct hl_out *out, const struct entry *entry)
{
	const struct hl_option *option = entry->option;
	hl_out_str(out, ".TP\n");
	entry_foreach_spelling (spelling, entry) {
		hl_out_str(out, spelling == entry->spellings ? "" : ", ");
		write_in_font(out, 'B', "", *spelling);
	}
	if (option->value) {
		hl_out_str(out, entry->place == HL_VALUE_JOINED ? "" : " ");
		write_in_font(out, 'I', "", option->value);
	}
	hl_out_char(out, '\n');
	write_prose(out, option->help);
}

static void write_options(struct hl_out *out, const struct entries *entries)
{
	/* --help belongs to no group, so it comes before their titles. */
	const struct entry *help = &entries->list.items[entries->list.count - 1];
	hl_out_str(out, ".SH OPTIONS\n");
	write_option(out, help);
	for (const struct entry *entry = entries->list.items; entry < help; entry++) {
		if (entry->title && !hl_equal(entry->title, "Options"))
			hl_out_printf(out, ".SS %s\n", entry->title);
		write_option(out, entry);
	}
}

static void write_commands(struct hl_out *out)
{
	hl_out_str(out, ".SH COMMANDS\n");
	for (const struct hl_command *const *command = hl_commands; *command; command++) {
		hl_out_str(out, ".TP\n");
		write_page_name(out, *command);
		hl_out_str(out, "(1)\n");
		write_prose(out, (*command)->summary);
	}
}

static void write_examples(struct hl_out *out, const char *examples)
{
	hl_out_str(out, ".SH EXAMPLES\n");
	while (*examples) {
		hl_out_str(out, ".TP\n\\fB");
		write_line(out, &examples);
		hl_out_str(out, "\\fR\n");
		write_line(out, &examples);
		hl_out_char(out, '\n');
	}
}

void write_man(struct hl_out *out, const struct hl_command *command, const struct entries *entries)
{
	write_head(out, command);
	if (command == &hl_program)
		write_commands(out);
	write_options(out, entries);
	write_examples(out, command->examples);
}
