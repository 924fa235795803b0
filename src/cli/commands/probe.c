#include "view/text/probe.h"
#include "base/text.h"
#include "cli/probe/settings.h"
#include "cli/quantity.h"
#include "probe/describe.h"

#define FIELD(name) offsetof(struct hl_probe_settings, name)

static const struct hl_option target_options[] = {
	{ 'x', "exec", HL_OPTION_STRING, FIELD(target.binary), "FILE", "a program or a shared library" },
	{ 'm', "module", HL_OPTION_STRING, FIELD(target.module), "MODULE",
	  "a kernel module, by name or by path" },
	{ 'k', "vmlinux", HL_OPTION_STRING, FIELD(target.images.vmlinux), "FILE",
	  "the kernel's debug information" },
	{ 0, "symfs", HL_OPTION_STRING, FIELD(target.images.symfs), "FOLDER",
	  "look for debug files under this folder" },
	HL_END_OF_LIST,
};

static const struct hl_option change_options[] = {
	{ 'a', "add", HL_OPTION_LIST, FIELD(additions), "PROBE", "add a probe, as an operand does" },
	{ 'd', "del", HL_OPTION_LIST, FIELD(deletions), "PATTERN", "delete the probes named [GROUP:]EVENT" },
	{ 'f', "force", HL_OPTION_FLAG, FIELD(force), NULL, "number a new probe if its name is taken" },
	{ 'n', "dry-run", HL_OPTION_FLAG, FIELD(dry_run), NULL, "say what would change, and change nothing" },
	{ 0, "no-inlines", HL_OPTION_FLAG, FIELD(no_inlines), NULL, "leave out a function's inlined copies" },
	{ 0, "max-probes", HL_OPTION_UNSIGNED, FIELD(max_points), "N",
	  "the most places for one probe (128)" },
	{ 'v', "verbose", HL_OPTION_FLAG, FIELD(verbose), NULL, "show each place and its definition" },
	{ 'q', "quiet", HL_OPTION_FLAG, FIELD(quiet), NULL, "print no notices or warnings" },
	HL_END_OF_LIST,
};

static const struct hl_option show_options[] = {
	{ 'l', "list", HL_OPTION_STRING, FIELD(listed), "[PATTERN]",
	  "the probes that exist, with their source places" },
	{ 'D', "definition", HL_OPTION_LIST, FIELD(definitions), "PROBE", "what the kernel would be told" },
	{ 'F', "funcs", HL_OPTION_STRING, FIELD(functions), "[PATTERN]", "the functions and markers" },
	{ 'L', "line", HL_OPTION_STRING, FIELD(lines), "RANGE",
	  "the source of FUNCTION[:FROM[-TO|+COUNT]] or FILE:FROM-TO" },
	{ 'V', "vars", HL_OPTION_LIST, FIELD(variable_places), "PLACE", "the variables at a place" },
	{ 0, "externs", HL_OPTION_FLAG, FIELD(externs), NULL, "with -V, global variables too" },
	{ 0, "filter", HL_OPTION_STRING, FIELD(filter), "PATTERN",
	  "with -F or -V, only these names; !PATTERN for the others" },
	{ 0, "no-demangle", HL_OPTION_FLAG, FIELD(mangled), NULL, "with -F, names as they are linked" },
	{ 's', "source", HL_OPTION_STRING, FIELD(source_prefix), "FOLDER",
	  "with -L, look for source under this folder" },
	{ 0, "demangle-kernel", HL_OPTION_IGNORED },
	HL_END_OF_LIST,
};

static const struct hl_option watch_options[] = {
	{ 'p', "pid", HL_OPTION_STRING, FIELD(watched.pids), "PID,...",
	  "watch running processes, until Ctrl-C" },
	{ 0, "duration", HL_OPTION_CUSTOM, FIELD(duration_ns), "TIME",
	  "stop after this long, such as 10 or 500ms", hl_parse_duration },
	{ 'g', NULL, HL_OPTION_FLAG, FIELD(stacks), NULL, "print each hit's stack" },
	{ 0, "latency", HL_OPTION_FLAG, FIELD(latency), NULL,
	  "count a function's calls and their durations" },
	HL_END_OF_LIST,
};

static bool repeats_event(const struct hl_probe_registry *registry, const struct hl_defined_probe *probe)
{
	for (const struct hl_defined_probe *other = registry->probes.items; other < probe; other++)
		if (hl_equal(other->name, probe->name) && hl_equal(other->group, probe->group))
			return true;
	return false;
}

static struct hl_error *delete_probes(struct hl_cli *cli, const struct hl_probe_settings *settings,
				      const char *pattern)
{
	HL_OWNED(hl_probe_registry) *registry = NULL;
	HL_TRY(hl_probe_registry_open(&registry));
	HL_OWNED(hl_error) *failure = NULL;
	bool found = false;
	hl_vec_foreach (probe, &registry->probes) {
		if (!hl_probe_is_named(probe, pattern) || repeats_event(registry, probe))
			continue;
		found = true;
		if (!hl_probe_is_spelt_out(probe, pattern) && !hl_probe_is_ours(registry, probe)) {
			hl_warn(&cli->console.notifier,
				"%s:%s is left alone, as something else defined it; only its full name "
				"deletes it",
				probe->group, probe->name);
			continue;
		}
		struct hl_error *error = settings->dry_run
						 ? NULL
						 : hl_probe_registry_remove(registry, probe->is_kernel,
									    probe->group, probe->name);
		if (error) {
			hl_warn_error(&cli->console.notifier, failure);
			failure = error;
		} else if (!settings->quiet) {
			hl_out_printf(&cli->console.out, "%s event: %s:%s\n",
				      settings->dry_run ? "Would remove" : "Removed", probe->group,
				      probe->name);
		}
	}
	if (!found && !strpbrk(pattern, "*?["))
		return hl_error_new(HL_NOT_FOUND, "there is no probe '%s'; -l lists those that there are",
				    pattern);
	return HL_TAKE(failure);
}

static struct hl_error *list_probes(struct hl_cli *cli, const struct hl_probe_settings *settings)
{
	HL_OWNED(hl_probe_registry) *registry = NULL;
	HL_TRY(hl_probe_registry_open(&registry));
	HL_CLEANUP(hl_probe_describer_deinit)
	struct hl_probe_describer describer = { settings->target.images };
	hl_vec_foreach (probe, &registry->probes) {
		if (*settings->listed && !hl_probe_is_named(probe, settings->listed))
			continue;
		HL_AUTO_OUT struct hl_out description = { 0 };
		HL_TRY(hl_probe_describe(&describer, probe, &description));
		HL_TRY_ALLOC(hl_out_string(&description));
		HL_TRY(hl_probe_write_event(&cli->console.out, probe->group, probe->name, description.data));
	}
	return NULL;
}

static struct hl_error *make_plan(struct hl_cli *cli, const struct hl_probe_settings *settings,
				  const struct hl_string_list *texts, struct hl_probe_plan *plan)
{
	hl_vec_foreach (text, &texts->strings) {
		struct hl_probe_spec spec;
		HL_TRY(hl_probe_spec_parse(&plan->target->arena, *text, &spec));
		HL_TRY(settings->latency ? hl_latency_plan(plan, &spec) : hl_probe_plan_add(plan, &spec));
	}
	for (size_t i = 0; settings->verbose && i < plan->points.count; i++) {
		HL_AUTO_OUT struct hl_out line = { 0 };
		hl_probe_write_definition(&line, plan, &plan->points.items[i], NULL, NULL);
		HL_TRY_ALLOC(hl_out_string(&line));
		hl_console_notice(&cli->console, "at %s: %s", plan->points.items[i].label, line.data);
	}
	return NULL;
}

static struct hl_error *add_probes(struct hl_cli *cli, const struct hl_probe_settings *settings,
				   struct hl_probe_plan *plan)
{
	HL_OWNED(hl_probe_registry) *registry = NULL;
	HL_OWNED(hl_error) *registry_error = hl_probe_registry_open(&registry);
	if (registry_error && !settings->dry_run)
		return HL_TAKE(registry_error);
	if (registry)
		HL_TRY(hl_probe_registry_reserve(registry, plan));
	HL_TRY(make_plan(cli, settings, &settings->additions, plan));
	if (!settings->dry_run)
		HL_TRY(hl_probe_registry_add(registry, plan, NULL));
	if (settings->quiet)
		return NULL;

	struct hl_out *out = &cli->console.out;
	const struct hl_probe_event *last = &hl_vec_last(&plan->events);
	hl_out_printf(out, "%s new event%s:\n", settings->dry_run ? "Would add" : "Added",
		      plan->events.count > 1 ? "s" : "");
	HL_TRY(hl_probe_write_plan(out, plan));
	if (!settings->dry_run)
		hl_out_printf(out, "\nRecord with:\n\n\thotline record -e %s:%s -- COMMAND\n", last->group,
			      last->name);
	return NULL;
}

static struct hl_error *use_target(struct hl_cli *cli, const struct hl_probe_settings *settings,
				   char **command)
{
	HL_OWNED(hl_probe_target) *target = NULL;
	HL_TRY(hl_probe_target_create(&settings->target, &target));
	if (settings->functions)
		return hl_probe_show_functions(cli, settings, target);
	if (settings->lines)
		return hl_probe_show_lines(cli, settings, target);
	if (settings->variable_places.strings.count)
		return hl_probe_show_variables(cli, settings, target);

	bool is_one_step = *command || settings->watched.pids;
	HL_AUTO_PROBE_PLAN struct hl_probe_plan plan = { target, settings->no_inlines,
							 settings->force || is_one_step,
							 settings->max_points };
	if (settings->definitions.strings.count) {
		HL_TRY(make_plan(cli, settings, &settings->definitions, &plan));
		return hl_probe_write_definitions(&cli->console.out, &plan);
	}
	if (!is_one_step || settings->dry_run)
		return add_probes(cli, settings, &plan);
	HL_TRY(make_plan(cli, settings, &settings->additions, &plan));
	return hl_probe_watch(cli, settings, &plan, command);
}

/* The operands before "--" are probes, and those after it are the command. */
static struct hl_error *split_operands(const struct hl_cli *cli, struct hl_probe_settings *settings,
				       char ***operands)
{
	char **dashes = cli->argv;
	while (*dashes && !hl_equal(*dashes, "--"))
		dashes++;
	struct hl_string_list *probes =
		settings->definitions.strings.count ? &settings->definitions : &settings->additions;
	for (; **operands && (!*dashes || **operands != dashes[1]); ++*operands)
		HL_TRY_ALLOC(hl_vec_push(&probes->strings, **operands));
	return NULL;
}

static struct hl_error *check_request(const struct hl_probe_settings *settings, char **command)
{
	bool adds = settings->additions.strings.count, is_one_step = *command || settings->watched.pids;
	int requests = (adds || settings->deletions.strings.count) + !!settings->definitions.strings.count +
		       !!settings->variable_places.strings.count + !!settings->listed +
		       !!settings->functions + !!settings->lines;
	if (requests != 1)
		return hl_error_new(HL_USAGE,
				    "give probes to add or delete, or one of -D, -F, -l, -L and -V");
	if (is_one_step && !adds)
		return hl_error_new(HL_USAGE, "a command or -p needs a probe to watch");
	if (!is_one_step && (settings->latency || settings->stacks || settings->duration_ns))
		return hl_error_new(HL_USAGE, "--latency, --duration and -g need `-- COMMAND` or -p PID");
	if (settings->latency && settings->stacks)
		return hl_error_new(HL_USAGE, "--latency prints no hits, so -g has no stacks to print");
	return NULL;
}

static struct hl_error *run(struct hl_cli *cli, void *untyped, char **operands)
{
	struct hl_probe_settings *settings = untyped;
	cli->console.quiet = settings->quiet;
	settings->target.images.store = cli->store;
	settings->target.images.notifier = &cli->console.notifier;
	HL_TRY(split_operands(cli, settings, &operands));
	HL_TRY(check_request(settings, operands));
	if (settings->listed)
		return list_probes(cli, settings);
	hl_vec_foreach (pattern, &settings->deletions.strings)
		HL_TRY(delete_probes(cli, settings, *pattern));
	bool is_done = settings->deletions.strings.count && !settings->additions.strings.count;
	return is_done ? NULL : use_target(cli, settings, operands);
}

const struct hl_command hl_command_probe = {
	.name = "probe",
	.summary = "Log a running program's variables by their source names",
	.usage = "[-x FILE | -m MODULE] PROBE... -- COMMAND [ARGUMENT...]\n"
		 "[-x FILE | -m MODULE] PROBE... -p PID\n"
		 "[-x FILE | -m MODULE] PROBE...\n"
		 "[-x FILE | -m MODULE] -F | -L RANGE | -V PLACE | -D PROBE\n"
		 "-l | -d PATTERN",
	.description =
		"Turns a place in the source and C expressions into a probe of the kernel's. With a command "
		"or -p, it prints each hit and then removes the probe. Otherwise the probe stays, for "
		"`record -e`. With neither -x nor -m, it is in the kernel itself.\n\n"
		"A PROBE is '[EVENT=]PLACE [NAME=]ARG[:TYPE]...'. A PLACE is FUNCTION, FUNCTION+OFFSET, "
		"FUNCTION:LINE, FILE:LINE, FUNCTION%return or sdt_PROVIDER:NAME. An ARG is a variable, such "
		"as p->next->name or v[2]; $params, $vars or $retval; or a register or fetch in the kernel's "
		"syntax. A TYPE is string, or s, u, x or f and a number of bits.",
	.examples =
		"hotline probe -x ./server 'handle request->path:string' -- ./server\n"
		"Print a member of a parameter at each call.\n"
		"hotline probe -x ./server -L handle\nShow the lines that can be probed.\n"
		"hotline probe -x ./server 'handle:12 $vars' -p 1234\nPrint every variable at one of them.\n"
		"hotline probe -x ./server --latency handle -p 1234\nSee how long its calls take.\n"
		"hotline probe 'vfs_read count'\nAdd the kernel probe probe:vfs_read.\n",
	.groups = (const struct hl_option_group[]){ { "What to probe", target_options },
						    { "In one step", watch_options },
						    { "Adding and deleting", change_options },
						    { "What to show", show_options },
						    HL_END_OF_LIST },
	.lacking = "bootconfig cache range target-ns",
	.takes_operands = true,
	.settings_size = sizeof(struct hl_probe_settings),
	.defaults = &(const struct hl_probe_settings){ .max_points = 128 },
	.run = run,
};
