/* The sections that describe a recording, to and from the fields of struct hl_recording. */
#pragma once

#include "perfdata/put.h"
#include "perfdata/recording.h"

#define HL_UNNAMED_GROUP "{anon_group}"

/* Keeps a copy of the section in `recording->features`, and fills the fields that it gives. */
struct hl_error *hl_feature_apply(struct hl_recording *recording, uint64_t feature, struct hl_bytes section)
	HL_MUST_USE;
/* Gives the events the names and groups that the features hold. In a pipe, either may come first. */
struct hl_error *hl_features_describe_events(struct hl_recording *recording) HL_MUST_USE;
/* Adds to the recording's `files` from the build-ID feature, or from one HEADER_BUILD_ID record. */
struct hl_error *hl_build_id_entries_apply(struct hl_recording *recording, struct hl_bytes entries)
	HL_MUST_USE;

/* Over the stored section; `at` is NULL if there is none. */
struct hl_cursor hl_feature_cursor(const struct hl_recording *recording, enum hl_feature feature);
/* The features' own form of string: a length, then text, a NUL and padding. "" if it is ill-formed. */
const char *hl_read_feature_string(struct hl_cursor *c);
/* A count of items of at least `item_size` bytes. 0, failing the cursor, if they cannot all be there. */
uint32_t hl_read_feature_count(struct hl_cursor *c, size_t item_size);

/* What a writer adds to a recording's own facts. */
struct hl_written_facts {
	const struct hl_event *events; /* as written, by index */
	uint32_t attr_size;
	int compression_level;
	uint32_t compression_ratio, largest_expansion;
	uint64_t first_sample_time, last_sample_time;
};

/* Appends the section and returns true, unless the recording has nothing for it. */
bool hl_feature_encode(const struct hl_recording *recording, const struct hl_written_facts *written,
		       enum hl_feature feature, struct hl_out *out);
/* `type` is 0 for an entry of the feature. */
void hl_build_id_entry_encode(struct hl_put put, uint32_t type, const struct hl_recorded_file *file);
