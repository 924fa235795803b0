#include "profile/diff/noise.h"

#include <math.h>

#include "base/compiler.h"

#define FALSE_ALARM_RATE 0.01

enum { FEWEST_DEGREES_OF_FREEDOM = 2, BISECTIONS = 50, LARGEST_QUANTILE = 100 };

/* The chance that Student's t lies beyond ±t, from the finite series for whole degrees of freedom. With 0
 * degrees, the same for the normal distribution. */
static double tail(double t, uint32_t degrees)
{
	if (!degrees)
		return erfc(t / M_SQRT2);
	double angle = atan(t / sqrt(degrees));
	bool is_odd = degrees % 2;
	double term = is_odd ? cos(angle) : 1;
	double sum = 0;
	for (uint32_t power = is_odd; power + 2 <= degrees; power += 2) {
		sum += term;
		term *= cos(angle) * cos(angle) * (power + 1) / (power + 2);
	}
	return 1 - (is_odd ? (angle + sin(angle) * sum) * M_2_PI : sin(angle) * sum);
}

static double quantile(double chance, uint32_t degrees)
{
	double low = 0;
	double high = LARGEST_QUANTILE;
	for (int i = 0; i < BISECTIONS; i++) {
		double middle = (low + high) / 2;
		*(tail(middle, degrees) > chance ? &low : &high) = middle;
	}
	return high;
}

static uint32_t degrees_of_freedom(const uint32_t runs[HL_SIDE_COUNT])
{
	return runs[HL_BEFORE] + runs[HL_AFTER] - HL_SIDE_COUNT;
}

struct hl_noise_model hl_noise_model(const uint32_t runs[HL_SIDE_COUNT], uint32_t comparisons,
				     double assumed_run_noise)
{
	uint32_t degrees = degrees_of_freedom(runs);
	return (struct hl_noise_model){
		.runs = { runs[HL_BEFORE], runs[HL_AFTER] },
		.sampling_quantile = quantile(FALSE_ALARM_RATE / HL_MAX(comparisons, 1), 0),
		.run_quantile = quantile(FALSE_ALARM_RATE, degrees),
		.assumed_run_noise = assumed_run_noise,
		.measures_run_noise = degrees >= FEWEST_DEGREES_OF_FREEDOM,
	};
}

/* From the part of the runs' spread that sampling does not explain, pooled over both sides. */
static double measured_run_margin(const struct hl_noise_model *model,
				  const struct hl_run_sums sums[HL_SIDE_COUNT])
{
	double excess = 0;
	for (int side = 0; side < HL_SIDE_COUNT; side++) {
		double runs = model->runs[side];
		double spread = sums[side].squares - sums[side].values * sums[side].values / runs;
		excess += fmax(0, spread - sums[side].sampling_variances * (runs - 1) / runs);
	}
	double variance = excess / degrees_of_freedom(model->runs);
	return model->run_quantile *
	       sqrt(variance / model->runs[HL_BEFORE] + variance / model->runs[HL_AFTER]);
}

struct hl_change hl_noise_judge(const struct hl_noise_model *model,
				const struct hl_run_sums sums[HL_SIDE_COUNT])
{
	struct hl_change change = {
		.before = sums[HL_BEFORE].values / model->runs[HL_BEFORE],
		.after = sums[HL_AFTER].values / model->runs[HL_AFTER],
	};
	double sampling_variance = 0;
	for (int side = 0; side < HL_SIDE_COUNT; side++)
		sampling_variance += sums[side].sampling_variances / model->runs[side] / model->runs[side];
	double run_margin = model->measures_run_noise
				    ? measured_run_margin(model, sums)
				    : model->assumed_run_noise * fmin(change.before, change.after);
	change.margin = hypot(model->sampling_quantile * sqrt(sampling_variance), run_margin);
	change.is_significant = fabs(hl_change_amount(&change)) > change.margin;
	return change;
}
