/* A pprof profile. Each of its value types becomes an event, but for one that counts the next one's samples.
 */
#include <inttypes.h>

#include "base/text.h"
#include "import/formats.h"
#include "import/pprof.pb-c.h"
#include "perfdata/attr.h"

struct pprof {
	Pprof__Profile *profile;
	struct hl_builder *builder;
	HL_MAP(const Pprof__Mapping *) mappings;
	HL_MAP(const Pprof__Function *) functions;
	HL_MAP(hl_frame_id) frames;		/* by location */
	HL_VEC(const struct hl_event *) events; /* by value type; NULL for a count of samples */
	HL_VEC(hl_frame_id) stack;
};

static void pprof_deinit(struct pprof *pprof)
{
	if (pprof->profile)
		pprof__profile__free_unpacked(pprof->profile, NULL);
	hl_map_deinit(&pprof->mappings);
	hl_map_deinit(&pprof->functions);
	hl_map_deinit(&pprof->frames);
	hl_vec_deinit(&pprof->events);
	hl_vec_deinit(&pprof->stack);
}

/* The format has no magic number. But it begins with the tag of one of a profile's fields, and small numbers
 * soon follow, which text does not hold. */
bool hl_looks_like_pprof(struct hl_bytes start)
{
	/* Those of its six lists, its time, its period's type and its period. */
	static const uint8_t first_tags[] = { 0x0a, 0x12, 0x1a, 0x22, 0x2a, 0x32, 0x48, 0x5a, 0x60 };
	enum { BYTES_TO_JUDGE = 24 };
	if (!start.size || !memchr(first_tags, start.data[0], sizeof first_tags))
		return false;
	for (size_t i = 0; i < HL_MIN(start.size, BYTES_TO_JUDGE); i++) {
		if (start.data[i] < '\t')
			return true;
	}
	return false;
}

/* "" for an index that is out of range, as for 0. */
static const char *string_at(const struct pprof *pprof, int64_t index)
{
	return (uint64_t)index < pprof->profile->n_strings ? pprof->profile->strings[index] : "";
}

static const char *optional_string_at(const struct pprof *pprof, int64_t index)
{
	const char *text = string_at(pprof, index);
	return *text ? text : NULL;
}

static struct hl_error *missing(const char *what, uint64_t id)
{
	return hl_error_new(HL_CORRUPT, "the pprof profile refers to %s %" PRIu64 ", which it lacks", what,
			    id);
}

static struct hl_error *index_by_id(struct pprof *pprof)
{
	for (size_t i = 0; i < pprof->profile->n_mappings; i++) {
		const Pprof__Mapping **slot =
			hl_map_insert(&pprof->mappings, pprof->profile->mappings[i]->id);
		HL_TRY_ALLOC(slot);
		*slot = pprof->profile->mappings[i];
	}
	for (size_t i = 0; i < pprof->profile->n_functions; i++) {
		const Pprof__Function **slot =
			hl_map_insert(&pprof->functions, pprof->profile->functions[i]->id);
		HL_TRY_ALLOC(slot);
		*slot = pprof->profile->functions[i];
	}
	return NULL;
}

static struct hl_error *add_location(struct pprof *pprof, const Pprof__Location *location)
{
	HL_AUTO_VEC HL_VEC(struct hl_source_frame) functions = { 0 };
	HL_TRY_ALLOC(hl_vec_resize(&functions, HL_MAX(location->n_lines, 1)));
	for (size_t i = 0; i < location->n_lines; i++) {
		const Pprof__Line *line = location->lines[i];
		const Pprof__Function **function = hl_map_find(&pprof->functions, line->function_id);
		if (!function)
			return missing("function", line->function_id);
		functions.items[i] = (struct hl_source_frame){
			.function = optional_string_at(pprof, (*function)->name),
			.file = optional_string_at(pprof, (*function)->file),
			.line = (uint32_t)line->line,
		};
	}
	struct hl_imported_code code = { .functions = { functions.items, functions.count } };
	const Pprof__Mapping **mapping = hl_map_find(&pprof->mappings, location->mapping_id);
	if (mapping) {
		code.path = optional_string_at(pprof, (*mapping)->path);
		code.is_kernel = code.path && hl_starts_with(code.path, "[kernel");
		if (!hl_build_id_parse(string_at(pprof, (*mapping)->build_id), &code.build_id))
			code.build_id = (struct hl_build_id){ 0 };
	}
	hl_frame_id *frame = hl_map_insert(&pprof->frames, location->id);
	HL_TRY_ALLOC(frame);
	return hl_builder_frame(pprof->builder, &code, frame);
}

static struct hl_error *add_event(struct pprof *pprof, size_t index)
{
	const Pprof__ValueType *type = pprof->profile->value_types[index];
	const char *name = string_at(pprof, type->name);
	if (index + 1 < pprof->events.count && (hl_equal(name, "samples") || hl_ends_with(name, "_samples")))
		return NULL;
	enum hl_imported_unit unit = HL_IMPORTED_COUNT;
	if (hl_equal(string_at(pprof, type->unit), "nanoseconds"))
		unit = hl_equal(name, HL_WAITING_EVENT_NAME) ? HL_IMPORTED_WAITING_NS
							     : HL_IMPORTED_RUNNING_NS;
	return hl_builder_event(pprof->builder, name, unit, PERF_SAMPLE_TID, &pprof->events.items[index]);
}

/* The profile's default comes first. Unless it names one, that is its last. */
static struct hl_error *add_events(struct pprof *pprof)
{
	const Pprof__Profile *profile = pprof->profile;
	if (!profile->n_value_types)
		return hl_error_new(HL_CORRUPT, "the pprof profile does not say what it measures");
	HL_TRY_ALLOC(hl_vec_resize(&pprof->events, profile->n_value_types));
	size_t first = profile->n_value_types - 1;
	for (size_t i = 0; i < profile->n_value_types; i++) {
		if (profile->default_value_type &&
		    profile->value_types[i]->name == profile->default_value_type)
			first = i;
	}
	HL_TRY(add_event(pprof, first));
	for (size_t i = 0; i < profile->n_value_types; i++)
		HL_TRY(add_event(pprof, i));
	return NULL;
}

static void read_labels(const struct pprof *pprof, const Pprof__Sample *sample,
			struct hl_imported_sample *out)
{
	for (size_t i = 0; i < sample->n_labels; i++) {
		const Pprof__Label *label = sample->labels[i];
		const char *key = string_at(pprof, label->key);
		if (hl_equal(key, "comm"))
			out->comm = optional_string_at(pprof, label->text);
		else if (hl_equal(key, "pid") && !label->text)
			out->pid = (uint32_t)label->number;
		else if (hl_equal(key, "tid") && !label->text)
			out->tid = (uint32_t)label->number;
	}
}

static struct hl_error *emit_sample(struct pprof *pprof, const Pprof__Sample *sample)
{
	if (sample->n_values != pprof->events.count)
		return hl_error_new(HL_CORRUPT, "a pprof sample has %zu values, not %zu", sample->n_values,
				    pprof->events.count);
	HL_TRY_ALLOC(hl_vec_resize(&pprof->stack, sample->n_location_ids));
	for (size_t i = 0; i < sample->n_location_ids; i++) {
		const hl_frame_id *frame = hl_map_find(&pprof->frames, sample->location_ids[i]);
		if (!frame)
			return missing("location", sample->location_ids[i]);
		pprof->stack.items[i] = *frame;
	}
	struct hl_imported_sample imported = {
		HL_IMPORTED_SAMPLE_INIT,
		.stack = { pprof->stack.items, (uint32_t)pprof->stack.count },
	};
	read_labels(pprof, sample, &imported);
	for (size_t i = 0; i < sample->n_values; i++) {
		if (sample->values[i] < 0)
			return hl_error_new(HL_UNSUPPORTED,
					    "the pprof profile has negative values, as a difference does");
		imported.event = pprof->events.items[i];
		imported.period = (uint64_t)sample->values[i];
		imported.count = i && !pprof->events.items[i - 1] ? (uint64_t)sample->values[i - 1] : 1;
		if (imported.event && imported.period)
			HL_TRY(hl_builder_emit(pprof->builder, &imported));
	}
	return NULL;
}

struct hl_error *hl_import_pprof(struct hl_import_input *input, struct hl_builder *builder)
{
	HL_TRY(hl_import_input_load(input));
	struct hl_bytes bytes = hl_import_input_peek(input);
	HL_CLEANUP(pprof_deinit)
	struct pprof pprof = {
		.profile = pprof__profile__unpack(NULL, bytes.size, bytes.data),
		.builder = builder,
	};
	if (!pprof.profile)
		return hl_error_new(HL_CORRUPT,
				    "it begins as a pprof profile does, but cannot be decoded as one");
	HL_TRY(index_by_id(&pprof));
	HL_TRY(add_events(&pprof));
	for (size_t i = 0; i < pprof.profile->n_locations; i++)
		HL_TRY(add_location(&pprof, pprof.profile->locations[i]));
	for (size_t i = 0; i < pprof.profile->n_samples; i++)
		HL_TRY(emit_sample(&pprof, pprof.profile->samples[i]));
	return NULL;
}
