#include "unit.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/build_id.h"
#include "base/cursor.h"
#include "base/intern.h"
#include "base/map.h"
#include "base/text.h"

static void errors_gather_context(void **state)
{
	assert_null(hl_error_wrap(NULL, "reading"));
	assert_fails(hl_error_wrap(hl_error_os(ENOENT, "a.data"), "reading %d", 2), HL_OS,
		     "reading 2: a.data: No such file or directory");
}

static void cursor_failure_sticks(void **state)
{
	struct hl_cursor c = hl_cursor_over("\x01\x02\x7f\x03\x04", 5, true);
	assert_int_equal(hl_read_u16(&c), 0x0102);
	assert_int_equal(hl_read_sleb(&c), -1);
	assert_int_equal(hl_read_u32(&c), 0);
	assert_int_equal(hl_read_u8(&c), 0);
	assert_true(c.overrun);

	c = hl_cursor_over("12345678", 8, false);
	assert_null(hl_read_array(&c, UINT64_C(1) << 61, 8));
}

static void map_agrees_with_an_array(void **state)
{
	HL_AUTO_MAP HL_MAP(uint32_t) map = { 0 };
	uint32_t expected[300] = { 0 };
	uint64_t seed = 1;
	for (uint32_t step = 1; step < 20000; step++) {
		uint64_t key = next_random(&seed) % HL_COUNT_OF(expected);
		const uint32_t *found = hl_map_find(&map, key);
		assert_int_equal(found ? *found : 0, expected[key]);
		expected[key] = next_random(&seed) % 3 ? step : 0;
		if (expected[key])
			*hl_map_insert(&map, key) = step;
		else
			hl_map_remove(&map, key);
	}
	size_t visited = 0;
	hl_map_foreach (entry, &map) {
		assert_int_equal(entry->value, expected[entry->key]);
		visited++;
	}
	assert_int_equal(visited, hl_map_count(&map));
}

static void interner_numbers_in_order(void **state)
{
	HL_CLEANUP(hl_interner_deinit) struct hl_interner interner = { 0 };
	for (uint32_t i = 0; i < 2000; i++) {
		char key[16];
		int size = snprintf(key, sizeof key, "%u", i % 1000);
		assert_int_equal(hl_intern(&interner, key, (size_t)size), i % 1000);
	}
	assert_string_equal(hl_interner_key(&interner, 42), "42");
	assert_int_equal(hl_interner_find(&interner, "x", 1), HL_NO_ID);
}

static void numbers_print_as_printf_does(void **state)
{
	uint64_t seed = 1;
	for (unsigned round = 0; round < 5000; round++) {
		const uint64_t edges[] = { 0, 9, 9999, 99999999, 100000000, UINT64_MAX, (uint64_t)INT64_MIN };
		uint64_t value = round % 8 < HL_COUNT_OF(edges) && round < 1000
					 ? edges[round % 8]
					 : next_random(&seed) >> round % 64;
		int width = (int)(next_random(&seed) % 61) - 30;
		HL_AUTO_OUT struct hl_out out = { 0 };
		hl_out_unsigned(&out, value, width);
		hl_out_hex(&out, value, width);
		hl_out_signed(&out, (int64_t)(round % 2 ? value : -value), width);
		hl_out_zero_padded(&out, value, abs(width));
		HL_AUTO_FREE char *expected =
			hl_format("%*" PRIu64 "%*" PRIx64 "%*" PRId64 "%0*" PRIu64, width, value, width,
				  value, width, (int64_t)(round % 2 ? value : -value), abs(width), value);
		assert_string_equal(hl_out_string(&out), expected);
	}
}

static void each_byte_is_judged_wherever_it_stands(void **state)
{
	for (unsigned byte = 1; byte < 256; byte++) {
		for (size_t place = 0; place < 20; place++) {
			char text[] = "~ ~ ~ ~ ~ ~ ~ ~ ~ ~ ";
			text[place] = (char)byte;
			assert_int_equal(hl_text_size(text),
					 strlen(text) + (byte >= ' ' && byte < 0x7f ? 0 : 3));
		}
	}
}

static void text_stays_text(void **state)
{
	const char *hostile = "a\033[1m\n\xc3\xa9\xc2\x9b\xff\xe2\x82";
	HL_AUTO_OUT struct hl_out out = { 0 };
	hl_out_text(&out, hostile);
	assert_string_equal(hl_out_string(&out), "a\\x1b[1m\\x0a\xc3\xa9\\xc2\\x9b\\xff\\xe2\\x82");
	assert_int_equal(hl_text_size(hostile), out.size);
}

static void build_ids_match_their_recorded_forms(void **state)
{
	const char bytes[] = "0123456789abcdef0123456789abcdef";
	struct hl_build_id whole = hl_build_id_from(bytes, 32);
	struct hl_build_id cut = hl_build_id_from(bytes, 20);
	struct hl_build_id brief = hl_build_id_from(bytes, 8);
	struct hl_build_id padded = brief;
	padded.size = 20;
	assert_true(hl_build_id_matches(&whole, &cut));
	assert_true(hl_build_id_matches(&brief, &padded));
	assert_false(hl_build_id_matches(&brief, &cut));
	assert_string_equal(hl_build_id_format(&brief).text, "3031323334353637");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(errors_gather_context),
		cmocka_unit_test(cursor_failure_sticks),
		cmocka_unit_test(map_agrees_with_an_array),
		cmocka_unit_test(interner_numbers_in_order),
		cmocka_unit_test(numbers_print_as_printf_does),
		cmocka_unit_test(each_byte_is_judged_wherever_it_stands),
		cmocka_unit_test(text_stays_text),
		cmocka_unit_test(build_ids_match_their_recorded_forms),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
