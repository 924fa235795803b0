#include "unit.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "base/text.h"
#include "record/describe.h"

static void write_list(const char *folder, const char *name, const char *text)
{
	HL_AUTO_FREE char *path = hl_format("%s/%s", folder, name);
	HL_OWNED(hl_new_file) *file = NULL;
	assert_ok(hl_make_directories(folder, S_IRWXU));
	assert_ok(hl_new_file_create(path, S_IRWXU, &file));
	hl_out_str(&file->out, text);
	assert_ok(hl_new_file_commit(file));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	return remove(path);
}

static struct hl_mmap_record next_mapping(const struct hl_recording *recording, struct hl_cursor *records)
{
	assert_true(records->left);
	size_t size = ((const struct perf_event_header *)records->at)->size;
	struct hl_record record;
	struct hl_mmap_record mapping;
	assert_ok(hl_record_parse(recording, hl_read_bytes(records, size), size, &record));
	assert_ok(hl_decode_mmap(&record, &mapping));
	return mapping;
}

static void modules_have_their_files_and_bound_the_kernel(void **state)
{
	char root[] = "/tmp/hotline-describe-test-XXXXXX";
	struct utsname system;
	uname(&system);
	HL_AUTO_FREE char *proc = hl_format("%s/proc", mkdtemp(root));
	HL_AUTO_FREE char *installed = hl_format("%s/lib/modules/%s", root, system.release);
	write_list(proc, "modules",
		   "snd_pcm 8192 1 other, Live 0xffffffffc0200000\n"
		   "hidden 4096 0 - Live 0x0000000000000000\n"
		   "home_made 4096 0 - Live 0xffffffffc0100000 (OE)\n");
	write_list(installed, "modules.dep", "kernel/snd.ko.xz:\nkernel/snd-pcm.ko.xz: kernel/snd.ko.xz\n");

	HL_OWNED(hl_recording) *recording = NULL;
	struct hl_event *event;
	HL_AUTO_OUT struct hl_out out = { 0 };
	assert_ok(hl_recording_create(&recording));
	assert_ok(hl_recording_add_event(recording, &(struct perf_event_attr){ .size = PERF_ATTR_SIZE_VER0 },
					 NULL, &event));
	assert_ok(hl_describe_kernel(&(struct hl_describer){ &out, event }, root));
	nftw(root, remove_entry, 4, FTW_DEPTH | FTW_PHYS);

	struct hl_cursor records = hl_cursor_over(out.data, out.size, HL_HOST_BIG_ENDIAN);
	struct hl_mmap_record kernel = next_mapping(recording, &records);
	assert_int_equal(kernel.start + kernel.size, 0xffffffffc0100000);
	struct hl_mmap_record module = next_mapping(recording, &records);
	assert_true(hl_starts_with(module.path, installed) &&
		    hl_ends_with(module.path, "/kernel/snd-pcm.ko.xz"));
	assert_int_equal(module.start, 0xffffffffc0200000);
	assert_int_equal(module.size, 8192);
	assert_string_equal(next_mapping(recording, &records).path, "[home_made]");
	assert_int_equal(records.left, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(modules_have_their_files_and_bound_the_kernel) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
