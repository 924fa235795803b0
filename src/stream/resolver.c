#include "stream/resolver.h"

struct hl_error *hl_resolver_init(struct hl_resolver *resolver, struct hl_machine *machine,
				  struct hl_frames *frames)
{
	*resolver = (struct hl_resolver){ .machine = machine, .frames = frames };
	HL_TRY_ALLOC(resolver->cache = calloc(1 << HL_RESOLVER_CACHE_BITS, sizeof *resolver->cache));
	return NULL;
}

void hl_resolver_deinit(struct hl_resolver *resolver)
{
	hl_error_destroy(resolver->error);
	hl_vec_deinit(&resolver->stack);
	hl_vec_deinit(&resolver->corrected_stack);
	free(resolver->cache);
}

static hl_frame_id fail(struct hl_resolver *resolver, struct hl_error *error)
{
	hl_error_destroy(resolver->error);
	resolver->error = error;
	return HL_NO_ID;
}

static hl_frame_id intern(struct hl_resolver *resolver, struct hl_frame frame)
{
	hl_frame_id id = hl_frames_intern(resolver->frames, &frame);
	return id == HL_NO_ID ? fail(resolver, hl_error_nomem()) : id;
}

struct hl_location hl_resolver_locate_uncached(struct hl_resolver *resolver, uint8_t cpu_mode,
					       struct hl_addr address, struct hl_cached_span *span)
{
	struct hl_location at;
	struct hl_error *error = hl_machine_locate(resolver->machine, resolver->process, cpu_mode, address,
						   resolver->monotonic_time, &at);
	if (error) {
		fail(resolver, error);
		return (struct hl_location){ .offset = { address.v } };
	}
	if (at.is_lasting) {
		struct hl_extent extent =
			hl_machine_extent(resolver->machine, resolver->process, cpu_mode, address);
		*span = (struct hl_cached_span){ extent.first, extent.last - extent.first,
						 at.offset.v - address.v, at.image,
						 hl_resolver_tag(resolver, cpu_mode) };
	}
	return at;
}

/* Where an address is looked up. */
struct context {
	uint8_t cpu_mode;
	uint32_t tag;
};

static inline struct context context_of(const struct hl_resolver *resolver, uint8_t cpu_mode)
{
	return (struct context){ cpu_mode, hl_resolver_tag(resolver, cpu_mode) };
}

static HL_NEVER_INLINE hl_frame_id resolve_uncached(struct hl_resolver *resolver, struct context context,
						    uint64_t address, bool is_return,
						    struct hl_cached_frame *entry)
{
	/* A call can be the last instruction of its mapping. */
	uint64_t back = is_return && address;
	struct hl_location at =
		hl_resolver_locate(resolver, context.cpu_mode, (struct hl_addr){ address - back });
	hl_frame_id frame = intern(
		resolver, (struct hl_frame){ { at.offset.v + back }, at.image, context.cpu_mode, is_return });
	if (at.is_lasting && frame != HL_NO_ID)
		*entry = (struct hl_cached_frame){ address, context.tag | is_return, frame };
	return frame;
}

static inline hl_frame_id resolve(struct hl_resolver *resolver, struct context context, uint64_t address,
				  bool is_return)
{
	uint32_t tag = context.tag | is_return;
	uint64_t hash = (address ^ (uint64_t)tag << 32) * 0x9e3779b97f4a7c15u;
	struct hl_cached_frame *entry = &resolver->cache[hash >> (64 - HL_RESOLVER_CACHE_BITS)];
	if (HL_LIKELY(entry->address == address && entry->tag == tag))
		return entry->frame;
	return resolve_uncached(resolver, context, address, is_return, entry);
}

static hl_frame_id resolve_offset(struct hl_resolver *resolver, uint8_t cpu_mode,
				  const struct hl_build_id *id, uint64_t offset, bool is_return)
{
	struct hl_image *image;
	struct hl_error *error =
		hl_machine_image_by_id(resolver->machine, resolver->process, cpu_mode, id, &image);
	return error ? fail(resolver, error)
		     : intern(resolver, (struct hl_frame){ { offset }, image, cpu_mode, is_return });
}

hl_frame_id hl_resolve_address(struct hl_resolver *resolver, uint8_t cpu_mode, struct hl_addr address)
{
	return resolve(resolver, context_of(resolver, cpu_mode), address.v, false);
}

void hl_resolve_leaf(struct hl_resolver *resolver, struct hl_hit *hit)
{
	const struct hl_sample *sample = hit->sample;
	uint8_t cpu_mode = sample->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	if (HL_UNLIKELY(sample->ip_id && sample->ip_id->size))
		hit->leaf = resolve_offset(resolver, cpu_mode, sample->ip_id, sample->ip, false);
	else
		hit->leaf = resolve(resolver, context_of(resolver, cpu_mode), sample->ip, false);
}

static uint8_t cpu_mode_after(uint64_t marker)
{
	switch (marker) {
	case PERF_CONTEXT_USER:
	case HL_CONTEXT_USER_DEFERRED:
		return PERF_RECORD_MISC_USER;
	case PERF_CONTEXT_KERNEL:
		return PERF_RECORD_MISC_KERNEL;
	case PERF_CONTEXT_HV:
		return PERF_RECORD_MISC_HYPERVISOR;
	case PERF_CONTEXT_GUEST_KERNEL:
		return PERF_RECORD_MISC_GUEST_KERNEL;
	case PERF_CONTEXT_GUEST_USER:
		return PERF_RECORD_MISC_GUEST_USER;
	default:
		return PERF_RECORD_MISC_CPUMODE_UNKNOWN;
	}
}

struct hl_stack hl_resolve_chain(struct hl_resolver *resolver, struct hl_chain chain, uint32_t max_stack)
{
	if (!hl_vec_reserve(&resolver->stack, (size_t)chain.count + 1)) {
		fail(resolver, hl_error_nomem());
		return (struct hl_stack){ 0 };
	}
	hl_frame_id *frames = resolver->stack.items;
	uint32_t most = max_stack ? max_stack : UINT32_MAX;
	struct context context = context_of(resolver, PERF_RECORD_MISC_USER);
	bool is_return = false;
	uint32_t depth = 0;
	for (uint32_t i = 0; i < chain.count && depth < most; i++) {
		uint64_t word = chain.words[i];
		if (HL_UNLIKELY(chain.ids && chain.ids[i].size)) {
			frames[depth++] =
				resolve_offset(resolver, context.cpu_mode, &chain.ids[i], word, is_return);
		} else if (hl_is_context_marker(word)) {
			context = context_of(resolver, cpu_mode_after(word));
			is_return = false;
			continue;
		} else {
			frames[depth++] = resolve(resolver, context, word, is_return);
		}
		is_return = true;
	}
	return (struct hl_stack){ frames, depth };
}

static void visit(struct hl_resolver *resolver, uint8_t cpu_mode, const struct hl_build_id *id, uint64_t word)
{
	if (id && id->size)
		resolve_offset(resolver, cpu_mode, id, 0, false);
	else
		hl_resolver_locate(resolver, cpu_mode, (struct hl_addr){ word });
}

void hl_resolver_visit(struct hl_resolver *resolver, const struct hl_hit *hit)
{
	const struct hl_sample *sample = hit->sample;
	visit(resolver, sample->misc & PERF_RECORD_MISC_CPUMODE_MASK, sample->ip_id, sample->ip);
	uint8_t cpu_mode = PERF_RECORD_MISC_USER;
	for (uint32_t i = 0; i < sample->chain.count; i++) {
		uint64_t word = sample->chain.words[i];
		if (hl_is_context_marker(word))
			cpu_mode = cpu_mode_after(word);
		else if (!hit->was_unwound ||
			 cpu_mode != PERF_RECORD_MISC_USER) /* or the unwinder was there */
			visit(resolver, cpu_mode, sample->chain.ids ? &sample->chain.ids[i] : NULL, word);
	}
}

/* Whether the chain's first frame is the sampled one, seen a few instructions off. */
static bool first_frame_is_inexact(const struct hl_resolver *resolver, const struct hl_hit *hit)
{
	const struct perf_event_attr *attr = &hit->sample->event->attr;
	bool is_inexact = attr->precise_ip || (attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
	return is_inexact && hit->recorded_stack.depth &&
	       hl_frames_get(resolver->frames, hit->recorded_stack.frames[0]).cpu_mode ==
		       hl_frames_get(resolver->frames, hit->leaf).cpu_mode;
}

static void begin_with_leaf(struct hl_resolver *resolver, uint32_t most, struct hl_hit *hit)
{
	uint32_t replaced = first_frame_is_inexact(resolver, hit);
	resolver->corrected_stack.count = 0;
	if (!hl_vec_push(&resolver->corrected_stack, hit->leaf) ||
	    !hl_vec_extend(&resolver->corrected_stack, hit->stack.frames + replaced,
			   hit->stack.depth - replaced)) {
		fail(resolver, hl_error_nomem());
		return;
	}
	hit->stack.frames = resolver->corrected_stack.items;
	hit->stack.depth = HL_MIN((uint32_t)resolver->corrected_stack.count, most);
}

void hl_resolve_stack(struct hl_resolver *resolver, uint32_t max_stack, struct hl_hit *hit)
{
	hit->stack = hit->recorded_stack = hl_resolve_chain(resolver, hit->sample->chain, max_stack);
	const hl_frame_id *frames = hit->stack.frames;
	if (HL_LIKELY(hit->stack.depth && frames[0] == hit->leaf) || resolver->error)
		return;
	if (hit->stack.depth &&
	    !(hit->sample->event->attr.sample_type & (PERF_SAMPLE_IP | HL_SAMPLE_BUILD_ID_OFFSET)))
		hit->leaf = frames[0];
	else
		begin_with_leaf(resolver, max_stack ? max_stack : UINT32_MAX, hit);
}
