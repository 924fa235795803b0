/* What the commands that watch a running program share: their options, and the steps from those to a run. */
#pragma once

#include "cli/command.h"
#include "record/recorder.h"

/* One -e or --filter. Their order matters. */
struct hl_event_word {
	const char *text;
	bool is_filter;
};

enum { HL_MAX_EVENT_WORDS = 256 };

struct hl_event_words {
	struct hl_event_word items[HL_MAX_EVENT_WORDS];
	size_t count;
};

/* The `parse` of -e and of --filter, for a struct hl_event_words. */
struct hl_error *hl_parse_event_word(void *field, const char *value) HL_MUST_USE;
struct hl_error *hl_parse_filter_word(void *field, const char *value) HL_MUST_USE;
struct hl_error *hl_select_events(const struct hl_event_words *words, struct hl_selection *selection)
	HL_MUST_USE;

/* Zeros are the defaults. */
struct hl_recording_settings {
	struct hl_event_words events;
	struct hl_sampling sampling;
	struct hl_target_spec target;
	uint64_t delay_ms;
	uint64_t duration_ns;
};

/* Options for a struct hl_target_spec: -p, -t, -a, -C, -G, -u. */
extern const struct hl_option hl_target_options[];
/* Options for a struct hl_recording_settings: events, rate, stacks, --off-cpu, --delay, --duration. */
extern const struct hl_option hl_sampling_options[];

/* The groups for a command whose settings, of `type`, have a struct hl_recording_settings in `field`. */
#define HL_RECORDING_GROUPS(type, field)                                            \
	{ "What to watch", hl_target_options,                                       \
	  offsetof(type, field) + offsetof(struct hl_recording_settings, target) }, \
	{                                                                           \
		"How to sample", hl_sampling_options, offsetof(type, field)         \
	}

/* Fills the empty `selection`, and `out`, which points to it. `command` is the operands. */
struct hl_error *hl_recording_session_options(struct hl_cli *cli,
					      const struct hl_recording_settings *settings, char **command,
					      struct hl_selection *selection, struct hl_session_options *out)
	HL_MUST_USE;

/* Has the program end as the command did. */
void hl_recording_pass_on(struct hl_cli *cli, struct hl_ending ending);
/* Runs the recorder, warns of lost samples, and has the program end as the command did. */
struct hl_error *hl_recording_run(struct hl_cli *cli, const struct hl_recorder_options *options) HL_MUST_USE;
