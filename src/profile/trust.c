#include "profile/trust.h"

#include <inttypes.h>

struct hl_error *hl_trust_measure(const struct hl_profile *profile, struct hl_names *names,
				  struct hl_trust *out)
{
	*out = (struct hl_trust){ 0 };
	return hl_trust_add(profile, names, out);
}

static struct hl_error *name_sampled_frames(const struct hl_profile *profile, struct hl_names *names)
{
	HL_AUTO_VEC HL_VEC(hl_frame_id) sampled = { 0 };
	hl_vec_foreach (tally, &profile->tallies)
		HL_TRY_ALLOC(hl_vec_push(&sampled, hl_profile_stack(profile, tally->stack).frames[0]));
	return sampled.count ? hl_names_prepare(names, sampled.items, sampled.count) : NULL;
}

struct hl_error *hl_trust_add(const struct hl_profile *profile, struct hl_names *names, struct hl_trust *out)
{
	HL_TRY(name_sampled_frames(profile, names));
	out->lost += profile->lost_samples;
	hl_vec_foreach (tally, &profile->tallies) {
		uint64_t samples = tally->weight.samples;
		out->samples += samples;
		if (profile->events.items[tally->event].has_stacks) {
			out->with_stacks += samples;
			out->stacks[tally->origin->stack_end] += samples;
		}
		const struct hl_function *function;
		HL_TRY(hl_names_function(names, hl_profile_stack(profile, tally->stack).frames[0],
					 &function));
		if (!function->is_named)
			continue;
		out->named += samples;
		out->unverified += hl_image_trust(function->image) == HL_IMAGE_UNVERIFIED ? samples : 0;
		out->ambiguous += function->symbol.is_ambiguous ? samples : 0;
	}
	return NULL;
}

/* Never rounded to 100.0% unless it is all, nor to 0.0% unless it is none. */
static void print_share(struct hl_out *out, uint64_t part, uint64_t whole, const char *what)
{
	double percent = whole ? 100 * (double)part / (double)whole : 0;
	if (part && part < whole)
		percent = HL_MAX(0.1, HL_MIN(percent, 99.9));
	hl_out_printf(out, "%.1f%% %s", percent, what);
}

struct remark {
	uint64_t samples;
	const char *what;
};

/* " (2.0% this, 1.0% that)", leaving out those with no samples. */
static void print_remarks(struct hl_out *out, const struct remark *remarks, size_t count, uint64_t whole)
{
	bool is_open = false;
	for (size_t i = 0; i < count; i++) {
		if (!remarks[i].samples)
			continue;
		hl_out_str(out, is_open ? ", " : " (");
		print_share(out, remarks[i].samples, whole, remarks[i].what);
		is_open = true;
	}
	hl_out_str(out, is_open ? "), " : ", ");
}

static void describe_stacks(const struct hl_trust *trust, struct hl_out *out)
{
	uint64_t whole = trust->stacks[HL_STACK_WHOLE];
	uint64_t reconstructed = trust->stacks[HL_STACK_RECONSTRUCTED];
	uint64_t unchecked = trust->stacks[HL_STACK_UNCHECKED];
	if (unchecked == trust->with_stacks) {
		hl_out_str(out, unchecked ? "stacks unchecked, " : "no stacks, ");
		return;
	}
	const struct remark remarks[] = {
		{ reconstructed, "reconstructed" },
		{ trust->with_stacks - whole - reconstructed - unchecked, "cut" },
		{ unchecked, "unchecked" },
	};
	print_share(out, whole, trust->with_stacks, "of stacks whole");
	print_remarks(out, remarks, HL_COUNT_OF(remarks), trust->with_stacks);
}

void hl_trust_describe(const struct hl_trust *trust, struct hl_out *out)
{
	const struct remark remarks[] = { { trust->unverified, "unverified" },
					  { trust->ambiguous, "ambiguous" } };
	if (trust->samples)
		print_share(out, trust->named, trust->samples, "of samples named");
	else
		hl_out_str(out, "no samples");
	print_remarks(out, remarks, HL_COUNT_OF(remarks), trust->samples);
	describe_stacks(trust, out);
	hl_out_printf(out, "%" PRIu64 " sample%s lost", trust->lost, trust->lost == 1 ? "" : "s");
}

const char *hl_stack_end_describe(enum hl_stack_end end)
{
	static const char *const descriptions[HL_STACK_END_COUNT] = {
		[HL_STACK_UNCHECKED] = "unchecked",
		[HL_STACK_WHOLE] = "whole",
		[HL_STACK_RECONSTRUCTED] = "reconstructed",
		[HL_STACK_CUT_DUMP_ENDED] = "the stack is deeper than the dump",
		[HL_STACK_CUT_NO_TABLES] = "code has no unwind tables and no frame pointer",
		[HL_STACK_CUT_NO_FILE] = "a binary was not found",
		[HL_STACK_CUT_UNMAPPED] = "a return address lies in no known mapping",
		[HL_STACK_CUT_BAD_RULE] = "an unwind rule could not be followed",
		[HL_STACK_CUT_NO_REGISTERS] = "the sample has no user registers",
		[HL_STACK_CUT_TOO_DEEP] = "the stack has more frames than a record holds",
		[HL_STACK_CUT_OTHER_STACK] = "the stack goes on in another one",
		[HL_STACK_CUT_UNSTABLE] = "the outer frames change too fast to be reconstructed",
		[HL_STACK_CUT_NEVER_ARRIVED] = "the kernel never delivered the user stack",
	};
	return descriptions[end];
}
