/* Feeds the stream scripted records, and checks the hits as text: "comm: dso+offset dso+offset". */
#include "unit.h"

#include "perfdata/encode.h"
#include "stream/stream.h"

#define USER PERF_CONTEXT_USER
#define KERNEL PERF_CONTEXT_KERNEL
#define WORDS(...)                                                   \
	((struct hl_chain){ (const uint64_t[]){ __VA_ARGS__ }, NULL, \
			    HL_COUNT_OF(((const uint64_t[]){ __VA_ARGS__ })) })

enum { SIZE = 0x1000, KERNEL_START = 0x900000 };

struct script {
	struct hl_source source;
	struct hl_event *event;
	struct hl_out bytes;
	size_t read;
	struct hl_record record;
	struct hl_encoder encoder;
	struct hl_stream_options options;
	struct hl_frames frames;
	struct hl_stream_totals totals;
	struct hl_out text;
};

static struct hl_error *next_record(struct hl_source *source, const struct hl_record **out)
{
	struct script *script = (struct script *)source;
	*out = NULL;
	source->ended = script->read == script->bytes.size;
	if (source->ended)
		return NULL;
	const char *at = script->bytes.data + script->read;
	size_t size = hl_load_u16(at + offsetof(struct perf_event_header, size), HL_HOST_BIG_ENDIAN);
	script->read += size;
	*out = &script->record;
	return hl_record_parse(source->recording, at, size, &script->record);
}

static int create_script(void **state)
{
	struct script *script = *state = calloc(1, sizeof *script);
	script->source.next = next_record;
	assert_ok(hl_recording_create(&script->source.recording));
	script->source.recording->big_endian = HL_HOST_BIG_ENDIAN;
	assert_ok(hl_images_create(&(struct hl_images_options){ .offline = true }, &script->options.images));
	script->options.frames = &script->frames;
	return 0;
}

static int destroy_script(void **state)
{
	struct script *script = *state;
	hl_frames_deinit(&script->frames);
	hl_images_destroy(script->options.images);
	hl_recording_destroy(script->source.recording);
	hl_out_deinit(&script->bytes);
	hl_out_deinit(&script->text);
	free(script);
	return 0;
}

static void use_event(struct script *script, struct perf_event_attr attr)
{
	attr.size = sizeof attr;
	attr.sample_id_all = true;
	attr.sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_CALLCHAIN;
	assert_ok(hl_recording_add_event(script->source.recording, &attr, "event", &script->event));
	script->encoder = (struct hl_encoder){ &script->bytes, script->event, HL_HOST_BIG_ENDIAN };
}

static void map_file(struct script *script, uint32_t pid, uint64_t start, const char *path)
{
	uint8_t cpu_mode = start >= KERNEL_START ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	struct hl_mmap_record mmap = { pid, pid, start, SIZE, 0, path, cpu_mode, true, .protection = 5 };
	hl_encode_mmap(&script->encoder, &mmap, &(struct hl_sample_id){ pid, pid });
}

static void name(struct script *script, uint32_t pid, const char *comm, bool is_exec)
{
	hl_encode_comm(&script->encoder, &(struct hl_comm_record){ pid, pid, comm, is_exec },
		       &(struct hl_sample_id){ pid, pid });
}

static void task(struct script *script, uint32_t type, struct hl_task_record record)
{
	hl_encode_task(&script->encoder, type, 0, &record, &(struct hl_sample_id){ record.pid, record.tid });
}

static void other(struct script *script, uint32_t type, uint32_t pid, struct hl_chain words)
{
	struct hl_bytes body = { (const uint8_t *)words.words, words.count * sizeof(uint64_t) };
	hl_encode_other(&script->encoder, type, PERF_RECORD_MISC_USER, body,
			&(struct hl_sample_id){ pid, pid });
}

/* The chain's first address is the sampled one, unless `sample` gives another. */
static void add_sample(struct script *script, struct hl_sample sample, struct hl_chain chain)
{
	sample.event = script->event;
	sample.tid = sample.tid ? sample.tid : sample.pid;
	sample.ip = sample.ip ? sample.ip : chain.words[1];
	sample.misc = sample.ip >= KERNEL_START ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	sample.chain = chain;
	assert_ok(hl_encode_sample(&script->encoder, &sample));
}

static void sample_in(struct script *script, uint32_t pid, struct hl_chain chain)
{
	add_sample(script, (struct hl_sample){ .pid = pid }, chain);
}

static void describe(struct script *script, const struct hl_hit *hit)
{
	hl_out_printf(&script->text, "%s:", hit->comm);
	for (uint32_t i = 0; i < hit->stack.depth; i++) {
		struct hl_frame frame = hl_frames_get(&script->frames, hit->stack.frames[i]);
		hl_out_printf(&script->text, " %s+",
			      frame.image ? hl_image_info(frame.image)->short_name : "?");
		hl_out_hex(&script->text, hl_frame_lookup_offset(&frame).v, 0);
	}
	hl_out_str(&script->text, hl_stack_is_cut(hit->stack_end) ? " cut\n" : "\n");
}

static const char *play(struct script *script)
{
	HL_OWNED(hl_stream) *stream = NULL;
	assert_ok(hl_stream_create(&script->source, &script->options, &stream));
	for (;;) {
		const struct hl_item *item;
		assert_ok(hl_stream_next(stream, &item));
		if (!item)
			break;
		for (uint32_t i = 0; i < item->hit_count; i++)
			describe(script, &item->hits[i]);
	}
	script->totals = hl_stream_totals(stream);
	return hl_out_string(&script->text);
}

static void an_address_means_what_was_mapped_at_its_time(void **state)
{
	use_event(*state, (struct perf_event_attr){ 0 });
	map_file(*state, 1, 0x1000, "/first");
	sample_in(*state, 1, WORDS(USER, 0x1010, 0x2000, 0x5001));
	map_file(*state, 1, 0x1000, "/second");
	map_file(*state, 1, 0x5000, "/late");
	sample_in(*state, 1, WORDS(USER, 0x1010, 0x5001, USER, 0x1020));
	assert_string_equal(play(*state), ":1: first+10 first+fff ?+5000\n"
					  ":1: second+10 late+0 second+20\n");
}

static void a_child_has_its_own_copy_until_it_execs(void **state)
{
	use_event(*state, (struct perf_event_attr){ 0 });
	name(*state, 1, "sh", true);
	map_file(*state, 1, 0x1000, "/sh");
	map_file(*state, UINT32_MAX, KERNEL_START, "/m-x.ko");
	task(*state, PERF_RECORD_FORK, (struct hl_task_record){ 2, 1, 2, 1 });
	task(*state, PERF_RECORD_FORK, (struct hl_task_record){ 1, 1, 3, 1 });
	map_file(*state, 1, 0x1000, "/other");
	sample_in(*state, 2, WORDS(USER, 0x1010));
	add_sample(*state, (struct hl_sample){ .pid = 1, .tid = 3 }, WORDS(USER, 0x1010));
	name(*state, 2, "ls", true);
	map_file(*state, 2, 0x4000, "/ls");
	sample_in(*state, 2, WORDS(KERNEL, KERNEL_START + 8, USER, 0x1010));
	sample_in(*state, 2, WORDS(USER, 0x4010, 0x1011));
	assert_string_equal(play(*state), "sh: sh+10\n"
					  "sh: other+10\n"
					  "ls: [m_x]+8 sh+10\n"
					  "ls: ls+10 ?+1010\n");
}

static void only_the_latest_dead_are_remembered(void **state)
{
	use_event(*state, (struct perf_event_attr){ 0 });
	for (uint32_t pid = 1; pid <= 5000; pid++) {
		name(*state, pid, "brief", true);
		map_file(*state, pid, 0x1000, "/brief");
		task(*state, PERF_RECORD_EXIT, (struct hl_task_record){ pid, 1, pid, 1 });
	}
	sample_in(*state, 4500, WORDS(USER, 0x1010));
	sample_in(*state, 1, WORDS(USER, 0x1010));
	assert_string_equal(play(*state), "brief: brief+10\n:1: ?+1010\n");
}

static void deferred_chains_join_the_samples_with_their_cookie(void **state)
{
	struct perf_event_attr attr = { 0 };
	hl_attr_set_flag(&attr, HL_ATTR_DEFER_CALLCHAIN, true);
	use_event(*state, attr);
	map_file(*state, 1, 0x1000, "/a");
	map_file(*state, UINT32_MAX, KERNEL_START, "/k.ko");
	for (uint64_t i = 0; i < 4; i++) {
		struct hl_sample sample = { .pid = i < 3 ? 1 : 2,
					    .chain_is_deferred = true,
					    .cookie = i ? 77 : 76 };
		add_sample(*state, sample, WORDS(KERNEL, KERNEL_START + i, HL_CONTEXT_USER_DEFERRED));
	}
	other(*state, HL_RECORD_CALLCHAIN_DEFERRED, 1, WORDS(77, 2, 0x1010, 0x1021));
	other(*state, HL_RECORD_CALLCHAIN_DEFERRED, 1, WORDS(78, 1, 0x1010));
	assert_string_equal(play(*state), ":1: [k]+0 cut\n"
					  ":1: [k]+1 a+10 a+20\n"
					  ":1: [k]+2 a+10 a+20\n"
					  ":2: [k]+3 cut\n");
}

static void a_stack_begins_at_the_sampled_address(void **state)
{
	use_event(*state, (struct perf_event_attr){ .precise_ip = 2 });
	map_file(*state, 1, 0x1000, "/a");
	map_file(*state, UINT32_MAX, KERNEL_START, "/k.ko");
	add_sample(*state, (struct hl_sample){ .pid = 1, .ip = 0x100c }, WORDS(USER, 0x1010, 0x1021));
	add_sample(*state, (struct hl_sample){ .pid = 1, .ip = KERNEL_START }, WORDS(USER, 0x1010, 0x1021));
	assert_string_equal(play(*state), ":1: a+c a+20\n:1: [k]+0 a+10 a+20\n");
}

static void stitching_extends_a_full_ring_only_where_it_overlaps(void **state)
{
	struct script *script = *state;
	use_event(script, (struct perf_event_attr){ .sample_type = PERF_SAMPLE_BRANCH_STACK,
						    .branch_sample_type = PERF_SAMPLE_BRANCH_CALL_STACK |
									  PERF_SAMPLE_BRANCH_HW_INDEX });
	static const struct {
		uint32_t count, name_size;
		char name[12];
		uint32_t value_size;
		char value[4];
	} two_slots = { 1, 12, "branches", 4, "2" };
	script->source.recording->features[HL_FEATURE_CPU_PMU_CAPS] =
		(struct hl_bytes){ (const uint8_t *)&two_slots, sizeof two_slots };
	script->options.stitch_lbr = true;
	map_file(script, 1, 0x1000, "/a");

	const struct hl_branch calls[] = {
		{ 0x1030, 0x1300 }, { 0x1020, 0x1200 }, { 0x1010, 0x1100 }, { 0x1090, 0x1900 }
	};
	const struct hl_branches rings[] = { { calls + 1, 2, 1 }, { calls, 2, 0 }, { calls + 2, 2, 1 } };
	for (size_t i = 0; i < HL_COUNT_OF(rings); i++)
		add_sample(script, (struct hl_sample){ .pid = 1, .branches = rings[i] }, WORDS(USER, 0x1fff));
	assert_string_equal(play(script), ":1: a+fff a+20 a+10\n"
					  ":1: a+fff a+30 a+20 a+10\n"
					  ":1: a+fff a+10 a+90\n");
}

static void losses_reported_twice_count_once(void **state)
{
	struct script *script = *state;
	use_event(script, (struct perf_event_attr){ .read_format = PERF_FORMAT_LOST });
	other(script, PERF_RECORD_LOST, 1, WORDS(0, 5));
	other(script, PERF_RECORD_LOST, 1, WORDS(0, 6));
	other(script, PERF_RECORD_LOST_SAMPLES, 1, WORDS(12));
	assert_string_equal(play(script), "");
	assert_int_equal(script->totals.lost_samples, 12);
}

#define SCRIPTED(test) cmocka_unit_test_setup_teardown(test, create_script, destroy_script)

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRIPTED(an_address_means_what_was_mapped_at_its_time),
		SCRIPTED(a_child_has_its_own_copy_until_it_execs),
		SCRIPTED(only_the_latest_dead_are_remembered),
		SCRIPTED(deferred_chains_join_the_samples_with_their_cookie),
		SCRIPTED(a_stack_begins_at_the_sampled_address),
		SCRIPTED(stitching_extends_a_full_ring_only_where_it_overlaps),
		SCRIPTED(losses_reported_twice_count_once),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
