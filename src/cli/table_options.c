#include "cli/table_options.h"

#include "base/text.h"

#define FIELD(name) offsetof(struct hl_table_settings, name)

static struct hl_error *parse_percent(const char *text, double *out)
{
	if (!hl_parse_real(text, out) || *out < 0)
		return hl_error_new(HL_USAGE, "'%s' is not a percentage", text);
	return NULL;
}

/* Where `word` is in a NULL-ended list, of whose words it may be the beginning; or -1. */
static int position(const char *word, const char *const *choices)
{
	for (int i = 0; choices[i]; i++) {
		if (hl_starts_with(choices[i], word))
			return i;
	}
	return -1;
}

static bool take_word(struct hl_table_settings *settings, const char *word)
{
	/* Each is in the order of its enum. */
	int layout = position(word, (const char *[]){ "graph", "fractal", "flat", "folded", "none", NULL });
	int order = position(word, (const char *[]){ "caller", "callee", NULL });
	int identity = position(word, (const char *[]){ "function", "srcline", "address", NULL });
	int value = position(word, (const char *[]){ "percent", "period", "count", NULL });
	if (layout >= 0)
		settings->style.graph.layout = (enum hl_graph_layout)layout;
	else if (order >= 0)
		settings->callers_first = order ? HL_CHOICE_NO : HL_CHOICE_YES;
	else if (identity >= 0)
		settings->calls = (enum hl_call_identity)identity;
	else if (value >= 0)
		settings->style.graph.value = (enum hl_graph_value)value;
	else
		return false;
	return true;
}

struct hl_error *hl_parse_call_graph(void *field, const char *value)
{
	struct hl_table_settings *settings = field;
	struct hl_graph_style *graph = &settings->style.graph;
	HL_AUTO_FREE char *words = strdup(value ? value : "");
	HL_TRY_ALLOC(words);
	unsigned numbers = 0;
	for (char *rest = NULL, *word = strtok_r(words, ",", &rest); word;
	     word = strtok_r(NULL, ",", &rest)) {
		if (take_word(settings, word))
			continue;
		bool is_valid = numbers++
					? hl_parse_unsigned(word, 10, &graph->max_entries)
					: hl_parse_real(word, &graph->min_percent) && graph->min_percent >= 0;
		if (!is_valid)
			return hl_error_new(HL_USAGE,
					    "'%s' is no layout, threshold, limit, order, key or value", word);
	}
	settings->needs_stacks = graph->layout != HL_GRAPH_NONE;
	return NULL;
}

static struct hl_error *parse_keys(void *field, const char *value)
{
	struct hl_sort_keys *keys = field;
	keys->count = 0;
	return hl_sort_keys_parse(value, keys);
}

static const char *sort_key(size_t index)
{
	return index < HL_SORT_KEY_COUNT ? hl_sort_key_name((enum hl_sort_key)index) : NULL;
}

/* As in perf, it is the threshold of call graphs too. */
static struct hl_error *parse_percent_limit(void *field, const char *value)
{
	struct hl_report_style *style = field;
	HL_TRY(parse_percent(value, &style->min_percent));
	style->graph.min_percent = style->min_percent;
	return NULL;
}

static struct hl_error *parse_widths(void *field, const char *value)
{
	uint32_t *widths = field;
	HL_AUTO_FREE char *words = strdup(value);
	HL_TRY_ALLOC(words);
	char *rest = words;
	for (size_t column = 0; rest && column < HL_REPORT_MAX_COLUMNS; column++) {
		const char *word = strsep(&rest, ",");
		uint64_t width = 0;
		if (*word && (!hl_parse_unsigned(word, 10, &width) || width > HL_REPORT_MAX_WIDTH))
			return hl_error_new(HL_USAGE, "'%s' is not a width from 0 to %d", word,
					    HL_REPORT_MAX_WIDTH);
		widths[column] = (uint32_t)width;
	}
	return NULL;
}

const struct hl_option hl_table_options[] = {
	{ 0, "stdio", HL_OPTION_FLAG, FIELD(stdio), NULL, "print text, even on a terminal" },
	{ 0, "tui", HL_OPTION_IGNORED },
	{ 's', "sort", HL_OPTION_CUSTOM, FIELD(keys), "KEY,...",
	  "make a row for each comm, pid, tid, tgid, cpu, cgroup, host, dso, sym, srcline, srcfile, parent "
	  "or trace",
	  parse_keys, sort_key },
	{ 0, "children", HL_OPTION_CHOICE, FIELD(children), NULL,
	  "add the cost of what each function calls (the default with stacks; --no-children)" },
	{ 'n', "show-nr-samples", HL_OPTION_FLAG, FIELD(style.show_samples), NULL,
	  "show the number of samples" },
	{ 0, "show-total-period", HL_OPTION_FLAG, FIELD(style.show_period), NULL,
	  "show the sum of their periods" },
	{ 0, "percent-limit", HL_OPTION_CUSTOM, FIELD(style), "PERCENT",
	  "leave out rows and calls below this share", parse_percent_limit },
	{ 'w', "column-widths", HL_OPTION_CUSTOM, FIELD(style.widths), "WIDTHS",
	  "fix the widths of the columns of text, from the left", parse_widths },
	HL_END_OF_LIST,
};

const struct hl_sort_keys *hl_table_settings_keys(const struct hl_table_settings *settings)
{
	static const struct hl_sort_keys default_keys = { { HL_SORT_COMM, HL_SORT_DSO, HL_SORT_SYMBOL }, 3 };
	return settings->keys.count ? &settings->keys : &default_keys;
}

bool hl_table_settings_need_lines(const struct hl_table_settings *settings)
{
	return hl_sort_keys_need_lines(&settings->keys) || settings->calls != HL_CALLS_BY_FUNCTION;
}

struct hl_table_options hl_table_settings_apply(const struct hl_table_settings *settings, bool has_stacks)
{
	bool children = has_stacks && hl_chosen(settings->children, true);
	return (struct hl_table_options){
		.keys = *hl_table_settings_keys(settings),
		.children = children,
		.trees = has_stacks && settings->style.graph.layout != HL_GRAPH_NONE,
		.calls = settings->calls,
		.innermost_first = !hl_chosen(settings->callers_first, children),
	};
}
