/* A map from address ranges to numbers. Add the ranges, finish, then look up. Zero-initialised is empty. */
#pragma once

#include "base/intern.h"

struct hl_span {
	uint64_t start, end;
	uint32_t value;
};

struct hl_span_edge {
	uint64_t start;
	uint32_t value; /* up to the next edge; HL_NO_ID in a gap */
};

struct hl_spans {
	HL_VEC(struct hl_span) added;
	HL_VEC(struct hl_span_edge) edges;
};

/* An empty range is ignored. False if memory runs out, or past the limit on ranges. */
bool hl_spans_add(struct hl_spans *spans, uint64_t start, uint64_t end, uint32_t value) HL_MUST_USE;

/* Where ranges overlap, the one that starts later wins. This settles it for those that start together. */
enum hl_span_tie { HL_LOWER_VALUE_WINS, HL_HIGHER_VALUE_WINS };

bool hl_spans_finish(struct hl_spans *spans, enum hl_span_tie tie) HL_MUST_USE;
/* HL_NO_ID if no range holds `address`. */
uint32_t hl_spans_find(const struct hl_spans *spans, uint64_t address);
void hl_spans_deinit(struct hl_spans *spans);
