#include "view/tui/model/scroll.h"

#include "base/compiler.h"
#include "view/tui/keys.h"

/* How many items stay in view beyond the selection. */
enum { LOOKAHEAD = 2 };

static size_t less(size_t value, size_t amount)
{
	return value > amount ? value - amount : 0;
}

static void settle(struct hl_scroll *scroll)
{
	size_t margin = HL_MIN((size_t)LOOKAHEAD, less(scroll->height, 1) / 2);
	scroll->selected = HL_MIN(scroll->selected, less(scroll->count, 1));
	scroll->top = HL_MAX(scroll->top, less(scroll->selected + margin + 1, scroll->height));
	scroll->top = HL_MIN(scroll->top, less(scroll->selected, margin));
	scroll->top = HL_MIN(scroll->top, less(scroll->count, scroll->height));
}

void hl_scroll_fit(struct hl_scroll *scroll, size_t count, int height)
{
	bool was_measured = scroll->height;
	scroll->count = count;
	scroll->height = (size_t)HL_MAX(height, 1);
	if (!was_measured)
		scroll->top = less(scroll->selected, scroll->height / 2);
	settle(scroll);
}

void hl_scroll_recount(struct hl_scroll *scroll, size_t count)
{
	scroll->count = count;
	settle(scroll);
}

void hl_scroll_jump(struct hl_scroll *scroll, size_t item)
{
	if (item < scroll->top || item >= scroll->top + scroll->height)
		scroll->top = less(item, scroll->height / 2);
	scroll->selected = item;
	settle(scroll);
}

static void turn(struct hl_scroll *scroll, size_t amount, bool is_down)
{
	scroll->selected = is_down ? scroll->selected + amount : less(scroll->selected, amount);
	scroll->top = is_down ? scroll->top + amount : less(scroll->top, amount);
}

bool hl_scroll_key(struct hl_scroll *scroll, int key)
{
	switch (key) {
	case HL_KEY_UP:
	case 'k':
		scroll->selected = less(scroll->selected, 1);
		break;
	case HL_KEY_DOWN:
	case 'j':
		scroll->selected++;
		break;
	case HL_KEY_PAGE_UP:
	case HL_CONTROL('b'):
		turn(scroll, scroll->height, false);
		break;
	case HL_KEY_PAGE_DOWN:
	case HL_CONTROL('f'):
	case ' ':
		turn(scroll, scroll->height, true);
		break;
	case HL_CONTROL('u'):
	case HL_CONTROL('d'):
		turn(scroll, (scroll->height + 1) / 2, key == HL_CONTROL('d'));
		break;
	case HL_KEY_HOME:
	case 'g':
		scroll->selected = 0;
		break;
	case HL_KEY_END:
	case 'G':
		scroll->selected = scroll->count;
		break;
	default:
		return false;
	}
	settle(scroll);
	return true;
}
