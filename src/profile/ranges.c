#include "profile/ranges.h"

#include "base/clock.h"
#include "base/text.h"

/* It may change `word`. */
typedef bool parse_range(char *word, struct hl_range whole, struct hl_range *out);

struct syntax {
	const char *separators, *expected;
	parse_range *parse;
};

static struct hl_error *parse_list(const char *text, const struct syntax *syntax, struct hl_range whole,
				   struct hl_ranges *ranges)
{
	HL_AUTO_FREE char *copy = strdup(text);
	HL_TRY_ALLOC(copy);
	char *rest;
	for (char *word = strtok_r(copy, syntax->separators, &rest); word;
	     word = strtok_r(NULL, syntax->separators, &rest)) {
		struct hl_range range;
		if (!syntax->parse(word, whole, &range) || range.first > range.last)
			return hl_error_new(HL_USAGE, "'%s' is not %s", text, syntax->expected);
		HL_TRY_ALLOC(hl_vec_push(&ranges->list, range));
	}
	return NULL;
}

static bool parse_numbers(char *word, struct hl_range whole, struct hl_range *out)
{
	const char *first = strsep(&word, "-");
	return hl_parse_unsigned(first, 10, &out->first) &&
	       hl_parse_unsigned(word ? word : first, 10, &out->last);
}

struct hl_error *hl_ranges_parse_numbers(const char *text, struct hl_ranges *ranges)
{
	static const struct syntax syntax = { ", ", "a list of numbers such as 1,4-7", parse_numbers };
	return parse_list(text, &syntax, (struct hl_range){ 0 }, ranges);
}

/* Not through a double, which would lose nanoseconds after a hundred days of uptime. */
static bool parse_seconds(char *text, uint64_t *ns)
{
	if (!text || !*text)
		return true;
	uint64_t seconds;
	uint64_t fraction = 0;
	if (!hl_parse_unsigned(strsep(&text, "."), 10, &seconds) || seconds >= UINT64_MAX / HL_NS_PER_SECOND)
		return false;
	size_t digits = text ? strlen(text) : 0;
	if (digits > 9 || (digits && !hl_parse_unsigned(text, 10, &fraction)))
		return false;
	for (; digits < 9; digits++)
		fraction *= 10;
	*ns = seconds * HL_NS_PER_SECOND + fraction;
	return true;
}

static bool parse_times(char *word, struct hl_range whole, struct hl_range *out)
{
	*out = whole;
	char *start = strsep(&word, ",");
	return parse_seconds(start, &out->first) && parse_seconds(word, &out->last);
}

struct hl_error *hl_ranges_parse_times(const char *text, struct hl_ranges *ranges)
{
	static const struct syntax syntax = { " ", "START,END in seconds, with START before END",
					      parse_times };
	return parse_list(text, &syntax, (struct hl_range){ 0, UINT64_MAX }, ranges);
}

static bool parse_percent(char *text, double *out)
{
	return hl_parse_real(strsep(&text, "%"), out) && text && !*text;
}

static bool parse_slice(char *word, struct hl_range whole, struct hl_range *out)
{
	double from;
	double to;
	if (strchr(word, '-')) {
		if (!parse_percent(strsep(&word, "-"), &from) || !parse_percent(word, &to))
			return false;
	} else {
		double size;
		uint64_t nth = 1;
		if (!parse_percent(strsep(&word, "/"), &size) || (word && !hl_parse_unsigned(word, 10, &nth)))
			return false;
		to = size * (double)nth;
		from = to - size;
	}
	if (from < 0 || from >= to || to > 100)
		return false;
	double per_percent = (double)(whole.last - whole.first) / 100;
	out->first = whole.first + (uint64_t)(from * per_percent + 0.5);
	/* Slices that meet share no sample. */
	out->last = to < 100 ? HL_MAX(whole.first + (uint64_t)(to * per_percent + 0.5), out->first + 1) - 1
			     : whole.last;
	return true;
}

struct hl_error *hl_ranges_parse_slices(const char *text, struct hl_range whole, struct hl_ranges *ranges)
{
	static const struct syntax syntax = { ", ", "a slice of the recording such as 10%/2 or 0%-10%",
					      parse_slice };
	return parse_list(text, &syntax, whole, ranges);
}
