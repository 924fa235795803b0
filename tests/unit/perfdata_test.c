/* Random records go through the writer and come back equal through the reader. */
#include "unit.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "perfdata/reader.h"
#include "perfdata/writer.h"

enum { EVENTS = 3, MOST_ITEMS = 40, ALL_FIELDS = (1 << 27) - 1 };

/* A sample, and all that it points to. */
struct made_sample {
	struct hl_sample sample;
	uint64_t words[MOST_ITEMS], registers[64];
	struct hl_build_id ids[MOST_ITEMS];
	struct hl_branch branches[MOST_ITEMS];
	struct hl_counter counters[MOST_ITEMS];
	uint8_t bytes[8 * MOST_ITEMS + 8];
};

static void fill(void *memory, size_t size, uint64_t *seed)
{
	for (size_t i = 0; i < size; i++)
		((uint8_t *)memory)[i] = (uint8_t)next_random(seed);
}

static uint32_t below(uint32_t limit, uint64_t *seed)
{
	return (uint32_t)(next_random(seed) % limit);
}

static struct hl_build_id random_id(uint64_t *seed)
{
	struct hl_build_id id = { .size = (uint8_t)below(HL_BUILD_ID_RECORDED_MAX + 1, seed) };
	fill(id.bytes, id.size, seed);
	return id;
}

static struct hl_recording *make_recording(bool big_endian, uint64_t *seed)
{
	struct hl_recording *recording;
	assert_ok(hl_recording_create(&recording));
	recording->big_endian = big_endian;
	recording->arch = "made-up";
	for (uint64_t i = 0; i < EVENTS; i++) {
		struct perf_event_attr attr;
		struct hl_event *event;
		memset(&attr, 0, sizeof attr);
		fill(&attr, PERF_ATTR_SIZE_VER7, seed);
		attr.size = PERF_ATTR_SIZE_VER7;
		attr.sample_type =
			(attr.sample_type & ALL_FIELDS) | PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TIME;
		attr.sample_id_all = true;
		hl_attr_set_flag(&attr, HL_ATTR_DEFER_CALLCHAIN, false);
		assert_ok(hl_recording_add_event(recording, &attr, (const char *[]){ "a", "b", "c" }[i],
						 &event));
		assert_ok(hl_recording_add_id(recording, event, i + 1));
	}
	recording->events.items[1]->is_waiting = true;
	hl_recording_group_events(recording, 1, 2, "pair");
	return recording;
}

static void make_sample(const struct hl_event *event, uint64_t time, uint64_t *seed, struct made_sample *made)
{
	const struct perf_event_attr *attr = &event->attr;
	struct hl_sample *sample = &made->sample;
	fill(made, sizeof *made, seed);
	for (size_t i = 0; i < MOST_ITEMS; i++)
		made->ids[i] = random_id(seed);
	sample->event = event;
	sample->id = event->ids.items[0];
	sample->time = time;
	sample->chain_is_deferred = sample->ip_is_deferred = false;
	sample->ip_id = made->ids[1].size ? &made->ids[1] : NULL;
	sample->chain = (struct hl_chain){ made->words, made->ids, below(MOST_ITEMS, seed) };
	sample->classic_chain = (struct hl_chain){ made->registers, NULL, below(MOST_ITEMS, seed) };
	sample->counters.items = made->counters;
	sample->counters.count = attr->read_format & PERF_FORMAT_GROUP ? below(MOST_ITEMS, seed) : 1;
	sample->branches.items = made->branches;
	sample->branches.count = below(MOST_ITEMS, seed);
	sample->user_regs =
		(struct hl_sample_regs){ below(3, seed), attr->sample_regs_user, made->registers };
	sample->interrupt_regs =
		(struct hl_sample_regs){ below(3, seed), attr->sample_regs_intr, made->registers };
	sample->raw = (struct hl_bytes){ made->bytes, 8 * (size_t)below(MOST_ITEMS, seed) + 4 };
	sample->aux = (struct hl_bytes){ made->bytes, 8 * (size_t)below(MOST_ITEMS, seed) };
	sample->stack = (struct hl_bytes){ made->bytes, below(sizeof made->bytes, seed) };
}

static void assert_same_items(const void *a, size_t a_count, const void *b, size_t b_count, size_t item_size)
{
	assert_int_equal(a_count, b_count);
	if (a_count)
		assert_memory_equal(a, b, a_count * item_size);
}

static void assert_same_regs(struct hl_sample_regs a, struct hl_sample_regs b)
{
	assert_int_equal(a.abi, b.abi);
	if (a.abi)
		assert_same_items(a.values, (size_t)__builtin_popcountll(a.mask), b.values,
				  (size_t)__builtin_popcountll(b.mask), 8);
}

#define SAME_IF(present, field) \
	if (present)            \
	assert_int_equal(a->field, b->field)
#define SAME_ITEMS_IF(present, list, items, count) \
	if (present)                               \
	assert_same_items(a->list.items, a->list.count, b->list.items, b->list.count, sizeof *a->list.items)

static void assert_same_counters(uint64_t format, const struct hl_counters *a, const struct hl_counters *b)
{
	SAME_IF(true, count);
	SAME_IF(format & PERF_FORMAT_TOTAL_TIME_ENABLED, time_enabled);
	SAME_IF(format & PERF_FORMAT_TOTAL_TIME_RUNNING, time_running);
	for (uint32_t i = 0; i < a->count; i++) {
		SAME_IF(true, items[i].value);
		SAME_IF(format & PERF_FORMAT_ID, items[i].id);
		SAME_IF(format & PERF_FORMAT_LOST, items[i].lost);
	}
}

static void assert_same_locations(uint64_t type, const struct hl_sample *a, const struct hl_sample *b)
{
	static const struct hl_build_id none;
	bool has_ip_offset = type & HL_SAMPLE_BUILD_ID_OFFSET;
	bool has_chain_offsets = type & HL_SAMPLE_CALLCHAIN_BUILD_ID_OFFSET;
	SAME_IF(has_ip_offset || (type & PERF_SAMPLE_IP), ip);
	SAME_IF(has_ip_offset && (type & PERF_SAMPLE_IP), classic_ip);
	SAME_ITEMS_IF(has_chain_offsets || (type & PERF_SAMPLE_CALLCHAIN), chain, words, count);
	SAME_ITEMS_IF(has_chain_offsets && (type & PERF_SAMPLE_CALLCHAIN), classic_chain, words, count);
	if (has_ip_offset)
		assert_memory_equal(a->ip_id ? a->ip_id : &none, b->ip_id ? b->ip_id : &none, sizeof none);
	for (uint32_t i = 0; has_chain_offsets && i < a->chain.count; i++)
		assert_memory_equal(&a->chain.ids[i], b->chain.ids ? &b->chain.ids[i] : &none, sizeof none);
}

static void assert_same_sample(const struct hl_sample *a, const struct hl_sample *b)
{
	const struct perf_event_attr *attr = &a->event->attr;
	uint64_t type = attr->sample_type;
	SAME_IF(true, event->index);
	SAME_IF(true, misc);
	SAME_IF(true, time);
	SAME_IF(type & PERF_SAMPLE_TID, pid);
	SAME_IF(type & PERF_SAMPLE_TID, tid);
	SAME_IF(type & PERF_SAMPLE_ADDR, addr);
	SAME_IF(type & PERF_SAMPLE_STREAM_ID, stream_id);
	SAME_IF(type & PERF_SAMPLE_CPU, cpu);
	SAME_IF(type & PERF_SAMPLE_PERIOD, period);
	SAME_IF(type & PERF_SAMPLE_WEIGHT_TYPE, weight);
	SAME_IF(type & PERF_SAMPLE_DATA_SRC, data_source);
	SAME_IF(type & PERF_SAMPLE_TRANSACTION, transaction);
	SAME_IF(type & PERF_SAMPLE_PHYS_ADDR, physical_address);
	SAME_IF(type & PERF_SAMPLE_CGROUP, cgroup);
	SAME_IF(type & PERF_SAMPLE_DATA_PAGE_SIZE, data_page_size);
	SAME_IF(type & PERF_SAMPLE_CODE_PAGE_SIZE, code_page_size);
	SAME_IF((type & PERF_SAMPLE_BRANCH_STACK) && (attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX),
		branches.hardware_index);
	SAME_ITEMS_IF(type & PERF_SAMPLE_BRANCH_STACK, branches, items, count);
	SAME_ITEMS_IF(type & PERF_SAMPLE_RAW, raw, data, size);
	SAME_ITEMS_IF(type & PERF_SAMPLE_AUX, aux, data, size);
	SAME_ITEMS_IF(type & PERF_SAMPLE_STACK_USER, stack, data, size);
	assert_same_locations(type, a, b);
	if (type & PERF_SAMPLE_READ)
		assert_same_counters(attr->read_format, &a->counters, &b->counters);
	if (type & PERF_SAMPLE_REGS_USER)
		assert_same_regs(a->user_regs, b->user_regs);
	if (type & PERF_SAMPLE_REGS_INTR)
		assert_same_regs(a->interrupt_regs, b->interrupt_regs);
}

static struct hl_mmap_record make_mapping(uint64_t *seed)
{
	struct hl_mmap_record mapping = { .path = &"/a/path/of/any/length"[below(20, seed)],
					  .build_id = random_id(seed) };
	mapping.pid = (uint32_t)next_random(seed);
	mapping.start = next_random(seed);
	mapping.page_offset = next_random(seed);
	mapping.inode = mapping.build_id.size ? 0 : next_random(seed);
	return mapping;
}

/* Pairs of a mapping and a sample. */
static struct hl_error *write_records(const struct hl_recording *recording, struct hl_writer *writer,
				      uint64_t count, uint64_t seed)
{
	for (uint64_t time = 1; time <= count; time++) {
		const struct hl_event *event = recording->events.items[time % EVENTS];
		struct hl_encoder encoder = hl_writer_encoder(writer, event);
		struct hl_mmap_record mapping = make_mapping(&seed);
		struct made_sample made;
		make_sample(event, time, &seed, &made);
		hl_encode_mmap(&encoder, &mapping,
			       &(struct hl_sample_id){ .time = time, .id = event->ids.items[0] });
		HL_TRY(hl_encode_sample(&encoder, &made.sample));
		HL_TRY(hl_writer_commit(writer));
	}
	return NULL;
}

static void count_warning(void *count, const char *message)
{
	++*(int *)count;
}

static void assert_same_description(const struct hl_recording *a, const struct hl_recording *b)
{
	SAME_IF(true, big_endian);
	SAME_IF(true, events.count);
	assert_string_equal(a->arch, b->arch);
	for (size_t i = 0; i < EVENTS; i++) {
		SAME_ITEMS_IF(true, events.items[i]->ids, items, count);
		SAME_IF(true, events.items[i]->is_waiting);
		SAME_IF(true, events.items[i]->leader->index);
		assert_string_equal(a->events.items[i]->name, b->events.items[i]->name);
		assert_memory_equal(a->events.items[i]->attr_bytes, b->events.items[i]->attr_bytes,
				    HL_ATTR_MAX_SIZE);
	}
	SAME_IF(true, files.count);
	for (size_t i = 0; i < a->files.count; i++) {
		SAME_IF(true, files.items[i].inode);
		SAME_ITEMS_IF(true, files.items[i].contents, data, size);
		assert_string_equal(a->files.items[i].path, b->files.items[i].path);
		assert_memory_equal(&a->files.items[i].build_id, &b->files.items[i].build_id,
				    sizeof(struct hl_build_id));
	}
}

/* Returns the number of samples. */
static uint64_t check_file(int fd, const struct hl_recording *recording, uint64_t seed, int expected_warnings)
{
	char path[32];
	int warnings = 0;
	struct hl_notifier notifier = { .warn = count_warning, .context = &warnings };
	HL_OWNED(hl_reader) *reader = NULL;
	HL_OWNED(hl_decoder) *decoder = NULL;
	snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
	assert_ok(hl_reader_open(path, &notifier, &reader));
	assert_ok(hl_decoder_create(&decoder));
	struct hl_source *source = hl_reader_source(reader);

	uint64_t count = 0;
	for (const struct hl_record *record = NULL; !source->ended;) {
		assert_ok(source->next(source, &record));
		if (record && record->type == PERF_RECORD_MMAP2) {
			struct hl_mmap_record made = make_mapping(&seed);
			struct hl_mmap_record read;
			assert_ok(hl_decode_mmap(record, &read));
			assert_true(read.pid == made.pid && read.start == made.start &&
				    read.page_offset == made.page_offset && read.inode == made.inode);
			assert_string_equal(read.path, made.path);
			assert_memory_equal(&read.build_id, &made.build_id, sizeof made.build_id);
		} else if (record && record->type == PERF_RECORD_SAMPLE) {
			struct made_sample made;
			struct hl_sample read;
			count++;
			make_sample(recording->events.items[count % EVENTS], count, &seed, &made);
			assert_ok(hl_decode_sample(decoder, record, &read));
			assert_same_sample(&made.sample, &read);
		}
	}
	assert_same_description(recording, source->recording);
	assert_int_equal(warnings, expected_warnings);
	close(fd);
	return count;
}

static void random_records_come_back(void **state)
{
	static const uint8_t longer_than_a_record[150000] = { 1, [70000] = 2, [149999] = 3 };
	for (uint64_t round = 0; round < 64; round++) {
		uint64_t seed = round + 1;
		uint64_t count = round < 8 ? 700 : 20; /* the former take several batches */
		HL_OWNED(hl_recording) *recording = make_recording(round & 1, &seed);
		for (uint64_t id = 100; round < 4 && id < 10000; id++)
			assert_ok(hl_recording_add_id(recording, recording->events.items[2], id));

		struct hl_writer_options options = { memfd_create("recording", 0), round & 2,
						     round & 4 ? 1 : 0 };
		HL_OWNED(hl_writer) *writer = NULL;
		assert_ok(hl_writer_create(recording, &options, &writer));
		assert_ok(write_records(recording, writer, count, seed));
		struct hl_recorded_file file = {
			"[vdso]", PERF_RECORD_MISC_USER, random_id(&(uint64_t){ seed }), .inode = round,
			.contents = { longer_than_a_record, sizeof longer_than_a_record }
		};
		assert_ok(hl_recording_add_file(recording, &file));
		assert_ok(hl_writer_finish(writer));
		assert_int_equal(check_file(options.fd, recording, seed, 0), count);
	}
}

static void an_unfinished_file_reads_up_to_its_checkpoint(void **state)
{
	uint64_t seed = 5;
	HL_OWNED(hl_recording) *recording = make_recording(false, &seed);
	struct hl_writer_options options = { .fd = memfd_create("recording", 0) };
	HL_OWNED(hl_writer) *writer = NULL;
	assert_ok(hl_writer_create(recording, &options, &writer));
	assert_ok(write_records(recording, writer, 10, seed));
	assert_ok(hl_writer_checkpoint(writer));
	assert_ok(write_records(recording, writer, 3, seed));
	assert_int_equal(check_file(options.fd, recording, seed, 1), 10);
}

static void a_full_disk_leaves_whole_records(void **state)
{
	enum { ROOM = 50000 };
	uint64_t seed = 6;
	HL_OWNED(hl_recording) *recording = make_recording(true, &seed);
	struct hl_writer_options options = { .fd = memfd_create("recording", 0) };
	HL_OWNED(hl_writer) *writer = NULL;
	assert_ok(hl_writer_create(recording, &options, &writer));

	struct rlimit usual;
	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &usual);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ ROOM, usual.rlim_max });
	struct hl_error *error = write_records(recording, writer, 5000, seed);
	setrlimit(RLIMIT_FSIZE, &usual);
	assert_fails(error, HL_OS, "File too large");
	assert_fails(hl_writer_finish(writer), HL_OS, "File too large");
	assert_in_range(lseek(options.fd, 0, SEEK_END), ROOM - 6000, ROOM);
	assert_in_range(check_file(options.fd, recording, seed, 1), 10, 1000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_records_come_back),
		cmocka_unit_test(an_unfinished_file_reads_up_to_its_checkpoint),
		cmocka_unit_test(a_full_disk_leaves_whole_records),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
