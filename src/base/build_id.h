/* The bytes that identify one build of a binary. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	HL_BUILD_ID_MAX = 64,
	HL_BUILD_ID_RECORDED_MAX = 20, /* all that perf.data has room for */
};

struct hl_build_id {
	uint8_t size;			/* 0: there is none */
	uint8_t bytes[HL_BUILD_ID_MAX]; /* zero beyond `size` */
};

struct hl_build_id_text {
	char text[2 * HL_BUILD_ID_MAX + 1];
};

/* Keeps the first HL_BUILD_ID_MAX bytes of a longer ID. */
struct hl_build_id hl_build_id_from(const void *bytes, size_t size);
/* True if both are present and name the same build. A recording pads a short ID with zeros and cuts a
 * long one at 20 bytes, so either form matches the real one. */
bool hl_build_id_matches(const struct hl_build_id *a, const struct hl_build_id *b);
/* Shortens an ID that a recording may have padded to the next length that linkers make: 16 bytes, then 8.
 * False if that would drop more than zeros. */
bool hl_build_id_drop_padding(struct hl_build_id *id);
/* Lower-case hex. */
struct hl_build_id_text hl_build_id_format(const struct hl_build_id *id);
bool hl_build_id_parse(const char *hex, struct hl_build_id *out);
