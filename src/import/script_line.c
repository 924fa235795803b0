#include "import/script_line.h"

#include <ctype.h>

#include "base/clock.h"
#include "base/text.h"
#include "import/formats.h"

enum { MAX_DECIMAL_DIGITS = 19, MAX_COMM_WORDS = 16, ADDRESS_WIDTH = 16 };

static char *skip_blanks(char *at)
{
	return at + strspn(at, HL_BLANKS);
}

static bool ends_word(const char *at)
{
	return !*at || isblank((unsigned char)*at);
}

/* Each take_ function advances `*at` only if it succeeds. */
static bool take_digits(char **at, uint64_t *out)
{
	size_t count = strspn(*at, "0123456789");
	if (!count || count > MAX_DECIMAL_DIGITS)
		return false;
	*out = strtoull(*at, at, 10);
	return true;
}

static bool take_char(char **at, char c)
{
	return **at == c && ++*at;
}

static bool finish_word(char **at, char *end)
{
	if (!ends_word(end))
		return false;
	*at = skip_blanks(end);
	return true;
}

static bool take_id(char **at, uint32_t *out)
{
	uint64_t id = UINT32_MAX;
	if (hl_starts_with(*at, "-1"))
		*at += strlen("-1");
	else if (!take_digits(at, &id))
		return false;
	*out = (uint32_t)id;
	return true;
}

static bool take_thread(char **at, struct hl_script_head *head)
{
	char *end = *at;
	if (!take_id(&end, &head->pid))
		return false;
	head->tid = head->pid;
	return (!take_char(&end, '/') || take_id(&end, &head->tid)) && finish_word(at, end);
}

static bool take_cpu(char **at, uint32_t *out)
{
	char *end = *at;
	return take_char(&end, '[') && take_id(&end, out) && take_char(&end, ']') && finish_word(at, end);
}

static bool take_time(char **at, uint64_t *out)
{
	char *end = *at;
	uint64_t seconds;
	if (!take_digits(&end, &seconds) || !take_char(&end, '.'))
		return false;
	uint64_t time = seconds * HL_NS_PER_SECOND;
	for (uint64_t place = HL_NS_PER_SECOND / 10; isdigit((unsigned char)*end); place /= 10)
		time += place * (uint64_t)(*end++ - '0');
	if (!take_char(&end, ':') || !finish_word(at, end))
		return false;
	*out = time;
	return true;
}

static char *find_event_colon(char *word)
{
	size_t length = strcspn(word, HL_BLANKS);
	return length > 1 && word[length - 1] == ':' ? word + length - 1 : NULL;
}

/* An address is padded to its column, which tells it from a function with a name such as "add". */
static bool is_before_address(char *at)
{
	char *start = skip_blanks(at);
	char *end = start + strspn(start, "0123456789abcdef");
	return end > start && end - at > ADDRESS_WIDTH && ends_word(end);
}

/* Where there is no event, a number may be the start of a frame. */
static bool take_period(char **at, uint64_t *out)
{
	char *end = *at;
	uint64_t period;
	if (!take_digits(&end, &period) || !ends_word(end))
		return false;
	char *next = skip_blanks(end);
	if (*next && !find_event_colon(next) && !is_before_address(end))
		return false;
	*at = next;
	*out = period;
	return true;
}

/* Parses what follows a thread's name, which must have at least the fields in `required`. */
static bool parse_fields(char *at, uint64_t required, struct hl_script_head *head)
{
	*head = (struct hl_script_head){ .cpu = UINT32_MAX, .period = 1, .sample_type = PERF_SAMPLE_TID };
	if (!take_thread(&at, head))
		return false;
	head->sample_type |= take_cpu(&at, &head->cpu) ? PERF_SAMPLE_CPU : 0;
	head->sample_type |= take_time(&at, &head->time) ? PERF_SAMPLE_TIME : 0;
	head->sample_type |= take_period(&at, &head->period) ? PERF_SAMPLE_PERIOD : 0;
	char *colon = find_event_colon(at);
	bool is_convincing = colon || !*at || (head->sample_type & PERF_SAMPLE_TIME);
	if ((head->sample_type & required) != required || !is_convincing)
		return false;
	head->rest = colon ? skip_blanks(colon + 1) : at;
	if (colon) {
		*colon = '\0';
		head->event = at;
	}
	return true;
}

/* A thread's name can hold spaces and numbers, so each word in turn is tried as its end. */
static bool find_fields(char *comm, uint64_t required, struct hl_script_head *head)
{
	char *word = comm;
	for (int words = 0; *word && words < MAX_COMM_WORDS; words++) {
		char *end = word + strcspn(word, HL_BLANKS);
		word = skip_blanks(end);
		if (parse_fields(word, required, head)) {
			*end = '\0';
			head->comm = comm;
			return true;
		}
		/* The ID comes before the time: a number after that is the period. */
		uint64_t time;
		if (take_time(&word, &time))
			break;
	}
	return false;
}

bool hl_script_parse_head(char *line, struct hl_script_head *out)
{
	/* Only a time shows that an indented line is no frame. */
	char *comm = skip_blanks(line);
	return find_fields(comm, PERF_SAMPLE_TIME, out) || (*line != '\t' && find_fields(comm, 0, out));
}

/* The "(" that the line's last character closes, if a word starts there. Paths may hold parentheses too. */
static char *find_binary(char *start, char *end)
{
	if (end == start || end[-1] != ')')
		return NULL;
	for (size_t depth = 0; end-- > start;) {
		depth += (size_t)(*end == ')') - (size_t)(*end == '(');
		if (!depth)
			return isblank((unsigned char)end[-1]) ? end : NULL;
	}
	return NULL;
}

static void cut_offset(char *function)
{
	char *plus = strrchr(function, '+');
	uint64_t offset;
	if (plus && hl_starts_with(plus, "+0x") && hl_parse_unsigned(plus + 1, 16, &offset))
		*plus = '\0';
}

static const char *known(const char *name)
{
	return *name && !hl_equal(name, HL_IMPORT_UNKNOWN) ? name : NULL;
}

bool hl_script_parse_frame(char *line, struct hl_script_frame *out)
{
	char *at = skip_blanks(line);
	if (!isxdigit((unsigned char)*at))
		return false;
	*out = (struct hl_script_frame){ .address = strtoull(at, &at, 16) };
	if (!finish_word(&at, at))
		return false;
	char *end = at + strlen(at);
	char *binary = find_binary(at, end);
	if (binary) {
		end[-1] = '\0';
		out->is_inlined = hl_equal(binary + 1, "inlined");
		out->binary = out->is_inlined ? NULL : known(binary + 1);
		for (end = binary; end > at && isblank((unsigned char)end[-1]);)
			end--;
		*end = '\0';
	}
	cut_offset(at);
	out->function = known(at);
	return true;
}

bool hl_script_parse_source(char *line, struct hl_script_source *out)
{
	static const char inlined[] = " (inlined)";
	char *start = skip_blanks(line);
	*out = (struct hl_script_source){ .is_inlined = hl_ends_with(start, inlined) };
	if (out->is_inlined)
		start[strlen(start) - strlen(inlined)] = '\0';
	char *colon = strrchr(start, ':');
	uint64_t number;
	if (!colon || !hl_parse_unsigned(colon + 1, 10, &number) || number > UINT32_MAX)
		return hl_ends_with(start, "]") && strchr(start, '[');
	*colon = '\0';
	out->file = *start && !hl_equal(start, "??") ? start : NULL;
	out->line = (uint32_t)number;
	return true;
}

bool hl_looks_like_script_line(char *line)
{
	size_t length = strlen(line);
	while (length && isblank((unsigned char)line[length - 1]))
		line[--length] = '\0';
	if (!length || *line == '#')
		return false;
	/* A line of folded stacks ends in a number, and has no time. */
	size_t digits = 0;
	while (digits < length && isdigit((unsigned char)line[length - digits - 1]))
		digits++;
	bool has_weight = digits && digits < length && isblank((unsigned char)line[length - digits - 1]);
	struct hl_script_head head;
	struct hl_script_frame frame;
	if (hl_script_parse_head(line, &head))
		return (head.sample_type & PERF_SAMPLE_TIME) || (head.event && !has_weight);
	return !has_weight && isblank((unsigned char)*line) && hl_script_parse_frame(line, &frame);
}
