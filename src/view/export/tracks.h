/* The timeline divided by thread, for viewers that show each thread on its own. */
#pragma once

#include "view/export/export.h"

/* One thread's moments of one measure, in order of time. */
struct hl_track {
	uint32_t measure, thread;
	uint64_t period;
	HL_VEC(const struct hl_moment *) moments;
};

struct hl_tracks {
	HL_VEC(struct hl_track) list; /* by measure, then the heaviest first */
};

struct hl_error *hl_export_tracks(const struct hl_export *export, struct hl_tracks *tracks) HL_MUST_USE;
void hl_tracks_deinit(struct hl_tracks *tracks);
/* Writes its thread's name, and its measure's if there are several. Not escaped. */
void hl_track_name(const struct hl_export *export, const struct hl_track *track, struct hl_out *out);
