/* `report --json`: one document, written a row at a time. docs/report.md describes its fields. */
#pragma once

#include "view/text/report.h"

struct hl_error *hl_report_json_begin(const struct hl_trust *trust, struct hl_out *out) HL_MUST_USE;
/* The section must have one column. */
struct hl_error *hl_report_json_section(const struct hl_section *section, const struct hl_table *table,
					const struct hl_report_style *style, bool is_first,
					struct hl_out *out) HL_MUST_USE;
void hl_report_json_end(struct hl_out *out);
