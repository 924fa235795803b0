#include "profile/filter.h"

#include "base/map.h"
#include "profile/ranges.h"

enum judgement { NOT_JUDGED, PASSES, FAILS };

struct hl_filter {
	struct hl_filter_spec spec;
	struct hl_names *names;
	bool is_empty;
	struct hl_ranges pids, tids, cpus, times;
	HL_MAP(uint8_t) by_comm;  /* by the address of the current input's string */
	HL_VEC(uint8_t) by_frame; /* both hold an enum judgement */
};

static bool has_slices(const struct hl_filter_spec *spec)
{
	return spec->times && strchr(spec->times, '%');
}

static struct hl_error *parse_numbers(const char *option, const char *text, struct hl_ranges *ranges)
{
	return text ? hl_error_wrap(hl_ranges_parse_numbers(text, ranges), "%s", option) : NULL;
}

struct hl_error *hl_filter_create(const struct hl_filter_spec *spec, struct hl_names *names,
				  struct hl_filter **out)
{
	HL_OWNED(hl_filter) *filter = calloc(1, sizeof *filter);
	HL_TRY_ALLOC(filter);
	filter->spec = *spec;
	filter->names = names;
	filter->is_empty = !(spec->comms || spec->pids || spec->tids || spec->cpus || spec->times ||
			     spec->dsos || spec->symbols || spec->only_running || spec->only_waiting);
	HL_TRY(parse_numbers("--pid", spec->pids, &filter->pids));
	HL_TRY(parse_numbers("--tid", spec->tids, &filter->tids));
	HL_TRY(parse_numbers("--cpu", spec->cpus, &filter->cpus));
	if (spec->times && !has_slices(spec))
		HL_TRY(hl_error_wrap(hl_ranges_parse_times(spec->times, &filter->times), "--time"));
	*out = HL_TAKE(filter);
	return NULL;
}

void hl_filter_destroy(struct hl_filter *filter)
{
	if (!filter)
		return;
	hl_vec_deinit(&filter->pids.list);
	hl_vec_deinit(&filter->tids.list);
	hl_vec_deinit(&filter->cpus.list);
	hl_vec_deinit(&filter->times.list);
	hl_map_deinit(&filter->by_comm);
	hl_vec_deinit(&filter->by_frame);
	free(filter);
}

bool hl_filter_passes_all(const struct hl_filter *filter)
{
	return filter->is_empty;
}

static struct hl_error *slice_recording(struct hl_filter *filter, const struct hl_recording *recording)
{
	struct hl_bytes feature = recording->features[HL_FEATURE_SAMPLE_TIME];
	struct hl_cursor c = hl_cursor_over(feature.data, feature.size, recording->big_endian);
	struct hl_range whole = { .first = hl_read_u64(&c) };
	whole.last = hl_read_u64(&c);
	if (!whole.last || whole.last < whole.first)
		return hl_error_new(
			HL_UNSUPPORTED,
			"the recording does not say when its samples begin and end; give seconds");
	filter->times.list.count = 0;
	return hl_ranges_parse_slices(filter->spec.times, whole, &filter->times);
}

struct hl_error *hl_filter_begin_input(struct hl_filter *filter, const struct hl_recording *recording)
{
	hl_map_deinit(&filter->by_comm);
	if (filter->spec.cpus && recording->events.count &&
	    !(hl_recording_sample_fields(recording) & PERF_SAMPLE_CPU))
		return hl_error_new(HL_UNSUPPORTED,
				    "--cpu: these samples do not say their CPU; record with --sample-cpu");
	return has_slices(&filter->spec) ? hl_error_wrap(slice_recording(filter, recording), "--time") : NULL;
}

/* Looks for the whole name between commas, since a C++ name may hold commas of its own. */
static bool is_listed(const char *list, const char *name)
{
	size_t size = strlen(name);
	for (const char *at = list; size && (at = strstr(at, name)); at++) {
		if ((at == list || at[-1] == ',') && (!at[size] || at[size] == ','))
			return true;
	}
	return false;
}

static struct hl_error *judge_frame(struct hl_filter *filter, hl_frame_id frame, uint8_t *out)
{
	const struct hl_filter_spec *spec = &filter->spec;
	const struct hl_image *image = hl_frames_get(hl_names_frames(filter->names), frame).image;
	*out = FAILS;
	if (spec->dsos && !(image && (is_listed(spec->dsos, hl_image_info(image)->short_name) ||
				      is_listed(spec->dsos, hl_image_info(image)->path))))
		return NULL;
	const struct hl_function *function = NULL;
	if (spec->symbols)
		HL_TRY(hl_names_function(filter->names, frame, &function));
	if (!function || is_listed(spec->symbols, function->name))
		*out = PASSES;
	return NULL;
}

static struct hl_error *judge_names(struct hl_filter *filter, const struct hl_hit *hit, bool *passes)
{
	if (filter->spec.comms) {
		uint8_t *judgement = hl_map_insert(&filter->by_comm, (uintptr_t)hit->comm);
		HL_TRY_ALLOC(judgement);
		if (*judgement == NOT_JUDGED)
			*judgement = hit->comm && is_listed(filter->spec.comms, hit->comm) ? PASSES : FAILS;
		*passes = *judgement == PASSES;
	}
	if (!*passes || (!filter->spec.dsos && !filter->spec.symbols))
		return NULL;
	if (hit->leaf >= filter->by_frame.count)
		HL_TRY_ALLOC(hl_vec_resize(&filter->by_frame, (size_t)hit->leaf + 1));
	uint8_t *judgement = &filter->by_frame.items[hit->leaf];
	if (*judgement == NOT_JUDGED)
		HL_TRY(judge_frame(filter, hit->leaf, judgement));
	*passes = *judgement == PASSES;
	return NULL;
}

struct hl_error *hl_filter_judge(struct hl_filter *filter, const struct hl_hit *hit, enum hl_verdict *out)
{
	*out = HL_HIT_KEPT;
	const struct hl_sample *sample = hit->sample;
	if ((sample->time && !hl_ranges_allow(&filter->times, sample->time)) ||
	    !hl_ranges_allow(&filter->cpus, sample->cpu) ||
	    (hit->event->is_waiting ? filter->spec.only_running : filter->spec.only_waiting)) {
		*out = HL_HIT_IGNORED;
		return NULL;
	}
	bool passes =
		hl_ranges_allow(&filter->pids, sample->pid) && hl_ranges_allow(&filter->tids, sample->tid);
	if (passes)
		HL_TRY(judge_names(filter, hit, &passes));
	*out = passes ? HL_HIT_KEPT : HL_HIT_DROPPED;
	return NULL;
}
