#include "record/events/pfm.h"

#include <perfmon/pfmlib_perf_event.h>

#include "base/dynlib.h"
#include "base/text.h"

#define PFM_FUNCTIONS(X)             \
	X(pfm_initialize)            \
	X(pfm_strerror)              \
	X(pfm_get_os_event_encoding) \
	X(pfm_get_pmu_info)          \
	X(pfm_get_event_info)        \
	X(pfm_get_event_next)        \
	X(pfm_get_event_attr_info)
HL_DYNLIB_DEFINE(libpfm, HL_SONAME_PFM, PFM_FUNCTIONS)

static struct hl_error *start_library(struct libpfm *pfm)
{
	HL_TRY(libpfm_load(pfm));
	int status = pfm->pfm_initialize();
	if (status != PFM_SUCCESS)
		return hl_error_new(HL_NOT_FOUND, "libpfm4 does not start: %s", pfm->pfm_strerror(status));
	return NULL;
}

struct hl_error *hl_pfm_encode(const char *name, struct perf_event_attr *attr)
{
	struct libpfm pfm;
	HL_TRY(start_library(&pfm));
	struct perf_event_attr encoded = { .size = sizeof encoded };
	pfm_perf_encode_arg_t request = { .attr = &encoded, .size = sizeof request };
	int status = pfm.pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3 | PFM_PLMH, PFM_OS_PERF_EVENT,
						   &request);
	if (status != PFM_SUCCESS)
		return hl_error_new(status == PFM_ERR_NOTFOUND ? HL_NOT_FOUND : HL_USAGE, "libpfm4 says: %s",
				    pfm.pfm_strerror(status));
	attr->type = encoded.type;
	attr->config = encoded.config;
	attr->config1 = encoded.config1;
	attr->config2 = encoded.config2;
	attr->exclude_user = encoded.exclude_user;
	attr->exclude_kernel = encoded.exclude_kernel;
	return NULL;
}

static struct hl_error *visit(const struct hl_catalog_visitor *visitor, const char *pmu, const char *event,
			      const char *mask, const char *description)
{
	HL_AUTO_FREE char *name = hl_format("%s::%s%s%s", pmu, event, *mask ? "." : "", mask);
	HL_TRY_ALLOC(name);
	struct hl_known_event known = { .kind = HL_EVENT_PFM, .name = name, .description = description };
	return visitor->visit(visitor->context, &known);
}

/* An event that has unit masks is visited once for each. */
static struct hl_error *each_mask(const struct libpfm *pfm, const char *pmu, int index,
				  const struct hl_catalog_visitor *visitor)
{
	pfm_event_info_t event = { .size = sizeof event };
	if (pfm->pfm_get_event_info(index, PFM_OS_PERF_EVENT, &event) != PFM_SUCCESS)
		return NULL;
	bool has_masks = false;
	for (int i = 0; i < event.nattrs; i++) {
		pfm_event_attr_info_t mask = { .size = sizeof mask };
		if (pfm->pfm_get_event_attr_info(index, i, PFM_OS_PERF_EVENT, &mask) != PFM_SUCCESS ||
		    mask.type != PFM_ATTR_UMASK)
			continue;
		has_masks = true;
		HL_TRY(visit(visitor, pmu, event.name, mask.name, mask.desc));
	}
	return has_masks ? NULL : visit(visitor, pmu, event.name, "", event.desc);
}

struct hl_error *hl_pfm_event_each(const struct hl_catalog_visitor *visitor)
{
	struct libpfm pfm;
	HL_TRY(start_library(&pfm));
	for (pfm_pmu_t id = PFM_PMU_NONE; id < PFM_PMU_MAX; id++) {
		pfm_pmu_info_t pmu = { .size = sizeof pmu };
		if (pfm.pfm_get_pmu_info(id, &pmu) != PFM_SUCCESS || !pmu.is_present ||
		    pmu.type == PFM_PMU_TYPE_OS_GENERIC)
			continue;
		for (int index = pmu.first_event; index != -1; index = pfm.pfm_get_event_next(index))
			HL_TRY(each_mask(&pfm, pmu.name, index, visitor));
	}
	return NULL;
}
