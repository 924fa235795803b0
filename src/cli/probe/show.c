#include "base/text.h"
#include "cli/probe/settings.h"
#include "probe/place/functions.h"
#include "probe/place/markers.h"
#include "probe/place/names.h"
#include "probe/place/places.h"
#include "probe/value/available.h"
#include "view/text/probe.h"

static struct hl_error *show_markers(struct hl_out *out, struct hl_probe_target *target, const char *pattern)
{
	HL_AUTO_VEC struct hl_sites markers = { 0 };
	HL_CLEANUP(hl_interner_deinit) struct hl_interner names = { 0 };
	HL_TRY(hl_markers_find(target, "*", "*", &markers));
	hl_vec_foreach (marker, &markers.all) {
		HL_AUTO_FREE char *name = hl_format("sdt_%s:%s", marker->provider, marker->marker);
		HL_TRY_ALLOC(name && (!hl_name_passes(pattern, name) || hl_intern_string(&names, name)));
	}
	hl_vec_foreach (name, &names.keys) {
		hl_out_text(out, name->data);
		hl_out_char(out, '\n');
	}
	return NULL;
}

struct hl_error *hl_probe_show_functions(struct hl_cli *cli, const struct hl_probe_settings *settings,
					 struct hl_probe_target *target)
{
	const char *pattern = *settings->functions ? settings->functions : settings->filter ?: "!_*";
	HL_AUTO_VEC struct hl_function_names functions = { 0 };
	HL_TRY(hl_functions_list(target, pattern, settings->mangled, &functions));
	hl_console_page(&cli->console);
	hl_vec_foreach (name, &functions.names) {
		hl_out_text(&cli->console.out, *name);
		hl_out_char(&cli->console.out, '\n');
	}
	return show_markers(&cli->console.out, target, pattern);
}

struct hl_error *hl_probe_show_lines(struct hl_cli *cli, const struct hl_probe_settings *settings,
				     struct hl_probe_target *target)
{
	struct hl_place_spec place;
	HL_AUTO_SOURCE_RANGES struct hl_source_ranges ranges = { 0 };
	HL_TRY(hl_line_range_parse(&target->arena, settings->lines, &place));
	HL_TRY(hl_lines_find(target, &place, &ranges));
	struct hl_annotate_options search = { .prefix = settings->source_prefix,
					      .symfs = settings->target.images.symfs,
					      .notifier = target->notifier };
	hl_console_page(&cli->console);
	hl_vec_foreach (range, &ranges.all) {
		struct hl_source_file source = { range->path };
		struct hl_error *error = hl_source_file_read(&search, &target->arena, target->image, &source);
		if (!source.was_found)
			hl_warn(target->notifier, "cannot read %s; -s gives a folder to look under",
				range->path);
		else if (!error && !hl_source_line(&source, range->first))
			hl_warn(target->notifier, "%s ends before line %u", range->path, range->first);
		if (!error)
			hl_probe_write_range(&cli->console.out, range, &source);
		hl_vec_deinit(&source.lines);
		HL_TRY(error);
	}
	return NULL;
}

static struct hl_error *show_variables_at(struct hl_out *out, const struct hl_probe_settings *settings,
					  struct hl_probe_target *target, const struct hl_site *site)
{
	HL_AUTO_VEC struct hl_listed_variables variables = { 0 };
	HL_TRY(hl_probe_list_variables(target, site, settings->externs, &variables));
	if (settings->filter)
		hl_vec_keep_if(variable, &variables.all, hl_name_passes(settings->filter, variable->name));
	const char *label = hl_site_label(target, site);
	HL_TRY_ALLOC(label);
	hl_probe_write_variables(out, label, &variables);
	return NULL;
}

struct hl_error *hl_probe_show_variables(struct hl_cli *cli, const struct hl_probe_settings *settings,
					 struct hl_probe_target *target)
{
	struct hl_out *out = &cli->console.out;
	hl_vec_foreach (text, &settings->variable_places.strings) {
		struct hl_probe_spec spec;
		HL_AUTO_VEC struct hl_sites sites = { 0 };
		HL_TRY(hl_probe_spec_parse(&target->arena, *text, &spec));
		if (spec.argument_count)
			return hl_error_new(HL_USAGE, "-V takes a place with no arguments");
		if (!target->dwarf)
			return hl_probe_target_lacks_dwarf(target, "a list of variables");
		HL_TRY(hl_place_resolve(target, &spec.place,
					(struct hl_place_options){ settings->no_inlines, true }, &sites));
		hl_out_str(out, "Available variables at ");
		hl_out_text(out, spec.place.text);
		hl_out_char(out, '\n');
		hl_vec_foreach (site, &sites.all)
			HL_TRY(show_variables_at(out, settings, target, site));
	}
	return NULL;
}
