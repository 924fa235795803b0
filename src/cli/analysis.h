/* What the commands that read recordings share: their options, and the steps from files to hits. */
#pragma once

#include "arch/arch.h"
#include "cli/command.h"
#include "profile/filter.h"
#include "profile/names.h"
#include "profile/profile.h"
#include "stream/stream.h"

struct hl_analysis_settings {
	/* hl_input_options */
	struct hl_string_list inputs; /* none means perf.data, or standard input if that is a pipe */
	const char *symfs, *kallsyms, *vmlinux;
	bool force;
	/* hl_stack_options */
	uint64_t max_stack;
	enum hl_choice inlines; /* yes by default */
	bool mangled, stitch_lbr;
	/* hl_filter_options */
	struct hl_filter_spec filter;

	/* No option of these groups sets the rest; a command does, before hl_analysis_create(). */
	bool wants_lines, skip_stacks, keep_deferred_apart;
};

/* Groups of options for a struct hl_analysis_settings. */
extern const struct hl_option hl_input_options[], hl_stack_options[], hl_filter_options[];

/* What outlives any one input. */
struct hl_analysis {
	struct hl_cli *cli;
	const struct hl_analysis_settings *settings;
	struct hl_images *images;
	struct hl_frames frames;
	struct hl_names *names;
	struct hl_filter *filter;
	const struct hl_arch *arch; /* of the last input that was read, or NULL if unknown */
};

struct hl_error *hl_analysis_create(struct hl_cli *cli, const struct hl_analysis_settings *settings,
				    struct hl_analysis **out) HL_MUST_USE;
void hl_analysis_destroy(struct hl_analysis *analysis);
HL_DEFINE_OWNED(hl_analysis)

/* The options for a stream whose frames go to this analysis. */
struct hl_stream_options hl_analysis_stream_options(struct hl_analysis *analysis);

/* The input of a command that takes only one. */
struct hl_error *hl_analysis_only_input(const struct hl_analysis_settings *settings, const char **path)
	HL_MUST_USE;

/* One open input. Any callback may be NULL. */
struct hl_input {
	const char *path;
	struct hl_recording *recording;
	struct hl_stream *stream; /* NULL for another tool's profile */
};

/* An error for another tool's profile, which has no records. */
struct hl_error *hl_input_require_records(const struct hl_input *input) HL_MUST_USE;

/* For a visitor's `begin`, if it names every leaf and needs only its function: see hl_stream_merge_leaves().
 * It does nothing where a filter might spare us loading a file, or where lines are wanted. */
void hl_analysis_merge_leaves(struct hl_analysis *analysis, const struct hl_input *input);

/* A `stop` for a visitor that wants no more than the recording says at its start. */
extern const int hl_stop_at_once;

struct hl_visitor {
	/* It may change the callbacks that follow. */
	struct hl_error *(*begin)(void *context, const struct hl_input *input);
	/* May change a copy of each hit that passes the filters, before it is counted. */
	struct hl_error *(*amend)(void *context, const struct hl_input *input, struct hl_hit *hit);
	/* Each hit that passes the filters. When a profile is being counted, `tally` is where it went. */
	struct hl_error *(*hit)(void *context, const struct hl_input *input, const struct hl_hit *hit,
				uint32_t tally);
	/* Every record, whatever the filters say. */
	struct hl_error *(*item)(void *context, const struct hl_input *input, const struct hl_item *item);
	/* Each record that is not a sample. */
	struct hl_error *(*record)(void *context, const struct hl_input *input,
				   const struct hl_record *record);
	struct hl_error *(*end)(void *context, const struct hl_input *input);
	void *context;
	const int *stop; /* reading ends early once this is not 0: an output's `os_error` */
};

/* Reads one input. Either of `profile` and `visitor` may be NULL. */
struct hl_error *hl_analysis_read(struct hl_analysis *analysis, const char *path, struct hl_profile *profile,
				  const struct hl_visitor *visitor) HL_MUST_USE;
/* The same for every input that the settings name. The profile is then sealed. */
struct hl_error *hl_analysis_read_all(struct hl_analysis *analysis, struct hl_profile *profile,
				      const struct hl_visitor *visitor) HL_MUST_USE;
