/* The text of a probe: [[GROUP:]EVENT=]PLACE [[NAME=]ARG[:TYPE]]... docs/probes.md has the syntax. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"

enum hl_place_kind {
	HL_PLACE_ENTRY,
	HL_PLACE_RETURN,
	HL_PLACE_OFFSET,
	HL_PLACE_LINE, /* counted from the function's first, if `name` is no file */
	HL_PLACE_MARKER,
};

struct hl_place_spec {
	const char *text;
	enum hl_place_kind kind;
	const char *name;     /* a function, a file or a marker; it may have wildcards */
	const char *file;     /* after "@", or NULL */
	const char *provider; /* of a marker */
	uint64_t offset;
	uint32_t line, last_line; /* the same, but in a range */
};

struct hl_argument_spec {
	const char *name; /* or NULL */
	const char *expression;
	const char *cast; /* or NULL */
};

struct hl_probe_spec {
	const char *group, *event; /* or NULL */
	struct hl_place_spec place;
	struct hl_argument_spec *arguments;
	size_t argument_count;
};

/* The results live in `arena`. */
struct hl_error *hl_probe_spec_parse(struct hl_arena *arena, const char *text, struct hl_probe_spec *out)
	HL_MUST_USE;
/* NAME[@FILE][:FROM[-TO|+COUNT]], as HL_PLACE_LINE. With no end, `last_line` is UINT32_MAX. */
struct hl_error *hl_line_range_parse(struct hl_arena *arena, const char *text, struct hl_place_spec *out)
	HL_MUST_USE;

/* The length of the C identifier at the start of `text`. */
size_t hl_identifier_length(const char *text);
/* Whether an argument is in the kernel's own syntax, such as "%ax" or "+8($stack)". */
bool hl_is_raw_fetch(const char *expression);
