#include "record/events/pmu.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>

#include "base/folder.h"
#include "base/text.h"

static const char uncore_prefix[] = "uncore_";

/* config3 and config4 lie past the end of the oldest perf_event.h that we build against. */
static const struct {
	const char *name;
	size_t offset;
} config_words[] = {
	{ "config", offsetof(struct perf_event_attr, config) },
	{ "config1", offsetof(struct perf_event_attr, config1) },
	{ "config2", offsetof(struct perf_event_attr, config2) },
	{ "config3", 128 },
	{ "config4", 136 },
};

static struct hl_error *add_pmu(struct hl_arena *arena, const char *devices, const char *name,
				struct hl_pmus *pmus)
{
	struct hl_sysfs_pmu pmu = { .name = name, .folder = hl_arena_printf(arena, "%s/%s", devices, name) };
	HL_TRY_ALLOC(pmu.folder);
	const char *type_text = hl_folder_text(arena, "%s/type", pmu.folder);
	uint64_t type;
	if (!type_text || !hl_parse_unsigned(type_text, 10, &type))
		return NULL;
	pmu.type = (uint32_t)type;
	pmu.cpus = hl_folder_text(arena, "%s/cpus", pmu.folder);
	pmu.is_core = pmu.cpus || hl_equal(name, "cpu");
	if (!pmu.is_core) {
		pmu.cpus = hl_folder_text(arena, "%s/cpumask", pmu.folder);
		pmu.is_uncore = pmu.cpus;
	}
	pmus->core_count += pmu.is_core;
	HL_TRY_ALLOC(hl_vec_push(&pmus->all, pmu));
	return NULL;
}

struct hl_error *hl_pmus_read(const char *sysfs, struct hl_arena *arena, struct hl_pmus *out)
{
	if (!sysfs)
		sysfs = secure_getenv(HL_SYSFS_VARIABLE);
	const char *devices = hl_arena_printf(arena, "%s/bus/event_source/devices", sysfs ? sysfs : "/sys");
	HL_TRY_ALLOC(devices);
	HL_AUTO_VEC struct hl_folder_names entries = { 0 };
	HL_TRY(hl_folder_list(arena, devices, "*", &entries));
	hl_vec_foreach (name, &entries.names)
		HL_TRY(add_pmu(arena, devices, *name, out));
	return NULL;
}

static bool name_matches(const char *name, const char *pattern)
{
	if (fnmatch(pattern, name, 0) == 0)
		return true;
	if (!hl_starts_with(name, pattern))
		return false;
	const char *rest = name + strlen(pattern);
	uint64_t number;
	return *rest == '_' && hl_parse_unsigned(rest + 1, 10, &number);
}

bool hl_pmu_matches(const struct hl_sysfs_pmu *pmu, const char *pattern)
{
	return name_matches(pmu->name, pattern) || (hl_starts_with(pmu->name, uncore_prefix) &&
						    name_matches(pmu->name + strlen(uncore_prefix), pattern));
}

/* False for the files that describe another. */
static bool is_alias_file(const char *name)
{
	return !hl_ends_with(name, ".scale") && !hl_ends_with(name, ".unit") &&
	       !hl_ends_with(name, ".per-pkg") && !hl_ends_with(name, ".snapshot");
}

const char *hl_pmu_alias(const struct hl_sysfs_pmu *pmu, struct hl_arena *arena, const char *name,
			 struct hl_selected_event *event)
{
	const char *terms =
		is_alias_file(name) ? hl_folder_text(arena, "%s/events/%s", pmu->folder, name) : NULL;
	if (!terms)
		return NULL;
	const char *unit = hl_folder_text(arena, "%s/events/%s.unit", pmu->folder, name);
	const char *scale_text = hl_folder_text(arena, "%s/events/%s.scale", pmu->folder, name);
	double scale;
	if (unit)
		event->unit = unit;
	if (scale_text && hl_parse_real(scale_text, &scale))
		event->scale = scale;
	return terms;
}

/* "0-7,32" as a mask; 0 if it is malformed. */
static uint64_t parse_bit_ranges(const char *text)
{
	uint64_t mask = 0;
	for (char *end;; text = end + 1) {
		if (!isdigit((unsigned char)*text))
			return 0;
		unsigned long first = strtoul(text, &end, 10);
		unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
		if (first > last || last > 63)
			return 0;
		mask |= UINT64_MAX >> (63 - last) & UINT64_MAX << first;
		if (*end != ',')
			return *end ? 0 : mask;
	}
}

/* 0 if there is no such word. */
static size_t config_offset(const char *name, size_t length)
{
	for (size_t i = 0; i < HL_COUNT_OF(config_words); i++)
		if (strlen(config_words[i].name) == length &&
		    strncmp(name, config_words[i].name, length) == 0)
			return config_words[i].offset;
	return 0;
}

struct hl_error *hl_pmu_place_bits(const char *format, uint64_t value, struct hl_selected_event *event)
{
	size_t word_length = strcspn(format, ":");
	size_t offset = config_offset(format, word_length);
	uint64_t mask = format[word_length] ? parse_bit_ranges(format + word_length + 1) : UINT64_MAX;
	if (!offset || !mask)
		return hl_error_new(HL_UNSUPPORTED, "cannot use the format '%s'", format);
	uint64_t largest = UINT64_MAX >> (64 - __builtin_popcountll(mask));
	if (value > largest)
		return hl_error_new(HL_USAGE, "the largest value is %#" PRIx64, largest);

	uint64_t word;
	memcpy(&word, event->attr_bytes + offset, sizeof word);
	word &= ~mask;
	for (; mask; mask &= mask - 1, value >>= 1)
		word |= (value & 1) << __builtin_ctzll(mask);
	memcpy(event->attr_bytes + offset, &word, sizeof word);
	event->attr.size = HL_MAX(event->attr.size, (uint32_t)(offset + sizeof word));
	return NULL;
}

static struct hl_error *each_alias(const struct hl_sysfs_pmu *pmu, struct hl_arena *arena,
				   const struct hl_catalog_visitor *visitor)
{
	const char *folder = hl_arena_printf(arena, "%s/events", pmu->folder);
	HL_TRY_ALLOC(folder);
	HL_AUTO_VEC struct hl_folder_names entries = { 0 };
	HL_TRY(hl_folder_list(arena, folder, "*", &entries));
	hl_vec_foreach (alias, &entries.names) {
		if (!is_alias_file(*alias))
			continue;
		struct hl_known_event known = {
			.kind = HL_EVENT_PMU,
			.name = hl_arena_printf(arena, "%s/%s/", pmu->name, *alias),
			.description = hl_folder_text(arena, "%s/%s", folder, *alias),
		};
		HL_TRY_ALLOC(known.name);
		HL_TRY(visitor->visit(visitor->context, &known));
	}
	return NULL;
}

struct hl_error *hl_pmu_event_each(const struct hl_catalog_visitor *visitor)
{
	HL_CLEANUP(hl_arena_deinit) struct hl_arena arena = { 0 };
	HL_AUTO_VEC struct hl_pmus pmus = { 0 };
	HL_TRY(hl_pmus_read(NULL, &arena, &pmus));
	hl_vec_foreach (pmu, &pmus.all)
		HL_TRY(each_alias(pmu, &arena, visitor));
	return NULL;
}
