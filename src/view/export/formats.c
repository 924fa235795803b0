#include "view/export/formats.h"

#include "base/text.h"

enum { BY_THREAD = HL_BY_COMM | HL_BY_PID | HL_BY_TID | HL_BY_HOST };

/* The first whose extension fits is taken, so plain ".json" comes last. */
static const struct hl_export_format formats[] = {
	{ "folded", { ".folded", ".collapsed" }, hl_write_folded, HL_DETAIL_NAME, .has_one_measure = true },
	{ "svg", { ".svg" }, hl_write_svg, HL_DETAIL_FUNCTION, .has_one_measure = true, .is_graph = true },
	{ "html",
	  { ".html", ".htm" },
	  hl_write_html,
	  HL_DETAIL_LINE,
	  BY_THREAD,
	  .needs_timeline = true,
	  .is_graph = true },
	{ "pprof",
	  { ".pprof", ".pb.gz", ".pprof.gz" },
	  hl_write_pprof,
	  HL_DETAIL_ADDRESS,
	  BY_THREAD,
	  .needs_lines = true,
	  .has_labels = true,
	  .is_binary = true },
	{ "speedscope",
	  { ".speedscope.json", ".speedscope" },
	  hl_write_speedscope,
	  HL_DETAIL_FUNCTION,
	  BY_THREAD,
	  .needs_lines = true,
	  .needs_timeline = true },
	{ "callgrind", { ".callgrind" }, hl_write_callgrind, HL_DETAIL_LINE, .needs_lines = true },
	{ "jsonl",
	  { ".jsonl", ".ndjson" },
	  hl_write_jsonl,
	  HL_DETAIL_ADDRESS,
	  BY_THREAD,
	  .needs_lines = true,
	  .needs_timeline = true,
	  .keeps_clock = true,
	  .has_labels = true },
	{ "firefox",
	  { ".json" },
	  hl_write_firefox,
	  HL_DETAIL_ADDRESS,
	  BY_THREAD,
	  .needs_lines = true,
	  .needs_timeline = true },
};

const char *hl_export_format_name(size_t index)
{
	return index < HL_COUNT_OF(formats) ? formats[index].name : NULL;
}

static bool suits_path(const struct hl_export_format *format, const char *path)
{
	for (const char *const *extension = format->extensions; *extension; extension++) {
		if (hl_ends_with(path, *extension))
			return true;
	}
	return format->write == hl_write_callgrind && hl_starts_with(hl_base_name(path), "callgrind.out");
}

struct hl_error *hl_export_format_find(const char *name, const char *path,
				       const struct hl_export_format **out)
{
	HL_AUTO_OUT struct hl_out names = { 0 };
	for (size_t i = 0; i < HL_COUNT_OF(formats); i++) {
		*out = &formats[i];
		if (name ? hl_equal(name, formats[i].name) : path && suits_path(&formats[i], path))
			return NULL;
		hl_out_printf(&names, "%s%s", i ? ", " : "", formats[i].name);
	}
	HL_TRY_ALLOC(hl_out_string(&names));
	if (name)
		return hl_error_new(HL_USAGE, "there is no format '%s'; choose from %s", name, names.data);
	return hl_error_new(HL_USAGE, "%s--format is needed; choose from %s",
			    path ? "the output's name does not tell its format, so " : "", names.data);
}
