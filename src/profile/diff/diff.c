#include "profile/diff/diff.h"

#include <math.h>

#include "base/clock.h"
#include "profile/diff/pairing.h"
#include "profile/measure.h"

/* A cost in one run. Samples arrive at random, so its variance is the sum of their squared periods. */
struct cost {
	double value, variance;
};

/* What is known of one pairing name. */
struct account {
	const char *dso;
	struct hl_run_sums self_sums[HL_SIDE_COUNT], total_sums[HL_SIDE_COUNT];
	struct cost self, total;	  /* in the current run */
	const struct hl_tally *last_seen; /* so that recursion counts once */
};

struct counting {
	struct hl_diff *diff;
	struct hl_names *names;
	HL_VEC(struct account) accounts;      /* by name */
	HL_VEC(uint32_t) account_of_function; /* plus one; 0 until known */
	HL_VEC(uint32_t) touched;	      /* in the current run */
	struct hl_run_sums whole_sums[HL_SIDE_COUNT];
	struct hl_place_list stack;
	struct hl_out name;
};

static void counting_deinit(struct counting *counting)
{
	hl_vec_deinit(&counting->accounts);
	hl_vec_deinit(&counting->account_of_function);
	hl_vec_deinit(&counting->touched);
	hl_vec_deinit(&counting->stack.places);
	hl_out_deinit(&counting->name);
}

static void add_cost(struct cost *sum, struct cost more)
{
	sum->value += more.value;
	sum->variance += more.variance;
}

static struct hl_error *find_account(struct counting *counting, const struct hl_function *function,
				     uint32_t *out)
{
	HL_TRY_ALLOC(hl_vec_resize(&counting->account_of_function, hl_names_function_count(counting->names)));
	uint32_t *known = &counting->account_of_function.items[function->id];
	if (!*known) {
		counting->name.size = 0;
		hl_pairing_name(function, &counting->name);
		HL_TRY_ALLOC(hl_out_string(&counting->name));
		struct hl_interner *names = &counting->diff->names;
		uint32_t account = hl_intern(names, counting->name.data, counting->name.size);
		HL_TRY_ALLOC(account != HL_NO_ID &&
			     hl_vec_resize(&counting->accounts, hl_interner_count(names)));
		counting->accounts.items[account].dso = function->dso;
		*known = account + 1;
	}
	*out = *known - 1;
	return NULL;
}

static struct hl_error *count_tally(struct counting *counting, const struct hl_profile *profile,
				    const struct hl_tally *tally, struct cost cost)
{
	HL_TRY(hl_names_stack(counting->names, hl_profile_stack(profile, tally->stack), &counting->stack));
	for (size_t depth = 0; depth < counting->stack.places.count; depth++) {
		uint32_t index;
		HL_TRY(find_account(counting, counting->stack.places.items[depth]->function, &index));
		struct account *account = &counting->accounts.items[index];
		if (account->last_seen == tally)
			continue;
		HL_TRY_ALLOC(account->last_seen || hl_vec_push(&counting->touched, index));
		account->last_seen = tally;
		add_cost(&account->total, cost);
		if (!depth)
			add_cost(&account->self, cost);
	}
	return NULL;
}

static void add_to_sums(struct hl_run_sums *sums, struct cost cost, struct cost whole, bool relative)
{
	if (relative && whole.value > 0) {
		double share = cost.value / whole.value;
		double variance = (1 - share) * (1 - share) * cost.variance +
				  share * share * fmax(0, whole.variance - cost.variance);
		cost = (struct cost){ share, variance / whole.value / whole.value };
	}
	hl_run_sums_add(sums, cost.value, cost.variance);
}

static struct hl_error *count_run(struct counting *counting, const struct hl_diff_run *run)
{
	struct cost whole = { 0 };
	hl_vec_foreach (tally, &run->profile->tallies) {
		if (hl_section_column(run->measure, tally->event) == HL_NO_ID || !tally->weight.samples)
			continue;
		double period = (double)tally->weight.period;
		struct cost cost = { period, period * period / (double)tally->weight.samples };
		/* A wait is measured, not sampled, so one long wait is good evidence. */
		if (run->profile->events.items[tally->event].is_waiting)
			cost.variance = period * HL_NS_PER_MS;
		HL_TRY(count_tally(counting, run->profile, tally, cost));
		add_cost(&whole, cost);
	}
	HL_TRY(hl_trust_add(run->profile, counting->names, &counting->diff->trust[run->side]));
	hl_run_sums_add(&counting->whole_sums[run->side], whole.value, whole.variance);
	bool relative = counting->diff->options.relative;
	hl_vec_foreach (index, &counting->touched) {
		struct account *account = &counting->accounts.items[*index];
		add_to_sums(&account->self_sums[run->side], account->self, whole, relative);
		add_to_sums(&account->total_sums[run->side], account->total, whole, relative);
		account->self = account->total = (struct cost){ 0 };
		account->last_seen = NULL;
	}
	counting->touched.count = 0;
	return NULL;
}

static double size_of_change(const struct hl_diff_row *row)
{
	return fabs(hl_change_amount(row->verdict == HL_DIFF_CALLEES_CHANGED ? &row->total : &row->self));
}

static int compare_rows(const void *left, const void *right)
{
	const struct hl_diff_row *a = left;
	const struct hl_diff_row *b = right;
	int order = HL_COMPARE(a->verdict, b->verdict);
	if (!order)
		order = HL_COMPARE(size_of_change(b), size_of_change(a));
	if (!order)
		order = HL_COMPARE(fabs(hl_change_amount(&b->total)), fabs(hl_change_amount(&a->total)));
	return order ? order : strcmp(a->name, b->name);
}

static struct hl_error *make_rows(const struct counting *counting)
{
	struct hl_diff *diff = counting->diff;
	for (uint32_t index = 0; index < counting->accounts.count; index++) {
		const struct account *account = &counting->accounts.items[index];
		struct hl_diff_row row = {
			.name = hl_interner_key(&diff->names, index),
			.dso = account->dso,
			.self = hl_noise_judge(&diff->noise, account->self_sums),
			.total = hl_noise_judge(&diff->noise, account->total_sums),
		};
		row.verdict = row.self.is_significant	 ? HL_DIFF_CHANGED
			      : row.total.is_significant ? HL_DIFF_CALLEES_CHANGED
							 : HL_DIFF_WITHIN_NOISE;
		HL_TRY_ALLOC(hl_vec_push(&diff->rows, row));
	}
	hl_vec_sort(&diff->rows, compare_rows);
	HL_TRY_ALLOC(hl_vec_resize(&diff->row_of_name, diff->rows.count));
	for (uint32_t row = 0; row < diff->rows.count; row++) {
		const char *name = diff->rows.items[row].name;
		diff->row_of_name.items[hl_interner_find(&diff->names, name, strlen(name))] = row;
	}
	return NULL;
}

struct hl_error *hl_diff_create(const struct hl_diff_run *runs, size_t run_count, struct hl_names *names,
				struct hl_diff_options options, struct hl_diff **out)
{
	HL_OWNED(hl_diff) *diff = calloc(1, sizeof *diff);
	HL_TRY_ALLOC(diff);
	diff->options = options;
	diff->measure = runs[0].measure->name;
	diff->is_time = hl_measure_is_time(runs[0].measure, runs[0].profile);

	HL_CLEANUP(counting_deinit) struct counting counting = { .diff = diff, .names = names };
	uint32_t runs_by_side[HL_SIDE_COUNT] = { 0 };
	for (size_t i = 0; i < run_count; i++) {
		runs_by_side[runs[i].side]++;
		HL_TRY(count_run(&counting, &runs[i]));
	}
	if (!counting.accounts.count)
		return hl_error_new(HL_NOT_FOUND, "no samples pass the filters");
	/* Each function's self and total cost, and the whole. */
	uint32_t comparisons = 2 * (uint32_t)counting.accounts.count + 1;
	diff->noise = hl_noise_model(runs_by_side, comparisons, options.assumed_run_noise);
	diff->whole = hl_noise_judge(&diff->noise, counting.whole_sums);
	HL_TRY(make_rows(&counting));
	*out = HL_TAKE(diff);
	return NULL;
}

void hl_diff_destroy(struct hl_diff *diff)
{
	if (!diff)
		return;
	hl_vec_deinit(&diff->rows);
	hl_interner_deinit(&diff->names);
	hl_vec_deinit(&diff->row_of_name);
	free(diff);
}

const struct hl_diff_row *hl_diff_find(const struct hl_diff *diff, const char *name)
{
	uint32_t index = hl_interner_find(&diff->names, name, strlen(name));
	return index == HL_NO_ID ? NULL : &diff->rows.items[diff->row_of_name.items[index]];
}

double hl_diff_worst_growth(const struct hl_diff *diff, const struct hl_diff_row **culprit)
{
	*culprit = NULL;
	double worst = 0;
	hl_vec_foreach (row, &diff->rows) {
		if (row->self.is_significant && hl_change_amount(&row->self) > worst) {
			worst = hl_change_amount(&row->self);
			*culprit = row;
		}
	}
	if (diff->options.relative)
		return worst;
	if (diff->whole.is_significant && hl_change_amount(&diff->whole) > worst) {
		worst = hl_change_amount(&diff->whole);
		*culprit = NULL;
	}
	return worst > 0 ? worst / diff->whole.before : 0;
}
