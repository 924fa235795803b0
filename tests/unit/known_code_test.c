#include "unit.h"

#include "profile/known_code.h"

enum { SPAN = 5 * HL_KNOWN_REGION_SIZE, MODE = 2, OTHER_MODE = 1 };

static void check_from(uint64_t base, uint64_t seed)
{
	HL_AUTO_VEC HL_VEC(struct hl_symbol) symbols = { 0 };
	for (uint64_t at = 0; at < SPAN; at += next_random(&seed) % 3) {
		uint64_t size =
			1 + next_random(&seed) % (next_random(&seed) % 200 ? 100 : 2 * HL_KNOWN_REGION_SIZE);
		assert_true(hl_vec_push(
			&symbols, (struct hl_symbol){ .start = { base + at }, HL_MIN(size, SPAN - at) }));
		at += size;
	}

	HL_CLEANUP(hl_known_code_deinit) struct hl_known_code code = { 0 };
	unsigned searches = 0;
	for (unsigned round = 0; round < 100000; round++) {
		struct hl_file_off offset = { base + next_random(&seed) % SPAN };
		hl_frame_id index =
			(hl_frame_id)hl_count_at_most(symbols.items, symbols.count, start.v, offset.v) - 1;
		const struct hl_symbol *symbol = &symbols.items[index];
		bool is_inside = offset.v - symbol->start.v < symbol->size;
		if (is_inside && hl_known_code_find(&code, offset, MODE) == HL_NO_ID) {
			assert_true(hl_known_code_add(&code, symbol, offset, MODE, index));
			searches++;
		}
		assert_int_equal(hl_known_code_find(&code, offset, MODE), is_inside ? index : HL_NO_ID);
		assert_int_equal(hl_known_code_find(&code, offset, OTHER_MODE), HL_NO_ID);
	}
	assert_in_range(searches, 1, symbols.count + SPAN / HL_KNOWN_REGION_SIZE);
}

static void a_function_is_searched_for_once_in_each_region(void **state)
{
	check_from(0, 1);
	check_from(12345, 2);
	check_from(-(uint64_t)SPAN, 3);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(
		a_function_is_searched_for_once_in_each_region) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
