/* Names for frames, found once per distinct frame and only when asked for.
 *
 * Strings are demangled but not escaped. They last as long as the names, and equal strings are equal
 * pointers. One thread at a time. */
#pragma once

#include "stream/frames.h"

struct hl_names;

/* One row of a report by function: a symbol of an image, or a function inlined in an image. */
struct hl_function {
	uint32_t id; /* dense */
	/* A function without a name shows where it starts, "0x0000000000001139". Where its bounds are
	 * unknown too, each address is a function. */
	const char *name;
	const char *dso;	 /* the image's short name, or "[unknown]" */
	struct hl_image *image;	 /* or NULL */
	struct hl_symbol symbol; /* for an inlined function, that of the first place it was found in */
	uint8_t cpu_mode;
	bool is_named, is_inlined;
};

/* A function that is active at a frame, and where in it. */
struct hl_place {
	const struct hl_function *function;
	const char *file; /* NULL if unknown, or if lines were not asked for */
	uint32_t line;
	hl_frame_id frame;
};

/* Innermost first: any inlined functions, then the one that holds them. Never empty. */
struct hl_places {
	const struct hl_place *items;
	uint32_t count;
};

struct hl_place_list {
	HL_VEC(const struct hl_place *) places;
};

struct hl_names_options {
	bool inlines; /* give inlined functions places of their own */
	bool lines;
	bool mangled; /* leave names as linked */
};

/* `frames` must outlive the names, and may go on growing. */
struct hl_error *hl_names_create(const struct hl_frames *frames, struct hl_names_options options,
				 struct hl_names **out) HL_MUST_USE;
void hl_names_destroy(struct hl_names *names);
HL_DEFINE_OWNED(hl_names)

/* The function whose symbol holds the frame. It never reads debug information. */
struct hl_error *hl_names_function(struct hl_names *names, hl_frame_id frame, const struct hl_function **out)
	HL_MUST_USE;
/* Gives one frame, where it can, for all the addresses of a function. A compiler's samples fall on nearly as
 * many addresses as there are samples, but in a few thousand functions. */
struct hl_frame_numberer hl_names_by_function(struct hl_names *names);
/* Finds many frames' functions ahead of time. It takes them in address order, in which symbol tables are
 * read from end to end and not at random. */
struct hl_error *hl_names_prepare(struct hl_names *names, const hl_frame_id *frames, size_t count)
	HL_MUST_USE;
/* The result lasts as long as the names. */
struct hl_error *hl_names_places(struct hl_names *names, hl_frame_id frame, struct hl_places *out)
	HL_MUST_USE;
/* Replaces the contents of `list` with the places of a whole stack, innermost first. */
struct hl_error *hl_names_stack(struct hl_names *names, struct hl_stack stack, struct hl_place_list *list)
	HL_MUST_USE;

/* The frame's image's short name, as a function's `dso`. It loads no file. NULL if memory runs out. */
const char *hl_names_dso(struct hl_names *names, hl_frame_id frame);

/* How many functions have been named so far. */
uint32_t hl_names_function_count(const struct hl_names *names);
const struct hl_frames *hl_names_frames(const struct hl_names *names);
