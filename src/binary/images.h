/* The set of all images in use. It owns them, finds their files, and may serve many recordings, so
 * that a binary is loaded once. */
#pragma once

#include "base/notify.h"
#include "binary/image.h"

struct hl_images;

/* Strings and the notifier must outlive the set. NULL strings mean the defaults. */
struct hl_images_options {
	const char *store;    /* ~/.debug */
	const char *symfs;    /* put before each recorded path */
	const char *kallsyms; /* used in place of the store's or this machine's */
	const char *vmlinux;
	bool offline; /* never ask debuginfod */
	bool force;   /* read JIT files whoever owns them */
	const struct hl_notifier *notifier;
};

/* All that a recording says about an image. Unknown fields are zero. Everything is copied. */
struct hl_image_spec {
	enum hl_image_kind kind;
	/* As recorded. For the kernel, its path in the build-ID table or else "[kernel.kallsyms]"; for a
	 * BPF program, its name. NULL for a sample that gave only a build ID. */
	const char *path;
	struct hl_build_id build_id, store_key;
	uint64_t device, inode, generation;
	struct hl_bytes contents; /* the vDSO, where the recording holds it */

	uint32_t pid;		      /* ANONYMOUS: whose perf map */
	struct hl_addr address;	      /* KERNEL: of `anchor`, 0 if hidden. MODULE, KSYMBOL: where loaded */
	uint64_t size;		      /* MODULE, KSYMBOL */
	const char *anchor;	      /* KERNEL: "_text" or "_stext" */
	bool is_guest;		      /* KERNEL, MODULE */
	struct hl_build_id kernel_id; /* MODULE, KSYMBOL: of the kernel that it was loaded in */
	uint8_t word_size;	      /* VDSO: 4 for a 32-bit program's */

	/* The recording that mentions it, for checks where there is no ID. */
	const char *hostname, *os_release, *recording_directory;
	uint64_t recorded_at; /* seconds since 1970 */
};

struct hl_error *hl_images_create(const struct hl_images_options *options, struct hl_images **out)
	HL_MUST_USE;
void hl_images_destroy(struct hl_images *images);
HL_DEFINE_OWNED(hl_images)

/* Ends the warnings about images without names, for a caller that reports them itself. */
void hl_images_stop_warning(struct hl_images *images);

/* The image that `spec` describes, new or known. It opens no file. A bare build ID gives the first image
 * with that ID, or else one named after the store's copy, or else after the ID. */
struct hl_error *hl_images_get(struct hl_images *images, const struct hl_image_spec *spec,
			       struct hl_image **out) HL_MUST_USE;
/* The image of a file that the user named. It is opened at once, and may be a debug file or a module. */
struct hl_error *hl_images_open(struct hl_images *images, const char *path, struct hl_image **out)
	HL_MUST_USE;
/* Tells an image that had no identity what a later part of the recording says. If a file was already
 * chosen and is another build, it is dropped. */
void hl_image_identify(struct hl_image *image, const struct hl_build_id *build_id,
		       const struct hl_build_id *store_key);
/* Gives a FILE image the file that a live process has mapped, in place of any search. `fd` is borrowed
 * for the call only. An image without a build ID takes the file's; another build is an error.
 * An ANONYMOUS image is given its perf map, and follows it as it grows. */
struct hl_error *hl_image_attach_file(struct hl_image *image, int fd) HL_MUST_USE;

size_t hl_images_count(const struct hl_images *images);
struct hl_image *hl_images_at(const struct hl_images *images, size_t index);

/* The offset in an IMPORTED image that stands for these frames, innermost first. They are copied. */
struct hl_error *hl_image_import(struct hl_image *image, struct hl_source_frames frames,
				 struct hl_file_off *out) HL_MUST_USE;

/* The jitdump file of one process: which load of code held an address at a time. */
struct hl_jitdump;

/* `spec` gives the dump's path, its pid and any store key. The result belongs to `images`. */
struct hl_error *hl_images_get_jitdump(struct hl_images *images, const struct hl_image_spec *spec,
				       struct hl_jitdump **out) HL_MUST_USE;
/* As hl_image_attach_file(), for a dump that is still growing. */
struct hl_error *hl_jitdump_attach_file(struct hl_jitdump *dump, int fd) HL_MUST_USE;
/* The JITTED image and the offset in it, or NULL. `time` is CLOCK_MONOTONIC, or 0 if the recording used
 * another clock: then the last load wins, and is ambiguous if there were several. */
struct hl_image *hl_jitdump_find(struct hl_jitdump *dump, struct hl_addr address, uint64_t time,
				 struct hl_file_off *offset);
