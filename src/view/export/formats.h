/* The formats that can be written, and what each needs to be given. */
#pragma once

#include "view/export/export.h"

struct hl_export_format {
	const char *name;
	const char *extensions[4]; /* NULL-ended */
	struct hl_error *(*write)(const struct hl_export *export, struct hl_out *out);
	enum hl_detail detail;
	unsigned dimensions; /* a set of enum hl_dimension */
	bool has_one_measure;
	bool needs_lines, needs_timeline, keeps_clock;
	bool is_graph;	 /* a flame graph: it marks cut stacks, and can show a diff */
	bool has_labels; /* each sample carries its thread and host */
	bool is_binary;
};

/* Counted from 0, and then NULL. */
const char *hl_export_format_name(size_t index);
/* By `name`, or if that is NULL by the end of `path`. */
struct hl_error *hl_export_format_find(const char *name, const char *path,
				       const struct hl_export_format **out) HL_MUST_USE;

struct hl_error *hl_write_callgrind(const struct hl_export *export, struct hl_out *out) HL_MUST_USE;
struct hl_error *hl_write_firefox(const struct hl_export *export, struct hl_out *out) HL_MUST_USE;
struct hl_error *hl_write_folded(const struct hl_export *export, struct hl_out *out) HL_MUST_USE;
struct hl_error *hl_write_html(const struct hl_export *export, struct hl_out *out) HL_MUST_USE;
struct hl_error *hl_write_jsonl(const struct hl_export *export, struct hl_out *out) HL_MUST_USE;
struct hl_error *hl_write_pprof(const struct hl_export *export, struct hl_out *out) HL_MUST_USE;
struct hl_error *hl_write_speedscope(const struct hl_export *export, struct hl_out *out) HL_MUST_USE;
struct hl_error *hl_write_svg(const struct hl_export *export, struct hl_out *out) HL_MUST_USE;
