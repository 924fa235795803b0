/* Presses keys in the browser and reads its canvas, with no terminal. */
#include "unit.h"

#include <locale.h>

#include "base/text.h"
#include "text_profile.h"
#include "view/tui/browser.h"
#include "view/tui/model/code.h"

#define FRAME(name, file) "\t10 " name " (/" file ")\n"
#define MAIN FRAME("main", "app") "\n"

static const char script[] = "app 7 1.0: 50 cycles:\n" FRAME("hash", "app") FRAME("parse", "app") MAIN
	"app 7 1.1: 10 cycles:\n" FRAME("hash", "app") FRAME("store", "app") MAIN
	"worker 8 1.2: 40 cycles:\n" FRAME("copy", "libc.so")
		FRAME("run", "app") "\n"
				    "app 7 1.3: 1 faults:\n" FRAME("touch", "app") MAIN;

struct session {
	struct text_profile made;
	struct hl_browser *browser;
	struct hl_canvas canvas;
	struct hl_out screen;
	int width, height;
};

static struct hl_table_options by_function(const void *context, const struct hl_section *section)
{
	return (struct hl_table_options){ { { HL_SORT_DSO, HL_SORT_SYMBOL }, 2 } };
}

static void read_row(const struct hl_cell *cells, int width, struct hl_out *out)
{
	size_t start = out->size;
	bool after_gap = false;
	for (int x = 0; x < width; x++) {
		bool is_selected =
			cells[x].style == HL_STYLE_SELECTED || cells[x].style == HL_STYLE_FLAME_CHOSEN;
		const char *mark = is_selected && (!x || cells[x - 1].style != cells[x].style) ? ">" : "";
		if (*mark || (cells[x].character && cells[x].character != L' ')) {
			hl_out_printf(out, "%s%s%lc", after_gap ? " " : "", mark, (wint_t)cells[x].character);
			after_gap = false;
		} else {
			after_gap |= cells[x].character == L' ' && out->size > start &&
				     out->data[out->size - 1] != ' ';
		}
	}
	hl_out_char(out, '\n');
}

/* Rows are trimmed, and a run of spaces becomes one. The selection begins with '>'. */
static const char *look(struct session *session)
{
	assert_true(hl_canvas_reset(&session->canvas, session->width, session->height));
	assert_ok(hl_browser_draw(session->browser, &session->canvas));
	session->screen.size = 0;
	for (int y = 0; y < session->height; y++)
		read_row(session->canvas.cells.items + (ptrdiff_t)y * session->width, session->width,
			 &session->screen);
	return hl_out_string(&session->screen);
}

static void start(struct session *session, const char *text)
{
	*session = (struct session){ .width = 80, .height = 24 };
	text_profile_init(&session->made, text);
	struct hl_browser_options options = { "test", { session->made.names, by_function } };
	assert_ok(hl_browser_create(&options, &session->browser));
	assert_ok(hl_browser_show(session->browser, session->made.profile, &session->made.sections));
	look(session);
}

static void finish(struct session *session)
{
	hl_browser_destroy(session->browser);
	hl_canvas_deinit(&session->canvas);
	hl_out_deinit(&session->screen);
	text_profile_deinit(&session->made);
}

#define SESSION(text)                              \
	HL_CLEANUP(finish) struct session session; \
	start(&session, text)

static const char *press(struct session *session, const char *keys)
{
	for (; *keys; keys++) {
		assert_ok(hl_browser_press(session->browser, *keys));
		look(session);
	}
	return look(session);
}

static void check_screen(const char *screen, const char *text, bool is_wanted, int line)
{
	if ((strstr(screen, text) != NULL) != is_wanted)
		fail_msg("line %d: '%s' is %s:\n%s", line, text, is_wanted ? "missing from" : "in", screen);
}

#define shows(keys, text) check_screen(press(&session, keys), text, true, __LINE__)
#define lacks(keys, text) check_screen(press(&session, keys), text, false, __LINE__)

static void rows_sort_by_self_total_and_name(void **state)
{
	SESSION(script);
	shows("", "60.00% 60.00% ###### >+ hash app\n40.00% 40.00% #### + copy libc.so");
	shows("s", "*Total");
	shows("j", ">+ main");
	shows("s", ">+ copy");
	shows("G", ">+ store");
}

static void trees_fold_and_turn(void **state)
{
	SESSION(script);
	shows("\n", ">- hash app\n50.00% ##### + parse app\n10.00% # + store");
	shows("jl", "> - parse app\n50.00% ##### main");
	shows("jh", "> - parse");
	shows("hh", ">- hash");
	lacks("h", "50.00% ##### + parse");
	shows("/main\nce", ">- main app\n50.00% ##### - parse app\n50.00% ##### hash");
	lacks("C", "parse");
	shows("\033E", "40.00% ###### copy");
}

static void rows_that_scroll_into_view_are_unfolded_too(void **state)
{
	SESSION(script);
	session.height = 8;
	lacks("E", "copy");
	shows("GG", "- store app\n10.00% ###### > main");
}

static void search_filters_as_it_is_typed(void **state)
{
	SESSION(script);
	shows("/A", "3 of 6 rows match 'A', 60.00% self");
	lacks("r", "hash");
	shows("\nj", ">+ parse");
	shows("\033", "hash");
	shows("/q", "0 of 6 rows");
	assert_false(hl_browser_wishes(session.browser)->quit);
}

static void zooms_nest_and_come_undone(void **state)
{
	SESSION(script);
	shows("jt", "thread 8 worker");
	lacks("", "hash");
	shows("gd", "thread 8 worker in libc.so");
	lacks("", "run");
	shows("\033", "run");
	shows("\033", "hash");
	shows("T", "60.00% 7 app");
	lacks("j\n", "copy");
	shows("\033/run\nt", "thread 8 worker");
}

static void tab_goes_to_the_next_event(void **state)
{
	SESSION(script);
	shows("", "3 samples of cycles (1/2");
	shows("\t", "100.00% 100.00% ###### >+ touch");
	shows("\t", "hash");
}

static void flame_boxes_are_as_wide_as_their_shares(void **state)
{
	SESSION(script);
	shows("F", ">|all\n|main |run\n|parse |store |copy\n|hash |hash\n");
	const struct hl_cell *second_row = &session.canvas.cells.items[(size_t)3 * 80];
	assert_int_equal(second_row[48].character, '|');
	shows("jjl", "10.00% store");
	shows("\n", "|main\n>|store\n|hash\n");
	shows("\033/hash\n", "60.00% match 'hash'");
	shows("n", "50.00% hash");
	shows("c", "|hash |copy\n|parse |store |run");
	shows("F", "Symbol");
}

static void a_newer_profile_keeps_the_folds_and_the_selection(void **state)
{
	SESSION(script);
	shows("j\nj", "> run");
	HL_AUTO_FREE char *before = strdup(look(&session));
	assert_ok(hl_browser_show(session.browser, session.made.profile, &session.made.sections));
	assert_string_equal(look(&session), before);
}

static void names_stay_text_in_any_locale(void **state)
{
	SESSION("main;\xe6\x97\xa5\xe6\x9c\xac\033[2J\xff 5\n");
	shows("", "\\xe6\\x97\\xa5\\xe6\\x9c\\xac\\x1b[2J\\xff");
	assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
	session.canvas.is_unicode = true;
	shows("", "\xe6\x97\xa5\xe6\x9c\xac\\x1b[2J\\xff");
	assert_int_equal(hl_canvas_measure(&session.canvas, "\xe6\x97\xa5"), 2);
	setlocale(LC_CTYPE, "C");
}

static void a_long_name_keeps_its_end(void **state)
{
	SESSION("main;engine::internal::Table<std::pair<int, long>, std::less<int> >::find 5\n");
	shows("", "+ engine::internal::Table<~>::find ");
	session.width = 46;
	shows("", "+ ~Table<~>::find\n");
}

static void the_last_of_100000_rows_is_one_key_away(void **state)
{
	HL_AUTO_OUT struct hl_out text = { 0 };
	for (int i = 0; i < 100000; i++)
		hl_out_printf(&text, "main;f%d %d\n", i, 1 + (i != 54321));
	SESSION(hl_out_string(&text));
	shows("Gk", ">+ f54321");
	shows("/f9999", "11 of 100001 rows");
}

static void any_keys_at_any_size(void **state)
{
	static const int keys[] = { 'j',
				    'j',
				    'k',
				    'h',
				    'l',
				    'g',
				    'G',
				    ' ',
				    'e',
				    'E',
				    'C',
				    'c',
				    's',
				    'n',
				    'F',
				    'F',
				    'a',
				    'V',
				    'd',
				    'K',
				    't',
				    'T',
				    'x',
				    '?',
				    '/',
				    '\n',
				    '\n',
				    '\t',
				    HL_KEY_ESCAPE,
				    HL_KEY_ESCAPE,
				    HL_KEY_BACKSPACE,
				    HL_KEY_PAGE_UP };
	SESSION(script);
	uint64_t seed = 5;
	for (int i = 0; i < 3000; i++) {
		if (i % 20 == 0) {
			session.width = 1 + (int)(next_random(&seed) % 90);
			session.height = 1 + (int)(next_random(&seed) % 14);
		}
		assert_ok(hl_browser_press(session.browser, keys[next_random(&seed) % HL_COUNT_OF(keys)]));
		look(&session);
	}
	session.width = 80;
	session.height = 24;
	shows("\033\033\033\033\033\033\033\033", "Symbol");
}

static void code_goes_by_heat_and_follows_jumps(void **state)
{
	static const struct hl_weight none, warm = { 1, 1 }, hot = { 5, 5 };
	struct hl_instruction instructions[] = {
		{ .row = 1, .self = &warm, .callees = &none },
		{ .row = 3, .self = &hot, .callees = &none },
		{ .row = 4,
		  .self = &none,
		  .callees = &none,
		  .target = { HL_DESTINATION_INSIDE, .instruction = 0 } },
	};
	struct hl_listing_row rows[] = {
		{ HL_LISTING_SOURCE, "a();", 0 },     { HL_LISTING_INSTRUCTION, "add", 0 },
		{ HL_LISTING_SOURCE, "b();", 1 },     { HL_LISTING_INSTRUCTION, "mul", 1 },
		{ HL_LISTING_INSTRUCTION, "jmp", 2 },
	};
	struct hl_listing listing = { .instructions = { instructions, 3 }, .rows = { rows, 5 } };
	HL_CLEANUP(hl_code_deinit) struct hl_code_view code = { 0 };
	assert_ok(hl_code_load(&code, &listing));
	assert_int_equal(code.scroll.selected, 3);
	assert_int_equal(hl_code_cost(&code, 2).period, 5);
	hl_code_select_next_hot(&code, false);
	assert_int_equal(code.scroll.selected, 1);

	assert_true(hl_code_search(&code, "JMP", 0, false));
	assert_ok(hl_code_follow(&code));
	assert_int_equal(code.scroll.selected, 1);
	assert_ok(hl_code_toggle_source(&code));
	assert_int_equal(code.scroll.selected, 0);
	assert_true(hl_code_go_back(&code));
	assert_int_equal(code.scroll.selected, 2);
	assert_false(hl_code_go_back(&code));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(rows_sort_by_self_total_and_name),
		cmocka_unit_test(trees_fold_and_turn),
		cmocka_unit_test(rows_that_scroll_into_view_are_unfolded_too),
		cmocka_unit_test(search_filters_as_it_is_typed),
		cmocka_unit_test(zooms_nest_and_come_undone),
		cmocka_unit_test(tab_goes_to_the_next_event),
		cmocka_unit_test(flame_boxes_are_as_wide_as_their_shares),
		cmocka_unit_test(a_newer_profile_keeps_the_folds_and_the_selection),
		cmocka_unit_test(names_stay_text_in_any_locale),
		cmocka_unit_test(a_long_name_keeps_its_end),
		cmocka_unit_test(the_last_of_100000_rows_is_one_key_away),
		cmocka_unit_test(any_keys_at_any_size),
		cmocka_unit_test(code_goes_by_heat_and_follows_jumps),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
