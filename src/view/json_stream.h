/* Streaming JSON, for output too large to build as a tree first. */
#pragma once

#include "base/intern.h"
#include "view/quote.h"

/* Writes the comma that comes before every item of a list but the first. */
static inline void hl_out_comma(struct hl_out *out, size_t index)
{
	if (index)
		hl_out_char(out, ',');
}

/* Writes `,"name":[...]`, running the statement `item` for each `row` below `count`. */
#define HL_JSON_LIST(out, name, count, item)                 \
	do {                                                 \
		hl_out_str(out, ",\"" name "\":[");          \
		for (size_t row = 0; row < (count); row++) { \
			hl_out_comma(out, row);              \
			item;                                \
		}                                            \
		hl_out_char(out, ']');                       \
	} while (0)

/* Opens an object whose members are columns of `count` rows, and returns `count`. */
static inline size_t hl_json_begin_table(struct hl_out *out, const char *name, size_t count)
{
	hl_out_printf(out, ",\n\"%s\":{\"length\":%zu", name, count);
	return count;
}

/* Writes `none` for HL_NO_ID. */
static inline void hl_json_index(struct hl_out *out, uint32_t index, const char *none)
{
	if (index == HL_NO_ID)
		hl_out_str(out, none);
	else
		hl_out_unsigned(out, index, 0);
}

static inline const char *hl_json_bool(bool value)
{
	return value ? "true" : "false";
}
