#include "record/recorder.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "perfdata/attr.h"
#include "record/destination.h"
#include "record/preamble.h"

/* With the wait for records, this keeps what a killed recorder loses under a second. */
#define CHECKPOINT_INTERVAL_NS (HL_NS_PER_SECOND / 2)
/* The kernel's own figure for a shorter time is too coarse to compare with. */
#define LEAST_COMPARED_NS (100 * HL_NS_PER_MS)
/* A command that lasts this long, and runs for under one part in so many, has mostly waited. */
#define LEAST_WAITED_NS (500 * HL_NS_PER_MS)
enum { WAITING_PARTS = 20 };

struct recorder {
	const struct hl_recorder_options *options;
	struct hl_recorder_result *result;
	struct hl_destination *destination;
	struct hl_session *session;
	struct hl_images *images;
	struct hl_frames frames;
	struct hl_stream *stream;
	struct hl_rewrite *rewrite;

	uint64_t opened_time, checkpoint_time;
	uint64_t preamble_size; /* of this file: what makes it stand alone */
	uint64_t earlier_size;	/* of the files before it */
	uint64_t sampled_ns;	/* the periods of the samples, where they are CPU time */
	bool is_full;
};

static void recorder_deinit(struct recorder *recorder)
{
	hl_rewrite_destroy(recorder->rewrite);
	hl_stream_destroy(recorder->stream);
	hl_frames_deinit(&recorder->frames);
	hl_images_destroy(recorder->images);
	hl_session_destroy(recorder->session);
	hl_destination_destroy(recorder->destination);
}

static struct hl_error *keep_command_line(struct hl_recording *recording, char *const *argv)
{
	for (; argv && *argv; argv++)
		HL_TRY_ALLOC(hl_vec_push(&recording->command_line, *argv));
	return NULL;
}

static struct hl_error *prepare(struct recorder *recorder)
{
	const struct hl_recorder_options *options = recorder->options;
	const struct hl_session_options *session = &options->session;
	HL_TRY(hl_destination_create(options, &recorder->destination));
	HL_TRY(hl_session_create(session, &recorder->session));
	struct hl_source *source = hl_session_source(recorder->session);
	HL_TRY(keep_command_line(source->recording, options->argv));

	/* With no notifier: what is missing is told when the recording is read. */
	HL_TRY(hl_images_create(&(struct hl_images_options){ .store = session->store, .offline = true },
				&recorder->images));
	struct hl_stream_options streaming = { .images = recorder->images,
					       .frames = &recorder->frames,
					       .notifier = session->notifier,
					       .skip_frames = !session->sampling.build_id_offset,
					       .live = hl_session_hooks(recorder->session) };
	return hl_stream_create(source, &streaming, &recorder->stream);
}

static uint64_t file_size(const struct recorder *recorder)
{
	return hl_writer_size(hl_rewrite_writer(recorder->rewrite));
}

static struct hl_error *begin_file(struct recorder *recorder)
{
	const struct hl_recorder_options *options = recorder->options;
	struct hl_rewrite_options rewriting = {
		.fd = recorder->destination->fd,
		.is_pipe = recorder->destination->is_pipe,
		.compression_level = options->compression,
		.raw_stacks = options->session.sampling.raw_stacks,
		.build_id_offsets = options->session.sampling.build_id_offset,
		.frames = &recorder->frames,
	};
	recorder->opened_time = recorder->checkpoint_time = hl_clock_ns(CLOCK_MONOTONIC);
	HL_TRY(hl_rewrite_create(recorder->stream, &rewriting, &recorder->rewrite));
	HL_TRY(hl_write_preamble(recorder->stream, recorder->rewrite));
	recorder->preamble_size = file_size(recorder);
	return NULL;
}

static struct hl_error *end_file(struct recorder *recorder)
{
	const struct hl_recorder_options *options = recorder->options;
	HL_TRY(hl_writer_finish(hl_rewrite_writer(recorder->rewrite)));
	HL_TRY(hl_destination_complete(recorder->destination));
	uint64_t samples = hl_rewrite_sample_count(recorder->rewrite);
	if (options->wrote_file)
		options->wrote_file(options->context, recorder->destination->path, file_size(recorder),
				    samples);
	recorder->result->samples += samples;
	recorder->earlier_size += file_size(recorder);
	hl_rewrite_destroy(HL_TAKE(recorder->rewrite));
	return NULL;
}

static struct hl_error *switch_file(struct recorder *recorder)
{
	hl_session_save_files(recorder->session);
	HL_TRY(end_file(recorder));
	HL_TRY(hl_destination_open(recorder->destination));
	return begin_file(recorder);
}

static struct hl_error *mind_size(struct recorder *recorder)
{
	const struct hl_recorder_options *options = recorder->options;
	uint64_t size = file_size(recorder);
	if (options->max_size && recorder->earlier_size + size >= options->max_size) {
		hl_warn(options->session.notifier, "the recording has reached --max-size, and ends here");
		recorder->is_full = true;
		return NULL;
	}
	/* A file gets at least as many records as it took to set the scene, however small the limit. */
	uint64_t limit = HL_MAX(options->switch_rule.size, 2 * recorder->preamble_size);
	return options->switch_rule.size && size >= limit ? switch_file(recorder) : NULL;
}

/* Raw stacks are unwound too, since that shows which files a reader will need. But it is the reader who adds
 * the user's part to their chains. */
static struct hl_error *write_item(struct recorder *recorder, const struct hl_item *item)
{
	if (!item->sample || !recorder->options->session.sampling.raw_stacks ||
	    !item->sample->event->attr.exclude_callchain_user)
		return hl_rewrite_item(recorder->rewrite, item);
	struct hl_sample sample = *item->sample;
	sample.chain.count = 0;
	while (sample.chain.count < item->sample->chain.count &&
	       sample.chain.words[sample.chain.count] != PERF_CONTEXT_USER)
		sample.chain.count++;
	return hl_rewrite_item(recorder->rewrite,
			       &(struct hl_item){ item->record, &sample, item->hits, item->hit_count });
}

static bool samples_user_time(const struct hl_event *event)
{
	return hl_attr_is_clock(&event->attr) && !event->attr.exclude_user;
}

static struct hl_error *write_items(struct recorder *recorder)
{
	while (!recorder->is_full) {
		const struct hl_item *item;
		HL_TRY(hl_stream_next(recorder->stream, &item));
		if (!item)
			break;
		if (item->sample && samples_user_time(item->sample->event))
			recorder->sampled_ns += item->sample->period;
		HL_TRY(write_item(recorder, item));
		HL_TRY(mind_size(recorder));
	}
	return NULL;
}

static struct hl_error *mind_time(struct recorder *recorder)
{
	const struct hl_switch_rule *rule = &recorder->options->switch_rule;
	uint64_t now = hl_clock_ns(CLOCK_MONOTONIC);
	if ((rule->on_signal && hl_session_take_usr2(recorder->session)) ||
	    (rule->interval_ns && now - recorder->opened_time >= rule->interval_ns))
		return switch_file(recorder);
	if (now - recorder->checkpoint_time < CHECKPOINT_INTERVAL_NS)
		return NULL;
	recorder->checkpoint_time = now;
	return hl_writer_checkpoint(hl_rewrite_writer(recorder->rewrite));
}

static struct hl_error *record(struct recorder *recorder)
{
	const struct hl_source *source = hl_session_source(recorder->session);
	for (;;) {
		HL_TRY(hl_session_wait(recorder->session, -1, -1));
		HL_TRY(write_items(recorder));
		if (source->ended || recorder->is_full)
			return end_file(recorder);
		HL_TRY(mind_time(recorder));
	}
}

static struct hl_error *start(struct recorder *recorder)
{
	HL_TRY(hl_destination_open(recorder->destination));
	struct hl_error *error = hl_error_wrap(begin_file(recorder), "%s", recorder->destination->path);
	if (!error)
		error = hl_session_start(recorder->session);
	if (error)
		hl_destination_discard(recorder->destination);
	return error;
}

/* In nanoseconds: the clock, and the CPU time of the children that have ended. */
struct times {
	uint64_t elapsed, user, system;
};

static struct times times_since(struct times start)
{
	struct rusage usage = { 0 };
	getrusage(RUSAGE_CHILDREN, &usage);
	return (struct times){ hl_clock_ns(CLOCK_MONOTONIC) - start.elapsed,
			       hl_timeval_ns(usage.ru_utime) - start.user,
			       hl_timeval_ns(usage.ru_stime) - start.system };
}

/* Each new thread starts a fresh period, so those that live for less than one are missed, and counted
 * nowhere. */
static void warn_of_unseen_time(const struct recorder *recorder, uint64_t used_ns)
{
	const struct hl_session_options *options = &recorder->options->session;
	const struct hl_recorder_result *result = recorder->result;
	bool saw_whole_run = !options->delay_ns && !options->duration_ns && !options->sampling.no_inherit &&
			     !result->ending.signal && !result->lost_samples && !result->throttles;
	if (saw_whole_run && used_ns >= LEAST_COMPARED_NS && recorder->sampled_ns < used_ns / 2)
		hl_warn(options->notifier,
			"the command ran for %" PRIu64 " ms in user mode, but its samples cover %" PRIu64
			" ms: threads and processes that live for less than a period go unseen, so raise -F",
			used_ns / HL_NS_PER_MS, recorder->sampled_ns / HL_NS_PER_MS);
}

static void warn_of_waiting(const struct recorder *recorder, struct times used)
{
	const struct hl_session_options *options = &recorder->options->session;
	/* Only the samples know of the descendants that nobody waited for. */
	uint64_t running_ns = HL_MAX(used.user + used.system, recorder->sampled_ns);
	if (!options->sampling.off_cpu && used.elapsed >= LEAST_WAITED_NS &&
	    running_ns < used.elapsed / WAITING_PARTS)
		hl_warn(options->notifier,
			"the command was on a CPU for only %" PRIu64 " ms of %" PRIu64
			" ms; --off-cpu shows where it waits",
			running_ns / HL_NS_PER_MS, used.elapsed / HL_NS_PER_MS);
}

struct hl_error *hl_recorder_run(const struct hl_recorder_options *options, struct hl_recorder_result *out)
{
	*out = (struct hl_recorder_result){ 0 };
	HL_CLEANUP(recorder_deinit) struct recorder recorder = { options, out };
	HL_TRY(prepare(&recorder));
	HL_TRY(start(&recorder));
	struct times at_start = times_since((struct times){ 0 });
	struct hl_error *error = record(&recorder);
	struct hl_stream_totals totals = hl_stream_totals(recorder.stream);
	out->lost_samples = totals.lost_samples;
	out->throttles = totals.throttles;

	/* Our troubles are no reason to end the user's program, though one that only bounds the run may go.
	 */
	const struct hl_target_spec *target = &options->session.target;
	bool watches_command = !hl_target_spec_names_any(target);
	bool spares_command = watches_command && (error || recorder.is_full);
	if (error && spares_command)
		hl_warn(options->session.notifier,
			"recording has stopped (%s); waiting for the command to end", error->message);
	/* Closing the session frees the stream's source. */
	const struct hl_event *event = hl_stream_recording(recorder.stream)->events.items[0];
	bool is_timed = samples_user_time(event);
	bool follows_running = is_timed || (event->attr.type == PERF_TYPE_HARDWARE &&
					    (uint32_t)event->attr.config == PERF_COUNT_HW_CPU_CYCLES);
	hl_session_close(recorder.session, spares_command, &out->ending);
	if (follows_running && watches_command && !spares_command) {
		struct times used = times_since(at_start);
		if (is_timed)
			warn_of_unseen_time(&recorder, used.user);
		warn_of_waiting(&recorder, used);
	}
	return hl_error_wrap(error, "%s ends early", recorder.destination->path);
}
