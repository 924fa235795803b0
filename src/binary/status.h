/* What an image has, what it lacks and where hotline looked, for telling the user. */
#pragma once

#include "base/vec.h"
#include "binary/image.h"

/* One place that was tried. */
struct hl_attempt {
	const char *place;
	const char *outcome; /* "not there", "another build", "used" */
	bool is_for_debug_file;
};

enum hl_image_problem {
	HL_PROBLEM_NONE,
	HL_PROBLEM_MISSING,
	HL_PROBLEM_FORBIDDEN,
	HL_PROBLEM_CHANGED,
	HL_PROBLEM_DAMAGED,
	HL_PROBLEM_DEBUG_ONLY, /* a debug file does not say where the code lay in the binary */
	HL_PROBLEM_HIDDEN,     /* the kernel shows this user no addresses */
	HL_PROBLEM_UNTRUSTED,  /* a JIT's file belongs to somebody else */
};

struct hl_image_status {
	enum hl_image_problem problem;
	bool is_verified;
	bool is_stripped; /* it names only what it exports; known once a symbol was looked up */
	HL_VEC(struct hl_attempt) attempts; /* so far: a debug file is looked for only when needed */
};

/* Looks for the file if that has not been done. Valid until the image is next used. */
const struct hl_image_status *hl_image_status(struct hl_image *image);
/* A few words that follow "it" or a path: "has changed since the recording". */
const char *hl_image_problem_describe(enum hl_image_problem problem);
