/* How large a change chance alone can make. docs/diff.md gives the reasoning. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Sums over one side's runs of one quantity. A run in which it is zero need not be added. */
struct hl_run_sums {
	double values, squares;
	double sampling_variances;
};

static inline void hl_run_sums_add(struct hl_run_sums *sums, double value, double sampling_variance)
{
	sums->values += value;
	sums->squares += value * value;
	sums->sampling_variances += sampling_variance;
}

enum hl_side { HL_BEFORE, HL_AFTER, HL_SIDE_COUNT };

static inline const char *hl_side_name(enum hl_side side)
{
	return side == HL_BEFORE ? "before" : "after";
}

struct hl_noise_model {
	uint32_t runs[HL_SIDE_COUNT];
	double sampling_quantile, run_quantile;
	/* Where there are too few runs to measure how much they differ: the fraction to assume. */
	double assumed_run_noise;
	bool measures_run_noise;
};

struct hl_change {
	double before, after; /* means over the runs */
	double margin;
	bool is_significant; /* the difference exceeds the margin */
};

static inline double hl_change_amount(const struct hl_change *change)
{
	return change->after - change->before;
}

/* `comparisons` is how many quantities will be judged: the more there are, the more chance can do. */
struct hl_noise_model hl_noise_model(const uint32_t runs[HL_SIDE_COUNT], uint32_t comparisons,
				     double assumed_run_noise);
struct hl_change hl_noise_judge(const struct hl_noise_model *model,
				const struct hl_run_sums sums[HL_SIDE_COUNT]);
