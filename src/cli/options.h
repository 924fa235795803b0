/* One description of a command's options drives its parsing, its help, its man page and its completion. */
#pragma once

#include <stddef.h>

#include "base/error.h"
#include "base/vec.h"

struct hl_string_list {
	HL_VEC(const char *) strings;
};

/* Appends NULL-ended `words`, such as a command's operands. */
struct hl_error *hl_string_list_extend(struct hl_string_list *list, char *const *words) HL_MUST_USE;

enum hl_option_kind {
	HL_OPTION_FLAG,	    /* bool; --no-NAME clears it (and --NAME clears one named "no-NAME") */
	HL_OPTION_CHOICE,   /* enum hl_choice: a flag whose default depends on the input */
	HL_OPTION_STRING,   /* const char * */
	HL_OPTION_LIST,	    /* struct hl_string_list, one string for each use; freed after the command */
	HL_OPTION_UNSIGNED, /* uint64_t */
	HL_OPTION_REAL,	    /* double */
	HL_OPTION_CUSTOM,   /* `parse` is given the field, and the value or NULL */
	HL_OPTION_IGNORED,  /* perf's flag for what we do anyway */
};

enum hl_choice { HL_CHOICE_UNSET, HL_CHOICE_YES, HL_CHOICE_NO };

static inline bool hl_chosen(enum hl_choice choice, bool by_default)
{
	return choice == HL_CHOICE_UNSET ? by_default : choice == HL_CHOICE_YES;
}

struct hl_option {
	char letter;	  /* or 0 */
	const char *name; /* or NULL */
	enum hl_option_kind kind;
	size_t field; /* offset in the group's settings */
	/* What the help calls the value, or NULL if there is none. In [brackets] it is optional, and is
	 * then the next word unless that begins with a dash. After "[=" it must be joined to the option.
	 * Shells complete FILE, DIR, PID and the like, and take ",..." for a list. */
	const char *value;
	const char *help; /* NULL hides a second spelling */
	struct hl_error *(*parse)(void *field, const char *value);
	/* For shells: the words that the value may be, counted from 0, and then NULL. */
	const char *(*choice)(size_t index);
};

/* Defines a `choice` function. Long lists come from the table that parses them instead. */
#define HL_DEFINE_CHOICES(function, ...)                                  \
	static const char *function(size_t index)                         \
	{                                                                 \
		static const char *const words[] = { __VA_ARGS__, NULL }; \
		return words[index];                                      \
	}

enum hl_value_place { HL_VALUE_NONE, HL_VALUE_REQUIRED, HL_VALUE_OPTIONAL, HL_VALUE_JOINED };

enum hl_value_place hl_option_value_place(const struct hl_option *option);

/* Every command has it, outside its groups. */
extern const struct hl_option hl_help_option;

/* Ends a list of options or of groups. */
#define HL_END_OF_LIST \
	{              \
		0      \
	}

struct hl_option_group {
	const char *title;
	const struct hl_option *options;
	size_t settings; /* offset in the command's settings, so that commands can share a group */
};

struct hl_command;

/* Fills `settings` from `argv`, whose first word is the command's name. Where two groups have the same
 * spelling, the first wins. `*operands` is NULL-ended and points into `argv`, or is NULL if help was
 * asked for. */
struct hl_error *hl_options_parse(const struct hl_command *command, int argc, char **argv, void *settings,
				  char ***operands) HL_MUST_USE;
/* The option's name, or NULL if it has none or an earlier option of the command has taken it. */
const char *hl_option_usable_name(const struct hl_command *command, const struct hl_option *option);
/* Frees the lists in `settings`. */
void hl_options_deinit(const struct hl_command *command, void *settings);

#define hl_options_foreach(group, option, command)                                                      \
	for (const struct hl_option_group *group = (command)->groups; group && group->options; group++) \
		for (const struct hl_option *option = group->options; option->letter || option->name;   \
		     option++)
