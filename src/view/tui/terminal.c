#include "view/tui/terminal.h"

#include <errno.h>
#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <termios.h>

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <termcap.h>

#include "base/file.h"
#include "base/text.h"

/* Long enough for the bytes of one key to cross a network together; short enough for Escape to feel
 * immediate. $ESCDELAY overrides it. */
enum { ESCAPE_DELAY_MS = 50 };

static const int fatal_signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGABRT,
				     SIGBUS, SIGFPE, SIGILL,  SIGSEGV };

struct hl_terminal {
	SCREEN *screen;
	FILE *input;
	struct hl_canvas canvas;
	attr_t attributes[HL_STYLE_COUNT];
	bool is_caught[HL_COUNT_OF(fatal_signals)];
};

/* What a signal handler needs to give the screen back, as it may not call curses. It has no other way to
 * reach it than through a global. */
static struct {
	struct termios modes;
	char codes[256];
} rescue;

static void rescue_and_die(int signal_number)
{
	if (!hl_write_all(STDOUT_FILENO, rescue.codes, strlen(rescue.codes)))
		tcsetattr(STDOUT_FILENO, TCSANOW, &rescue.modes);
	raise(signal_number);
}

/* Before curses starts, or it would catch some of them itself and lose the cause of death. */
static void catch_signals(struct hl_terminal *terminal)
{
	tcgetattr(STDOUT_FILENO, &rescue.modes);
	struct sigaction handler = { .sa_handler = rescue_and_die, .sa_flags = (int)SA_RESETHAND };
	for (size_t i = 0; i < HL_COUNT_OF(fatal_signals); i++) {
		struct sigaction before;
		terminal->is_caught[i] = !sigaction(fatal_signals[i], NULL, &before) &&
					 before.sa_handler == SIG_DFL &&
					 !sigaction(fatal_signals[i], &handler, NULL);
	}
}

static int add_rescue_byte(int byte)
{
	size_t size = strlen(rescue.codes);
	if (size + 1 < sizeof rescue.codes)
		rescue.codes[size] = (char)byte;
	return byte;
}

static void prepare_rescue(void)
{
	static const char *const capabilities[] = { "sgr0", "cnorm", "rmkx", "rmcup" };
	memset(rescue.codes, 0, sizeof rescue.codes);
	for (size_t i = 0; i < HL_COUNT_OF(capabilities); i++) {
		const char *code = tigetstr(capabilities[i]);
		if (code)
			tputs(code, 1, add_rescue_byte);
	}
}

enum { UNSET = -1 };

/* How a style looks with no colours, with 8, and with 256. */
struct look {
	attr_t plain, coloured;
	short text, ground, fine_text, fine_ground;
};

static struct look look_of(enum hl_style style)
{
	static const struct look looks[HL_STYLE_FLAME] = {
		[HL_STYLE_PLAIN] = { 0, 0, UNSET, UNSET, UNSET, UNSET },
		[HL_STYLE_FAINT] = { A_DIM, A_DIM, UNSET, UNSET, UNSET, UNSET },
		[HL_STYLE_STRONG] = { A_BOLD, A_BOLD, UNSET, UNSET, UNSET, UNSET },
		[HL_STYLE_TITLE] = { A_REVERSE | A_BOLD, A_BOLD, COLOR_WHITE, COLOR_BLUE, 231, 24 },
		[HL_STYLE_SELECTED] = { A_REVERSE, A_REVERSE, UNSET, UNSET, UNSET, UNSET },
		[HL_STYLE_ACCENT] = { A_BOLD, 0, COLOR_CYAN, UNSET, COLOR_CYAN, UNSET },
		[HL_STYLE_HOT] = { A_BOLD, A_BOLD, COLOR_RED, UNSET, COLOR_RED, UNSET },
		[HL_STYLE_WARM] = { 0, 0, COLOR_GREEN, UNSET, COLOR_GREEN, UNSET },
		[HL_STYLE_SOURCE] = { 0, 0, COLOR_YELLOW, UNSET, 137, UNSET },
		[HL_STYLE_MATCH] = { A_UNDERLINE | A_BOLD, 0, COLOR_WHITE, COLOR_MAGENTA, 231, 127 },
		[HL_STYLE_FLAME_CHOSEN] = { A_REVERSE | A_BOLD, A_BOLD, COLOR_WHITE, COLOR_BLUE, 231, 20 },
		[HL_STYLE_FLAME_FAINT] = { A_DIM, 0, COLOR_BLACK, COLOR_WHITE, 16, 248 },
	};
	static const short hues[HL_FLAME_COLOURS / 2] = { COLOR_RED,  COLOR_YELLOW, COLOR_GREEN,
							  COLOR_CYAN, COLOR_YELLOW, COLOR_GREEN };
	static const short shades[HL_FLAME_COLOURS] = { 210, 217, 214, 215, 150, 114,
							116, 152, 221, 228, 180, 187 };
	if (style < HL_STYLE_FLAME)
		return looks[style];
	int colour = (int)style - HL_STYLE_FLAME;
	return (struct look){ 0, 0, COLOR_BLACK, hues[colour / 2], 16, shades[colour] };
}

static void prepare_styles(struct hl_terminal *terminal)
{
	const char *no_color = getenv("NO_COLOR");
	bool has_colour = !(no_color && *no_color) && has_colors() && start_color() == OK &&
			  use_default_colors() == OK && COLOR_PAIRS > HL_STYLE_COUNT;
	for (enum hl_style style = 0; style < HL_STYLE_COUNT; style++) {
		struct look look = look_of(style);
		terminal->attributes[style] = look.plain;
		if (!has_colour || !style)
			continue;
		if (COLORS >= 256)
			init_pair((short)style, look.fine_text, look.fine_ground);
		else
			init_pair((short)style, look.text, look.ground);
		terminal->attributes[style] = look.coloured | (attr_t)COLOR_PAIR(style);
	}
}

bool hl_terminal_is_usable(void)
{
	const char *kind = getenv("TERM");
	return isatty(STDOUT_FILENO) && kind && *kind && !hl_equal(kind, "dumb");
}

struct hl_error *hl_terminal_create(struct hl_terminal **out)
{
	HL_OWNED(hl_terminal) *terminal = calloc(1, sizeof *terminal);
	HL_TRY_ALLOC(terminal);
	/* Standard input may have been the recording. */
	terminal->input = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
	if (!terminal->input)
		return hl_error_os(errno, "the browser needs a keyboard (--stdio prints text): /dev/tty");
	setlocale(LC_CTYPE, "");
	terminal->canvas.is_unicode = hl_equal(nl_langinfo(CODESET), "UTF-8");

	catch_signals(terminal);
	terminal->screen = newterm(NULL, stdout, terminal->input);
	if (!terminal->screen)
		return hl_error_new(
			HL_UNSUPPORTED,
			"this machine does not know the terminal in $TERM; try TERM=xterm, or --stdio");
	prepare_rescue();
	prepare_styles(terminal);
	raw();
	noecho();
	keypad(stdscr, true);
	curs_set(0);
	if (!getenv("ESCDELAY"))
		set_escdelay(ESCAPE_DELAY_MS);
	*out = HL_TAKE(terminal);
	return NULL;
}

void hl_terminal_destroy(struct hl_terminal *terminal)
{
	if (!terminal)
		return;
	if (terminal->screen) {
		endwin();
		delscreen(terminal->screen);
	}
	for (size_t i = 0; i < HL_COUNT_OF(fatal_signals); i++) {
		if (terminal->is_caught[i])
			signal(fatal_signals[i], SIG_DFL);
	}
	if (terminal->input && terminal->input != stdin)
		fclose(terminal->input);
	hl_canvas_deinit(&terminal->canvas);
	free(terminal);
}

struct hl_canvas *hl_terminal_canvas(struct hl_terminal *terminal)
{
	return hl_canvas_reset(&terminal->canvas, COLS, LINES) ? &terminal->canvas : NULL;
}

void hl_terminal_show(struct hl_terminal *terminal)
{
	const struct hl_cell *cell = terminal->canvas.cells.items;
	for (int y = 0; y < terminal->canvas.height; y++) {
		for (int x = 0; x < terminal->canvas.width; x++, cell++) {
			attrset(terminal->attributes[cell->style]);
			if (cell->character)
				mvaddnwstr(y, x, &cell->character, 1);
		}
	}
	refresh();
}

int hl_terminal_fd(const struct hl_terminal *terminal)
{
	return fileno(terminal->input);
}

static int translate_function_key(wint_t code)
{
	static const struct {
		wint_t code;
		enum hl_key key;
	} keys[] = {
		{ KEY_UP, HL_KEY_UP },
		{ KEY_DOWN, HL_KEY_DOWN },
		{ KEY_LEFT, HL_KEY_LEFT },
		{ KEY_RIGHT, HL_KEY_RIGHT },
		{ KEY_PPAGE, HL_KEY_PAGE_UP },
		{ KEY_NPAGE, HL_KEY_PAGE_DOWN },
		{ KEY_HOME, HL_KEY_HOME },
		{ KEY_END, HL_KEY_END },
		{ KEY_BTAB, HL_KEY_BACK_TAB },
		{ KEY_ENTER, HL_KEY_ENTER },
		{ KEY_BACKSPACE, HL_KEY_BACKSPACE },
		{ KEY_F(1), HL_KEY_HELP },
	};
	for (size_t i = 0; i < HL_COUNT_OF(keys); i++) {
		if (keys[i].code == code)
			return (int)keys[i].key;
	}
	return HL_KEY_REDRAW;
}

static bool has_hung_up(const struct hl_terminal *terminal)
{
	struct pollfd input = { .fd = hl_terminal_fd(terminal) };
	return poll(&input, 1, 0) > 0;
}

int hl_terminal_read_key(struct hl_terminal *terminal, bool waits)
{
	wint_t code;
	timeout(waits ? -1 : 0);
	int status = get_wch(&code);
	if (status == ERR)
		return has_hung_up(terminal) ? HL_KEY_HANGUP : HL_KEY_NONE;
	if (status == KEY_CODE_YES)
		return translate_function_key(code);
	switch (code) {
	case '\r':
		return HL_KEY_ENTER;
	case '\b':
	case 0x7f:
		return HL_KEY_BACKSPACE;
	case HL_CONTROL('z'):
		kill(0, SIGTSTP);
		return HL_KEY_REDRAW;
	case HL_CONTROL('l'):
		clearok(stdscr, true);
		return HL_KEY_REDRAW;
	default:
		return (int)code;
	}
}
