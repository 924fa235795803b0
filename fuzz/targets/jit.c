/* Jitdumps and perf maps: whole, and as a running program writes them. */
#include <fcntl.h>

#include "base/file.h"
#include "binaries.h"
#include "binary/cfi/tables.h"
#include "binary/lines.h"

enum { PID = 7, MAX_FOUND = 48 };

static void question_load(struct hl_image *image, struct hl_file_off offset)
{
	fuzz_name(image, offset);
	fuzz_list_names(image);
	fuzz_read_bytes(hl_image_code(image, offset, UINT64_MAX));
	struct hl_unwind_tables *tables = hl_image_unwind_tables(image);
	struct hl_elf_vaddr vaddr;
	struct hl_cfi_row row;
	if (tables && hl_image_vaddr(image, offset, &vaddr))
		hl_unwind_tables_row(tables, vaddr, &row);
}

/* Records are not aligned, so any eight bytes may be an address. Lookups take turns among three times. */
static void question_dump(struct hl_jitdump *dump, struct hl_bytes input)
{
	static const uint64_t times[] = { 1, 200, UINT64_MAX };
	const bool big_endian = input.data[0] == 'J';
	size_t found = 0;
	for (size_t at = 0; at + sizeof(uint64_t) <= input.size && found < MAX_FOUND; at++) {
		struct hl_addr address = { hl_load_u64(input.data + at, big_endian) + found % 4 };
		struct hl_file_off offset;
		struct hl_image *image =
			hl_jitdump_find(dump, address, times[at % HL_COUNT_OF(times)], &offset);
		if (!image)
			continue;
		found++;
		hl_jitdump_find(dump, address, 0, &offset);
		question_load(image, offset);
	}
}

static void question_map(struct hl_image *image, struct hl_bytes input)
{
	for (struct hl_cursor lines = hl_cursor_over(input.data, input.size, false); lines.left;) {
		struct hl_cursor line = hl_read_line(&lines);
		uint64_t start, size;
		if (!hl_read_hex_field(&line, &start) || !hl_read_hex_field(&line, &size))
			continue;
		fuzz_name(image, (struct hl_file_off){ start });
		fuzz_name(image, (struct hl_file_off){ start + size });
	}
}

/* `fd` is the file that a running program would have open, or -1 to look for it by its path. */
static void question(struct hl_images *images, struct hl_bytes input, int fd)
{
	struct hl_image_spec spec = { HL_IMAGE_ANONYMOUS, "/code", .pid = PID };
	if (input.size >= 4 && (!memcmp(input.data, "DTiJ", 4) || !memcmp(input.data, "JiTD", 4))) {
		struct hl_jitdump *dump;
		FUZZ_CHECK(fuzz_succeeds(hl_images_get_jitdump(images, &spec, &dump)));
		FUZZ_CHECK(fd < 0 || fuzz_succeeds(hl_jitdump_attach_file(dump, fd)));
		question_dump(dump, input);
	} else {
		struct hl_image *image = fuzz_image(images, spec);
		FUZZ_CHECK(fd < 0 || fuzz_succeeds(hl_image_attach_file(image, fd)));
		question_map(image, input);
	}
}

void fuzz_one(struct hl_bytes input)
{
	const size_t half = input.size / 2;
	const char *path = fuzz_file("code", (struct hl_bytes){ input.data, half });
	HL_AUTO_CLOSE int fd = open(path, O_RDWR | O_APPEND | O_CLOEXEC);
	HL_OWNED(hl_images) *live = fuzz_images((struct hl_images_options){ 0 });
	question(live, (struct hl_bytes){ input.data, half }, fd);
	FUZZ_CHECK(hl_write_all(fd, input.data + half, input.size - half) == 0);
	question(live, input, fd);

	HL_OWNED(hl_images) *later = fuzz_images((struct hl_images_options){ 0 });
	question(later, input, -1);
}
