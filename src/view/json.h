/* Between jansson and our output. */
#pragma once

#include <jansson.h>

#include "base/out.h"

/* Text from a user's files, escaped as hl_out_text() does. NULL gives JSON's null. */
json_t *hl_json_text(const char *raw);
/* Takes over `value`, which is NULL if memory ran out. `flags` are jansson's. */
struct hl_error *hl_json_write(json_t *value, size_t flags, struct hl_out *out) HL_MUST_USE;
