#include "unit.h"

#include "process/space.h"

enum { PAGE = 4096, PAGES = 64, SPACES = 3 };

/* The plain way to keep an address space: which mapping, by its inode, holds each page. */
struct model {
	struct hl_space *space;
	uint64_t inodes[PAGES];
};

static void check(const struct model *model)
{
	for (uint64_t page = 0; page < PAGES; page++) {
		for (uint64_t address = page * PAGE; address < (page + 1) * PAGE; address += PAGE - 1) {
			const struct hl_mapping *found =
				hl_space_find(model->space, (struct hl_addr){ address });
			assert_int_equal(found ? found->record.inode : 0, model->inodes[page]);
			/* Each mapping below puts a file's offset at the equal address, whatever is cut off
			 * it. */
			if (found)
				assert_int_equal(hl_mapping_offset(found, (struct hl_addr){ address }).v,
						 address);
		}
	}
}

static void change(struct model *model, uint64_t inode, uint64_t *seed)
{
	uint64_t first = next_random(seed) % PAGES;
	uint64_t count = 1 + next_random(seed) % HL_MIN(12, PAGES - first);
	bool was_mapped = false;
	for (uint64_t page = first; page < first + count; page++) {
		was_mapped |= model->inodes[page] != 0;
		model->inodes[page] = inode;
	}
	if (!inode) {
		assert_ok(hl_space_unmap(&model->space, (struct hl_addr){ first * PAGE }, count * PAGE));
		return;
	}
	struct hl_mapping mapping = { .record = { .start = first * PAGE,
						  .size = count * PAGE,
						  .page_offset = first * PAGE,
						  .inode = inode } };
	bool replaced;
	assert_ok(hl_space_map(&model->space, &mapping, &replaced));
	assert_int_equal(replaced, was_mapped);
}

static void spaces_agree_with_a_page_table(void **state)
{
	struct model models[SPACES] = { 0 };
	uint64_t seed = 7;
	for (uint64_t step = 1; step < 3000; step++) {
		struct model *model = &models[next_random(&seed) % SPACES];
		uint64_t choice = next_random(&seed) % 10;
		if (choice) {
			change(model, choice > 2 ? step : 0, &seed);
		} else {
			struct model child = models[next_random(&seed) % SPACES];
			hl_space_share(child.space);
			hl_space_release(model->space);
			*model = child;
		}
		for (size_t i = 0; i < SPACES; i++)
			check(&models[i]);
	}
	for (size_t i = 0; i < SPACES; i++)
		hl_space_release(models[i].space);
}

static void a_mapping_may_reach_past_the_top(void **state)
{
	struct hl_space *space = NULL;
	struct hl_mapping mapping = { .record = { .start = UINT64_MAX - PAGE, .size = UINT64_MAX } };
	bool replaced;
	assert_ok(hl_space_map(&space, &mapping, &replaced));
	assert_non_null(hl_space_find(space, (struct hl_addr){ UINT64_MAX }));
	assert_null(hl_space_find(space, (struct hl_addr){ 0 }));
	hl_space_release(space);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(spaces_agree_with_a_page_table),
		cmocka_unit_test(a_mapping_may_reach_past_the_top),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
