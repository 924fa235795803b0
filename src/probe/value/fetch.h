/* From an object to one argument of the kernel's definition, such as "+8(%di):s32". */
#pragma once

#include "probe/value/object.h"

struct hl_fetch {
	const char *source;
	const char *type; /* NULL for the kernel's default */
	/* The end of the field's name, if our printer must interpret the bits (probe/hint.h). Otherwise "".
	 */
	const char *hint;
};

/* `cast` may be NULL. */
struct hl_error *hl_fetch_object(struct hl_probe_target *target, const struct hl_site *site,
				 struct hl_c_object object, const char *cast, struct hl_fetch *out)
	HL_MUST_USE;
/* The same for a fetch that is in the kernel's syntax already. */
struct hl_error *hl_fetch_raw(struct hl_probe_target *target, const char *source, const char *cast,
			      struct hl_fetch *out) HL_MUST_USE;
