/* The text of `explain`: each finding with its share, where hotline looked, and the cure. */
#pragma once

#include "profile/findings.h"
#include "profile/trust.h"

struct hl_explanation {
	const struct hl_profile *profile; /* counted by comm */
	const struct hl_frames *frames;
	const struct hl_trust *trust;
	const struct hl_findings *findings;
	double percent_limit; /* findings that touch fewer samples are only counted */
};

void hl_explanation_print(const struct hl_explanation *explanation, struct hl_out *out);
