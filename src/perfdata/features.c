#include "perfdata/features.h"

#include <limits.h>

#include "base/text.h"
#include "perfdata/tracing.h"

enum { LEAST_STRING_SIZE = sizeof(uint32_t), ENTRY_ID_SIZE = 24 };

const char *hl_read_feature_string(struct hl_cursor *c)
{
	struct hl_cursor text = hl_read_part(c, hl_read_u32(c));
	return hl_read_string(&text);
}

uint32_t hl_read_feature_count(struct hl_cursor *c, size_t item_size)
{
	uint32_t count = hl_read_u32(c);
	if (count <= c->left / item_size)
		return count;
	hl_cursor_fail(c);
	return 0;
}

static const char *read_text_or_null(struct hl_cursor *c)
{
	const char *text = hl_read_feature_string(c);
	return *text ? text : NULL;
}

static struct hl_error *read_command_line(struct hl_recording *recording, struct hl_cursor *c)
{
	recording->command_line.count = 0;
	for (uint32_t count = hl_read_feature_count(c, LEAST_STRING_SIZE); count && !c->overrun; count--)
		HL_TRY_ALLOC(hl_vec_push(&recording->command_line, hl_read_feature_string(c)));
	return NULL;
}

static struct hl_error *read_pmus(struct hl_recording *recording, struct hl_cursor *c)
{
	recording->pmus.count = 0;
	for (uint32_t count = hl_read_feature_count(c, LEAST_STRING_SIZE); count && !c->overrun; count--) {
		uint32_t type = hl_read_u32(c);
		HL_TRY_ALLOC(
			hl_vec_push(&recording->pmus, (struct hl_pmu){ type, hl_read_feature_string(c) }));
	}
	return NULL;
}

static void read_clock(struct hl_cursor *c, struct hl_clock_reference *clock)
{
	if (hl_read_u32(c) != 1)
		return;
	clock->clock = hl_read_u32(c);
	clock->wall_ns = hl_read_u64(c);
	clock->clock_ns = hl_read_u64(c);
}

/* A section that is too short leaves its fields empty: none of them is needed to read samples. */
static struct hl_error *fill_fields(struct hl_recording *recording, enum hl_feature feature,
				    struct hl_cursor *c)
{
	switch (feature) {
	case HL_FEATURE_TRACING_DATA:
		recording->tracing_data = recording->features[feature];
		break;
	case HL_FEATURE_HOSTNAME:
		recording->hostname = read_text_or_null(c);
		break;
	case HL_FEATURE_OSRELEASE:
		recording->os_release = read_text_or_null(c);
		break;
	case HL_FEATURE_VERSION:
		recording->tool_version = read_text_or_null(c);
		break;
	case HL_FEATURE_ARCH:
		recording->arch = read_text_or_null(c);
		break;
	case HL_FEATURE_NRCPUS:
		recording->cpus_available = hl_read_u32(c);
		recording->cpus_online = hl_read_u32(c);
		break;
	case HL_FEATURE_CPUDESC:
		recording->cpu_description = read_text_or_null(c);
		break;
	case HL_FEATURE_CPUID:
		recording->cpu_id = read_text_or_null(c);
		break;
	case HL_FEATURE_TOTAL_MEM:
		recording->memory_kib = hl_read_u64(c);
		break;
	case HL_FEATURE_CMDLINE:
		return read_command_line(recording, c);
	case HL_FEATURE_PMU_MAPPINGS:
		return read_pmus(recording, c);
	case HL_FEATURE_CLOCK_DATA:
		read_clock(c, &recording->clock);
		break;
	default:
		break;
	}
	return NULL;
}

struct hl_cursor hl_feature_cursor(const struct hl_recording *recording, enum hl_feature feature)
{
	struct hl_bytes section = recording->features[feature];
	return hl_cursor_over(section.data, section.size, recording->big_endian);
}

struct hl_error *hl_feature_apply(struct hl_recording *recording, uint64_t feature, struct hl_bytes section)
{
	if (feature >= HL_FEATURE_COUNT)
		return NULL;
	HL_TRY_ALLOC(section.data =
			     hl_arena_copy(&recording->arena,
					   section.size ? section.data : (const uint8_t *)"", section.size));
	recording->features[feature] = section;
	struct hl_cursor c = hl_feature_cursor(recording, (enum hl_feature)feature);
	return fill_fields(recording, (enum hl_feature)feature, &c);
}

static struct hl_error *name_from_descriptions(struct hl_recording *recording)
{
	struct hl_cursor c = hl_feature_cursor(recording, HL_FEATURE_EVENT_DESC);
	uint32_t count = hl_read_feature_count(&c, LEAST_STRING_SIZE);
	uint32_t attr_size = hl_read_u32(&c);
	for (uint32_t i = 0; i < count; i++) {
		hl_read_bytes(&c, attr_size);
		uint64_t id_count = hl_read_u32(&c);
		const char *name = hl_read_feature_string(&c);
		struct hl_cursor ids = hl_read_part(&c, id_count * sizeof(uint64_t));
		const struct hl_event *owner =
			id_count ? hl_recording_event_by_id(recording, hl_read_u64(&ids)) : NULL;
		uint32_t index = owner ? owner->index : i;
		if (c.overrun || index >= recording->events.count)
			break;
		HL_TRY(hl_recording_name_event(recording, recording->events.items[index], name,
					       strlen(name)));
	}
	return NULL;
}

static struct hl_error *name_from_formats(struct hl_recording *recording, const struct hl_tracing *tracing)
{
	HL_AUTO_MAP HL_MAP(const struct hl_tracepoint_format *) formats = { 0 };
	struct hl_bytes name;
	uint64_t id;
	hl_vec_foreach (format, &tracing->formats) {
		if (!hl_tracepoint_identify(format, &name, &id))
			continue;
		const struct hl_tracepoint_format **slot = hl_map_insert(&formats, id);
		HL_TRY_ALLOC(slot);
		*slot = format;
	}
	hl_vec_foreach (item, &recording->events) {
		struct hl_event *event = *item;
		const struct hl_tracepoint_format **format = hl_map_find(&formats, event->attr.config);
		if (event->name_is_given || event->attr.type != PERF_TYPE_TRACEPOINT || !format ||
		    !hl_tracepoint_identify(*format, &name, &id))
			continue;
		HL_AUTO_FREE char *full =
			hl_format("%.*s:%.*s", NAME_MAX, (*format)->system, (int)HL_MIN(name.size, NAME_MAX),
				  (const char *)name.data);
		HL_TRY_ALLOC(full);
		HL_TRY(hl_recording_name_event(recording, event, full, strlen(full)));
	}
	return NULL;
}

static void form_groups(struct hl_recording *recording)
{
	struct hl_cursor c = hl_feature_cursor(recording, HL_FEATURE_GROUP_DESC);
	uint64_t first_free = 0;
	for (uint32_t count = hl_read_feature_count(&c, LEAST_STRING_SIZE); count; count--) {
		const char *name = hl_read_feature_string(&c);
		uint32_t leader = hl_read_u32(&c);
		uint32_t members = hl_read_u32(&c);
		if (c.overrun || leader < first_free)
			return;
		hl_recording_group_events(recording, leader, members,
					  hl_equal(name, HL_UNNAMED_GROUP) ? NULL : name);
		first_free = (uint64_t)leader + members;
	}
}

struct hl_error *hl_features_describe_events(struct hl_recording *recording)
{
	form_groups(recording);
	/* hiperf has its own words for events ("hw-cpu-cycles"); the attribute gives the usual ones. */
	if (!recording->features[HL_FEATURE_HIPERF_FILES].data)
		HL_TRY(name_from_descriptions(recording));
	if (!recording->tracing_data.size)
		return NULL;
	/* Damaged formats are reported where they matter, when fields are printed. */
	HL_AUTO_TRACING struct hl_tracing tracing = { 0 };
	hl_error_destroy(hl_tracing_parse(recording->tracing_data, &tracing));
	return name_from_formats(recording, &tracing);
}

/* The entry is then without its header, and the cursor fails if it is not all there. */
static struct hl_cursor next_entry(struct hl_cursor *entries, uint16_t *misc)
{
	hl_read_u32(entries);
	*misc = hl_read_u16(entries);
	return hl_read_part(entries, (uint64_t)hl_read_u16(entries) - HL_RECORD_HEADER_SIZE);
}

/* Up to Linux 2.6.34 entries had no pid. Read as if they had, the kernel's name loses its start. */
static bool entries_lack_pid(struct hl_cursor entries)
{
	while (entries.left) {
		uint16_t misc;
		struct hl_cursor entry = next_entry(&entries, &misc);
		hl_read_bytes(&entry, sizeof(uint32_t) + ENTRY_ID_SIZE);
		if (hl_equal(hl_read_string(&entry), "nel.kallsyms]"))
			return true;
	}
	return false;
}

struct hl_error *hl_build_id_entries_apply(struct hl_recording *recording, struct hl_bytes entries)
{
	static const uint8_t no_id[HL_BUILD_ID_RECORDED_MAX];
	struct hl_cursor c = hl_cursor_over(entries.data, entries.size, recording->big_endian);
	size_t pid_size = entries_lack_pid(c) ? 0 : sizeof(uint32_t);
	while (c.left) {
		uint16_t misc;
		struct hl_cursor entry = next_entry(&c, &misc);
		hl_read_bytes(&entry, pid_size);
		const uint8_t *id = hl_read_bytes(&entry, ENTRY_ID_SIZE);
		struct hl_recorded_file file = { .path = hl_read_string(&entry),
						 .cpu_mode = misc & PERF_RECORD_MISC_CPUMODE_MASK };
		if (entry.overrun)
			return hl_error_new(HL_CORRUPT, "a build-ID entry is cut short");
		if (memcmp(id, no_id, sizeof no_id) == 0)
			continue;
		size_t size =
			misc & HL_MISC_BUILD_ID_SIZE ? HL_MIN(id[sizeof no_id], sizeof no_id) : sizeof no_id;
		file.build_id = hl_build_id_from(id, size);
		HL_TRY(hl_recording_add_file(recording, &file));
	}
	return NULL;
}
