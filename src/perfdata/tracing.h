/* Tracing data: the part of tracefs that a recording carries, so that its tracepoints can be decoded. */
#pragma once

#include "base/cursor.h"
#include "base/out.h"
#include "base/vec.h"

struct hl_tracepoint_format {
	const char *system;
	struct hl_bytes text; /* the file events/SYSTEM/NAME/format */
};

/* Borrows all but the array of formats. Zero-initialised is empty. */
struct hl_tracing {
	bool big_endian;
	uint8_t long_size; /* the kernel's */
	uint32_t page_size;
	struct hl_bytes header_page, header_event; /* the files of those names in events/ */
	HL_VEC(struct hl_tracepoint_format) formats;
	struct hl_bytes kallsyms, printk_formats; /* may be empty */
};

void hl_tracing_deinit(struct hl_tracing *tracing);
#define HL_AUTO_TRACING HL_CLEANUP(hl_tracing_deinit)

/* `out` must be empty, and then borrows from `data`. */
struct hl_error *hl_tracing_parse(struct hl_bytes data, struct hl_tracing *out) HL_MUST_USE;
/* Appends what a recording holds as its `tracing_data`. Formats may be in any order. */
void hl_tracing_encode(const struct hl_tracing *tracing, struct hl_out *out);

/* The name and ID that head a format's text. The ID is the `config` of the tracepoint's attribute. */
bool hl_tracepoint_identify(const struct hl_tracepoint_format *format, struct hl_bytes *name, uint64_t *id);
