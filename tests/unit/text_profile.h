/* A counted profile, made from folded stacks or the text of `perf script`. */
#pragma once

#include "profile/names.h"
#include "profile/section.h"
#include "stream/stream.h"

struct text_profile {
	struct hl_images *images;
	struct hl_frames frames;
	struct hl_names *names;
	struct hl_import *import;
	struct hl_profile *profile;
	struct hl_sections sections;
};

void text_profile_init(struct text_profile *made, const char *text);
void text_profile_deinit(struct text_profile *made);
