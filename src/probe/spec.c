#include "probe/spec.h"

#include <ctype.h>

#include "base/text.h"

static const char blanks[] = " \t\r\n";
static const char return_suffix[] = "%return";

size_t hl_identifier_length(const char *text)
{
	size_t length = 0;
	/* Bytes above 127 are the letters of UTF-8. */
	while (isalnum((unsigned char)text[length]) || text[length] == '_' ||
	       (unsigned char)text[length] > 127)
		length++;
	return isdigit((unsigned char)text[0]) ? 0 : length;
}

bool hl_is_raw_fetch(const char *expression)
{
	return strchr("%@+-\\$", expression[0]) && !hl_starts_with(expression, "$retval") &&
	       !hl_equal(expression, "$params") && !hl_equal(expression, "$vars");
}

/* The last colon that is not half of "::". */
static char *last_lone_colon(char *text)
{
	char *colon = strrchr(text, ':');
	return colon && colon > text && colon[-1] != ':' ? colon : NULL;
}

/* Cuts "NAME=" off the front, if it is there. */
static char *take_name(char **text)
{
	char *name = *text;
	size_t length = hl_identifier_length(name);
	if (!length || name[length] != '=' || hl_starts_with(name, "operator="))
		return NULL;
	name[length] = '\0';
	*text += length + 1;
	return name;
}

/* The next word, or NULL. Template arguments may hold spaces. */
static char *take_word(char **rest)
{
	char *word = *rest + strspn(*rest, blanks), *end = word;
	bool nests = !memmem(word, strcspn(word, blanks), "operator", strlen("operator"));
	for (int depth = 0; *end && (depth > 0 || !strchr(blanks, *end)); end++)
		if (nests)
			depth += (*end == '<') - (*end == '>');
	*rest = *end ? end + 1 : end;
	*end = '\0';
	return *word ? word : NULL;
}

static bool parse_line(const char *text, uint32_t *out)
{
	uint64_t number;
	if (!hl_parse_unsigned(text, 10, &number) || number > INT32_MAX)
		return false;
	*out = (uint32_t)number;
	return true;
}

/* Cuts "%return", "+OFFSET" or ":LINE" off the end. */
static void take_position(char *text, struct hl_place_spec *place)
{
	char *plus = strrchr(text, '+'), *colon = last_lone_colon(text);
	if (hl_ends_with(text, return_suffix)) {
		place->kind = HL_PLACE_RETURN;
		text[strlen(text) - strlen(return_suffix)] = '\0';
	} else if (plus && hl_parse_unsigned(plus + 1, 0, &place->offset)) {
		place->kind = HL_PLACE_OFFSET;
		*plus = '\0';
	} else if (colon && parse_line(colon + 1, &place->line)) {
		place->kind = HL_PLACE_LINE;
		place->last_line = place->line;
		*colon = '\0';
	}
}

static void take_file(char *text, struct hl_place_spec *place)
{
	place->name = strsep(&text, "@");
	place->file = text;
}

/* perf needs "\:" in a C++ name. We do not, but accept it. */
static void drop_backslashes(char *text)
{
	char *kept = text;
	for (; *text; text++)
		if (*text != '\\')
			*kept++ = *text;
	*kept = '\0';
}

static bool take_marker(char *text, struct hl_place_spec *place)
{
	char *colon = last_lone_colon(text);
	bool has_percent = text[0] == '%';
	bool has_prefix = hl_starts_with(text + has_percent, "sdt_");
	if (!colon || isdigit((unsigned char)colon[1]) || (!has_percent && !has_prefix))
		return false;
	*colon = '\0';
	place->kind = HL_PLACE_MARKER;
	place->provider = text + has_percent + (has_prefix ? strlen("sdt_") : 0);
	place->name = colon + 1;
	return true;
}

static struct hl_error *parse_place(struct hl_arena *arena, char *text, struct hl_place_spec *place)
{
	drop_backslashes(text);
	HL_TRY_ALLOC(place->text = hl_arena_strdup(arena, text));
	if (strchr(text, ';'))
		return hl_error_new(HL_USAGE, "hotline does not have perf's ';PATTERN'; give a line from -L");
	if (take_marker(text, place))
		return NULL;
	take_position(text, place);
	take_file(text, place);
	if (place->kind == HL_PLACE_ENTRY)
		take_position(text, place);
	if (!*text || last_lone_colon(text) || (strchr(text, '%') && !strstr(text, "operator")))
		return hl_error_new(HL_USAGE,
				    "'%s' is not FUNCTION, FUNCTION+OFFSET, FUNCTION:LINE, FUNCTION%%return, "
				    "FILE:LINE or sdt_PROVIDER:NAME",
				    place->text);
	return NULL;
}

static void take_event_name(char **text, struct hl_probe_spec *spec)
{
	size_t group_length = hl_identifier_length(*text);
	bool has_group = group_length && (*text)[group_length] == ':';
	char *rest = has_group ? *text + group_length + 1 : *text;
	spec->event = take_name(&rest);
	if (!spec->event)
		return;
	if (has_group) {
		(*text)[group_length] = '\0';
		spec->group = *text;
	}
	*text = rest;
}

static struct hl_error *parse_argument(char *text, struct hl_argument_spec *argument)
{
	argument->name = take_name(&text);
	argument->expression = text;
	char *colon = last_lone_colon(text);
	if (colon) {
		*colon = '\0';
		argument->cast = colon + 1;
	}
	if (!*text || (colon && !colon[1]))
		return hl_error_new(HL_USAGE, "an argument is [NAME=]EXPRESSION[:TYPE], with no spaces");
	return NULL;
}

struct hl_error *hl_probe_spec_parse(struct hl_arena *arena, const char *text, struct hl_probe_spec *out)
{
	size_t most_words = strlen(text) / 2 + 1;
	*out = (struct hl_probe_spec){ .arguments =
					       hl_arena_calloc(arena, most_words, sizeof *out->arguments) };
	char *rest = hl_arena_strdup(arena, text);
	HL_TRY_ALLOC(rest && out->arguments);
	char *word = take_word(&rest);
	if (!word)
		return hl_error_new(HL_USAGE, "a probe needs a place");
	take_event_name(&word, out);
	HL_TRY(parse_place(arena, word, &out->place));
	for (char *position = NULL; (word = strtok_r(HL_TAKE(rest), blanks, &position));)
		HL_TRY(parse_argument(word, &out->arguments[out->argument_count++]));
	return NULL;
}

static bool parse_lines(char *text, struct hl_place_spec *range)
{
	char *sign = strpbrk(text, "+-");
	bool is_count = sign && *sign == '+';
	if (sign)
		*sign = '\0';
	if (!parse_line(text, &range->line) || (sign && !parse_line(sign + 1, &range->last_line)))
		return false;
	if (is_count && !range->last_line)
		return false;
	if (is_count)
		range->last_line += range->line - 1;
	return range->last_line >= range->line;
}

struct hl_error *hl_line_range_parse(struct hl_arena *arena, const char *text, struct hl_place_spec *out)
{
	*out = (struct hl_place_spec){ .text = text, .kind = HL_PLACE_LINE, .last_line = UINT32_MAX };
	char *copy = hl_arena_strdup(arena, text);
	HL_TRY_ALLOC(copy);
	drop_backslashes(copy);
	char *colon = last_lone_colon(copy);
	if (colon)
		*colon = '\0';
	take_file(copy, out);
	if (!*copy || (colon && !parse_lines(colon + 1, out)))
		return hl_error_new(HL_USAGE, "'%s' is not FUNCTION[:FROM[-TO|+COUNT]] or FILE:FROM-TO",
				    text);
	return NULL;
}
