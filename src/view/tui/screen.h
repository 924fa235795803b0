/* What the browser and its screens know of each other. */
#pragma once

#include <pthread.h>

#include "profile/trust.h"
#include "view/tui/browser.h"

/* A screen has the rows between the browser's two at the top and its one at the bottom. */
enum { HL_SCREEN_TOP = 2, HL_SCREEN_FOOT = 1 };

struct hl_screen;

struct hl_screen_kind {
	/* Lines of "KEY\tWHAT IT DOES": a few for the last row, and all for the help. */
	const char *hints, *help;
	/* The focus has a new table or annotator. Also called before the screen's first use. May be NULL. */
	struct hl_error *(*reload)(struct hl_screen *screen);
	struct hl_error *(*draw)(struct hl_screen *screen, struct hl_canvas *canvas);
	struct hl_error *(*press)(struct hl_screen *screen, int key);
	/* `search` has changed. NULL if the screen has no search. */
	struct hl_error *(*searched)(struct hl_screen *screen);
	void (*deinit)(struct hl_screen *screen);
	size_t size; /* of the struct that begins with a struct hl_screen */
};

struct hl_screen {
	const struct hl_screen_kind *kind;
	struct hl_browser *browser;
	struct hl_focus *focus;
	uint64_t generation; /* of the focus, when it was last loaded */
	char search[256];
	bool is_closed; /* set by the screen itself, to be taken off the stack */
};

struct hl_browser {
	struct hl_browser_options options;
	struct hl_focus focus;
	struct hl_trust trust;
	struct hl_browser_wishes wishes;
	HL_VEC(struct hl_screen *) screens; /* the last is in front */
	size_t base_count;		    /* with no more screens than this, q leaves the browser */
	bool is_prompting;

	pthread_mutex_t message_lock;
	char *message;
	struct hl_notifier usual_notifier;
};

/* Puts a new screen in front, zeroed but for its struct hl_screen. */
struct hl_error *hl_screen_open(struct hl_browser *browser, const struct hl_screen_kind *kind,
				struct hl_screen **out) HL_MUST_USE;
/* Drops the search. */
struct hl_error *hl_screen_end_search(struct hl_screen *screen) HL_MUST_USE;

/* How many rows a screen has, less those that it wants for itself. */
static inline int hl_screen_height(const struct hl_canvas *canvas, int reserved)
{
	return canvas->height - HL_SCREEN_TOP - HL_SCREEN_FOOT - reserved;
}

/* The screen's last row, which describes what is selected. */
static inline struct hl_pen hl_screen_detail_pen(struct hl_canvas *canvas)
{
	return (struct hl_pen){ canvas, 1, canvas->height - HL_SCREEN_FOOT - 1, canvas->width,
				HL_STYLE_PLAIN };
}

/* frame.c: the rows around a screen. */
void hl_frame_draw(struct hl_browser *browser, const struct hl_screen *screen, struct hl_canvas *canvas);

/* screens/: each of these puts one in front. */
struct hl_error *hl_open_table(struct hl_browser *browser) HL_MUST_USE;
struct hl_error *hl_open_flame(struct hl_browser *browser) HL_MUST_USE;
struct hl_error *hl_open_threads(struct hl_browser *browser) HL_MUST_USE;
/* At the instruction that holds `address`, or at the hottest if that is NULL. */
struct hl_error *hl_open_code(struct hl_browser *browser, const struct hl_subject *subject,
			      const struct hl_elf_vaddr *address) HL_MUST_USE;
/* `text` is copied. A line that has a tab is a key and what it does. */
struct hl_error *hl_open_text(struct hl_browser *browser, const char *heading, struct hl_out *text)
	HL_MUST_USE;

/* screens/common.c: the keys that the table and the flame graph share. Either of the last two, which say
 * what is selected, may be NULL. */
struct hl_error *hl_press_common_key(struct hl_browser *browser, int key, const struct hl_function *function,
				     const char *dso) HL_MUST_USE;

#define HL_COMMON_KEYS_HELP                            \
	"a\tannotate the function\n"                   \
	"V\tshow its whole name and its binary\n"      \
	"d K\tzoom to its library, or to the kernel\n" \
	"T\tchoose a thread to zoom to\n"              \
	"Tab Shift-Tab\tgo to the next or the previous event\n"
