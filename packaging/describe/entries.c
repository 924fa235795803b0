#include "entries.h"

#include "base/text.h"

static enum offer offer_for(const struct hl_option *option)
{
	static const struct {
		const char *word;
		enum offer offer;
	} words[] = {
		{ "FILE", OFFER_FILES },      { "PATH", OFFER_FILES },	  { "BINARY", OFFER_FILES },
		{ "RECORDING", OFFER_FILES }, { "MODULE", OFFER_FILES },  { "DIR", OFFER_FOLDERS },
		{ "FOLDER", OFFER_FOLDERS },  { "PID", OFFER_PROCESSES }, { "USER", OFFER_USERS },
		{ "EVENT", OFFER_EVENTS },
	};
	if (option->choice)
		return OFFER_CHOICES;
	for (size_t i = 0; option->value && i < HL_COUNT_OF(words); i++) {
		if (hl_starts_with(option->value, words[i].word))
			return words[i].offer;
	}
	return OFFER_NOTHING;
}

static struct hl_error *add(struct entries *entries, const struct hl_command *command,
			    const struct hl_option *option, const char *title)
{
	struct entry entry = {
		.option = option,
		.title = title,
		.place = hl_option_value_place(option),
		.offer = offer_for(option),
		.is_list = option->value && strstr(option->value, ",..."),
	};
	const char **next = entry.spellings;
	if (option->letter)
		HL_TRY_ALLOC(*next++ = hl_arena_printf(&entries->text, "-%c", option->letter));
	if (hl_option_usable_name(command, option))
		HL_TRY_ALLOC(*next++ = hl_arena_printf(&entries->text, "--%s", option->name));
	if (option->kind == HL_OPTION_CHOICE)
		HL_TRY_ALLOC(*next = hl_arena_printf(&entries->text, "--no-%s", option->name));
	HL_TRY_ALLOC(hl_vec_push(&entries->list, entry));
	return NULL;
}

struct hl_error *entries_collect(const struct hl_command *command, struct entries *out)
{
	const char *title = NULL;
	hl_options_foreach (group, option, command) {
		if (option == group->options)
			title = group->title;
		if (option->help)
			HL_TRY(add(out, command, option, HL_TAKE(title)));
	}
	return add(out, command, &hl_help_option, NULL);
}

void entries_deinit(struct entries *entries)
{
	hl_vec_deinit(&entries->list);
	hl_arena_deinit(&entries->text);
}

void entry_write_choices(struct hl_out *out, const struct entry *entry)
{
	for (size_t i = 0; entry->option->choice(i); i++)
		hl_out_printf(out, " %s", entry->option->choice(i));
}

bool takes_command_after_dashes(const struct hl_command *command)
{
	return strstr(command->usage, " -- COMMAND");
}
