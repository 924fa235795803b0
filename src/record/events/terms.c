#include "record/events/terms.h"

#include <inttypes.h>
#include <strings.h>

#include "base/folder.h"
#include "base/text.h"
#include "record/events/generic.h"

struct term {
	const char *key, *value; /* the value is NULL if there is no "=" */
};

struct target {
	const struct hl_sysfs_pmu *pmu;
	struct hl_arena *arena;
	struct hl_selected_event *event;
	HL_VEC(const char *) owed; /* the terms that an alias left to the user, as in "core=?" */
};

#define BRANCH(name) PERF_SAMPLE_BRANCH_##name

static const struct {
	const char *name;
	uint64_t bit;
} branch_filters[] = {
	{ "u", BRANCH(USER) },
	{ "k", BRANCH(KERNEL) },
	{ "hv", BRANCH(HV) },
	{ "any", BRANCH(ANY) },
	{ "any_call", BRANCH(ANY_CALL) },
	{ "any_ret", BRANCH(ANY_RETURN) },
	{ "ind_call", BRANCH(IND_CALL) },
	{ "abort_tx", BRANCH(ABORT_TX) },
	{ "in_tx", BRANCH(IN_TX) },
	{ "no_tx", BRANCH(NO_TX) },
	{ "cond", BRANCH(COND) },
	{ "ind_jmp", BRANCH(IND_JUMP) },
	{ "call", BRANCH(CALL) },
	{ "no_flags", BRANCH(NO_FLAGS) },
	{ "no_cycles", BRANCH(NO_CYCLES) },
	{ "save_type", BRANCH(TYPE_SAVE) },
	{ "stack", BRANCH(CALL_STACK) },
	{ "hw_index", BRANCH(HW_INDEX) },
	{ "priv", BRANCH(PRIV_SAVE) },
};

const char *hl_branch_filter_name(size_t index)
{
	return index < HL_COUNT_OF(branch_filters) ? branch_filters[index].name : NULL;
}

struct hl_error *hl_parse_branch_filter(const char *text, uint64_t *out)
{
	HL_AUTO_FREE char *copy = strdup(text);
	HL_TRY_ALLOC(copy);
	*out = 0;
	for (char *rest = copy, *word; (word = strsep(&rest, ","));) {
		size_t i = 0;
		while (i < HL_COUNT_OF(branch_filters) && strcasecmp(word, branch_filters[i].name) != 0)
			i++;
		if (i == HL_COUNT_OF(branch_filters))
			return hl_error_new(HL_USAGE, "unknown branch filter '%s'; try any, any_call or cond",
					    word);
		*out |= branch_filters[i].bit;
	}
	if (!(*out & ~(uint64_t)BRANCH(PLM_ALL)))
		*out |= BRANCH(ANY);
	return NULL;
}

bool hl_parse_raw_event(const char *text, uint64_t *config)
{
	return text[0] == 'r' && hl_parse_unsigned(text + 1, 16, config);
}

void hl_bind_to_core(struct perf_event_attr *attr, const struct hl_sysfs_pmu *core)
{
	attr->config |= (uint64_t)core->type << PERF_PMU_TYPE_SHIFT;
}

/* Cuts the next term off `*rest`. Quotes let a value hold commas. */
static struct term take_term(char **rest)
{
	char *key = *rest + strspn(*rest, " ");
	char *kept = key, *at = key;
	for (bool quoted = false; *at && (quoted || *at != ','); at++) {
		if (*at == '\'')
			quoted = !quoted;
		else
			*kept++ = *at;
	}
	*rest = *at ? at + 1 : at;
	*kept = '\0';
	char *value = key;
	strsep(&value, "=");
	return (struct term){ key, value };
}

/* A term with no value counts as 1. */
static struct hl_error *number_of(struct term term, uint64_t largest, uint64_t *out)
{
	*out = 1;
	if (term.value && !hl_parse_unsigned(term.value, hl_starts_with(term.value, "0x") ? 16 : 10, out))
		return hl_error_new(HL_USAGE, "'%s' is not a number", term.value);
	if (*out > largest)
		return hl_error_new(HL_USAGE, "the largest value is %" PRIu64, largest);
	return NULL;
}

static struct hl_error *set_switch(struct term term, enum hl_term_switch *field)
{
	uint64_t value;
	HL_TRY(number_of(term, 1, &value));
	*field = (value != 0) != hl_starts_with(term.key, "no-") ? HL_TERM_ON : HL_TERM_OFF;
	return NULL;
}

static struct hl_error *set_rate(struct term term, struct hl_selected_event *event)
{
	uint64_t value;
	HL_TRY(number_of(term, INT64_MAX, &value));
	if (!value)
		return hl_error_new(HL_USAGE, "it must be above 0");
	event->attr.freq = hl_equal(term.key, "freq");
	event->attr.sample_period = value;
	return NULL;
}

static struct hl_error *set_name(struct term term, struct hl_selected_event *event)
{
	if (!term.value || !*term.value)
		return hl_error_new(HL_USAGE, "it needs a value");
	event->name = term.value;
	return NULL;
}

static struct hl_error *set_call_graph(struct term term, struct hl_selected_event *event)
{
	static const char *const modes[] = { "fp", "dwarf", "lbr", "no" };
	for (size_t i = 0; term.value && i < HL_COUNT_OF(modes); i++) {
		if (hl_equal(term.value, modes[i])) {
			event->wishes.call_graph = modes[i];
			return NULL;
		}
	}
	return hl_error_new(HL_USAGE, "it must be fp, dwarf, lbr or no");
}

static struct hl_error *set_stack_size(struct term term, struct hl_selected_event *event)
{
	uint64_t value;
	HL_TRY(number_of(term, UINT16_MAX - 7, &value));
	event->wishes.stack_size = (uint32_t)HL_ALIGN_UP(value, 8);
	return NULL;
}

static struct hl_error *set_max_stack(struct term term, struct hl_selected_event *event)
{
	uint64_t value;
	HL_TRY(number_of(term, UINT16_MAX, &value));
	event->attr.sample_max_stack = (uint16_t)value;
	return NULL;
}

static struct hl_error *set_branch_type(struct term term, struct hl_selected_event *event)
{
	uint64_t bits = 0;
	if (!term.value || !hl_equal(term.value, "no"))
		HL_TRY(hl_parse_branch_filter(term.value ? term.value : "any", &bits));
	event->attr.branch_sample_type = bits;
	return NULL;
}

static struct hl_error *set_time(struct term term, struct hl_selected_event *event)
{
	return set_switch(term, &event->wishes.time);
}

static struct hl_error *set_inherit(struct term term, struct hl_selected_event *event)
{
	return set_switch(term, &event->wishes.inherit);
}

static struct hl_error *set_overwrite(struct term term, struct hl_selected_event *event)
{
	return set_switch(term, &event->wishes.overwrite);
}

static struct hl_error *set_bits(const char *format, struct term term, struct hl_selected_event *event)
{
	uint64_t value;
	HL_TRY(number_of(term, UINT64_MAX, &value));
	return hl_pmu_place_bits(format, value, event);
}

static struct hl_error *set_config(struct term term, struct hl_selected_event *event)
{
	return set_bits(term.key, term, event);
}

static struct hl_error *refuse(struct term term, struct hl_selected_event *event)
{
	return hl_error_new(HL_USAGE, "hotline does not have this term of perf's");
}

static const struct {
	const char *key;
	struct hl_error *(*set)(struct term term, struct hl_selected_event *event);
} common_terms[] = {
	{ "config", set_config },
	{ "config1", set_config },
	{ "config2", set_config },
	{ "config3", set_config },
	{ "config4", set_config },
	{ "name", set_name },
	{ "period", set_rate },
	{ "freq", set_rate },
	{ "call-graph", set_call_graph },
	{ "stack-size", set_stack_size },
	{ "max-stack", set_max_stack },
	{ "branch_type", set_branch_type },
	{ "time", set_time },
	{ "inherit", set_inherit },
	{ "no-inherit", set_inherit },
	{ "overwrite", set_overwrite },
	{ "no-overwrite", set_overwrite },
	{ "nr", refuse },
	{ "percore", refuse },
	{ "metric-id", refuse },
	{ "aux-output", refuse },
	{ "aux-sample-size", refuse },
};

static struct hl_error *unknown_term(const struct target *target)
{
	if (!target->pmu)
		return hl_error_new(HL_USAGE, "there is no such term; try name, period, freq or call-graph");
	const char *folder = hl_arena_printf(target->arena, "%s/format", target->pmu->folder);
	HL_TRY_ALLOC(folder);
	HL_AUTO_VEC struct hl_folder_names formats = { 0 };
	HL_TRY(hl_folder_list(target->arena, folder, "*", &formats));
	HL_AUTO_OUT struct hl_out list = { 0 };
	hl_vec_foreach (name, &formats.names)
		hl_out_printf(&list, "%s, ", *name);
	HL_TRY_ALLOC(hl_out_string(&list));
	return hl_error_new(HL_USAGE, "%s has no such event or term; it takes %sconfig, name and period",
			    target->pmu->name, list.data);
}

static struct hl_error *apply_all(struct target *target, const char *terms, bool in_alias);

/* A bare word in a PMU's terms: one of its aliases, a raw code or a generic event. */
static struct hl_error *apply_event_name(struct target *target, const char *name)
{
	struct perf_event_attr *attr = &target->event->attr, generic = { 0 };
	const char *terms = hl_pmu_alias(target->pmu, target->arena, name, target->event);
	uint64_t code;
	if (terms)
		return apply_all(target, terms, true);
	if (hl_parse_raw_event(name, &code)) {
		attr->config = code;
		return NULL;
	}
	if (!target->pmu->is_core || !hl_generic_event_find(name, &generic) ||
	    generic.type == PERF_TYPE_SOFTWARE)
		return unknown_term(target);
	attr->type = generic.type;
	attr->config = generic.config;
	if (target->pmu->cpus)
		hl_bind_to_core(attr, target->pmu);
	return NULL;
}

static struct hl_error *apply_term(struct target *target, struct term term, bool in_alias)
{
	if (in_alias && term.value && hl_equal(term.value, "?")) {
		HL_TRY_ALLOC(hl_vec_push(&target->owed, term.key));
		return NULL;
	}
	for (size_t i = 0; i < HL_COUNT_OF(common_terms); i++)
		if (hl_equal(term.key, common_terms[i].key))
			return common_terms[i].set(term, target->event);
	if (!target->pmu)
		return unknown_term(target);
	const char *format = hl_folder_text(target->arena, "%s/format/%s", target->pmu->folder, term.key);
	if (!format)
		return term.value || in_alias ? unknown_term(target) : apply_event_name(target, term.key);
	hl_vec_foreach (owed, &target->owed)
		if (*owed && hl_equal(*owed, term.key))
			*owed = NULL;
	return set_bits(format, term, target->event);
}

static struct hl_error *apply_all(struct target *target, const char *terms, bool in_alias)
{
	char *rest = hl_arena_strdup(target->arena, terms);
	HL_TRY_ALLOC(rest);
	while (*rest) {
		struct term term = take_term(&rest);
		HL_TRY(hl_error_wrap(apply_term(target, term, in_alias), "term '%s'", term.key));
	}
	return NULL;
}

struct hl_error *hl_terms_apply(const char *terms, const struct hl_sysfs_pmu *pmu, struct hl_arena *arena,
				struct hl_selected_event *event)
{
	struct target target = { .pmu = pmu, .arena = arena, .event = event };
	struct hl_error *error = apply_all(&target, terms, false);
	hl_vec_foreach (owed, &target.owed)
		if (*owed && !error)
			error = hl_error_new(HL_USAGE, "it needs a value for '%s' after its name", *owed);
	hl_vec_deinit(&target.owed);
	return error;
}
