#include <elf.h>
#include <fcntl.h>
#include <stdio.h>

#include "base/file.h"
#include "base/sort.h"
#include "base/text.h"
#include "binary/images.h"
#include "binary/jit/ranges.h"
#include "binary/kernel/kcore.h"
#include "unit.h"

static void sorting_is_stable(void **state)
{
	struct item {
		uint64_t key, order;
	};
	uint64_t seed = 1;
	for (unsigned round = 0; round < 200; round++) {
		HL_AUTO_VEC HL_VEC(struct item) items = { 0 };
		uint64_t mask = UINT64_MAX, sum = 0;
		for (int thinning = 0; thinning < 3; thinning++)
			mask &= next_random(&seed);
		for (uint64_t i = 0; i < round * 3; i++) {
			assert_true(hl_vec_push(&items, (struct item){ next_random(&seed) & mask, i }));
			sum += items.items[i].key * i;
		}
		assert_true(hl_vec_sort_by_key(&items));
		hl_vec_foreach (item, &items) {
			sum -= item->key * item->order;
			assert_true(item == items.items || item[-1].key < item->key ||
				    (item[-1].key == item->key && item[-1].order < item->order));
		}
		assert_int_equal(sum, 0);
	}
}

static void check_against_scan(const struct hl_code_ranges *ranges, uint64_t address, uint64_t time)
{
	const struct hl_code_range *any = NULL, *last = NULL;
	bool is_shared = false;
	hl_vec_foreach (range, &ranges->all) {
		if (address < range->start || address >= range->start + range->size)
			continue;
		is_shared |= any && any->identity != range->identity;
		any = range;
		last = range->time <= time ? range : last;
	}
	struct hl_code_match match;
	assert_int_equal(hl_code_ranges_find(ranges, address, time, &match), last != NULL);
	if (last) {
		assert_int_equal(match.index, last - ranges->all.items);
		assert_int_equal(match.is_shared, is_shared);
	}
}

static void ranges_agree_with_a_scan(void **state)
{
	uint64_t seed = 2;
	for (uint64_t space = 8; space < 100000; space *= 3) {
		HL_CLEANUP(hl_code_ranges_deinit) struct hl_code_ranges ranges = { 0 };
		for (uint64_t time = 0; time < 1500;) {
			for (uint64_t batch = next_random(&seed) % 100; batch; batch--, time++) {
				struct hl_code_range range = { next_random(&seed) % space,
							       next_random(&seed) % 40, time,
							       next_random(&seed) % 3 };
				assert_ok(hl_code_ranges_add(&ranges, range));
			}
			assert_ok(hl_code_ranges_index(&ranges));
			for (int i = 0; i < 100; i++)
				check_against_scan(&ranges, next_random(&seed) % (space + 50),
						   next_random(&seed) % (time + 9));
		}
	}
}

static const char *name_at(struct hl_image *image, uint64_t address)
{
	struct hl_symbol symbol;
	return hl_image_symbol(image, (struct hl_file_off){ address }, &symbol) ? symbol.name : "none";
}

static void a_live_map_is_followed_line_by_line(void **state)
{
	HL_OWNED(hl_images) *images = NULL;
	struct hl_image *image;
	assert_ok(hl_images_create(&(struct hl_images_options){ 0 }, &images));
	assert_ok(hl_images_get(images, &(struct hl_image_spec){ HL_IMAGE_ANONYMOUS, .pid = 1 }, &image));
	FILE *map = tmpfile();
	assert_ok(hl_image_attach_file(image, fileno(map)));

	dprintf(fileno(map), "100 10 first\n200 10 sec");
	const char *first = name_at(image, 0x100);
	assert_string_equal(name_at(image, 0x200), "none");
	dprintf(fileno(map), "ond\n100 10 again\n");
	assert_string_equal(name_at(image, 0x200), "second");
	assert_string_equal(name_at(image, 0x100), "again");
	assert_string_equal(first, "first");
	fclose(map);
}

static void write_at(const char *path, off_t offset, const void *data, size_t size)
{
	HL_AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT, 0600);
	assert_int_equal(pwrite(fd, data, size, offset), size);
}

static void a_copy_of_kcore_holds_the_code_and_little_else(void **state)
{
	char folder[] = "/tmp/hotline-kcore-XXXXXX";
	assert_int_equal(chdir(mkdtemp(folder)), 0);
	const uint64_t base = 0xffffffff80000000, far = UINT64_C(5) << 30, size = 1 << 30, module = 512 << 20;
	struct {
		Elf64_Ehdr file;
		Elf64_Phdr segment;
	} headers = {
		{ { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, HL_HOST_BIG_ENDIAN + 1, EV_CURRENT },
		  ET_CORE,
		  EM_X86_64,
		  .e_phoff = sizeof(Elf64_Ehdr),
		  .e_phentsize = sizeof(Elf64_Phdr),
		  .e_phnum = 1 },
		{ PT_LOAD, .p_offset = far, .p_vaddr = base, .p_filesz = size },
	};
	const char kallsyms[] =
		"ffffffff80001000 T core\nffffffff90000000 D data\nffffffffa0000000 t f\t[m]\n";
	write_at("kallsyms", 0, kallsyms, strlen(kallsyms));
	write_at("kcore", 0, &headers, sizeof headers);
	write_at("kcore", (off_t)(far + 0x1000), "core", 4);
	write_at("kcore", (off_t)(far + module), "ule!", 4);
	write_at("kcore", (off_t)(far + size - 1), "", 1);
	assert_ok(hl_kcore_save(".", "."));

	HL_OWNED(hl_kcore) *copy = NULL;
	HL_AUTO_OUT struct hl_out code = { 0 };
	assert_ok(hl_kcore_open("kcore_dir/kcore", &copy));
	hl_kcore_read(copy, (struct hl_addr){ base + 0x1000 }, 4, &code);
	hl_kcore_read(copy, (struct hl_addr){ base + module / 2 }, 4, &code);
	hl_kcore_read(copy, (struct hl_addr){ base + module }, 4, &code);
	assert_string_equal(hl_out_string(&code), "coreule!");

	const char *made[] = { "kcore_dir/kcore",
			       "kcore_dir/kallsyms",
			       "kcore_dir/modules",
			       "kcore_dir",
			       "kcore",
			       "kallsyms",
			       folder };
	for (size_t i = 0; i < HL_COUNT_OF(made); i++)
		assert_int_equal(remove(made[i]), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sorting_is_stable),
		cmocka_unit_test(ranges_agree_with_a_scan),
		cmocka_unit_test(a_live_map_is_followed_line_by_line),
		cmocka_unit_test(a_copy_of_kcore_holds_the_code_and_little_else),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
