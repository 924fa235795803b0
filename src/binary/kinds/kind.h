/* The inside of an image, and the table that each kind of image fills. Private to binary/. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/intern.h"
#include "base/map.h"
#include "binary/images.h"
#include "binary/kernel/kallsyms.h"
#include "binary/status.h"
#include "binary/store.h"

typedef bool hl_symbol_visitor(void *context, const struct hl_symbol *symbol);

/* Any entry may be NULL. The lookups then go to the image's object, if it has one. */
struct hl_image_ops {
	/* Finds what gives the names, and sets the status. Called once, before any other. */
	struct hl_error *(*load)(struct hl_image *image);
	/* For a kind that has names without its ELF file, and so looks for that only on demand. */
	struct hl_error *(*load_object)(struct hl_image *image);
	/* As hl_image_attach_file(), for a kind whose file is not ELF. */
	struct hl_error *(*attach)(struct hl_image *image, int fd);
	void (*destroy_state)(void *state);

	bool (*symbol)(struct hl_image *image, struct hl_file_off offset, struct hl_symbol *out);
	/* Every name of every function from `from` on, in address order. A function's chosen name is first.
	 */
	void (*each_name)(struct hl_image *image, struct hl_file_off from, hl_symbol_visitor *visit,
			  void *context);
	struct hl_source_frames (*frames)(struct hl_image *image, struct hl_file_off offset);
	struct hl_bytes (*code)(struct hl_image *image, struct hl_file_off offset, uint64_t size);
	struct hl_unwind_tables *(*unwind_tables)(struct hl_image *image);
};

extern const struct hl_image_ops hl_file_ops, hl_vdso_ops, hl_kernel_ops, hl_module_ops, hl_ksymbol_ops,
	hl_perf_map_ops, hl_jitted_ops, hl_imported_ops;

struct hl_image {
	struct hl_image_info info; /* first, for hl_image_info() */
	struct hl_image_spec spec;
	const struct hl_image_ops *ops;
	struct hl_images *images;

	bool is_loaded, is_object_loaded, has_warned;
	bool is_attached; /* it was handed its file, and never searches */
	struct hl_image_status status;
	struct hl_object *object; /* or NULL */
	/* Objects of the wrong build. Names and tables that were handed out may still point into them. */
	HL_VEC(struct hl_object *) dropped;
	uint64_t bias; /* link-time address less offset, for all kinds but files and the vDSO */
	void *state;   /* the kind's own */
	struct hl_arena arena;
};

/* A kallsyms that several images may need, and that is slow or impossible to read twice. */
struct hl_shared_kallsyms {
	bool was_read;
	struct hl_kallsyms *kallsyms;
};

struct hl_images {
	struct hl_images_options options;
	struct hl_store *store; /* NULL if the user has no home */
	HL_VEC(struct hl_image *) all;
	struct hl_interner keys;
	HL_VEC(struct hl_image *) by_key;

	/* What images share while they load, perhaps on several threads. */
	pthread_mutex_t lock;
	struct hl_shared_kallsyms given_kallsyms, running_kallsyms;
	atomic_uint warnings;
	atomic_bool debuginfod_has_failed, debuginfod_is_silent;
};

/* Adds an image that hl_images_get() will never return. */
struct hl_error *hl_images_add(struct hl_images *images, const struct hl_image_spec *spec,
			       struct hl_image **out) HL_MUST_USE;
void hl_image_destroy(struct hl_image *image);
/* Makes the next lookup search again. */
void hl_image_unload(struct hl_image *image);

/* Loads the image, and its ELF file if it has one. */
struct hl_object *hl_image_object(struct hl_image *image);
/* What the store has the image's files under. An image that its recording does not identify can still have
 * been archived, under a hash of all that the recording does say. */
struct hl_build_id hl_image_store_key(const struct hl_image *image);
/* The path of the store's file of this kind and key, to free; or NULL. */
char *hl_image_find_kept(const struct hl_image *image, enum hl_store_kind kind, struct hl_build_id key)
	HL_MUST_USE;
/* Records that a place was tried. Both strings are copied. */
void hl_image_note(struct hl_image *image, bool is_for_debug_file, const char *place, const char *outcome);
/* A string that lasts as long as the image. NULL if memory runs out. */
#define hl_image_printf(image, ...) hl_arena_printf(&(image)->arena, __VA_ARGS__)

/* Makes `image` the one that holds a dump and its status. No frame points into it. */
struct hl_error *hl_jitdump_of(struct hl_image *image, struct hl_jitdump **out) HL_MUST_USE;
