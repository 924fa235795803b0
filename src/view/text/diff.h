/* A comparison as a table, and as JSON. */
#pragma once

#include "profile/diff/diff.h"

/* Of the functions within noise, at most `most_within_noise` are listed. */
void hl_diff_write_table(const struct hl_diff *diff, size_t most_within_noise, struct hl_out *out);
void hl_diff_write_json(const struct hl_diff *diff, struct hl_out *out);
/* The members "self" and "total" of a function's JSON object. */
void hl_diff_write_changes(const struct hl_diff_row *row, struct hl_out *out);
