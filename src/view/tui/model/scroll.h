/* A selection in a list that is longer than the screen. Zero-initialised is at the top. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct hl_scroll {
	size_t count, height;
	size_t selected, top;
};

/* Takes on the list's and the screen's present sizes, and brings the selection into view. */
void hl_scroll_fit(struct hl_scroll *scroll, size_t count, int height);
/* The same when only the list has changed. */
void hl_scroll_recount(struct hl_scroll *scroll, size_t count);
/* Selects an item, and puts it in the middle unless it is in view. */
void hl_scroll_jump(struct hl_scroll *scroll, size_t item);
/* False if the key is not one that moves up or down. */
bool hl_scroll_key(struct hl_scroll *scroll, int key);

/* One past the last item in view. */
static inline size_t hl_scroll_bottom(const struct hl_scroll *scroll)
{
	return scroll->count - scroll->top < scroll->height ? scroll->count : scroll->top + scroll->height;
}
