#include "perfdata/read/tool_records.h"

#include "perfdata/attr.h"
#include "perfdata/features.h"
#include "perfdata/notes.h"

enum { TRACING_RECORD_SIZE = 16, SIMPLEPERF_TRACING_DATA = 32776 };

void hl_tool_records_deinit(struct hl_tool_records *state)
{
	hl_out_deinit(&state->note_pieces);
}

static struct hl_error *add_event(struct hl_recording *recording, struct hl_cursor *c)
{
	union hl_attr attr;
	struct hl_event *event = NULL;
	HL_TRY(hl_attr_decode(c, &attr));
	HL_TRY(hl_recording_add_event(recording, &attr.attr, NULL, &event));
	while (c->left >= sizeof(uint64_t))
		HL_TRY(hl_recording_add_id(recording, event, hl_read_u64(c)));
	return NULL;
}

static struct hl_error *update_event(struct hl_recording *recording, struct hl_cursor *c)
{
	uint64_t kind = hl_read_u64(c);
	const struct hl_event *event = hl_recording_event_by_id(recording, hl_read_u64(c));
	if (kind != HL_EVENT_UPDATE_NAME || (!event && recording->events.count != 1))
		return NULL;
	return hl_recording_name_event(recording, recording->events.items[event ? event->index : 0],
				       (const char *)c->at, c->left);
}

static struct hl_error *add_feature(struct hl_recording *recording, struct hl_cursor *c)
{
	uint64_t feature = hl_read_u64(c);
	/* An empty record ends the list, and its number means nothing. */
	if (!c->left && feature != HL_FEATURE_BRANCH_STACK && feature != HL_FEATURE_STAT)
		return NULL;
	return hl_feature_apply(recording, feature, (struct hl_bytes){ c->at, c->left });
}

/* perf puts the data after the record, and simpleperf inside it. */
static struct hl_error *add_tracing_data(struct hl_recording *recording, const struct hl_record *record,
					 struct hl_feed *feed)
{
	struct hl_cursor c = hl_record_body(record);
	uint32_t size = hl_read_u32(&c);
	if (record->size > TRACING_RECORD_SIZE || record->type == SIMPLEPERF_TRACING_DATA)
		return hl_feature_apply(recording, HL_FEATURE_TRACING_DATA,
					(struct hl_bytes){ c.at, HL_MIN(size, c.left) });
	HL_AUTO_OUT struct hl_out data = { 0 };
	HL_TRY(hl_feed_take(feed, size, &data));
	return hl_feature_apply(recording, HL_FEATURE_TRACING_DATA,
				(struct hl_bytes){ (const uint8_t *)data.data, data.size });
}

static struct hl_error *skip_hardware_trace(struct hl_tool_records *state, uint64_t size,
					    struct hl_feed *feed)
{
	if (!state->has_skipped_trace)
		hl_warn(state->notifier,
			"the recording holds a hardware trace (such as Intel PT or ETM), which is skipped");
	state->has_skipped_trace = true;
	return hl_feed_take(feed, size, NULL);
}

struct hl_error *hl_tool_record_apply(struct hl_tool_records *state, const struct hl_record *record,
				      struct hl_feed *feed)
{
	struct hl_recording *recording = state->recording;
	struct hl_cursor c = hl_record_body(record);
	switch (record->type) {
	case HL_RECORD_HEADER_ATTR:
		return recording->is_pipe ? add_event(recording, &c) : NULL;
	case HL_RECORD_HEADER_FEATURE:
		return add_feature(recording, &c);
	case HL_RECORD_HEADER_TRACING_DATA:
	case SIMPLEPERF_TRACING_DATA:
		return add_tracing_data(recording, record, feed);
	case HL_RECORD_HEADER_BUILD_ID:
		/* In our files these repeat the notes, less exactly, for other readers. */
		return recording->hotline_version
			       ? NULL
			       : hl_build_id_entries_apply(recording,
							   (struct hl_bytes){ record->bytes, record->size });
	case HL_RECORD_AUXTRACE:
		return skip_hardware_trace(state, hl_read_u64(&c), feed);
	case HL_RECORD_EVENT_UPDATE:
		return hl_record_is_note(record) ? hl_note_apply(recording, record, &state->note_pieces)
						 : update_event(recording, &c);
	default:
		return NULL;
	}
}
