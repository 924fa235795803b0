#include "text_profile.h"

#include <stdio.h>
#include <sys/mman.h>

#include "base/file.h"
#include "import/import.h"
#include "unit.h"

static struct hl_error *count_hit(void *profile, const struct hl_hit *hit)
{
	return hl_profile_add(profile, hit, NULL);
}

void text_profile_init(struct text_profile *made, const char *text)
{
	HL_AUTO_CLOSE int fd = memfd_create("profile", MFD_CLOEXEC);
	assert_int_equal(hl_write_all(fd, text, strlen(text)), 0);
	assert_int_equal(lseek(fd, 0, SEEK_SET), 0);

	*made = (struct text_profile){ 0 };
	assert_ok(hl_images_create(&(struct hl_images_options){ .offline = true }, &made->images));
	assert_ok(hl_names_create(&made->frames, (struct hl_names_options){ .inlines = true }, &made->names));
	assert_ok(hl_profile_create(HL_BY_COMM | HL_BY_PID | HL_BY_TID, &made->profile));
	assert_ok(hl_import_open("profile", fd, &(struct hl_stream_options){ made->images, &made->frames },
				 &made->import));
	assert_non_null(made->import);
	hl_profile_begin_input(made->profile, hl_import_recording(made->import));
	assert_ok(hl_import_read(made->import, (struct hl_import_sink){ count_hit, made->profile }));
	assert_ok(hl_profile_end_input(made->profile, 0));
	assert_ok(hl_sections_find(made->profile, HL_GROUP_WALL_CLOCK, &made->sections));
}

void text_profile_deinit(struct text_profile *made)
{
	hl_sections_deinit(&made->sections);
	hl_profile_destroy(made->profile);
	hl_import_destroy(made->import);
	hl_names_destroy(made->names);
	hl_frames_deinit(&made->frames);
	hl_images_destroy(made->images);
}
