/* The terminal itself: the only file that uses curses. There can be one at a time. */
#pragma once

#include "view/tui/canvas.h"
#include "view/tui/keys.h"

struct hl_terminal;

/* Whether standard output is a terminal that can hold a full screen. */
bool hl_terminal_is_usable(void);

/* Takes over the screen. It is given back when the terminal is destroyed, and also if a signal ends the
 * program. */
struct hl_error *hl_terminal_create(struct hl_terminal **out) HL_MUST_USE;
void hl_terminal_destroy(struct hl_terminal *terminal);
HL_DEFINE_OWNED(hl_terminal)

/* A blank canvas of the screen's size, which hl_terminal_show() puts on it. NULL if memory runs out. */
struct hl_canvas *hl_terminal_canvas(struct hl_terminal *terminal);
void hl_terminal_show(struct hl_terminal *terminal);

/* Readable when a key may have arrived. */
int hl_terminal_fd(const struct hl_terminal *terminal);
/* Unless `waits`, HL_KEY_NONE if no key has arrived. */
int hl_terminal_read_key(struct hl_terminal *terminal, bool waits);
