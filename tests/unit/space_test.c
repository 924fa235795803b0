#include "unit.h"

#include "process/space.h"

enum { PAGE = 4096, PAGES = 128, SPACES = 4, SUBJECTS = 16 };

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

static void check_extent(const struct model *model, uint64_t page)
{
	uint64_t first = page, last = page;
	while (first && model->inodes[first - 1] == model->inodes[page])
		first--;
	while (last + 1 < PAGES && model->inodes[last + 1] == model->inodes[page])
		last++;
	struct hl_extent extent = { 0, PAGES * PAGE - 1 };
	hl_space_narrow(model->space, (struct hl_addr){ page * PAGE }, &extent);
	assert_int_equal(extent.first, first * PAGE);
	assert_int_equal(extent.last, (last + 1) * PAGE - 1);
}

static bool is_of_subject(void *subject, const struct hl_mapping *mapping)
{
	return mapping->record.inode % SUBJECTS == *(const uint32_t *)subject;
}

static void check_search(const struct model *model, uint32_t subject)
{
	uint64_t lowest = 0;
	for (uint64_t page = 0; page < PAGES && !lowest; page++)
		lowest = model->inodes[page] % SUBJECTS == subject ? model->inodes[page] : 0;
	struct hl_mapping *found;
	assert_ok(hl_space_search(model->space,
				  &(struct hl_space_question){ is_of_subject, &subject, subject }, &found));
	assert_int_equal(found ? found->record.inode : 0, lowest);
}

struct listing {
	uint64_t inodes[PAGES];
	uint64_t reached;
};

static void list_part(void *context, const struct hl_mapping *part)
{
	struct listing *listing = context;
	assert_true(part->record.start >= listing->reached);
	assert_int_equal(part->record.page_offset, part->record.start);
	listing->reached = part->record.start + part->record.size;
	for (uint64_t page = part->record.start / PAGE; page < listing->reached / PAGE; page++)
		listing->inodes[page] = part->record.inode;
}

static void check_listing(const struct model *model)
{
	struct listing listing = { 0 };
	hl_space_each(model->space, list_part, &listing);
	assert_memory_equal(listing.inodes, model->inodes, sizeof listing.inodes);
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
	for (uint64_t step = 1; step < 10000; step++) {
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
		for (size_t i = 0; i < SPACES; i++) {
			check(&models[i]);
			check_listing(&models[i]);
			check_extent(&models[i], next_random(&seed) % PAGES);
			check_search(&models[i], next_random(&seed) % SUBJECTS);
		}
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

	mapping.record = (struct hl_mmap_record){ .start = UINT64_MAX - 2 * (uint64_t)PAGE,
						  .size = UINT64_MAX,
						  .inode = 1 };
	assert_ok(hl_space_map(&space, &mapping, &replaced));
	assert_true(replaced);
	assert_int_equal(hl_space_find(space, (struct hl_addr){ UINT64_MAX })->record.inode, 1);
	hl_space_release(space);
}

struct counted_question {
	uint64_t inode, asked;
};

static bool has_inode(void *context, const struct hl_mapping *mapping)
{
	struct counted_question *question = context;
	question->asked++;
	return mapping->record.inode == question->inode;
}

static void map_page(struct hl_space **space, uint64_t page)
{
	struct hl_mapping mapping = { .record = { .start = page * PAGE, .size = PAGE, .inode = page } };
	bool replaced;
	assert_ok(hl_space_map(space, &mapping, &replaced));
}

/* A search looks at the paths that have changed, so its work also shows how deep the tree is. */
static void searching_after_each_mapping_is_not_quadratic(void **state)
{
	enum { COUNT = 1 << 14, MOST_PER_MAPPING = 16 };
	const uint64_t strides[] = { 1, COUNT - 1, 7919 }; /* ascending, descending, scattered */
	for (size_t i = 0; i < HL_COUNT_OF(strides); i++) {
		struct hl_space *space = NULL;
		struct counted_question counted = { .inode = COUNT };
		struct hl_space_question question = { has_inode, &counted };
		struct hl_mapping *found;
		for (uint64_t step = 0; step < COUNT; step++) {
			map_page(&space, step * strides[i] % COUNT);
			assert_ok(hl_space_search(space, &question, &found));
			assert_null(found);
		}
		assert_in_range(counted.asked, COUNT, COUNT * MOST_PER_MAPPING);

		counted.inode = COUNT / 2;
		question.edition++;
		assert_ok(hl_space_search(space, &question, &found));
		assert_int_equal(found->record.inode, COUNT / 2);
		hl_space_release(space);
	}
}

/* Each piece holds its mapping, so the holders count the copies. */
static void children_copy_little_of_their_parent(void **state)
{
	enum { COUNT = 4096, CHILDREN = 256, MOST_PER_CHILD = 16 };
	struct hl_space *parent = NULL, *children[CHILDREN];
	for (uint64_t page = 0; page < COUNT; page++)
		map_page(&parent, 2 * page);
	for (uint64_t i = 0; i < CHILDREN; i++) {
		children[i] = hl_space_share(parent);
		map_page(&children[i], 2 * i * (COUNT / CHILDREN) + 1);
	}
	uint64_t pieces = 0;
	for (uint64_t page = 0; page < COUNT; page++)
		pieces += hl_space_find(parent, (struct hl_addr){ 2 * page * PAGE })->holders;
	assert_in_range(pieces, COUNT, COUNT + CHILDREN * MOST_PER_CHILD);
	hl_space_release(parent);
	for (size_t i = 0; i < CHILDREN; i++)
		hl_space_release(children[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(spaces_agree_with_a_page_table),
		cmocka_unit_test(a_mapping_may_reach_past_the_top),
		cmocka_unit_test(searching_after_each_mapping_is_not_quadratic),
		cmocka_unit_test(children_copy_little_of_their_parent),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
