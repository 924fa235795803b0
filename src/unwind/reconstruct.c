/* A sample reaches us some milliseconds after it was taken, and by then the thread may be somewhere else.
 * That the sampled frames are still in place is not enough: the same recursion may have been entered again
 * from another caller. So a stack is completed only on this evidence:
 *
 * - The copies taken before and after the sample both hold its outermost frames, and lead to the same
 *   callers. One copy does for a thread that has never been seen to change, as at its start and its end.
 * - The thread has passed a watch: a quick series of copies, while it ran, that all agreed. Without one, a
 *   stack that alternates in step with our reading would look steady. Each disagreement calls for a new one.
 * - Few of its recent copies disagreed. */
#include "unwind/reconstruct.h"

#include "base/clock.h"
#include "base/map.h"
#include "base/vec.h"
#include "unwind/compare.h"

enum {
	MAX_THREADS = 64, /* the one that has gone longest without a deep sample makes room */
	COPIES_PER_THREAD = 4,
	FIRST_COPY_SIZE = 128 << 10,
	MAX_COPY_SIZE = 8 << 20,
	MAX_TOTAL_SIZE = 128 << 20,
	PAGE_SIZE_MIN = 4096,

	LOOKS_PER_WATCH = 12,
	MAX_DISAGREEMENTS = 7, /* among the last 32 pairs of copies */
	WATCH_SHARE = 4,       /* watches take about one part in this many of the time */
	COPY_SHARE = 20,       /* the same for copies that no sample needs yet */
	MAX_MISSES = 3,	       /* looks in a row that find the thread elsewhere end a watch */
	MAX_BACKOFF = 6,
};

#define MIN_COPY_INTERVAL (2 * HL_NS_PER_MS)
#define MAX_COPY_AGE HL_NS_PER_SECOND
#define WATCH_TIME (20 * HL_NS_PER_MS)
#define LONGEST_WATCH (250 * HL_NS_PER_MS) /* on a busy machine, the thread is slow to get a CPU */
#define FIRST_RETRY (15 * HL_NS_PER_MS)
#define MIN_PAUSE (50 * HL_NS_PER_US)
#define PAUSE_SPREAD (700 * HL_NS_PER_US)

struct copy {
	uint64_t time;
	struct hl_addr start;
	uint8_t *bytes;
	size_t size, capacity;
};

struct thread {
	uint32_t pid, tid;
	uint64_t last_sample;
	struct copy copies[COPIES_PER_THREAD]; /* oldest first */
	unsigned copy_count;
	struct hl_addr copy_start;
	size_t copy_size;
	uint64_t next_copy;

	uint32_t disagreements; /* a bit for each recent pair of copies */
	uint64_t last_judged;	/* the time of the last pair's later copy */
	bool is_suspect;	/* it has changed since it last passed a watch */
	unsigned looks;		/* towards passing one */
	unsigned failed_watches;
	uint64_t next_watch;
};

struct hl_reconstructor {
	struct hl_thread_access access;
	struct thread threads[MAX_THREADS];
	struct copy scratch;
	HL_VEC(uint64_t) held; /* a chain to compare the next one with */
	size_t total_size;
	uint64_t watch_debt_until; /* when all watching so far will have been paid for */
};

/* One sample's case. */
struct inquiry {
	struct hl_reconstructor *reconstructor;
	const struct hl_thread_access *access;
	struct hl_unwinder *unwinder;
	const struct hl_unwind_input *input;
	struct thread *thread;
	struct hl_unwound *unwound; /* the last walk */
};

struct hl_error *hl_reconstructor_create(const struct hl_thread_access *access, struct hl_reconstructor **out)
{
	HL_TRY_ALLOC(*out = calloc(1, sizeof **out));
	(*out)->access = *access;
	return NULL;
}

static void forget_thread(struct hl_reconstructor *reconstructor, struct thread *thread)
{
	for (unsigned i = 0; i < COPIES_PER_THREAD; i++) {
		reconstructor->total_size -= thread->copies[i].capacity;
		free(thread->copies[i].bytes);
	}
}

void hl_reconstructor_destroy(struct hl_reconstructor *reconstructor)
{
	if (!reconstructor)
		return;
	for (unsigned i = 0; i < MAX_THREADS; i++)
		forget_thread(reconstructor, &reconstructor->threads[i]);
	free(reconstructor->scratch.bytes);
	hl_vec_deinit(&reconstructor->held);
	free(reconstructor);
}

static struct thread *find_thread(struct hl_reconstructor *reconstructor, const struct hl_unwind_input *input)
{
	struct thread *oldest = reconstructor->threads;
	for (struct thread *thread = oldest; thread < reconstructor->threads + MAX_THREADS; thread++) {
		if (thread->tid == input->tid && thread->pid == input->pid && thread->copy_size)
			return thread;
		if (thread->last_sample < oldest->last_sample)
			oldest = thread;
	}
	forget_thread(reconstructor, oldest);
	*oldest = (struct thread){ .pid = input->pid, .tid = input->tid, .copy_size = FIRST_COPY_SIZE };
	return oldest;
}

static uint64_t now(const struct inquiry *inquiry)
{
	return inquiry->access->now(inquiry->access->context);
}

/* Walks the sample's stack on into `copy`, and returns whether that completes it. */
static bool completes(const struct inquiry *inquiry, const struct copy *copy)
{
	inquiry->unwound->end = HL_STACK_CUT_DUMP_ENDED;
	if (!copy || !copy->size)
		return false;
	struct hl_unwind_input input = *inquiry->input;
	input.beyond = (struct hl_stack_copy){ copy->start, { copy->bytes, copy->size } };
	hl_unwind(inquiry->unwinder, &input, inquiry->unwound);
	return inquiry->unwound->end == HL_STACK_RECONSTRUCTED;
}

static bool hold_chain(const struct inquiry *inquiry)
{
	const struct hl_chain *chain = &inquiry->unwound->chain;
	inquiry->reconstructor->held.count = 0;
	return hl_vec_extend(&inquiry->reconstructor->held, chain->words, chain->count);
}

static enum hl_likeness compare_with_held(const struct inquiry *inquiry)
{
	struct hl_chain held = { .words = inquiry->reconstructor->held.items,
				 .count = (uint32_t)inquiry->reconstructor->held.count };
	return hl_compare_chains(inquiry->input, held, inquiry->unwound->chain);
}

/* A copy that cannot be had is empty. */
static void read_stack(const struct inquiry *inquiry, struct copy *copy)
{
	size_t *total_size = &inquiry->reconstructor->total_size;
	size_t size = inquiry->thread->copy_size;
	if (size > copy->capacity && *total_size + size <= MAX_TOTAL_SIZE) {
		free(copy->bytes);
		copy->bytes = malloc(size);
		*total_size -= copy->capacity;
		copy->capacity = copy->bytes ? size : 0;
		*total_size += copy->capacity;
	}
	copy->start = inquiry->thread->copy_start;
	copy->time = now(inquiry);
	copy->size = inquiry->access->read(inquiry->access->context, inquiry->thread->tid, copy->start,
					   copy->bytes, HL_MIN(size, copy->capacity));
}

/* Nothing says where a stack ends but the walk itself, so copies grow until they hold it. */
static void take_copy(const struct inquiry *inquiry)
{
	struct thread *thread = inquiry->thread;
	struct copy *copy = &thread->copies[thread->copy_count++];
	for (;; thread->copy_size *= 2) {
		read_stack(inquiry, copy);
		if (copy->size < thread->copy_size || thread->copy_size >= MAX_COPY_SIZE ||
		    completes(inquiry, copy) || inquiry->unwound->end != HL_STACK_CUT_DUMP_ENDED)
			break;
	}
	uint64_t done = now(inquiry);
	thread->next_copy = done + HL_MAX(MIN_COPY_INTERVAL, COPY_SHARE * (done - copy->time));
}

/* Copies begin at the deepest sample so far, so that they serve the samples to come at any depth. */
static void widen_copies(struct thread *thread, const struct hl_unwind_input *input)
{
	uint64_t page = hl_unwind_stack_pointer(input).v & ~(uint64_t)(PAGE_SIZE_MIN - 1);
	bool is_within = page >= thread->copy_start.v &&
			 page + PAGE_SIZE_MIN + input->stack.size - thread->copy_start.v <= thread->copy_size;
	bool could_read = thread->copy_count && thread->copies[thread->copy_count - 1].size;
	if (!is_within || !could_read)
		thread->copy_start.v = page;
}

/* Leaves the thread's last copy before the sample, if there is one, first, and then one after it. */
static void update_copies(const struct inquiry *inquiry)
{
	struct thread *thread = inquiry->thread;
	uint64_t time = inquiry->input->time;
	while (thread->copy_count > 1 && thread->copies[1].time < time) {
		struct copy spent = thread->copies[0];
		memmove(thread->copies, thread->copies + 1, (COPIES_PER_THREAD - 1) * sizeof spent);
		thread->copies[COPIES_PER_THREAD - 1] = spent;
		thread->copy_count--;
	}
	/* An early copy narrows the gap around the samples that are still on their way. */
	bool is_needed = !thread->copy_count || thread->copies[thread->copy_count - 1].time < time;
	if (is_needed || (thread->copy_count < COPIES_PER_THREAD && now(inquiry) >= thread->next_copy))
		take_copy(inquiry);
}

static void note_change(struct thread *thread)
{
	thread->disagreements |= 1;
	thread->is_suspect = true;
	thread->looks = 0;
}

/* Looks count only while the thread runs. Its CPU time moves in ticks, so they are credited in arrears. */
struct progress {
	uint64_t time, run_time;
	unsigned uncredited;
};

static bool credit_look(const struct inquiry *inquiry, struct progress *progress)
{
	struct thread *thread = inquiry->thread;
	struct progress reached = { .time = now(inquiry) };
	if (!inquiry->access->run_time(inquiry->access->context, thread->pid, thread->tid, &reached.run_time))
		return false;
	progress->uncredited++;
	if (!progress->time) {
		*progress = reached;
	} else if (reached.run_time > progress->run_time) {
		uint64_t elapsed = HL_MAX(reached.time - progress->time, 1u);
		uint64_t ran = HL_MIN(reached.run_time - progress->run_time, elapsed);
		thread->looks += (unsigned)HL_MAX(progress->uncredited * ran / elapsed, 1u);
		*progress = reached;
	}
	return true;
}

/* False if the callers changed. It may end before the thread has passed. */
static bool watch(const struct inquiry *inquiry, uint64_t start, uint64_t limit)
{
	const struct hl_thread_access *access = inquiry->access;
	struct copy *scratch = &inquiry->reconstructor->scratch;
	struct progress progress = { 0 };
	bool holds_chain = false;
	for (unsigned misses = 0; misses < MAX_MISSES && inquiry->thread->looks < LOOKS_PER_WATCH;) {
		read_stack(inquiry, scratch);
		if (completes(inquiry, scratch)) {
			enum hl_likeness likeness =
				holds_chain ? compare_with_held(inquiry) : HL_FIRST_IS_STALE;
			if (likeness == HL_CHAINS_DIFFER)
				return false;
			if (likeness == HL_FIRST_IS_STALE)
				holds_chain = hold_chain(inquiry);
			if (!credit_look(inquiry, &progress))
				break;
			misses = 0;
		} else {
			misses++;
		}
		/* Uneven pauses cannot stay in step with the program. */
		uint64_t waited = now(inquiry) - start,
			 pause = MIN_PAUSE + hl_hash_u64(waited) % PAUSE_SPREAD;
		if (!scratch->size || waited >= limit || !access->pause(access->context, waited, pause))
			break;
	}
	return true;
}

static void watch_if_due(const struct inquiry *inquiry)
{
	struct thread *thread = inquiry->thread;
	uint64_t *debt_until = &inquiry->reconstructor->watch_debt_until;
	uint64_t start = now(inquiry);
	if (thread->looks >= LOOKS_PER_WATCH || start < thread->next_watch ||
	    *debt_until > start + WATCH_SHARE * WATCH_TIME)
		return;

	/* A suspect's stacks stay cut until it passes, but anyone else's are used after this watch. */
	bool was_steady = watch(inquiry, start, thread->is_suspect ? WATCH_TIME : LONGEST_WATCH);
	uint64_t end = now(inquiry);
	*debt_until = HL_MAX(*debt_until, start) + WATCH_SHARE * HL_MIN(end - start, WATCH_TIME);
	thread->next_watch = end + MIN_COPY_INTERVAL;
	if (!was_steady) {
		note_change(thread);
		thread->next_watch =
			end + (FIRST_RETRY << HL_MIN(thread->failed_watches, (unsigned)MAX_BACKOFF));
		thread->failed_watches++;
	} else if (thread->looks >= LOOKS_PER_WATCH) {
		thread->is_suspect = false;
		thread->failed_watches = 0;
	}
}

/* Of two copies that both complete the stack, the one to use; NULL if they disagree. */
static const struct copy *judge_pair(const struct inquiry *inquiry, const struct copy *before,
				     const struct copy *after)
{
	struct thread *thread = inquiry->thread;
	if (after->time != thread->last_judged)
		thread->disagreements <<= 1;
	thread->last_judged = after->time;
	enum hl_likeness likeness = compare_with_held(inquiry);
	if (likeness != HL_CHAINS_DIFFER)
		return likeness == HL_SECOND_IS_STALE ? before : after;
	note_change(thread);
	return NULL;
}

static const struct copy *if_recent(const struct copy *copy, uint64_t time)
{
	return HL_MAX(copy->time, time) - HL_MIN(copy->time, time) <= MAX_COPY_AGE ? copy : NULL;
}

/* The copy to complete the stack from, or NULL with the reason. */
static const struct copy *weigh_evidence(const struct inquiry *inquiry, enum hl_stack_end *reason)
{
	struct thread *thread = inquiry->thread;
	uint64_t time = inquiry->input->time;
	bool has_before = thread->copy_count > 1 && thread->copies[0].time < time;
	const struct copy *before = has_before ? if_recent(&thread->copies[0], time) : NULL;
	const struct copy *after = if_recent(&thread->copies[has_before], time);
	if (!completes(inquiry, before) || !hold_chain(inquiry))
		before = NULL;
	if (!completes(inquiry, after))
		after = NULL;

	bool has_moved_on = inquiry->unwound->end == HL_STACK_CUT_UNSTABLE;
	*reason = before || after || has_moved_on ? HL_STACK_CUT_UNSTABLE : HL_STACK_CUT_DUMP_ENDED;
	const struct copy *chosen = before && after ? judge_pair(inquiry, before, after)
				    : before	    ? before
						    : after;
	if (!chosen)
		return NULL;
	watch_if_due(inquiry);
	int allowed = before && after ? MAX_DISAGREEMENTS : 0;
	return thread->is_suspect || __builtin_popcount(thread->disagreements) > allowed ? NULL : chosen;
}

void hl_reconstruct(struct hl_reconstructor *reconstructor, struct hl_unwinder *unwinder,
		    const struct hl_unwind_input *input, struct hl_unwound *out)
{
	hl_unwind(unwinder, input, out);
	if (HL_LIKELY(out->end != HL_STACK_CUT_DUMP_ENDED))
		return;
	struct inquiry inquiry = {
		reconstructor, &reconstructor->access, unwinder, input, find_thread(reconstructor, input), out
	};
	inquiry.thread->last_sample = input->time;
	widen_copies(inquiry.thread, input);
	update_copies(&inquiry);

	enum hl_stack_end reason;
	if (completes(&inquiry, weigh_evidence(&inquiry, &reason)))
		return;
	hl_unwind(unwinder, input, out);
	out->end = reason;
}
