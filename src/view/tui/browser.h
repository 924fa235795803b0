/* The terminal browser: a stack of screens over one profile. It takes keys and draws on a canvas; only
 * hl_browser_run() and hl_browser_attend() touch a terminal. */
#pragma once

#include "view/tui/model/focus.h"
#include "view/tui/terminal.h"

struct hl_browser;

/* What is pointed to must outlive the browser. */
struct hl_browser_options {
	const char *title; /* what is being looked at */
	struct hl_focus_source source;
	bool opens_top_down; /* by total, with callees; otherwise by own cost, with callers */
	bool shows_samples, hides_source;
	double min_percent;	 /* of rows */
	double min_call_percent; /* of its row */
	bool is_live;
	/* If set, its warnings are shown in the browser for as long as the browser lives. */
	struct hl_notifier *notifier;
};

struct hl_error *hl_browser_create(const struct hl_browser_options *options, struct hl_browser **out)
	HL_MUST_USE;
void hl_browser_destroy(struct hl_browser *browser);
HL_DEFINE_OWNED(hl_browser)

/* Call this first, and again whenever there is a newer profile. Each section must have one column. Both
 * must last, unchanged, until the next call. */
struct hl_error *hl_browser_show(struct hl_browser *browser, const struct hl_profile *profile,
				 const struct hl_sections *sections) HL_MUST_USE;
/* Opens on a function's code, with the table one step back. `name` is as for hl_find_named(), or NULL for
 * the hottest function whose code can be had. */
struct hl_error *hl_browser_start_in(struct hl_browser *browser, const char *name) HL_MUST_USE;
/* No newer profile will come. */
void hl_browser_stop_live(struct hl_browser *browser);
/* Shows a message until the next key. Safe from any thread. */
void hl_browser_say(struct hl_browser *browser, const char *format, ...) HL_PRINTF(2, 3);

struct hl_error *hl_browser_draw(struct hl_browser *browser, struct hl_canvas *canvas) HL_MUST_USE;
struct hl_error *hl_browser_press(struct hl_browser *browser, int key) HL_MUST_USE;

/* Takes the keys that have arrived, and redraws. With `waits`, it waits for the first. */
struct hl_error *hl_browser_attend(struct hl_browser *browser, struct hl_terminal *terminal, bool waits)
	HL_MUST_USE;
/* Takes over the terminal until the user leaves. */
struct hl_error *hl_browser_run(struct hl_browser *browser) HL_MUST_USE;

/* What the user has asked of whoever runs the browser. */
struct hl_browser_wishes {
	bool quit;
	bool pause;   /* live: keep the profile as it is */
	bool restart; /* live: forget the samples so far; the runner clears this */
};

struct hl_browser_wishes *hl_browser_wishes(struct hl_browser *browser);
