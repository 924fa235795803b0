#include "profile/profile.h"

#include "base/map.h"
#include "perfdata/attr.h"

/* All of a tally's identity but its stack. Strings are numbers in the counter's `strings`, plus one; 0 is
 * none. */
struct origin_key {
	uint32_t event, stack_end;
	uint32_t pid, tid, cpu;
	uint32_t comm, cgroup, host, trace;
	uint32_t unnamed_thread; /* keeps threads apart until their names are known */
};

/* A thread's latest key, and what it was made from as the current input gives that. */
struct recent_origin {
	const struct hl_event *event; /* NULL before the first hit */
	const char *comm, *cgroup, *trace;
	const char *const *first_comm;
	uint32_t pid, tid, cpu;
	enum hl_stack_end stack_end;
	uint32_t number, event_index;
};

enum { RECENT_ORIGINS = 64 };

struct unnamed_origin {
	struct hl_origin *origin;
	const char *const *first_comm;
};

/* A stack is nearly always seen again with its first origin, so that one is kept beside it. In a large
 * profile each table that a hit touches is a cache miss. */
struct known_stack {
	uint32_t id, first_origin;
	uint32_t first_tally; /* plus one; 0 for a stack that is new */
};

typedef HL_VEC(struct known_stack) known_stacks;

struct hl_profile_counter {
	struct hl_interner origin_keys, strings;
	HL_VEC(struct hl_origin *) origins; /* by their keys' numbers */
	known_stacks by_stack;
	known_stacks by_lone_frame;	/* a stack of one frame needs no hashing */
	HL_MAP(uint32_t) later_tallies; /* by (origin, stack); plus one */
	uint32_t unnamed_thread_count;
	struct hl_arena arena;

	/* For the current input. */
	const struct hl_recording *recording;
	HL_VEC(uint32_t) events;   /* by the recording's index */
	HL_MAP(uint32_t) borrowed; /* from the address of its string or its `first_comm` to our number */
	HL_VEC(struct unnamed_origin) unnamed;
	struct recent_origin recent[RECENT_ORIGINS]; /* by tid */
};

struct hl_error *hl_profile_create(unsigned dimensions, struct hl_profile **out)
{
	HL_OWNED(hl_profile) *profile = calloc(1, sizeof *profile);
	HL_TRY_ALLOC(profile && (profile->counter = calloc(1, sizeof *profile->counter)));
	profile->dimensions = dimensions;
	*out = HL_TAKE(profile);
	return NULL;
}

static void forget_input(struct hl_profile_counter *counter)
{
	counter->recording = NULL;
	memset(counter->recent, 0, sizeof counter->recent);
	hl_vec_deinit(&counter->events);
	hl_map_deinit(&counter->borrowed);
	hl_vec_deinit(&counter->unnamed);
}

static void forget_stacks(struct hl_profile_counter *counter)
{
	hl_vec_deinit(&counter->by_stack);
	hl_vec_deinit(&counter->by_lone_frame);
	hl_map_deinit(&counter->later_tallies);
}

void hl_profile_seal(struct hl_profile *profile)
{
	forget_stacks(profile->counter);
	hl_interner_seal(&profile->stacks);
	hl_vec_trim(&profile->tallies);
}

void hl_profile_destroy(struct hl_profile *profile)
{
	if (!profile)
		return;
	struct hl_profile_counter *counter = profile->counter;
	if (counter) {
		forget_input(counter);
		hl_interner_deinit(&counter->origin_keys);
		hl_vec_deinit(&counter->origins);
		hl_arena_deinit(&counter->arena);
		hl_interner_deinit(&counter->strings);
		forget_stacks(counter);
		free(counter);
	}
	hl_vec_deinit(&profile->events);
	hl_vec_deinit(&profile->tallies);
	hl_interner_deinit(&profile->stacks);
	free(profile);
}

void hl_profile_begin_input(struct hl_profile *profile, const struct hl_recording *recording)
{
	forget_input(profile->counter);
	profile->counter->recording = recording;
}

/* An event of that name from an earlier input, which this one has not matched yet. Two events of one
 * name in one recording stay apart, and so do a clock's nanoseconds and an import's count of its samples. */
static uint32_t earlier_event(const struct hl_profile *profile, const char *name, bool is_clock,
			      size_t earlier_count)
{
	for (uint32_t index = 0; index < earlier_count; index++) {
		const struct hl_profile_event *event = &profile->events.items[index];
		bool is_free = event->name == name && hl_attr_is_clock(&event->attr) == is_clock;
		for (size_t i = 0; is_free && i < profile->counter->events.count; i++)
			is_free = profile->counter->events.items[i] != index;
		if (is_free)
			return index;
	}
	return HL_NO_ID;
}

static struct hl_error *add_new_events(struct hl_profile *profile)
{
	struct hl_profile_counter *counter = profile->counter;
	size_t earlier_count = profile->events.count;
	while (counter->events.count < counter->recording->events.count) {
		const struct hl_event *event = counter->recording->events.items[counter->events.count];
		const char *name = hl_intern_string(&counter->strings, event->name);
		HL_TRY_ALLOC(name);
		uint32_t index = earlier_event(profile, name, hl_attr_is_clock(&event->attr), earlier_count);
		if (index == HL_NO_ID) {
			index = (uint32_t)profile->events.count;
			HL_TRY_ALLOC(
				hl_vec_push(&profile->events,
					    (struct hl_profile_event){ name, event->attr, index,
								       .is_waiting = event->is_waiting }));
		}
		HL_TRY_ALLOC(hl_vec_push(&counter->events, index));
	}
	return NULL;
}

/* In a pipe, an event's name and group can come after its first samples. */
static struct hl_error *describe_events(struct hl_profile *profile)
{
	struct hl_profile_counter *counter = profile->counter;
	HL_TRY(add_new_events(profile));
	hl_vec_foreach (each, &counter->recording->events) {
		const struct hl_event *event = *each;
		struct hl_profile_event *own = &profile->events.items[counter->events.items[event->index]];
		HL_TRY_ALLOC(own->name = hl_intern_string(&counter->strings, event->name));
		if (event->group_name)
			HL_TRY_ALLOC(own->group_name =
					     hl_intern_string(&counter->strings, event->group_name));
		own->leader = counter->events.items[event->leader ? event->leader->index : event->index];
		own->group_size = event->group_size;
		own->is_waiting = event->is_waiting;
	}
	return NULL;
}

struct hl_error *hl_profile_end_input(struct hl_profile *profile, uint64_t lost_samples)
{
	struct hl_profile_counter *counter = profile->counter;
	profile->lost_samples += lost_samples;
	HL_TRY(describe_events(profile));
	hl_vec_foreach (unnamed, &counter->unnamed) {
		if (*unnamed->first_comm)
			HL_TRY_ALLOC(unnamed->origin->comm =
					     hl_intern_string(&counter->strings, *unnamed->first_comm));
	}
	forget_input(counter);
	return NULL;
}

static inline struct hl_error *event_of(struct hl_profile *profile, const struct hl_hit *hit, uint32_t *out)
{
	if (HL_UNLIKELY(hit->event->index >= profile->counter->events.count))
		HL_TRY(describe_events(profile));
	*out = profile->counter->events.items[hit->event->index];
	return NULL;
}

/* False if memory runs out, as for the next. */
static inline bool number_string(struct hl_profile_counter *counter, const char *text, uint32_t *out)
{
	if (!text)
		return true;
	uint32_t *number = hl_map_insert(&counter->borrowed, (uintptr_t)text);
	if (HL_UNLIKELY(number && !*number))
		*number = hl_intern(&counter->strings, text, strlen(text)) + 1;
	return number && (*out = *number);
}

static bool number_unnamed_thread(struct hl_profile_counter *counter, const struct hl_hit *hit, uint32_t *out)
{
	uint32_t *number = hl_map_insert(&counter->borrowed, (uintptr_t)hit->first_comm);
	if (number && !*number)
		*number = ++counter->unnamed_thread_count;
	return number && (*out = *number);
}

static inline struct hl_error *make_key(struct hl_profile *profile, const struct hl_hit *hit,
					struct origin_key *key)
{
	struct hl_profile_counter *counter = profile->counter;
	unsigned dimensions = profile->dimensions;
	*key = (struct origin_key){
		.stack_end = hit->stack_end,
		.pid = dimensions & HL_BY_PID ? hit->sample->pid : 0,
		.tid = dimensions & HL_BY_TID ? hit->sample->tid : 0,
		.cpu = dimensions & HL_BY_CPU ? hit->sample->cpu : 0,
	};
	HL_TRY(event_of(profile, hit, &key->event));
	if (dimensions & HL_BY_COMM)
		HL_TRY_ALLOC(number_string(counter, hit->comm, &key->comm) &&
			     (!hit->first_comm || number_unnamed_thread(counter, hit, &key->unnamed_thread)));
	if (dimensions & HL_BY_CGROUP)
		HL_TRY_ALLOC(number_string(counter, hit->cgroup, &key->cgroup));
	if (dimensions & HL_BY_TRACE)
		HL_TRY_ALLOC(number_string(counter, hit->trace, &key->trace));
	if (dimensions & HL_BY_HOST)
		HL_TRY_ALLOC(number_string(counter, counter->recording->hostname, &key->host));
	return NULL;
}

static const char *string_at(const struct hl_profile_counter *counter, uint32_t number)
{
	return number ? hl_interner_key(&counter->strings, number - 1) : NULL;
}

static struct hl_error *add_origin(struct hl_profile_counter *counter, const struct origin_key *key,
				   const struct hl_hit *hit)
{
	struct hl_origin *origin = hl_arena_new(&counter->arena, struct hl_origin);
	HL_TRY_ALLOC(origin && hl_vec_push(&counter->origins, origin));
	*origin = (struct hl_origin){
		.pid = key->pid,
		.tid = key->tid,
		.cpu = key->cpu,
		.stack_end = key->stack_end,
		.comm = string_at(counter, key->comm),
		.cgroup = string_at(counter, key->cgroup),
		.host = string_at(counter, key->host),
		.trace = string_at(counter, key->trace),
	};
	if (key->unnamed_thread)
		HL_TRY_ALLOC(
			hl_vec_push(&counter->unnamed, (struct unnamed_origin){ origin, hit->first_comm }));
	return NULL;
}

static inline bool is_origin_of(const struct recent_origin *recent, const struct hl_hit *hit,
				unsigned dimensions)
{
	const struct hl_sample *sample = hit->sample;
	return hit->event == recent->event && hit->comm == recent->comm && hit->cgroup == recent->cgroup &&
	       hit->trace == recent->trace && hit->first_comm == recent->first_comm &&
	       hit->stack_end == recent->stack_end && sample->tid == recent->tid &&
	       sample->pid == recent->pid && (sample->cpu == recent->cpu || !(dimensions & HL_BY_CPU));
}

static HL_NEVER_INLINE struct hl_error *find_origin(struct hl_profile *profile, const struct hl_hit *hit,
						    struct recent_origin *out)
{
	struct hl_profile_counter *counter = profile->counter;
	const struct hl_sample *sample = hit->sample;
	struct origin_key key;
	HL_TRY(make_key(profile, hit, &key));
	uint32_t number = hl_intern(&counter->origin_keys, &key, sizeof key);
	HL_TRY_ALLOC(number <= counter->origins.count);
	if (number == counter->origins.count)
		HL_TRY(add_origin(counter, &key, hit));
	*out = (struct recent_origin){ hit->event,	hit->comm,   hit->cgroup, hit->trace,
				       hit->first_comm, sample->pid, sample->tid, sample->cpu,
				       hit->stack_end,	number,	     key.event };
	return NULL;
}

/* These two give NULL if memory runs out. */
static struct known_stack *known_at(known_stacks *stacks, uint32_t index)
{
	return index < stacks->count || hl_vec_resize(stacks, (size_t)index + 1) ? &stacks->items[index]
										 : NULL;
}

static struct known_stack *find_stack(struct hl_profile *profile, const struct hl_hit *hit)
{
	struct hl_profile_counter *counter = profile->counter;
	if (hit->stack.depth <= 1) {
		struct known_stack *lone = known_at(&counter->by_lone_frame, hit->leaf);
		if (lone && !lone->first_tally)
			lone->id = hl_interner_append(&profile->stacks, &hit->leaf, sizeof hit->leaf);
		return lone && lone->id != HL_NO_ID ? lone : NULL;
	}
	uint32_t id = hl_intern(&profile->stacks, hit->stack.frames, hit->stack.depth * sizeof(hl_frame_id));
	struct known_stack *stack = id == HL_NO_ID ? NULL : known_at(&counter->by_stack, id);
	if (stack)
		stack->id = id;
	return stack;
}

/* The tally's index plus one, or 0 if memory runs out. */
static HL_NEVER_INLINE uint32_t find_tally(struct hl_profile *profile, const struct hl_hit *hit,
					   const struct recent_origin *origin)
{
	struct hl_profile_counter *counter = profile->counter;
	profile->events.items[origin->event_index].has_stacks |= hit->stack.depth > 0;
	struct known_stack *stack = find_stack(profile, hit);
	if (!stack)
		return 0;
	if (!stack->first_tally)
		stack->first_origin = origin->number;
	uint32_t *number =
		stack->first_origin == origin->number
			? &stack->first_tally
			: hl_map_insert(&counter->later_tallies, hl_pair_key(origin->number, stack->id));
	if (number && !*number &&
	    hl_vec_push(&profile->tallies, (struct hl_tally){ counter->origins.items[origin->number],
							      origin->event_index, stack->id }))
		*number = (uint32_t)profile->tallies.count;
	return number ? *number : 0;
}

/* As find_tally(), but 0 unless the hit has no stack and is like the first of its frame. */
static inline uint32_t find_usual_tally(const struct hl_profile_counter *counter, const struct hl_hit *hit,
					uint32_t origin)
{
	if (hit->stack.depth || hit->leaf >= counter->by_lone_frame.count)
		return 0;
	const struct known_stack *lone = &counter->by_lone_frame.items[hit->leaf];
	return lone->first_origin == origin ? lone->first_tally : 0;
}

struct hl_error *hl_profile_add(struct hl_profile *profile, const struct hl_hit *hit, uint32_t *tally)
{
	struct recent_origin *origin = &profile->counter->recent[hit->sample->tid % RECENT_ORIGINS];
	if (HL_UNLIKELY(!is_origin_of(origin, hit, profile->dimensions)))
		HL_TRY(find_origin(profile, hit, origin));
	uint32_t number =
		find_usual_tally(profile->counter, hit, origin->number) ?: find_tally(profile, hit, origin);
	HL_TRY_ALLOC(number);

	struct hl_weight weight = { 1 + hit->repeats, hit->period };
	hl_weight_add(&profile->events.items[origin->event_index].total, weight);
	if (tally)
		*tally = number - 1;
	hl_weight_add(&profile->tallies.items[number - 1].weight, weight);
	return NULL;
}

struct hl_error *hl_profile_drop(struct hl_profile *profile, const struct hl_hit *hit)
{
	uint32_t event;
	HL_TRY(event_of(profile, hit, &event));
	hl_weight_add(&profile->events.items[event].dropped,
		      (struct hl_weight){ 1 + hit->repeats, hit->period });
	return NULL;
}
