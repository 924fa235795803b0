/* Prints samples one by one, as `perf script` does. Other programs parse this text, so every space is
 * perf's. */
#pragma once

#include "base/out.h"
#include "profile/names.h"
#include "stream/stream.h"
#include "view/script/fields.h"

struct hl_script;

/* The kinds of record, other than samples, that can be printed too. */
struct hl_script_records {
	bool mappings, tasks, losses, switches, cgroups, rounds;
};

struct hl_script_options {
	struct hl_field_choice fields;
	struct hl_script_records records;
	bool hide_chains, nanoseconds, full_source_paths;
	bool time_since_first, time_since_previous;
	const struct hl_notifier *notifier;
};

/* The pointers must outlive the script. Fails if a field was asked for that an event lacks. */
struct hl_error *hl_script_create(const struct hl_script_options *options, struct hl_stream *stream,
				  struct hl_names *names, struct hl_out *out, struct hl_script **result)
	HL_MUST_USE;
void hl_script_destroy(struct hl_script *script);
HL_DEFINE_OWNED(hl_script)

/* Whether each event so far shows the function of its samples. */
bool hl_script_names_every_leaf(const struct hl_script *script);

/* These are for the stream's current item. */
struct hl_error *hl_script_write_hit(struct hl_script *script, const struct hl_hit *hit) HL_MUST_USE;
struct hl_error *hl_script_write_record(struct hl_script *script, const struct hl_record *record) HL_MUST_USE;
