#include "perfdata/recording.h"

#include "perfdata/attr.h"

struct hl_error *hl_recording_create(struct hl_recording **out)
{
	struct hl_recording *recording = calloc(1, sizeof *recording);
	HL_TRY_ALLOC(recording);
	recording->big_endian = HL_HOST_BIG_ENDIAN;
	*out = recording;
	return NULL;
}

void hl_recording_destroy(struct hl_recording *recording)
{
	if (!recording)
		return;
	hl_vec_foreach (event, &recording->events)
		hl_vec_deinit(&(*event)->ids);
	hl_vec_deinit(&recording->events);
	hl_vec_deinit(&recording->files);
	hl_vec_deinit(&recording->command_line);
	hl_vec_deinit(&recording->pmus);
	hl_map_deinit(&recording->events_by_id);
	hl_arena_deinit(&recording->arena);
	free(recording);
}

struct hl_error *hl_recording_add_event(struct hl_recording *recording, const struct perf_event_attr *attr,
					const char *name, struct hl_event **out)
{
	struct hl_event *event = hl_arena_new(&recording->arena, struct hl_event);
	HL_TRY_ALLOC(event);
	event->index = (uint32_t)recording->events.count;
	event->leader = event;
	memcpy(event->attr_bytes, attr,
	       HL_MIN(attr->size ? attr->size : PERF_ATTR_SIZE_VER0, HL_ATTR_MAX_SIZE));

	HL_AUTO_OUT struct hl_out implied = { 0 };
	hl_attr_write_name(&event->attr, &implied);
	HL_TRY(hl_out_flush(&implied));
	HL_TRY_ALLOC(event->name = hl_arena_copy(&recording->arena, implied.data, implied.size));
	if (name)
		HL_TRY(hl_recording_name_event(recording, event, name, strlen(name)));

	HL_TRY_ALLOC(hl_vec_push(&recording->events, event));
	*out = event;
	return NULL;
}

struct hl_error *hl_recording_name_event(struct hl_recording *recording, struct hl_event *event,
					 const char *name, size_t size)
{
	if (!size || !*name)
		return NULL;
	const char *copy = hl_arena_copy(&recording->arena, name, strnlen(name, size));
	HL_TRY_ALLOC(copy);
	event->name = copy;
	event->name_is_given = true;
	return NULL;
}

struct hl_error *hl_recording_add_id(struct hl_recording *recording, struct hl_event *event, uint64_t id)
{
	HL_TRY_ALLOC(hl_vec_push(&event->ids, id));
	struct hl_event **slot = hl_map_insert(&recording->events_by_id, id);
	HL_TRY_ALLOC(slot);
	*slot = event;
	return NULL;
}

struct hl_error *hl_recording_add_file(struct hl_recording *recording, const struct hl_recorded_file *file)
{
	struct hl_recorded_file copy = *file;
	HL_TRY_ALLOC(copy.path = hl_arena_strdup(&recording->arena, file->path));
	if (file->contents.size)
		HL_TRY_ALLOC(copy.contents.data = hl_arena_copy(&recording->arena, file->contents.data,
								file->contents.size));
	HL_TRY_ALLOC(hl_vec_push(&recording->files, copy));
	return NULL;
}

void hl_recording_group_events(struct hl_recording *recording, uint32_t first, uint32_t count,
			       const char *name)
{
	if (!count || (uint64_t)first + count > recording->events.count)
		return;
	struct hl_event **members = recording->events.items + first;
	for (uint32_t i = 0; i < count; i++) {
		if (members[i]->leader != members[i] || members[i]->group_size > 1)
			return;
	}
	for (uint32_t i = 0; i < count; i++) {
		members[i]->leader = members[0];
		members[i]->group_size = 0;
	}
	members[0]->group_size = count;
	members[0]->group_name = name;
}

const struct hl_event *hl_recording_event_by_id(const struct hl_recording *recording, uint64_t id)
{
	struct hl_event **slot = hl_map_find(&recording->events_by_id, id);
	return slot ? *slot : NULL;
}

uint64_t hl_recording_sample_fields(const struct hl_recording *recording)
{
	uint64_t fields = 0;
	hl_vec_foreach (event, &recording->events)
		fields |= (*event)->attr.sample_type;
	return fields;
}
