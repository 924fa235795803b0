#include "record/perf/rings.h"

#include <errno.h>
#include <poll.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "base/file.h"
#include "record/refusal.h"

enum {
	/* By default a ring lasts this long without being emptied, within the next three bounds. */
	SLACK_MS = 60,
	LEAST_DEFAULT_SIZE = 2 << 20,
	MOST_DEFAULT_SIZE = 16 << 20,
	MOST_DEFAULT_TOTAL = 256 << 20,
	TRACKER_SIZE = 512 << 10,
	TRACKER_PATIENCE_MS = 10,
	/* Waking for every sample would double the cost of recording. */
	WAKE_SIZE = 512 << 10,
};

struct hl_rings {
	HL_VEC(struct hl_ring) rings; /* the trackers' first, since mappings are the most urgent */
	HL_VEC(struct pollfd) polled; /* parallel, and then the caller's */
	size_t page_size;
	uint64_t straddler[(UINT16_MAX + 1) / sizeof(uint64_t)]; /* a record that wraps round, joined */
};

size_t hl_rings_usual_size(void)
{
	return LEAST_DEFAULT_SIZE + TRACKER_SIZE + 2 * (size_t)getpagesize();
}

static void close_all(struct hl_rings *rings)
{
	hl_vec_foreach (ring, &rings->rings) {
		if (ring->control)
			munmap(ring->control, ring->mapped_size);
		hl_close_fd(&ring->fd);
		*ring = (struct hl_ring){ .fd = -1 };
	}
}

static struct perf_event_attr owner_attr(clockid_t clock, size_t wake_size)
{
	return (struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
					 .size = sizeof(struct perf_event_attr),
					 .config = PERF_COUNT_SW_DUMMY,
					 .disabled = 1,
					 .exclude_kernel = 1,
					 .exclude_hv = 1,
					 .watermark = 1,
					 .wakeup_watermark = (uint32_t)wake_size,
					 .use_clockid = 1,
					 .clockid = clock };
}

/* Clears `*fits` if the memory is refused. */
static struct hl_error *open_all(struct hl_rings *rings, const struct hl_sampler_setup *setup, size_t size,
				 bool *fits)
{
	const struct hl_target *target = setup->target;
	size_t cpu_count = target->online.numbers.count;
	*fits = true;
	for (size_t i = 0; i < rings->rings.count && *fits; i++) {
		bool for_tracker = i < cpu_count;
		struct hl_event_place place = { 0, target->online.numbers.items[i % cpu_count], -1 };
		if (!for_tracker && !hl_cpus_contain(&target->cpus, place.cpu))
			continue;
		struct hl_ring *ring = &rings->rings.items[i];
		struct perf_event_attr attr = owner_attr(hl_sampling_clock(setup->sampling),
							 for_tracker ? 1 : HL_MIN(size / 4, WAKE_SIZE));
		ring->fd = hl_kernel_open(setup->kernel, &attr, false, &place);
		if (ring->fd < 0)
			return hl_refusal_explain(setup->kernel, -ring->fd, "dummy", &attr, &place);

		size_t data_size = for_tracker ? HL_MIN(size / 4, TRACKER_SIZE) : size;
		ring->mapped_size = rings->page_size + HL_MAX(data_size, rings->page_size);
		void *memory = mmap(NULL, ring->mapped_size, PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);
		*fits = memory != MAP_FAILED;
		if (*fits)
			ring->control = memory;
		else if (errno != EPERM && errno != ENOMEM)
			return hl_error_os(errno, "mapping a ring buffer");
	}
	return NULL;
}

static size_t wanted_size(const struct hl_rings *rings, const struct hl_sampler_setup *setup,
			  uint64_t data_rate)
{
	uint64_t chosen = setup->sampling->ring_size;
	uint64_t suitable =
		HL_MIN(HL_MAX(data_rate * SLACK_MS / 1000, LEAST_DEFAULT_SIZE), MOST_DEFAULT_SIZE);
	size_t size = rings->page_size;
	while (size < (chosen ? chosen : suitable))
		size *= 2;
	while (!chosen && size > TRACKER_SIZE &&
	       size > MOST_DEFAULT_TOTAL / setup->target->cpus.numbers.count)
		size /= 2;
	return size;
}

static struct hl_error *open_largest(struct hl_rings *rings, const struct hl_sampler_setup *setup,
				     size_t wanted)
{
	for (size_t size = wanted; size >= rings->page_size; size /= 2) {
		bool fits;
		HL_TRY(open_all(rings, setup, size, &fits));
		if (fits && size < wanted && setup->sampling->ring_size)
			hl_warn(setup->notifier, "the limit on locked memory allows buffers of only %zu KiB",
				size >> 10);
		if (fits)
			return NULL;
		close_all(rings);
	}
	return hl_error_new(HL_LIMIT,
			    "no locked memory is left for buffers; end this user's other recordings, "
			    "or raise `ulimit -l` or kernel.perf_event_mlock_kb");
}

struct hl_error *hl_rings_create(const struct hl_sampler_setup *setup, uint64_t data_rate,
				 struct hl_rings **out)
{
	HL_OWNED(hl_rings) *rings = calloc(1, sizeof *rings);
	HL_TRY_ALLOC(rings);
	rings->page_size = (size_t)getpagesize();
	for (size_t i = 0; i < 2 * setup->target->online.numbers.count; i++)
		HL_TRY_ALLOC(hl_vec_push(&rings->rings, (struct hl_ring){ .fd = -1 }));
	HL_TRY(open_largest(rings, setup, wanted_size(rings, setup, data_rate)));
	hl_vec_foreach (ring, &rings->rings)
		HL_TRY_ALLOC(hl_vec_push(&rings->polled, (struct pollfd){ ring->fd, POLLIN }));
	HL_TRY_ALLOC(hl_vec_push(&rings->polled, (struct pollfd){ -1, POLLIN }));
	*out = HL_TAKE(rings);
	return NULL;
}

void hl_rings_destroy(struct hl_rings *rings)
{
	if (!rings)
		return;
	close_all(rings);
	hl_vec_deinit(&rings->rings);
	hl_vec_deinit(&rings->polled);
	free(rings);
}

const struct hl_ring *hl_rings_get(const struct hl_rings *rings, size_t cpu_index, bool for_tracker)
{
	return &rings->rings.items[cpu_index + (for_tracker ? 0 : rings->rings.count / 2)];
}

void hl_rings_wait(struct hl_rings *rings, int wake_fd, int timeout_ms)
{
	hl_vec_last(&rings->polled).fd = wake_fd;
	poll(rings->polled.items, rings->polled.count, timeout_ms);
}

bool hl_rings_can_wait(const struct hl_rings *rings, uint64_t waited_ns)
{
	for (size_t i = 0; i < rings->rings.count; i++) {
		const struct hl_ring *ring = &rings->rings.items[i];
		bool is_urgent = i < rings->rings.count / 2 && waited_ns > TRACKER_PATIENCE_MS * HL_NS_PER_MS;
		uint64_t allowed = is_urgent ? 0 : ring->mapped_size / 3;
		if (ring->control &&
		    __atomic_load_n(&ring->control->data_head, __ATOMIC_RELAXED) - ring->control->data_tail >
			    allowed)
			return false;
	}
	return true;
}

static struct hl_error *drain(struct hl_rings *rings, const struct hl_ring *ring, hl_ring_reader *read,
			      void *context)
{
	const uint8_t *data = (const uint8_t *)ring->control + rings->page_size;
	size_t size = ring->mapped_size - rings->page_size;
	uint64_t head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
	for (uint64_t tail = ring->control->data_tail; tail < head;) {
		/* Records are multiples of 8 bytes long, so a header never wraps. */
		size_t offset = (size_t)(tail & (size - 1));
		const struct perf_event_header *record = (const void *)(data + offset);
		size_t record_size = record->size;
		if (record_size < sizeof *record || record_size > HL_MIN(head - tail, size))
			return hl_error_new(HL_CORRUPT, "the kernel's ring buffer is damaged");
		if (record_size > size - offset) {
			memcpy(mempcpy(rings->straddler, record, size - offset), data,
			       record_size - (size - offset));
			record = (const void *)rings->straddler;
		}
		HL_TRY(read(context, record));
		tail += record_size;
		__atomic_store_n(&ring->control->data_tail, tail, __ATOMIC_RELEASE);
	}
	return NULL;
}

struct hl_error *hl_rings_drain(struct hl_rings *rings, hl_ring_reader *read, void *context)
{
	hl_vec_foreach (ring, &rings->rings) {
		if (ring->control)
			HL_TRY(drain(rings, ring, read, context));
	}
	return NULL;
}
