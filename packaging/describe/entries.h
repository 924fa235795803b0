/* A command's options as a user meets them, which is what man pages and completions list. */
#pragma once

#include "base/arena.h"
#include "cli/command.h"

/* What a shell should offer. It follows from the word that the help uses for a value, such as FILE. */
enum offer {
	OFFER_NOTHING,
	OFFER_FILES,
	OFFER_FOLDERS,
	OFFER_PROCESSES,
	OFFER_USERS,
	OFFER_EVENTS,
	OFFER_CHOICES,
};

struct entry {
	const struct hl_option *option;
	const char *title;	  /* of the group that begins here, or NULL */
	const char *spellings[4]; /* NULL-ended, such as -b, --branch-stack and --no-branch-stack */
	enum hl_value_place place;
	enum offer offer;
	bool is_list; /* several values, with commas between them */
};

struct entries {
	HL_VEC(struct entry) list;
	struct hl_arena text;
};

#define entry_foreach_spelling(spelling, entry) \
	for (const char *const *spelling = (entry)->spellings; *spelling; spelling++)

/* The last is --help. */
struct hl_error *entries_collect(const struct hl_command *command, struct entries *out) HL_MUST_USE;
void entries_deinit(struct entries *entries);

/* Writes the words of OFFER_CHOICES, each after a space. */
void entry_write_choices(struct hl_out *out, const struct entry *entry);
/* Whether a command to run may follow "--", among operands of another kind. */
bool takes_command_after_dashes(const struct hl_command *command);
