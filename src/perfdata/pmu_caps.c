#include "perfdata/pmu_caps.h"

#include "base/text.h"
#include "perfdata/features.h"

/* Reads one PMU's list of names and values. */
static uint32_t read_ring_size(struct hl_cursor *c)
{
	uint64_t size = 0;
	for (uint32_t left = hl_read_u32(c); left && !c->overrun; left--) {
		const char *name = hl_read_feature_string(c);
		const char *value = hl_read_feature_string(c);
		if (hl_equal(name, "branches") && !hl_parse_unsigned(value, 10, &size))
			size = 0;
	}
	return (uint32_t)size;
}

uint32_t hl_recording_branch_ring_size(const struct hl_recording *recording)
{
	struct hl_cursor c = hl_feature_cursor(recording, HL_FEATURE_CPU_PMU_CAPS);
	uint32_t size = read_ring_size(&c);

	/* A hybrid CPU has a list for each kind of core. */
	c = hl_feature_cursor(recording, HL_FEATURE_PMU_CAPS);
	for (uint32_t left = hl_read_u32(&c); left && !size && !c.overrun; left--) {
		size = read_ring_size(&c);
		hl_read_feature_string(&c);
	}
	return size;
}
