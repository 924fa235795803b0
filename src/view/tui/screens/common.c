#include "base/text.h"
#include "view/tui/screen.h"

static struct hl_error *annotate(struct hl_browser *browser, const struct hl_function *function)
{
	struct hl_annotator *annotator;
	struct hl_subject subject;
	HL_TRY(hl_focus_annotator(&browser->focus, &annotator));
	HL_TRY(hl_subject_of(annotator, function, &subject));
	return hl_open_code(browser, &subject, NULL);
}

static void add_fact(struct hl_out *text, const char *what, const char *value)
{
	hl_out_printf(text, "%s\t", what);
	hl_out_text(text, value);
	hl_out_char(text, '\n');
}

static struct hl_error *describe(struct hl_browser *browser, const struct hl_function *function)
{
	HL_AUTO_OUT struct hl_out text = { 0 };
	add_fact(&text, "Name", function->name);
	if (function->symbol.name)
		add_fact(&text, function->is_inlined ? "Inlined in" : "Linked as", function->symbol.name);
	const struct hl_image_info *image = function->image ? hl_image_info(function->image) : NULL;
	add_fact(&text, "Binary", image && image->path ? image->path : function->dso);
	if (image && image->build_id.size)
		add_fact(&text, "Build ID", hl_build_id_format(&image->build_id).text);
	return hl_open_text(browser, "Function", &text);
}

struct hl_error *hl_press_common_key(struct hl_browser *browser, int key, const struct hl_function *function,
				     const char *dso)
{
	struct hl_focus *focus = &browser->focus;
	switch (key) {
	case 'a':
	case 'V':
		if (!function)
			return hl_error_new(HL_USAGE, "this line is not a function");
		return key == 'a' ? annotate(browser, function) : describe(browser, function);
	case 'd':
		if (!dso && !focus->dso)
			return hl_error_new(HL_USAGE, "this line is not in a library");
		hl_focus_zoom_library(focus, focus->dso ? NULL : dso, false);
		break;
	case 'K':
		hl_focus_zoom_library(focus, NULL, !focus->only_kernel);
		break;
	case 'T':
		return hl_focus_section(focus) ? hl_open_threads(browser) : NULL;
	case HL_KEY_TAB:
	case HL_KEY_BACK_TAB:
		if (focus->sections->list.count < 2)
			return hl_error_new(HL_USAGE, "no other event has samples");
		hl_focus_next_section(focus, key == HL_KEY_BACK_TAB);
		break;
	default:
		break;
	}
	return NULL;
}
