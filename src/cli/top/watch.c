#include "cli/top/watch.h"

#include <errno.h>
#include <fcntl.h>

#include "base/file.h"
#include "profile/decay.h"

enum { STANDARD_FD_COUNT = 3 };

/* The session forks the command at once, so it inherits what we have at that moment. */
static struct hl_error *create_silenced(const struct hl_session_options *options, struct hl_session **out)
{
	HL_AUTO_CLOSE int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
	if (nothing < 0)
		return hl_error_os(errno, "/dev/null");
	int saved[STANDARD_FD_COUNT];
	for (int fd = 0; fd < STANDARD_FD_COUNT; fd++) {
		saved[fd] = fcntl(fd, F_DUPFD_CLOEXEC, STANDARD_FD_COUNT);
		if (saved[fd] >= 0)
			dup2(nothing, fd);
	}
	struct hl_error *error = hl_session_create(options, out);
	for (int fd = 0; fd < STANDARD_FD_COUNT; fd++) {
		if (saved[fd] >= 0)
			dup2(saved[fd], fd);
		hl_close_fd(&saved[fd]);
	}
	return error;
}

static struct hl_error *begin_profile(struct hl_watch *watch)
{
	HL_TRY(hl_profile_create(watch->dimensions, &watch->arriving));
	hl_profile_begin_input(watch->arriving, hl_stream_recording(watch->stream));
	return NULL;
}

struct hl_error *hl_watch_start(struct hl_watch *watch, const struct hl_session_options *options,
				bool silences_command)
{
	HL_TRY(silences_command ? create_silenced(options, &watch->session)
				: hl_session_create(options, &watch->session));
	struct hl_stream_options stream_options = hl_analysis_stream_options(watch->analysis);
	stream_options.live = hl_session_hooks(watch->session);
	HL_TRY(hl_stream_create(hl_session_source(watch->session), &stream_options, &watch->stream));
	HL_TRY(hl_filter_begin_input(watch->analysis->filter, hl_stream_recording(watch->stream)));
	HL_TRY(hl_profile_create(watch->dimensions, &watch->shown.profile));
	HL_TRY(begin_profile(watch));
	return hl_session_start(watch->session);
}

static void snapshot_deinit(struct hl_snapshot *snapshot)
{
	hl_sections_deinit(&snapshot->sections);
	hl_profile_destroy(HL_TAKE(snapshot->profile));
}

struct hl_ending hl_watch_close(struct hl_watch *watch)
{
	struct hl_ending ending = { 0 };
	if (watch->session) {
		if (!hl_watch_has_ended(watch))
			hl_session_stop(watch->session);
		hl_session_close(watch->session, false, &ending);
	}
	hl_profile_destroy(HL_TAKE(watch->arriving));
	hl_stream_destroy(HL_TAKE(watch->stream));
	hl_session_destroy(HL_TAKE(watch->session));
	return ending;
}

void hl_watch_deinit(struct hl_watch *watch)
{
	hl_watch_close(watch);
	snapshot_deinit(&watch->shown);
}

static struct hl_error *count(struct hl_watch *watch, const struct hl_hit *hit)
{
	enum hl_verdict verdict;
	HL_TRY(hl_filter_judge(watch->analysis->filter, hit, &verdict));
	return verdict == HL_HIT_KEPT ? hl_profile_add(watch->arriving, hit, NULL) : NULL;
}

struct hl_error *hl_watch_wait(struct hl_watch *watch, int other_fd, int timeout_ms, bool discards)
{
	HL_TRY(hl_session_wait(watch->session, other_fd, timeout_ms));
	for (;;) {
		const struct hl_item *item;
		HL_TRY(hl_stream_next(watch->stream, &item));
		if (!item)
			return NULL;
		for (uint32_t i = 0; i < item->hit_count && !discards; i++)
			HL_TRY(count(watch, &item->hits[i]));
	}
}

bool hl_watch_has_ended(const struct hl_watch *watch)
{
	return hl_session_source(watch->session)->ended;
}

struct hl_error *hl_watch_refresh(struct hl_watch *watch, bool keeps_history)
{
	if (keeps_history)
		HL_TRY(hl_profile_add_decayed(watch->arriving, watch->shown.profile,
					      hl_stream_recording(watch->stream)));
	HL_TRY(hl_profile_end_input(watch->arriving, hl_stream_totals(watch->stream).lost_samples));
	snapshot_deinit(&watch->shown);
	watch->shown.profile = HL_TAKE(watch->arriving);
	HL_TRY(hl_sections_find(watch->shown.profile, watch->grouping, &watch->shown.sections));
	return begin_profile(watch);
}
