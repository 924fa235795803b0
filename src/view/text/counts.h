/* The output of `stat`, in perf's three forms: a table, separated values, and JSON lines. */
#pragma once

#include <locale.h>

#include "base/out.h"
#include "record/counting/counts.h"

struct hl_counts_style {
	const char *separator; /* or NULL */
	bool json;
	locale_t number_locale; /* groups the digits of the table; or 0 */
};

static inline bool hl_counts_are_a_table(const struct hl_counts_style *style)
{
	return !style->separator && !style->json;
}

/* `subject` is what was watched, as in "'make -j8'". */
struct hl_error *hl_print_counts(const struct hl_summary *summary, const char *subject,
				 const struct hl_counts_style *style, struct hl_out *out) HL_MUST_USE;
/* The lines of one interval, which ended `time_ns` after the start. */
struct hl_error *hl_print_interval_counts(const struct hl_summary *summary, uint64_t time_ns, bool is_first,
					  const struct hl_counts_style *style, struct hl_out *out)
	HL_MUST_USE;
