#include <inttypes.h>

#include "cli/analysis.h"
#include "cli/guards/signals.h"
#include "cli/probe/settings.h"
#include "cli/recording.h"
#include "view/script/script.h"
#include "view/text/probe.h"

enum { WAIT_MS = 100 };

struct watch {
	struct hl_console *console;
	struct hl_session *session;
	struct hl_stream *stream;
	struct hl_script *script; /* NULL if `latency` takes the hits */
	struct hl_latency *latency;
};

static struct hl_error *take_hits(const struct watch *watch)
{
	for (;;) {
		const struct hl_item *item;
		HL_TRY(hl_stream_next(watch->stream, &item));
		if (!item)
			return NULL;
		for (const struct hl_hit *hit = item->hits; hit && hit < item->hits + item->hit_count; hit++)
			HL_TRY(watch->script ? hl_script_write_hit(watch->script, hit)
					     : hl_latency_add(watch->latency, hit));
	}
}

static struct hl_error *follow(const struct watch *watch)
{
	while (!hl_session_source(watch->session)->ended) {
		HL_TRY(hl_session_wait(watch->session, -1, WAIT_MS));
		HL_TRY(take_hits(watch));
		/* The failure stays in the output, and is told when the command returns. */
		HL_OWNED(hl_error) *output_error = hl_out_flush(&watch->console->out);
		if (output_error)
			hl_session_stop(watch->session);
	}
	uint64_t lost = hl_stream_totals(watch->stream).lost_samples;
	if (lost)
		hl_warn(&watch->console->notifier, "%" PRIu64 " hits came too fast and were lost", lost);
	return NULL;
}

static struct hl_error *run_session(struct hl_cli *cli, const struct hl_session_options *options,
				    struct hl_latency *latency)
{
	struct hl_analysis_settings settings = { 0 };
	HL_OWNED(hl_analysis) *analysis = NULL;
	HL_OWNED(hl_session) *session = NULL;
	HL_OWNED(hl_stream) *stream = NULL;
	HL_OWNED(hl_script) *script = NULL;
	HL_TRY(hl_analysis_create(cli, &settings, &analysis));
	hl_tolerate_lost_pages();
	HL_TRY(hl_session_create(options, &session));
	struct hl_stream_options stream_options = hl_analysis_stream_options(analysis);
	stream_options.live = hl_session_hooks(session);
	HL_TRY(hl_stream_create(hl_session_source(session), &stream_options, &stream));
	struct hl_script_options printing = { .notifier = &cli->console.notifier };
	if (!latency)
		HL_TRY(hl_script_create(&printing, stream, analysis->names, &cli->console.out, &script));

	HL_TRY(hl_session_start(session));
	struct hl_error *error = follow(&(struct watch){ &cli->console, session, stream, script, latency });
	struct hl_ending ending;
	hl_session_close(session, false, &ending);
	hl_recording_pass_on(cli, ending);
	return error;
}

struct hl_error *hl_probe_watch(struct hl_cli *cli, const struct hl_probe_settings *settings,
				const struct hl_probe_plan *plan, char **command)
{
	HL_OWNED(hl_temporary_probes) *probes = NULL;
	HL_TRY(hl_temporary_probes_create(plan, &probes));
	struct hl_session_options options = {
		.selection = &probes->selection,
		.sampling = { .stacks.mode = settings->stacks ? HL_STACKS_UNWOUND : HL_STACKS_NONE },
		.target = settings->watched,
		.command = command,
		.duration_ns = settings->duration_ns,
		.notifier = &cli->console.notifier,
	};
	if (!settings->latency)
		return run_session(cli, &options, NULL);

	HL_CLEANUP(hl_latency_deinit) struct hl_latency latency = { 0 };
	HL_TRY(hl_latency_init(&latency, probes));
	HL_TRY(run_session(cli, &options, &latency));
	hl_vec_foreach (function, &latency.functions)
		hl_probe_write_latency(&cli->console.out, function);
	return NULL;
}
