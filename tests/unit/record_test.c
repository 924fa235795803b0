/* The recorder against a scripted kernel, for what this machine's kernel and CPU cannot do. Each event is a
 * memfd, so a ring is plain memory that the script writes records into. */
#include "unit.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/text.h"
#include "perfdata/reader.h"
#include "record/recorder.h"

#define BUILD_ID_FIELDS (HL_SAMPLE_BUILD_ID_OFFSET | HL_SAMPLE_CALLCHAIN_BUILD_ID_OFFSET)

enum { MAX_FD = 1 << 14, RING_SIZE = 64 << 10, PID = 4242, COOKIE = 77 };

struct scripted_event {
	struct perf_event_attr attr;
	struct hl_event_place place;
	int ring_fd;
};

struct scripted_kernel {
	struct hl_kernel kernel;
	int (*refusal)(const struct perf_event_attr *attr); /* an errno value, or 0; may be NULL */
	void (*on_enable)(struct scripted_kernel *self);    /* may be NULL */
	struct scripted_event events[MAX_FD];		    /* by descriptor, which is also the ID */
	struct hl_out warnings;
	struct hl_notifier notifier;
	struct hl_selection selection;
	struct hl_recorder_options options;
	char path[64];
};

static int scripted_open(const struct hl_kernel *kernel, const struct perf_event_attr *attr,
			 const struct hl_event_place *place)
{
	struct scripted_kernel *self = (struct scripted_kernel *)kernel;
	int refusal = self->refusal ? self->refusal(attr) : 0;
	if (refusal)
		return -refusal;
	int fd = memfd_create("event", MFD_CLOEXEC);
	assert_in_range(fd, 0, MAX_FD - 1);
	assert_int_equal(ftruncate(fd, getpagesize() + RING_SIZE), 0);
	self->events[fd] = (struct scripted_event){ *attr, *place };
	return fd;
}

static int scripted_control(const struct hl_kernel *kernel, int fd, unsigned long request, uintptr_t argument)
{
	struct scripted_kernel *self = (struct scripted_kernel *)kernel;
	if (request == PERF_EVENT_IOC_ID)
		*(uint64_t *)argument = (uint64_t)fd;
	if (request == PERF_EVENT_IOC_SET_OUTPUT)
		self->events[fd].ring_fd = (int)argument;
	if (request == PERF_EVENT_IOC_ENABLE && self->on_enable)
		HL_TAKE(self->on_enable)(self);
	return 0;
}

static void collect_warning(void *context, const char *message)
{
	hl_out_printf(context, "%s\n", message);
}

static int set_up(void **state)
{
	static char *const command[] = { "true", NULL };
	static char own_pid[16];
	struct scripted_kernel *self = calloc(1, sizeof *self);
	self->kernel = (struct hl_kernel){ scripted_open, scripted_control };
	self->notifier = (struct hl_notifier){ .warn = collect_warning, .context = &self->warnings };
	snprintf(own_pid, sizeof own_pid, "%d", getpid());
	strcpy(self->path, "/tmp/hotline-record-test-XXXXXX");
	close(mkstemp(self->path));
	self->options = (struct hl_recorder_options){ .session = { .selection = &self->selection,
								   .sampling.ring_size = RING_SIZE,
								   .target.tids = own_pid,
								   .command = command,
								   .kernel = &self->kernel,
								   .notifier = &self->notifier },
						      .path = self->path };
	*state = self;
	return 0;
}

static int tear_down(void **state)
{
	struct scripted_kernel *self = *state;
	unlink(self->path);
	hl_selection_deinit(&self->selection);
	hl_out_deinit(&self->warnings);
	free(self);
	return 0;
}

static struct hl_error *record(struct scripted_kernel *self)
{
	struct hl_recorder_result result;
	return hl_recorder_run(&self->options, &result);
}

static bool is_sampled(const struct perf_event_attr *attr)
{
	return attr->sample_id_all &&
	       !(attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY);
}

static bool is_tracker(const struct perf_event_attr *attr)
{
	return attr->mmap;
}

static bool delivers_deferred(const struct perf_event_attr *attr)
{
	return attr->sample_id_all && hl_attr_has_flag(attr, HL_ATTR_DEFER_OUTPUT);
}

static const struct scripted_event *find_event(const struct scripted_kernel *self,
					       bool (*matches)(const struct perf_event_attr *attr))
{
	for (size_t fd = 0; fd < MAX_FD; fd++) {
		if (matches(&self->events[fd].attr))
			return &self->events[fd];
	}
	fail_msg("no such event was opened");
	return NULL;
}

static void emit(const struct scripted_event *event, uint32_t type, uint16_t misc, const uint64_t *body,
		 size_t size)
{
	size_t page_size = (size_t)getpagesize();
	struct perf_event_mmap_page *control =
		mmap(NULL, page_size + RING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, event->ring_fd, 0);
	uint8_t record[512];
	struct perf_event_header header = { type, misc, (uint16_t)(sizeof header + size) };
	memcpy(mempcpy(record, &header, sizeof header), body, size);
	/* The first record straddles the end of the ring. */
	if (!control->data_head)
		control->data_head = control->data_tail = RING_SIZE - 16;
	for (size_t i = 0; i < header.size; i++)
		((uint8_t *)control)[page_size + control->data_head++ % RING_SIZE] = record[i];
	munmap(control, page_size + RING_SIZE);
}

#define THREAD ((uint64_t)PID << 32 | PID)
#define BARE(word) 0, 0, 0, (word)
/* An entry whose ID is 20 bytes of `byte`, padded as the kernel pads it. */
#define BYTES(byte) (UINT64_C(0x0101010101010101) * (byte))
#define LOCATED(byte, offset) htole64(BYTES(byte) << 32 | 20), BYTES(byte), BYTES(byte), (offset)

static void emit_deferred_sample(struct scripted_kernel *self)
{
	const struct scripted_event *sampled = find_event(self, is_sampled);
	const struct scripted_event *deliverer = find_event(self, delivers_deferred);
	/* clang-format off */
	const uint64_t sample[] = {
		(uint64_t)(sampled - self->events), THREAD, /* time */ 1000, /* period */ 5,
		0, HL_CONTEXT_USER_DEFERRED, COOKIE, 0x401139,
		2, BARE(HL_CONTEXT_USER_DEFERRED), BARE(COOKIE),
	};
	const uint64_t chain[] = {
		COOKIE, 3, LOCATED(0xaa, 0x1139), BARE(0x7000), LOCATED(0xbb, 0x2724a),
		THREAD, /* time */ 1001, (uint64_t)(deliverer - self->events),
	};
	/* clang-format on */
	emit(sampled, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, sample, sizeof sample);
	emit(deliverer, HL_RECORD_CALLCHAIN_DEFERRED, PERF_RECORD_MISC_USER | PERF_RECORD_MISC_MMAP_BUILD_ID,
	     chain, sizeof chain);
}

static void check_merged_sample(const struct hl_record *record)
{
	HL_OWNED(hl_decoder) *decoder = NULL;
	struct hl_sample sample;
	assert_ok(hl_decoder_create(&decoder));
	assert_ok(hl_decode_sample(decoder, record, &sample));
	assert_int_equal(sample.period, 5);
	assert_int_equal(sample.ip, 0x1139);
	assert_int_equal(sample.ip_id->bytes[19], 0xaa);
	const uint64_t words[] = { PERF_CONTEXT_USER, 0x1139, 0x7000, 0x2724a };
	assert_int_equal(sample.chain.count, HL_COUNT_OF(words));
	assert_memory_equal(sample.chain.words, words, sizeof words);
	assert_int_equal(sample.chain.ids[2].size, 0);
	assert_int_equal(sample.chain.ids[3].bytes[0], 0xbb);
}

static void a_kernel_that_has_build_id_offsets_is_asked_for_them(void **state)
{
	struct scripted_kernel *self = *state;
	self->options.session.sampling.build_id_offset = true;
	self->options.session.sampling.stacks.mode = HL_STACKS_FRAME_POINTERS;
	self->on_enable = emit_deferred_sample;
	assert_ok(record(self));
	assert_string_equal(hl_out_string(&self->warnings), "");

	const struct perf_event_attr *attr = &find_event(self, is_sampled)->attr;
	assert_int_equal(attr->sample_type & (BUILD_ID_FIELDS | PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN),
			 BUILD_ID_FIELDS);
	assert_true(hl_attr_has_flag(attr, HL_ATTR_DEFER_CALLCHAIN));
	assert_false(delivers_deferred(attr) || delivers_deferred(&find_event(self, is_tracker)->attr));
	assert_int_equal(find_event(self, delivers_deferred)->attr.sample_type & BUILD_ID_FIELDS,
			 BUILD_ID_FIELDS);

	HL_OWNED(hl_reader) *reader = NULL;
	assert_ok(hl_reader_open(self->path, NULL, &reader));
	struct hl_source *source = hl_reader_source(reader);
	int samples = 0;
	for (const struct hl_record *read; assert_ok(source->next(source, &read)), read;) {
		assert_int_not_equal(read->type, HL_RECORD_CALLCHAIN_DEFERRED);
		if (read->type == PERF_RECORD_SAMPLE) {
			check_merged_sample(read);
			samples++;
		}
	}
	assert_int_equal(samples, 1);
}

static int refuse_as_linux_4_19(const struct perf_event_attr *attr)
{
	bool is_too_new = (attr->sample_type & BUILD_ID_FIELDS) || (attr->read_format & PERF_FORMAT_LOST) ||
			  attr->build_id || attr->ksymbol ||
			  hl_attr_has_flag(attr, HL_ATTR_DEFER_CALLCHAIN) ||
			  hl_attr_has_flag(attr, HL_ATTR_DEFER_OUTPUT);
	return is_too_new ? EINVAL : 0;
}

static void an_old_kernel_gets_the_features_that_it_has(void **state)
{
	struct scripted_kernel *self = *state;
	self->refusal = refuse_as_linux_4_19;
	self->options.session.sampling.build_id_offset = true;
	assert_ok(hl_stack_request_parse("fp,defer", &self->options.session.sampling.stacks));
	assert_ok(record(self));
	assert_true(find_event(self, is_sampled)->attr.sample_type & PERF_SAMPLE_CALLCHAIN);
	assert_true(find_event(self, is_tracker)->attr.mmap2);
	assert_non_null(strstr(hl_out_string(&self->warnings), "converts the addresses"));
	assert_non_null(strstr(hl_out_string(&self->warnings), "cannot defer"));
}

static int refuse_high_precision(const struct perf_event_attr *attr)
{
	return attr->precise_ip > 1 ? EOPNOTSUPP : 0;
}

static void the_default_is_cycles_where_there_are_counters(void **state)
{
	struct scripted_kernel *self = *state;
	assert_ok(record(self));
	const struct perf_event_attr *attr = &find_event(self, is_sampled)->attr;
	assert_int_equal(attr->type, PERF_TYPE_HARDWARE);
	assert_int_equal((uint32_t)attr->config, PERF_COUNT_HW_CPU_CYCLES);
	assert_string_equal(hl_out_string(&self->warnings), "");
}

static void precision_is_lowered_only_on_request(void **state)
{
	struct scripted_kernel *self = *state;
	self->refusal = refuse_high_precision;
	assert_ok(hl_selection_add(&self->selection, "instructions:P"));
	assert_ok(record(self));
	assert_int_equal(find_event(self, is_sampled)->attr.precise_ip, 1);
	assert_ok(hl_selection_add(&self->selection, "branches:ppp"));
	assert_fails(record(self), HL_OS, "drop a `p` modifier");
}

static bool follows_leader(const struct perf_event_attr *attr)
{
	return is_sampled(attr) && !attr->sample_period;
}

static void only_the_leader_of_a_reading_group_samples(void **state)
{
	struct scripted_kernel *self = *state;
	assert_ok(hl_selection_add(&self->selection, "{cpu-clock,page-faults}:S"));
	assert_ok(record(self));
	const struct scripted_event *member = find_event(self, follows_leader);
	const struct scripted_event *leader = &self->events[member->place.group_fd];
	assert_int_equal(member->attr.config, PERF_COUNT_SW_PAGE_FAULTS);
	assert_int_equal(member->place.cpu, leader->place.cpu);
	assert_true(leader->attr.freq && (leader->attr.sample_type & PERF_SAMPLE_READ));
	assert_int_equal(leader->attr.read_format, PERF_FORMAT_GROUP | PERF_FORMAT_ID);
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_kernel_that_has_build_id_offsets_is_asked_for_them),
		TEST(an_old_kernel_gets_the_features_that_it_has),
		TEST(the_default_is_cycles_where_there_are_counters),
		TEST(precision_is_lowered_only_on_request),
		TEST(only_the_leader_of_a_reading_group_samples),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
