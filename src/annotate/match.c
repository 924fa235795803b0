#include "annotate/match.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

#include "base/compiler.h"
#include "base/text.h"
#include "binary/suffix.h"

enum { MAX_COMPARED_SIZE = 128, LETTERS_PER_SLIP = 3 };

static bool is_suffix(const char *rest)
{
	if (hl_is_compiler_suffix(rest) || hl_starts_with(rest, ".abi0") || hl_starts_with(rest, "[abi:"))
		return true;
	return !*rest || (*rest == '<' && hl_ends_with(rest, ">") && !strstr(rest, ">::"));
}

bool hl_name_abbreviates(const char *typed, const char *name)
{
	for (const char *at = name; *typed && (at = strstr(at, typed)); at++)
		if ((at == name || strchr(":./", at[-1])) && is_suffix(at + strlen(typed)))
			return true;
	return false;
}

/* Levenshtein's, ignoring case. */
static size_t edit_distance(const char *a, const char *b)
{
	size_t b_size = strlen(b);
	if (b_size >= MAX_COMPARED_SIZE)
		return SIZE_MAX;
	size_t row[MAX_COMPARED_SIZE];
	for (size_t j = 0; j <= b_size; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;
		for (size_t j = 1; j <= b_size; j++) {
			size_t replaced =
				diagonal + (tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]));
			diagonal = row[j];
			row[j] = HL_MIN(replaced, HL_MIN(row[j], row[j - 1]) + 1);
		}
	}
	return row[b_size];
}

size_t hl_name_distance(const char *typed, const char *name)
{
	const char *separator = strrchr(name, ':') ?: strrchr(name, '.');
	size_t whole = edit_distance(typed, name);
	size_t last_part = separator ? edit_distance(typed, separator + 1) : SIZE_MAX;
	size_t distance = HL_MIN(whole, last_part);
	size_t allowed = strlen(typed) / LETTERS_PER_SLIP + 1;
	if (distance <= allowed)
		return distance;
	return strcasestr(name, typed) ? allowed + 1 : SIZE_MAX;
}
