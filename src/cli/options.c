#include "cli/options.h"

#include <getopt.h>

#include "base/arena.h"
#include "base/text.h"
#include "cli/command.h"

enum { FIRST_LONG_CODE = 256 };

/* What one long spelling does. With no option, it is a flag of perf's that we lack. */
struct spelling {
	const struct hl_option *option;
	size_t field;
	bool negated;
};

struct parser {
	const struct hl_command *command;
	HL_VEC(struct option) long_options;
	HL_VEC(struct spelling) spellings; /* parallel to `long_options` */
	struct hl_out letters;
	struct hl_arena names;
};

const struct hl_option hl_help_option = { .letter = 'h', .name = "help", .help = "print the help" };

static void parser_deinit(struct parser *parser)
{
	hl_vec_deinit(&parser->long_options);
	hl_vec_deinit(&parser->spellings);
	hl_out_deinit(&parser->letters);
	hl_arena_deinit(&parser->names);
}

enum hl_value_place hl_option_value_place(const struct hl_option *option)
{
	if (!option->value)
		return HL_VALUE_NONE;
	if (option->value[0] != '[')
		return HL_VALUE_REQUIRED;
	return option->value[1] == '=' ? HL_VALUE_JOINED : HL_VALUE_OPTIONAL;
}

static int argument_kind(const struct hl_option *option)
{
	if (!option->value)
		return no_argument;
	return hl_option_value_place(option) == HL_VALUE_REQUIRED ? required_argument : optional_argument;
}

static struct hl_error *add_spelling(struct parser *parser, const char *name, struct spelling spelling)
{
	HL_TRY_ALLOC(name);
	struct option entry = {
		.name = name,
		.has_arg = spelling.option ? argument_kind(spelling.option) : optional_argument,
		.val = FIRST_LONG_CODE + (int)parser->spellings.count,
	};
	HL_TRY_ALLOC(hl_vec_push(&parser->long_options, entry) && hl_vec_push(&parser->spellings, spelling));
	return NULL;
}

static struct hl_error *add_option(struct parser *parser, const struct hl_option *option, size_t field)
{
	if (option->letter) {
		hl_out_char(&parser->letters, option->letter);
		hl_out_repeat(&parser->letters, ':', argument_kind(option));
	}
	if (!option->name)
		return NULL;
	HL_TRY(add_spelling(parser, option->name, (struct spelling){ option, field, false }));
	if (option == &hl_help_option || (option->kind != HL_OPTION_FLAG && option->kind != HL_OPTION_CHOICE))
		return NULL;
	const char *opposite = hl_starts_with(option->name, "no-")
				       ? option->name + strlen("no-")
				       : hl_arena_printf(&parser->names, "no-%s", option->name);
	return add_spelling(parser, opposite, (struct spelling){ option, field, true });
}

static struct hl_error *build_tables(struct parser *parser)
{
	hl_out_str(&parser->letters, parser->command->runs_a_command ? "+:" : ":");
	hl_options_foreach (group, option, parser->command)
		HL_TRY(add_option(parser, option, group->settings + option->field));
	HL_TRY(add_option(parser, &hl_help_option, 0));

	/* Listed so that none of them passes for an abbreviation of another. */
	for (const char *name = parser->command->lacking; name && *name;) {
		size_t size = strcspn(name, " ");
		HL_TRY(add_spelling(parser, hl_arena_copy(&parser->names, name, size),
				    (struct spelling){ 0 }));
		name += size + strspn(name + size, " ");
	}
	HL_TRY_ALLOC(hl_vec_push(&parser->long_options, (struct option){ 0 }));
	HL_TRY_ALLOC(hl_out_string(&parser->letters));
	return NULL;
}

static struct spelling spelling_of(const struct parser *parser, int code)
{
	if (code >= FIRST_LONG_CODE)
		return parser->spellings.items[code - FIRST_LONG_CODE];
	hl_options_foreach (group, option, parser->command) {
		if (option->letter == code)
			return (struct spelling){ option, group->settings + option->field, false };
	}
	return (struct spelling){ .option = &hl_help_option };
}

static struct hl_error *store(const struct spelling *spelling, void *field, const char *value)
{
	switch (spelling->option->kind) {
	case HL_OPTION_FLAG:
		*(bool *)field = !spelling->negated;
		break;
	case HL_OPTION_CHOICE:
		*(enum hl_choice *)field = spelling->negated ? HL_CHOICE_NO : HL_CHOICE_YES;
		break;
	case HL_OPTION_STRING:
		*(const char **)field = value ? value : "";
		break;
	case HL_OPTION_LIST:
		HL_TRY_ALLOC(hl_vec_push(&((struct hl_string_list *)field)->strings, value));
		break;
	case HL_OPTION_UNSIGNED:
		if (!hl_parse_unsigned(value, hl_starts_with(value, "0x") ? 16 : 10, field))
			return hl_error_new(HL_USAGE, "'%s' is not a whole number", value);
		break;
	case HL_OPTION_REAL:
		if (!hl_parse_real(value, field))
			return hl_error_new(HL_USAGE, "'%s' is not a number", value);
		break;
	case HL_OPTION_CUSTOM:
		return spelling->option->parse(field, value);
	case HL_OPTION_IGNORED:
		break;
	}
	return NULL;
}

/* `code` is a letter, a long option's code, or 0 for a word that getopt did not know. */
static struct hl_error *option_error(const struct parser *parser, int code, const char *word,
				     struct hl_error *problem)
{
	if (code >= FIRST_LONG_CODE)
		return hl_error_wrap(problem, "--%s",
				     parser->long_options.items[code - FIRST_LONG_CODE].name);
	if (code)
		return hl_error_wrap(problem, "-%c", code);
	return hl_error_wrap(problem, "%.*s", (int)strcspn(word, "="), word);
}

static const char *complaint(int result)
{
	if (result == ':')
		return "needs a value";
	if (optopt >= FIRST_LONG_CODE)
		return "takes no value";
	return optopt ? "this option is not supported" : "this option is not supported, or is cut too short";
}

struct hl_error *hl_options_parse(const struct hl_command *command, int argc, char **argv, void *settings,
				  char ***operands)
{
	HL_CLEANUP(parser_deinit) struct parser parser = { .command = command };
	HL_TRY(build_tables(&parser));

	*operands = NULL;
	optind = 0;
	for (int code;
	     (code = getopt_long(argc, argv, parser.letters.data, parser.long_options.items, NULL)) >= 0;) {
		if (code == '?' || code == ':')
			return option_error(&parser, optopt, argv[optind - 1],
					    hl_error_new(HL_USAGE, "%s", complaint(code)));
		struct spelling spelling = spelling_of(&parser, code);
		if (spelling.option == &hl_help_option)
			return NULL;
		if (!spelling.option)
			return option_error(&parser, code, "",
					    hl_error_new(HL_USAGE, "this option of perf's is not supported"));

		const char *value = optarg;
		if (!value && hl_option_value_place(spelling.option) == HL_VALUE_OPTIONAL && optind < argc &&
		    argv[optind][0] != '-')
			value = argv[optind++];
		HL_TRY(option_error(&parser, code, "",
				    store(&spelling, (char *)settings + spelling.field, value)));
	}
	*operands = argv + optind;
	return NULL;
}

const char *hl_option_usable_name(const struct hl_command *command, const struct hl_option *option)
{
	hl_options_foreach (group, first, command) {
		if (option->name && first->name && hl_equal(first->name, option->name))
			return first == option ? option->name : NULL;
	}
	return option->name;
}

void hl_options_deinit(const struct hl_command *command, void *settings)
{
	hl_options_foreach (group, option, command) {
		if (option->kind != HL_OPTION_LIST)
			continue;
		struct hl_string_list *list = (void *)((char *)settings + group->settings + option->field);
		hl_vec_deinit(&list->strings);
	}
}

struct hl_error *hl_string_list_extend(struct hl_string_list *list, char *const *words)
{
	for (; *words; words++)
		HL_TRY_ALLOC(hl_vec_push(&list->strings, *words));
	return NULL;
}
