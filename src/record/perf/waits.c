#include "record/perf/waits.h"

#include "base/clock.h"
#include "perfdata/encode.h"

/* A long wait goes out in pieces, so that a file that is cut short or switched has its share. */
#define PIECE_NS HL_NS_PER_SECOND
/* No record that is still on its way is older than this. */
#define SETTLED_NS (250 * HL_NS_PER_MS)
/* A tracepoint can still fire in a thread for a moment after the record of its leaving. */
#define LEAVING_NS HL_NS_PER_MS

enum thread_state {
	THREAD_RUNNING,
	THREAD_LEAVING, /* sampled; the switch record will tell why */
	THREAD_BLOCKED,
	THREAD_ENDED, /* its last switch is no wait */
};

struct thread {
	enum thread_state state;
	uint64_t since;
	struct hl_out sample;
};

struct hl_waits {
	struct hl_source source, *input;
	const struct hl_event *waiting;
	bool keeps_switches;
	HL_MAP(struct thread) threads;
	uint64_t latest_time, stop_time;

	uint64_t sweep_time;
	HL_VEC(uint32_t) due;		  /* threads whose wait up to `sweep_time` has yet to go out */
	const struct hl_record *put_back; /* from the input, to follow the wait that it ended */
	struct hl_record record;
};

/* Where a fixed field is, given the fields that precede it. */
static size_t field_offset(const struct hl_event *event, uint64_t earlier_fields)
{
	int count = __builtin_popcountll(event->attr.sample_type & earlier_fields);
	return sizeof(struct perf_event_header) + (size_t)count * sizeof(uint64_t);
}

#define BEFORE_TID (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP)
#define BEFORE_TIME (BEFORE_TID | PERF_SAMPLE_TID)
#define BEFORE_PERIOD (BEFORE_TIME | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)

static struct hl_error *let_out(struct hl_waits *waits, struct thread *thread, uint64_t until,
				const struct hl_record **out)
{
	if (thread->state != THREAD_BLOCKED || until <= thread->since)
		return NULL;
	uint64_t period = until - thread->since;
	thread->since = until;
	memcpy(thread->sample.data + field_offset(waits->waiting, BEFORE_TIME), &until, sizeof until);
	memcpy(thread->sample.data + field_offset(waits->waiting, BEFORE_PERIOD), &period, sizeof period);
	*out = &waits->record;
	return hl_record_parse(waits->source.recording, thread->sample.data, thread->sample.size,
			       &waits->record);
}

static uint32_t sampled_thread(const struct hl_record *sample)
{
	size_t offset = field_offset(sample->event, BEFORE_TID) + sizeof(uint32_t);
	return hl_load_u32(sample->bytes + offset, sample->big_endian);
}

/* A thread that is sampled is running, even if the record of its return was lost. */
static struct hl_error *notice_running(struct hl_waits *waits, const struct hl_record *sample,
				       const struct hl_record **out)
{
	waits->put_back = sample;
	struct thread *thread = hl_map_find(&waits->threads, sampled_thread(sample));
	if (!thread || thread->state != THREAD_BLOCKED || sample->time < thread->since + LEAVING_NS)
		return NULL;
	HL_TRY(let_out(waits, thread, sample->time, out));
	thread->state = THREAD_RUNNING;
	return NULL;
}

static struct hl_error *hold_sample(struct hl_waits *waits, const struct hl_record *record)
{
	uint32_t tid = sampled_thread(record);
	if (tid == 0 || tid == UINT32_MAX) /* the idle task, or one that is gone */
		return NULL;
	struct thread *thread = hl_map_insert(&waits->threads, tid);
	HL_TRY_ALLOC(thread);
	if (thread->state == THREAD_ENDED)
		return NULL;
	thread->state = THREAD_LEAVING;
	thread->since = record->time;
	thread->sample.size = 0;
	hl_out_bytes(&thread->sample, record->bytes, record->size);
	return hl_out_flush(&thread->sample);
}

static struct hl_error *follow_switch(struct hl_waits *waits, const struct hl_record *record,
				      const struct hl_record **out)
{
	struct hl_sample_id id;
	hl_decode_sample_id(record, &id);
	struct thread *thread = hl_map_find(&waits->threads, id.tid);
	if (!thread || thread->state == THREAD_ENDED)
		return NULL;
	bool leaves = record->misc & PERF_RECORD_MISC_SWITCH_OUT;
	if (!leaves)
		HL_TRY(let_out(waits, thread, record->time, out));
	bool blocks = leaves && thread->state == THREAD_LEAVING &&
		      !(record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
	thread->state = blocks ? THREAD_BLOCKED : THREAD_RUNNING;
	return NULL;
}

static struct hl_error *follow_task(struct hl_waits *waits, const struct hl_record *record)
{
	struct hl_task_record task;
	HL_TRY(hl_decode_task(record, &task));
	struct thread *thread = hl_map_insert(&waits->threads, task.tid);
	HL_TRY_ALLOC(thread);
	thread->state = record->type == PERF_RECORD_EXIT ? THREAD_ENDED : THREAD_RUNNING;
	thread->since = record->time;
	hl_out_deinit(&thread->sample); /* or a second's worth of ended threads would keep their stacks */
	return NULL;
}

/* Sets `*out` to what the record turns into, if anything. */
static struct hl_error *take(struct hl_waits *waits, const struct hl_record *record,
			     const struct hl_record **out)
{
	waits->latest_time = HL_MAX(waits->latest_time, record->time);
	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		return record->event == waits->waiting ? hold_sample(waits, record)
						       : notice_running(waits, record, out);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		waits->put_back = waits->keeps_switches ? record : NULL;
		return follow_switch(waits, record, out);
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		HL_TRY(follow_task(waits, record));
		break;
	}
	*out = record;
	return NULL;
}

/* Lists the waits that began before `began_before`, and forgets the threads that ended before it. */
static struct hl_error *sweep(struct hl_waits *waits, uint64_t time, uint64_t began_before)
{
	HL_AUTO_VEC HL_VEC(uint64_t) ended = { 0 };
	waits->sweep_time = time;
	hl_map_foreach (entry, &waits->threads) {
		if (entry->value.since >= began_before)
			continue;
		if (entry->value.state == THREAD_BLOCKED)
			HL_TRY_ALLOC(hl_vec_push(&waits->due, (uint32_t)entry->key));
		else if (entry->value.state == THREAD_ENDED)
			HL_TRY_ALLOC(hl_vec_push(&ended, entry->key));
	}
	hl_vec_foreach (tid, &ended) {
		hl_out_deinit(&hl_map_find(&waits->threads, *tid)->sample);
		hl_map_remove(&waits->threads, *tid);
	}
	return NULL;
}

static struct hl_error *sweep_if_due(struct hl_waits *waits)
{
	if (waits->input->ended) {
		uint64_t end = HL_MAX(waits->stop_time, waits->latest_time);
		return sweep(waits, end, end);
	}
	uint64_t settled = HL_MAX(hl_clock_ns(waits->waiting->attr.clockid) - SETTLED_NS, waits->latest_time);
	return settled >= waits->sweep_time + PIECE_NS / 2 ? sweep(waits, settled, settled - PIECE_NS) : NULL;
}

static struct hl_error *next(struct hl_source *source, const struct hl_record **out)
{
	struct hl_waits *waits = (struct hl_waits *)source;
	for (*out = NULL; !*out;) {
		if (waits->put_back) {
			*out = HL_TAKE(waits->put_back);
		} else if (waits->due.count) {
			uint32_t tid = waits->due.items[--waits->due.count];
			HL_TRY(let_out(waits, hl_map_find(&waits->threads, tid), waits->sweep_time, out));
		} else {
			const struct hl_record *record;
			HL_TRY(waits->input->next(waits->input, &record));
			HL_TRY(record ? take(waits, record, out) : sweep_if_due(waits));
			if (!record && !waits->due.count) {
				source->ended = waits->input->ended;
				break;
			}
		}
	}
	return NULL;
}

struct hl_error *hl_waits_create(struct hl_source *input, const struct hl_event *waiting, bool keeps_switches,
				 struct hl_waits **out)
{
	struct hl_waits *waits = malloc(sizeof *waits);
	HL_TRY_ALLOC(waits);
	*waits = (struct hl_waits){ { next, input->recording }, input, waiting, keeps_switches };
	*out = waits;
	return NULL;
}

void hl_waits_destroy(struct hl_waits *waits)
{
	if (!waits)
		return;
	hl_map_foreach (entry, &waits->threads)
		hl_out_deinit(&entry->value.sample);
	hl_map_deinit(&waits->threads);
	hl_vec_deinit(&waits->due);
	free(waits);
}

struct hl_source *hl_waits_source(struct hl_waits *waits)
{
	return &waits->source;
}

void hl_waits_stop(struct hl_waits *waits)
{
	waits->stop_time = hl_clock_ns(waits->waiting->attr.clockid);
}
