#include "record/session.h"

#include <errno.h>
#include <signal.h>
#include <sys/epoll.h>

#include "base/clock.h"
#include "base/file.h"
#include "record/files/keeper.h"
#include "record/host.h"
#include "record/live_threads.h"
#include "record/refusal.h"
#include "record/sampler.h"
#include "record/signals.h"

enum {
	LONGEST_WAIT_MS = 100, /* the end of a process that is not our child wakes nobody */
	MAX_HELD_FILES = 4096,
};

#define NEVER UINT64_MAX
#define TEND_INTERVAL_NS HL_NS_PER_SECOND

struct hl_session {
	struct hl_session_options options;
	struct hl_selection no_selection;
	struct hl_child *child;
	struct hl_signals *signals;
	struct hl_target target;
	struct hl_recording *recording;
	struct hl_keeper *keeper;
	struct hl_queue *queue;
	struct hl_sampler *sampler;
	struct hl_live_threads threads;
	struct hl_reconstructor *reconstructor;
	clockid_t clock; /* of the records */

	int wake_fd, other_fd; /* the first is an epoll set of the signals and the second */
	uint64_t enable_time, stop_time, tend_time;
	bool owes_round, must_stop, has_finished;
};

static void see_record(void *context, struct hl_record *record, uint8_t *bytes)
{
	hl_keeper_see(((struct hl_session *)context)->keeper, record, bytes);
}

static void first_use(void *context, const struct hl_mmap_record *mapping, struct hl_image *image)
{
	hl_keeper_use(((struct hl_session *)context)->keeper, mapping, image);
}

static void found_jitdump(void *context, uint32_t pid, struct hl_jitdump *dump)
{
	hl_keeper_use_jitdump(((struct hl_session *)context)->keeper, pid, dump);
}

static void unwind(void *context, struct hl_unwinder *unwinder, const struct hl_unwind_input *input,
		   struct hl_unwound *out)
{
	hl_reconstruct(((struct hl_session *)context)->reconstructor, unwinder, input, out);
}

static struct hl_error *create_reconstructor(struct hl_session *session)
{
	session->threads = (struct hl_live_threads){ session->clock, session->sampler };
	struct hl_thread_access access = hl_live_threads_access(&session->threads);
	return hl_reconstructor_create(&access, &session->reconstructor);
}

static struct hl_error *wake_on(struct hl_session *session, int fd)
{
	if (epoll_ctl(session->wake_fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){ EPOLLIN }) < 0)
		return hl_error_os(errno, "waiting for input");
	return NULL;
}

static struct hl_error *catch_signals(struct hl_session *session)
{
	HL_TRY(hl_signals_create(&session->signals));
	session->wake_fd = epoll_create1(EPOLL_CLOEXEC);
	return wake_on(session, session->signals->fd);
}

/* Each running thread needs each event, and the one that reports mappings, opened on each CPU. */
static bool has_enough_descriptors(const struct hl_sampler_setup *setup)
{
	const struct hl_sampling *sampling = setup->sampling;
	size_t events = HL_MAX(setup->selection->events.count, 1) + 1 + sampling->off_cpu +
			(sampling->off_cpu || sampling->switch_events || sampling->stacks.is_deferred);
	size_t needed = setup->target->tasks.ids.count * setup->target->online.numbers.count * events;
	return setup->target->kind != HL_TARGET_TASKS || needed <= setup->file_limit / 4 * 3;
}

/* Why perf events cannot serve, and the cure; NULL if they can. */
static const char *obstacle_to_perf_events(const struct hl_sampler_setup *setup)
{
	int os_error;
	enum hl_kernel_access access = hl_kernel_access(setup->kernel, &os_error);
	if (access == HL_ACCESS_NONE)
		return hl_refusal_of_everything(os_error);
	if (access == HL_ACCESS_USER && setup->sampling->off_cpu)
		return "--off-cpu needs samples in the kernel; allow them with `sudo sysctl "
		       "kernel.perf_event_paranoid=1`";
	if (!has_enough_descriptors(setup))
		return "perf events for so many threads need more open files than `ulimit -Hn` allows";
	return NULL;
}

static struct hl_error *create_sampler(struct hl_session *session, size_t file_limit)
{
	const struct hl_session_options *options = &session->options;
	struct hl_sampler_setup setup = {
		.kernel = options->kernel ? options->kernel : &hl_linux,
		.sampling = &options->sampling,
		.selection = options->selection ? options->selection : &session->no_selection,
		.target = &session->target,
		.child = session->child,
		.is_delayed = options->delay_ns,
		.file_limit = file_limit,
		.recording = session->recording,
		.queue = session->queue,
		.notifier = options->notifier,
	};
	const char *obstacle = obstacle_to_perf_events(&setup);
	if (!obstacle)
		return hl_perf_sampler_create(&setup, &session->sampler);
	HL_TRY(hl_error_wrap(hl_ptrace_sampler_create(&setup, &session->sampler), "%s. Without that",
			     obstacle));
	hl_warn(options->notifier,
		"sampling through ptrace, which is slower and cannot see the kernel, as %s", obstacle);
	return NULL;
}

struct hl_error *hl_session_create(const struct hl_session_options *options, struct hl_session **out)
{
	if (options->sampling.off_cpu && options->target.cpus)
		return hl_error_new(HL_USAGE,
				    "--off-cpu cannot go with -C, since a thread may wake on any CPU");
	if (options->sampling.raw_stacks && options->sampling.build_id_offset)
		return hl_error_new(HL_USAGE, "give --raw-stacks or --buildid-offset, not both");
	HL_OWNED(hl_session) *session = malloc(sizeof *session);
	HL_TRY_ALLOC(session);
	*session = (struct hl_session){ .options = *options, .wake_fd = -1, .other_fd = -1 };

	if (options->command && *options->command)
		HL_TRY(hl_child_create(options->command, options->command_output_to_stderr, &session->child));
	size_t file_limit = hl_raise_file_limit();
	HL_TRY(catch_signals(session));
	HL_TRY(hl_target_resolve(&options->target, session->child ? session->child->pid : 0,
				 &session->target));

	HL_TRY(hl_recording_create(&session->recording));
	session->clock = hl_sampling_clock(&options->sampling);
	HL_TRY(hl_host_describe(session->recording, session->clock));
	struct hl_keeper_options keeping = { session->recording, options->keeps_files, options->store,
					     HL_MIN(file_limit / 8, MAX_HELD_FILES), options->notifier };
	HL_TRY(hl_keeper_create(&keeping, &session->keeper));
	HL_TRY(hl_queue_create(session->recording, (struct hl_queue_watcher){ see_record, session },
			       &session->queue));
	HL_TRY(create_sampler(session, file_limit));
	HL_TRY(create_reconstructor(session));
	*out = HL_TAKE(session);
	return NULL;
}

static void drop_sampler(struct hl_session *session)
{
	if (session->sampler)
		session->sampler->destroy(session->sampler);
	session->threads.sampler = session->sampler = NULL;
}

void hl_session_destroy(struct hl_session *session)
{
	if (!session)
		return;
	drop_sampler(session);
	hl_reconstructor_destroy(session->reconstructor);
	hl_queue_destroy(session->queue);
	hl_keeper_destroy(session->keeper);
	hl_recording_destroy(session->recording);
	hl_target_deinit(&session->target);
	hl_selection_deinit(&session->no_selection);
	hl_child_destroy(session->child);
	hl_close_fd(&session->wake_fd);
	hl_signals_destroy(session->signals);
	free(session);
}

struct hl_source *hl_session_source(struct hl_session *session)
{
	return session->sampler->source ? session->sampler->source : hl_queue_source(session->queue);
}

struct hl_live_hooks hl_session_hooks(struct hl_session *session)
{
	return (struct hl_live_hooks){ .first_use = first_use,
				       .unwind = session->options.sampling.raw_stacks ? NULL : unwind,
				       .found_jitdump = found_jitdump,
				       .context = session };
}

static struct hl_error *enable_if_due(struct hl_session *session, uint64_t now)
{
	if (now < session->enable_time)
		return NULL;
	session->enable_time = NEVER;
	if (session->options.duration_ns)
		session->stop_time = now + session->options.duration_ns;
	return session->sampler->enable(session->sampler);
}

struct hl_error *hl_session_start(struct hl_session *session)
{
	uint64_t now = hl_clock_ns(CLOCK_MONOTONIC);
	session->enable_time = now + session->options.delay_ns;
	session->stop_time = NEVER;
	session->tend_time = now + TEND_INTERVAL_NS;
	HL_TRY(enable_if_due(session, now));
	return session->child ? hl_child_start(session->child) : NULL;
}

static struct hl_error *wake_on_other(struct hl_session *session, int fd)
{
	if (fd == session->other_fd)
		return NULL;
	epoll_ctl(session->wake_fd, EPOLL_CTL_DEL, session->other_fd, NULL);
	session->other_fd = fd;
	return fd < 0 ? NULL : wake_on(session, fd);
}

static int shorten_wait(const struct hl_session *session, int timeout_ms)
{
	if (session->must_stop || session->owes_round)
		return 0;
	uint64_t now = hl_clock_ns(CLOCK_MONOTONIC);
	uint64_t deadline = HL_MIN(session->enable_time, session->stop_time);
	uint64_t left_ms = deadline > now ? (deadline - now) / HL_NS_PER_MS + 1 : 0;
	return (int)HL_MIN(left_ms, (uint64_t)HL_MIN((unsigned)timeout_ms, LONGEST_WAIT_MS));
}

static bool is_over(struct hl_session *session, uint64_t now)
{
	struct hl_child *child = session->child;
	hl_signals_read(session->signals);
	return session->must_stop || session->signals->stop_signal || now >= session->stop_time ||
	       session->sampler->has_ended ||
	       (child && (session->sampler->reaps_child ? child->has_ended : hl_child_poll(child)));
}

struct hl_error *hl_session_wait(struct hl_session *session, int other_fd, int timeout_ms)
{
	if (session->has_finished)
		return NULL;
	struct hl_sampler *sampler = session->sampler;
	HL_TRY(wake_on_other(session, other_fd));
	HL_TRY(sampler->collect(sampler, session->wake_fd, shorten_wait(session, timeout_ms)));

	uint64_t now = hl_clock_ns(CLOCK_MONOTONIC);
	HL_TRY(enable_if_due(session, now));
	if (now >= session->tend_time) {
		session->tend_time = now + TEND_INTERVAL_NS;
		hl_keeper_tend(session->keeper);
	}
	session->has_finished = is_over(session, now);
	if (session->has_finished)
		HL_TRY(sampler->finish(sampler));
	/* A record comes out only after the next round, so have that at once: the sooner a sample is unwound,
	 * the likelier its thread still looks the same. */
	session->owes_round = !session->owes_round && hl_queue_holds_records(session->queue);
	return hl_queue_end_round(session->queue, session->has_finished);
}

void hl_session_stop(struct hl_session *session)
{
	session->must_stop = true;
}

bool hl_session_take_usr2(struct hl_session *session)
{
	bool arrived = session->signals->got_usr2;
	session->signals->got_usr2 = false;
	return arrived;
}

void hl_session_save_files(struct hl_session *session)
{
	hl_keeper_save_growing_files(session->keeper);
}

void hl_session_close(struct hl_session *session, bool spares_command, struct hl_ending *out)
{
	drop_sampler(session);
	*out = hl_await_ending(session->child, session->signals, !spares_command);
	/* Some runtimes write their map only as they end. */
	hl_keeper_destroy(HL_TAKE(session->keeper));
}
