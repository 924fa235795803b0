#include "view/script/fields.h"

#include "base/text.h"

#define ANY_WEIGHT (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT)

enum {
	WHO_AND_WHEN = HL_FIELD_COMM | HL_FIELD_TID | HL_FIELD_CPU | HL_FIELD_TIME | HL_FIELD_EVENT,
	WHERE = HL_FIELD_IP | HL_FIELD_SYMBOL | HL_FIELD_SYMBOL_OFFSET | HL_FIELD_DSO,
	MEMORY = HL_FIELD_ADDR | HL_FIELD_DATA_SOURCE | HL_FIELD_WEIGHT | HL_FIELD_LATENCY |
		 HL_FIELD_PHYSICAL_ADDR | HL_FIELD_DATA_PAGE_SIZE | HL_FIELD_CODE_PAGE_SIZE,
};

static const struct field {
	const char *name;
	enum hl_field field;
	uint64_t needs; /* any one of these sample fields */
	const char *needs_name;
} fields[] = {
	{ "comm", HL_FIELD_COMM },
	{ "tid", HL_FIELD_TID, PERF_SAMPLE_TID, "TID" },
	{ "pid", HL_FIELD_PID, PERF_SAMPLE_TID, "TID" },
	{ "time", HL_FIELD_TIME, PERF_SAMPLE_TIME, "TIME" },
	{ "tod", HL_FIELD_TIME_OF_DAY, PERF_SAMPLE_TIME, "TIME" },
	{ "cpu", HL_FIELD_CPU, PERF_SAMPLE_CPU, "CPU" },
	{ "misc", HL_FIELD_MISC },
	{ "period", HL_FIELD_PERIOD },
	{ "event", HL_FIELD_EVENT },
	{ "trace", HL_FIELD_TRACE },
	{ "ip", HL_FIELD_IP, PERF_SAMPLE_IP | HL_SAMPLE_BUILD_ID_OFFSET | HL_SAMPLE_ANY_CHAIN, "IP" },
	{ "sym", HL_FIELD_SYMBOL },
	{ "symoff", HL_FIELD_SYMBOL_OFFSET },
	{ "dso", HL_FIELD_DSO },
	{ "srcline", HL_FIELD_SOURCE_LINE },
	{ "addr", HL_FIELD_ADDR, PERF_SAMPLE_ADDR, "ADDR" },
	{ "data_src", HL_FIELD_DATA_SOURCE, PERF_SAMPLE_DATA_SRC, "DATA_SRC" },
	{ "weight", HL_FIELD_WEIGHT, ANY_WEIGHT, "WEIGHT" },
	{ "ins_lat", HL_FIELD_LATENCY, PERF_SAMPLE_WEIGHT_STRUCT, "WEIGHT_STRUCT" },
	{ "iregs", HL_FIELD_INTERRUPT_REGS, PERF_SAMPLE_REGS_INTR, "IREGS" },
	{ "uregs", HL_FIELD_USER_REGS, PERF_SAMPLE_REGS_USER, "UREGS" },
	{ "brstack", HL_FIELD_BRANCHES },
	{ "brstacksym", HL_FIELD_BRANCH_SYMBOLS },
	{ "brstackoff", HL_FIELD_BRANCH_OFFSETS },
	{ "phys_addr", HL_FIELD_PHYSICAL_ADDR, PERF_SAMPLE_PHYS_ADDR, "PHYS_ADDR" },
	{ "data_page_size", HL_FIELD_DATA_PAGE_SIZE, PERF_SAMPLE_DATA_PAGE_SIZE, "DATA_PAGE_SIZE" },
	{ "code_page_size", HL_FIELD_CODE_PAGE_SIZE, PERF_SAMPLE_CODE_PAGE_SIZE, "CODE_PAGE_SIZE" },
};

static const char *const class_names[HL_CLASS_COUNT] = { "hw", "sw", "trace", "raw", "break" };

const char *hl_field_name(size_t index)
{
	return index < HL_COUNT_OF(fields) ? fields[index].name : NULL;
}

static struct hl_error *find_field(const char *name, unsigned *out)
{
	HL_AUTO_OUT struct hl_out known = { 0 };
	for (size_t i = 0; i < HL_COUNT_OF(fields); i++) {
		if (hl_equal(fields[i].name, name)) {
			*out = fields[i].field;
			return NULL;
		}
		hl_out_printf(&known, "%s%s", i ? "," : "", fields[i].name);
	}
	HL_TRY_ALLOC(hl_out_string(&known));
	return hl_error_new(HL_USAGE, "the field '%s' is not supported; these are: %s", name, known.data);
}

static struct hl_error *parse_list(char *list, struct hl_class_fields *change)
{
	bool has_signs = false;
	char *rest;
	for (char *word = strtok_r(list, ", ", &rest); word; word = strtok_r(NULL, ", ", &rest)) {
		bool is_signed = *word == '+' || *word == '-';
		unsigned field = 0;
		HL_TRY(find_field(word + is_signed, &field));
		*(*word == '-' ? &change->removed : &change->asked) |= field;
		*(is_signed ? &has_signs : &change->replaces_defaults) = true;
	}
	if (has_signs && change->replaces_defaults)
		return hl_error_new(HL_USAGE,
				    "give either a list of fields, or changes with + and -, but not both");
	change->replaces_defaults = !has_signs;
	return NULL;
}

static void apply(struct hl_class_fields *current, const struct hl_class_fields *change)
{
	if (change->replaces_defaults) {
		*current = *change;
		return;
	}
	current->asked = (current->asked | change->asked) & ~change->removed;
	current->removed = (current->removed & ~change->asked) | change->removed;
}

struct hl_error *hl_fields_parse(const char *text, struct hl_field_choice *choice)
{
	HL_AUTO_FREE char *copy = strdup(text);
	HL_TRY_ALLOC(copy);
	char *list = copy;
	const char *class_name = strchr(list, ':') ? strsep(&list, ":") : NULL;
	struct hl_class_fields change = { 0 };
	HL_TRY(parse_list(list, &change));

	/* perf's "synth" events come from decoding hardware traces, so there are none to apply it to. */
	bool is_known = !class_name || hl_equal(class_name, "synth");
	for (size_t i = 0; i < HL_CLASS_COUNT; i++) {
		if (class_name && !hl_equal(class_name, class_names[i]))
			continue;
		apply(&choice->by_class[i], &change);
		is_known = true;
	}
	return is_known ? NULL
			: hl_error_new(HL_USAGE, "'%s' is not one of hw, sw, trace, raw and break",
				       class_name);
}

static unsigned chosen_fields(const struct hl_field_choice *choice, enum hl_event_class class,
			      bool has_chains)
{
	unsigned defaults = WHO_AND_WHEN | WHERE | HL_FIELD_PERIOD | (class == HL_CLASS_RAW ? MEMORY : 0);
	if (class == HL_CLASS_TRACE)
		defaults = WHO_AND_WHEN | HL_FIELD_TRACE | (has_chains ? WHERE : 0);
	const struct hl_class_fields *own = &choice->by_class[class];
	return ((own->replaces_defaults ? 0 : defaults) | own->asked) & ~own->removed;
}

bool hl_fields_may_include(const struct hl_field_choice *choice, unsigned wanted)
{
	for (enum hl_event_class class = 0; class < HL_CLASS_COUNT; class ++) {
		if (chosen_fields(choice, class, true) & wanted)
			return true;
	}
	return false;
}

static enum hl_event_class class_of(const struct hl_event *event)
{
	switch (event->attr.type) {
	case PERF_TYPE_SOFTWARE:
		return HL_CLASS_SOFTWARE;
	case PERF_TYPE_TRACEPOINT:
		return HL_CLASS_TRACE;
	case PERF_TYPE_RAW:
		return HL_CLASS_RAW;
	case PERF_TYPE_BREAKPOINT:
		return HL_CLASS_BREAKPOINT;
	default:
		return HL_CLASS_HARDWARE;
	}
}

struct hl_error *hl_fields_of_event(const struct hl_field_choice *choice, const struct hl_event *event,
				    unsigned *out)
{
	enum hl_event_class class = class_of(event);
	uint64_t sample_type = event->attr.sample_type;
	bool has_samples = class != HL_CLASS_SOFTWARE || event->attr.config != PERF_COUNT_SW_DUMMY;
	*out = chosen_fields(choice, class, sample_type & HL_SAMPLE_ANY_CHAIN);
	if (class != HL_CLASS_TRACE)
		*out &= ~(unsigned)HL_FIELD_TRACE;

	for (const struct field *field = fields; field < fields + HL_COUNT_OF(fields); field++) {
		if (!field->needs || (sample_type & field->needs))
			continue;
		/* BOLT tells a recording without memory samples from a failure by these words. */
		if (has_samples && (choice->by_class[class].asked & field->field))
			return hl_error_new(HL_UNSUPPORTED,
					    "Samples for '%s' event do not have %s attribute set. Cannot "
					    "print '%s' field.",
					    event->name, field->needs_name, field->name);
		*out &= ~(unsigned)field->field;
	}
	return NULL;
}
