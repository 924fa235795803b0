/* A key is a character, or one of these. */
#pragma once

#define HL_CONTROL(letter) ((letter)&0x1f)

enum hl_key {
	HL_KEY_NONE = 0,
	HL_KEY_TAB = '\t',
	HL_KEY_ENTER = '\n',
	HL_KEY_ESCAPE = 0x1b,
	HL_KEY_UP = 0x110000, /* past the last character */
	HL_KEY_DOWN,
	HL_KEY_LEFT,
	HL_KEY_RIGHT,
	HL_KEY_PAGE_UP,
	HL_KEY_PAGE_DOWN,
	HL_KEY_HOME,
	HL_KEY_END,
	HL_KEY_BACK_TAB,
	HL_KEY_BACKSPACE,
	HL_KEY_HELP,
	HL_KEY_REDRAW,
	HL_KEY_HANGUP, /* the terminal has gone */
};
