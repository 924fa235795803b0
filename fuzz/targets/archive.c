/* Unpacking an archive into an empty store. A plain tar file is read as well as a compressed one. */
#include "archive/archive.h"

#include <glob.h>
#include <stdio.h>

#include "base/text.h"
#include "harness.h"

enum { BLOCK_SIZE = 512, CHECKSUM_AT = 148, CHECKSUM_SIZE = 8, MAGIC_AT = 257 };

/* Without this, libarchive would refuse nearly every changed header. */
static void mend_checksums(uint8_t *tar, size_t size)
{
	for (uint8_t *block = tar; size >= BLOCK_SIZE; block += BLOCK_SIZE, size -= BLOCK_SIZE) {
		if (memcmp(block + MAGIC_AT, "ustar", strlen("ustar")) != 0)
			continue;
		memset(block + CHECKSUM_AT, ' ', CHECKSUM_SIZE);
		unsigned sum = 0;
		for (size_t i = 0; i < BLOCK_SIZE; i++)
			sum += block[i];
		snprintf((char *)block + CHECKSUM_AT, CHECKSUM_SIZE, "%06o", sum);
	}
}

static void check_nothing_else_was_written(void)
{
	glob_t found;
	FUZZ_CHECK(glob(fuzz_path("*"), GLOB_PERIOD, NULL, &found) == 0);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *name = hl_base_name(found.gl_pathv[i]);
		FUZZ_CHECK(hl_equal(name, ".") || hl_equal(name, "..") || hl_equal(name, "input") ||
			   hl_equal(name, "recording") || hl_equal(name, "store"));
	}
	globfree(&found);
}

void fuzz_one(struct hl_bytes input)
{
	HL_AUTO_FREE uint8_t *tar = malloc(input.size + 1);
	FUZZ_CHECK(tar);
	mend_checksums(memcpy(tar, input.data, input.size), input.size);
	const char *path = fuzz_file("input", (struct hl_bytes){ tar, input.size });

	HL_OWNED(hl_store) *store = NULL;
	FUZZ_CHECK(fuzz_succeeds(hl_store_create(fuzz_path("store"), &store)));
	struct hl_archive_totals totals;
	fuzz_succeeds(hl_archive_unpack(path, fuzz_path("recording"), store, &fuzz_notifier, &totals));
	check_nothing_else_was_written();
}
