/* Waiting time, from records laid out by hand. */
#include "unit.h"

#include "base/clock.h"
#include "perfdata/encode.h"
#include "record/perf/waits.h"

enum step { RUNS, IS_SAMPLED_LEAVING, BLOCKS, IS_PREEMPTED, RETURNS, EXITS };

struct happening {
	uint64_t ms;
	enum step step;
};

static struct hl_event *add_event(struct hl_recording *recording, uint64_t id)
{
	struct perf_event_attr attr = { .size = sizeof attr,
					.sample_id_all = 1,
					.clockid = CLOCK_MONOTONIC,
					.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP |
						       PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
						       PERF_SAMPLE_PERIOD };
	struct hl_event *event;
	assert_ok(hl_recording_add_event(recording, &attr, NULL, &event));
	assert_ok(hl_recording_add_id(recording, event, id));
	return event;
}

static void encode(struct hl_out *out, const struct hl_recording *recording, struct happening happening)
{
	enum { TID = 7 };
	const struct hl_event *event = recording->events.items[happening.step == IS_SAMPLED_LEAVING];
	struct hl_encoder encoder = { out, event, HL_HOST_BIG_ENDIAN };
	struct hl_sample_id id = { TID, TID, .time = happening.ms * HL_NS_PER_MS, .id = event->ids.items[0] };
	uint16_t misc = (happening.step == RETURNS ? 0 : PERF_RECORD_MISC_SWITCH_OUT) |
			(happening.step == IS_PREEMPTED ? PERF_RECORD_MISC_SWITCH_OUT_PREEMPT : 0);
	if (happening.step == RUNS || happening.step == IS_SAMPLED_LEAVING)
		assert_ok(hl_encode_sample(&encoder, &(struct hl_sample){ event, .pid = TID, .tid = TID,
									  .time = id.time, .id = id.id }));
	else if (happening.step == EXITS)
		hl_encode_task(&encoder, PERF_RECORD_EXIT, 0,
			       &(struct hl_task_record){ TID, 1, TID, 1, id.time }, &id);
	else
		hl_encode_other(&encoder, PERF_RECORD_SWITCH, misc, (struct hl_bytes){ 0 }, &id);
}

/* `story` ends with time 0. */
static uint64_t waited_ms(const struct happening *story)
{
	HL_OWNED(hl_recording) *recording = NULL;
	HL_OWNED(hl_queue) *queue = NULL;
	HL_OWNED(hl_waits) *waits = NULL;
	HL_OWNED(hl_decoder) *decoder = NULL;
	assert_ok(hl_recording_create(&recording));
	add_event(recording, 1);
	const struct hl_event *waiting = add_event(recording, 2);
	assert_ok(hl_queue_create(recording, (struct hl_queue_watcher){ 0 }, &queue));
	assert_ok(hl_waits_create(hl_queue_source(queue), waiting, false, &waits));
	assert_ok(hl_decoder_create(&decoder));

	HL_AUTO_OUT struct hl_out records = { 0 };
	for (; story->ms; story++)
		encode(&records, recording, *story);
	assert_ok(hl_queue_push_built(queue, &records));
	assert_ok(hl_queue_end_round(queue, true));
	hl_waits_stop(waits);

	uint64_t total = 0;
	struct hl_source *source = hl_waits_source(waits);
	for (const struct hl_record *record; assert_ok(source->next(source, &record)), record;) {
		struct hl_sample sample = { 0 };
		assert_int_not_equal(record->type, PERF_RECORD_SWITCH);
		if (record->event == waiting)
			assert_ok(hl_decode_sample(decoder, record, &sample));
		total += sample.period;
	}
	assert_true(source->ended);
	return total / HL_NS_PER_MS;
}

#define WAITED_MS(...) waited_ms((const struct happening[]){ __VA_ARGS__, { 0 } })
#define LEAVES(ms, how)             \
	{ ms, IS_SAMPLED_LEAVING }, \
	{                           \
		ms, how             \
	}

static void blocking_counts_and_being_preempted_does_not(void **state)
{
	assert_int_equal(
		WAITED_MS(LEAVES(10, BLOCKS), { 40, RETURNS }, LEAVES(50, IS_PREEMPTED), { 90, RETURNS }),
		30);
}

static void a_wait_whose_end_was_lost_ends_when_the_thread_is_seen_running(void **state)
{
	assert_int_equal(WAITED_MS(LEAVES(10, BLOCKS), { 10, RUNS }, { 40, RUNS }, { 50, RUNS }), 30);
}

static void a_wait_whose_sample_was_lost_borrows_no_other_stack(void **state)
{
	assert_int_equal(WAITED_MS(LEAVES(10, BLOCKS), { 40, RETURNS }, { 50, BLOCKS }, { 90, RETURNS }), 30);
}

static void the_last_switch_of_a_dying_thread_is_no_wait(void **state)
{
	assert_int_equal(WAITED_MS({ 10, EXITS }, LEAVES(11, BLOCKS)), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(blocking_counts_and_being_preempted_does_not),
		cmocka_unit_test(a_wait_whose_end_was_lost_ends_when_the_thread_is_seen_running),
		cmocka_unit_test(a_wait_whose_sample_was_lost_borrows_no_other_stack),
		cmocka_unit_test(the_last_switch_of_a_dying_thread_is_no_wait),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
