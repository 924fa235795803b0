#include <limits.h>
#include <stdio.h>

#include "annotate/find.h"
#include "view/explain/explain.h"
#include "view/tui/screen.h"

#define MOVING_HELP                                                                           \
	"Up Down k j\tmove\n"                                                                 \
	"PgUp PgDn Space\tmove by a page; also Ctrl-B, Ctrl-F, and by half, Ctrl-U, Ctrl-D\n" \
	"Home End g G\tgo to the top or the bottom\n"
#define LIVE_HELP                \
	"f p\tpause, or go on\n" \
	"z\tforget the samples taken so far\n"
#define GENERAL_HELP                                                \
	"x\texplain what limits this profile, and how to cure it\n" \
	"? F1\tshow this help\n"                                    \
	"q\tleave this screen\n"                                    \
	"Q Ctrl-C\tquit\n"

void hl_browser_say(struct hl_browser *browser, const char *format, ...)
{
	char *message;
	va_list arguments;
	va_start(arguments, format);
	if (vasprintf(&message, format, arguments) < 0)
		message = NULL;
	va_end(arguments);
	pthread_mutex_lock(&browser->message_lock);
	free(browser->message);
	browser->message = message;
	pthread_mutex_unlock(&browser->message_lock);
}

static void show_warning(void *browser, const char *message)
{
	hl_browser_say(browser, "%s", message);
}

struct hl_error *hl_browser_create(const struct hl_browser_options *options, struct hl_browser **out)
{
	HL_OWNED(hl_browser) *browser = calloc(1, sizeof *browser);
	HL_TRY_ALLOC(browser);
	*browser = (struct hl_browser){
		.options = *options,
		.focus.source = options->source,
		.base_count = 1,
		.message_lock = PTHREAD_MUTEX_INITIALIZER,
	};
	if (options->notifier) {
		browser->usual_notifier = *options->notifier;
		hl_progress(options->notifier, NULL, 0, 0);
		*options->notifier = (struct hl_notifier){ .warn = show_warning, .context = browser };
	}
	HL_TRY(hl_open_table(browser));
	*out = HL_TAKE(browser);
	return NULL;
}

static void close_front_screen(struct hl_browser *browser)
{
	struct hl_screen *screen = browser->screens.items[--browser->screens.count];
	screen->kind->deinit(screen);
	free(screen);
	browser->base_count = HL_MIN(browser->base_count, browser->screens.count);
}

void hl_browser_destroy(struct hl_browser *browser)
{
	if (!browser)
		return;
	while (browser->screens.count)
		close_front_screen(browser);
	hl_vec_deinit(&browser->screens);
	hl_focus_deinit(&browser->focus);
	if (browser->options.notifier)
		*browser->options.notifier = browser->usual_notifier;
	free(browser->message);
	free(browser);
}

struct hl_browser_wishes *hl_browser_wishes(struct hl_browser *browser)
{
	return &browser->wishes;
}

struct hl_error *hl_browser_show(struct hl_browser *browser, const struct hl_profile *profile,
				 const struct hl_sections *sections)
{
	hl_focus_show(&browser->focus, profile, sections);
	return hl_trust_measure(profile, browser->focus.source.names, &browser->trust);
}

void hl_browser_stop_live(struct hl_browser *browser)
{
	browser->options.is_live = false;
	hl_browser_say(browser, "The run has ended. This is its last profile; q quits.");
}

struct hl_error *hl_screen_open(struct hl_browser *browser, const struct hl_screen_kind *kind,
				struct hl_screen **out)
{
	HL_AUTO_FREE struct hl_screen *screen = calloc(1, kind->size);
	HL_TRY_ALLOC(screen && hl_vec_push(&browser->screens, screen));
	*screen = (struct hl_screen){ kind, browser, &browser->focus };
	*out = HL_TAKE(screen);
	return NULL;
}

static struct hl_error *reload(struct hl_screen *screen)
{
	if (screen->generation == screen->focus->generation || !screen->kind->reload)
		return NULL;
	screen->generation = screen->focus->generation;
	return screen->kind->reload(screen);
}

/* The first of the subjects that can be listed; the error is the first one's. */
static struct hl_error *open_first(struct hl_browser *browser, const struct hl_subjects *subjects)
{
	HL_OWNED(hl_error) *first_failure = NULL;
	hl_vec_foreach (found, &subjects->list) {
		HL_TRY(hl_open_code(browser, &found->subject, NULL));
		HL_OWNED(hl_error) *failure = reload(hl_vec_last(&browser->screens));
		if (!failure) {
			browser->base_count = browser->screens.count;
			return NULL;
		}
		close_front_screen(browser);
		first_failure = first_failure ?: HL_TAKE(failure);
	}
	return HL_TAKE(first_failure)
		       ?: hl_error_new(HL_NOT_FOUND, "no known function has samples to annotate");
}

struct hl_error *hl_browser_start_in(struct hl_browser *browser, const char *name)
{
	struct hl_annotator *annotator;
	HL_AUTO_VEC struct hl_subjects subjects = { 0 };
	HL_TRY(hl_focus_annotator(&browser->focus, &annotator));
	if (annotator)
		HL_TRY(name ? hl_find_named(annotator, name, &subjects)
			    : hl_find_sampled(annotator, &subjects));
	return open_first(browser, &subjects);
}

/* What went wrong with one request is a message, not the end of the browser. */
static struct hl_error *survive(struct hl_browser *browser, struct hl_error *error)
{
	if (!error || error->code == HL_NOMEM)
		return error;
	hl_browser_say(browser, "%s", error->message);
	hl_error_destroy(error);
	return NULL;
}

/* The screen in front, brought up to date. One that cannot be loaded gives way to the one behind it. */
static struct hl_error *front_screen(struct hl_browser *browser, struct hl_screen **out)
{
	for (;; close_front_screen(browser)) {
		*out = hl_vec_last(&browser->screens);
		if ((*out)->is_closed)
			continue;
		struct hl_error *error = reload(*out);
		if (!error || browser->screens.count == 1)
			return error;
		HL_TRY(survive(browser, error));
	}
}

struct hl_error *hl_browser_draw(struct hl_browser *browser, struct hl_canvas *canvas)
{
	struct hl_screen *screen;
	HL_TRY(front_screen(browser, &screen));
	HL_TRY(screen->kind->draw(screen, canvas));
	hl_frame_draw(browser, screen, canvas);
	return NULL;
}

struct hl_error *hl_screen_end_search(struct hl_screen *screen)
{
	screen->search[0] = '\0';
	return screen->kind->searched(screen);
}

static struct hl_error *edit_search(struct hl_browser *browser, struct hl_screen *screen, int key)
{
	size_t size = strlen(screen->search);
	if (key == HL_KEY_ESCAPE || (key == HL_KEY_BACKSPACE && !size) || key == HL_CONTROL('u')) {
		browser->is_prompting = key == HL_CONTROL('u');
		return hl_screen_end_search(screen);
	}
	if (key == HL_KEY_ENTER || key >= HL_KEY_UP) {
		if (key != HL_KEY_BACKSPACE) {
			browser->is_prompting = false;
			return NULL;
		}
		while (size > 1 && (screen->search[size - 1] & 0xc0) == 0x80)
			size--;
		size--;
	} else if (key >= ' ' && size + MB_LEN_MAX < sizeof screen->search) {
		size_t added = wcrtomb(screen->search + size, (wchar_t)key, &(mbstate_t){ 0 });
		size += added == (size_t)-1 ? 0 : added;
	}
	screen->search[size] = '\0';
	return screen->kind->searched(screen);
}

static struct hl_error *open_help(struct hl_browser *browser, const struct hl_screen *screen)
{
	HL_AUTO_OUT struct hl_out text = { 0 };
	hl_out_printf(&text, "%s\n%s" MOVING_HELP GENERAL_HELP, screen->kind->help,
		      browser->options.is_live ? LIVE_HELP : "");
	return hl_open_text(browser, "Keys", &text);
}

static struct hl_error *open_explanation(struct hl_browser *browser)
{
	HL_AUTO_OUT struct hl_out text = { 0 };
	HL_AUTO_VEC struct hl_findings findings = { 0 };
	const struct hl_focus *focus = &browser->focus;
	HL_TRY(hl_findings_collect(focus->profile, focus->source.names, &findings));
	hl_explanation_print(&(struct hl_explanation){ focus->profile, hl_names_frames(focus->source.names),
						       &browser->trust, &findings },
			     &text);
	return hl_open_text(browser, "What limits this profile", &text);
}

static struct hl_error *dispatch(struct hl_browser *browser, struct hl_screen *screen, int key)
{
	bool is_live = browser->options.is_live;
	if (key == 'Q' || (key == 'q' && browser->screens.count <= browser->base_count)) {
		browser->wishes.quit = true;
	} else if (key == 'q') {
		screen->is_closed = true;
	} else if ((key == '?' || key == HL_KEY_HELP) && screen->kind->help) {
		return open_help(browser, screen);
	} else if (key == 'x' && screen->kind->help) {
		return open_explanation(browser);
	} else if (key == '/' && screen->kind->searched) {
		browser->is_prompting = true;
		return hl_screen_end_search(screen);
	} else if ((key == 'f' || key == 'p') && is_live) {
		browser->wishes.pause = !browser->wishes.pause;
	} else if (key == 'z' && is_live) {
		browser->wishes.restart = true;
	} else {
		return screen->kind->press(screen, key);
	}
	return NULL;
}

struct hl_error *hl_browser_press(struct hl_browser *browser, int key)
{
	browser->wishes.quit |= key == HL_CONTROL('c') || key == HL_KEY_HANGUP;
	if (browser->wishes.quit || key == HL_KEY_NONE || key == HL_KEY_REDRAW)
		return NULL;
	struct hl_screen *screen;
	HL_TRY(front_screen(browser, &screen));
	hl_browser_say(browser, "%s", "");
	return survive(browser, browser->is_prompting ? edit_search(browser, screen, key)
						      : dispatch(browser, screen, key));
}

static struct hl_error *redraw(struct hl_browser *browser, struct hl_terminal *terminal)
{
	struct hl_canvas *canvas = hl_terminal_canvas(terminal);
	HL_TRY_ALLOC(canvas);
	return hl_browser_draw(browser, canvas);
}

struct hl_error *hl_browser_attend(struct hl_browser *browser, struct hl_terminal *terminal, bool waits)
{
	/* What a key does can depend on the layout, so the canvas is drawn after each; but keys that have
	 * queued up, as over a slow link, are sent to the terminal as one change. */
	int key = hl_terminal_read_key(terminal, waits);
	do {
		HL_TRY(hl_browser_press(browser, key));
		if (browser->wishes.quit)
			return NULL;
		HL_TRY(redraw(browser, terminal));
	} while ((key = hl_terminal_read_key(terminal, false)) != HL_KEY_NONE);
	hl_terminal_show(terminal);
	return NULL;
}

struct hl_error *hl_browser_run(struct hl_browser *browser)
{
	/* The slow part comes first, while Ctrl-C still interrupts. */
	struct hl_screen *screen;
	HL_TRY(front_screen(browser, &screen));
	HL_OWNED(hl_terminal) *terminal = NULL;
	HL_TRY(hl_terminal_create(&terminal));
	for (bool waits = false; !browser->wishes.quit; waits = true)
		HL_TRY(hl_browser_attend(browser, terminal, waits));
	return NULL;
}
