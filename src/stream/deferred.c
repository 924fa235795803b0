#include "stream/deferred.h"

/* A thread that stays in the kernel can gather many samples under one cookie, but if no chain is ever
 * written, holding on would take as much memory as the file. */
enum { MOST_HELD_PER_THREAD = 1 << 16 };

struct hl_held_sample {
	struct hl_held_sample *next;
	struct hl_record record;
	uint64_t bytes[];
};

static void append(struct hl_held_list *list, struct hl_held_list more)
{
	if (!more.first)
		return;
	*(list->first ? &list->last->next : &list->first) = more.first;
	list->last = more.last;
	list->count += more.count;
}

const struct hl_record *hl_deferred_take(struct hl_deferred *deferred)
{
	free(deferred->current);
	deferred->current = deferred->released.first;
	if (!deferred->current)
		return NULL;
	deferred->released.first = deferred->current->next;
	return &deferred->current->record;
}

void hl_deferred_deinit(struct hl_deferred *deferred)
{
	hl_map_foreach (entry, &deferred->waiting)
		append(&deferred->released, entry->value);
	while (hl_deferred_take(deferred))
		continue;
	hl_map_deinit(&deferred->waiting);
	hl_chain_builder_deinit(&deferred->arrived_storage);
	hl_chain_builder_deinit(&deferred->merged);
}

void hl_deferred_give_up_thread(struct hl_deferred *deferred, uint32_t tid)
{
	const struct hl_held_list *list = hl_map_find(&deferred->waiting, tid);
	if (list)
		append(&deferred->released, *list);
	hl_map_remove(&deferred->waiting, tid);
	deferred->arrived.chain.count = 0;
}

struct hl_error *hl_deferred_hold(struct hl_deferred *deferred, const struct hl_record *record, uint32_t tid)
{
	struct hl_held_list *list = hl_map_insert(&deferred->waiting, tid);
	struct hl_held_sample *held = list ? malloc(sizeof *held + record->size) : NULL;
	HL_TRY_ALLOC(held);
	held->next = NULL;
	held->record = *record;
	held->record.bytes = memcpy(held->bytes, record->bytes, record->size);
	append(list, (struct hl_held_list){ held, held, 1 });
	if (list->count >= MOST_HELD_PER_THREAD)
		hl_deferred_give_up_thread(deferred, tid);
	return NULL;
}

struct hl_error *hl_deferred_arrive(struct hl_deferred *deferred, const struct hl_deferred_chain *chain)
{
	hl_deferred_give_up_thread(deferred, chain->tid);
	/* It is copied because decoding the released samples reuses the decoder's arrays. */
	deferred->arrived = *chain;
	hl_chain_builder_add(&deferred->arrived_storage, chain->chain, 0, chain->chain.count);
	return hl_chain_builder_finish(&deferred->arrived_storage, &deferred->arrived.chain);
}

static int compare_times(const void *left, const void *right)
{
	const struct hl_record *a = &(*(struct hl_held_sample *const *)left)->record;
	const struct hl_record *b = &(*(struct hl_held_sample *const *)right)->record;
	return a->time != b->time ? HL_COMPARE(a->time, b->time) : HL_COMPARE(a->position, b->position);
}

struct hl_error *hl_deferred_give_up_all(struct hl_deferred *deferred)
{
	HL_AUTO_VEC HL_VEC(struct hl_held_sample *) all = { 0 };
	hl_map_foreach (entry, &deferred->waiting) {
		for (struct hl_held_sample *held = entry->value.first; held; held = held->next)
			HL_TRY_ALLOC(hl_vec_push(&all, held));
	}
	hl_map_deinit(&deferred->waiting);
	hl_vec_sort(&all, compare_times);
	hl_vec_foreach (held, &all) {
		(*held)->next = NULL;
		append(&deferred->released, (struct hl_held_list){ *held, *held, 1 });
	}
	deferred->arrived.chain.count = 0;
	return NULL;
}

struct hl_error *hl_deferred_merge(struct hl_deferred *deferred, struct hl_sample *sample)
{
	struct hl_chain user = deferred->arrived.chain;
	if (!user.count || sample->cookie != deferred->arrived.cookie)
		return NULL;
	if (sample->ip_is_deferred) {
		sample->ip = user.words[0];
		sample->ip_id = user.ids && user.ids[0].size ? &user.ids[0] : NULL;
		sample->ip_is_deferred = false;
	}
	if (!sample->chain_is_deferred)
		return NULL;
	sample->chain_is_deferred = false;
	/* The classic marker takes the deferred one's place, which older readers would not know. */
	hl_chain_builder_add(&deferred->merged, sample->chain, 0, sample->chain.count - 1);
	hl_chain_builder_add_word(&deferred->merged, PERF_CONTEXT_USER);
	hl_chain_builder_add(&deferred->merged, user, 0, user.count);
	return hl_chain_builder_finish(&deferred->merged, &sample->chain);
}
