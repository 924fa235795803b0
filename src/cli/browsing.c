#include "cli/browsing.h"

static struct hl_table_options table_options(const void *settings, const struct hl_section *section)
{
	return hl_table_settings_apply(settings, true);
}

static const char *title_of(const struct hl_string_list *inputs)
{
	if (inputs->strings.count > 1)
		return "several recordings";
	return inputs->strings.count ? inputs->strings.items[0] : "";
}

struct hl_browser_options hl_browsing_options(struct hl_analysis *analysis,
					      const struct hl_table_settings *settings)
{
	struct hl_notifier *notifier = &analysis->cli->console.notifier;
	return (struct hl_browser_options){
		.title = title_of(&analysis->settings->inputs),
		.source = {
			.names = analysis->names,
			.table_options = table_options,
			.context = settings,
			.annotate = {
				.arch = analysis->arch,
				.mangled = analysis->settings->mangled,
				.symfs = analysis->settings->symfs,
				.notifier = notifier,
			},
		},
		.opens_top_down = hl_chosen(settings->callers_first, settings->children == HL_CHOICE_YES),
		.shows_samples = settings->style.show_samples,
		.min_percent = settings->style.min_percent,
		.min_call_percent = settings->style.graph.min_percent,
		.notifier = notifier,
	};
}
