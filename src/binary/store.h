/* The store keeps the files that recordings need, so that they outlive rebuilds, upgrades and containers.
 * It is perf's ~/.debug, and shared with it:
 *
 *	PATH/ID/elf			one folder for each build, with a file for each kind below
 *	.build-id/AB/CDEF...		a link to that folder
 *
 * A file whose ID is taken by a twin from another path (elf/twins.h) has a key made of the ID and its path.
 *
 * Files appear whole or not at all, so any number of processes may write at once. They are private to
 * their owner. A store holds no state but its place, so any thread may use it. */
#pragma once

#include "base/build_id.h"
#include "base/cursor.h"
#include "base/error.h"

struct hl_elf;
struct hl_store;

enum hl_store_kind {
	HL_STORE_ELF, /* a program, a library, a module (still compressed) or vmlinux */
	HL_STORE_DEBUG,
	HL_STORE_VDSO,
	HL_STORE_KALLSYMS,
	/* These two grow, so adding one again always replaces it. */
	HL_STORE_PERF_MAP,
	HL_STORE_JITDUMP,
	/* Archives bring these two, which have no identity of their own to check. */
	HL_STORE_UNIDENTIFIED, /* a binary for which its recording has no ID */
	HL_STORE_SPLIT_DWARF,
	HL_STORE_KIND_COUNT,
};

struct hl_store_item {
	enum hl_store_kind kind;
	const char *path;      /* as recorded, or "[vdso]"; it cannot lead outside the store */
	struct hl_build_id id; /* the build ID, or else a store key */
};

/* NULL means ~/.debug. Nothing is created until something is added. */
struct hl_error *hl_store_create(const char *directory, struct hl_store **out) HL_MUST_USE;
void hl_store_destroy(struct hl_store *store);
HL_DEFINE_OWNED(hl_store)
const char *hl_store_directory(const struct hl_store *store);

/* The store key of a binary with no build ID: a hash of its content. */
struct hl_build_id hl_store_key_of_bytes(struct hl_bytes contents);
/* The key of something that belongs to the build `id` and has no ID of its own. */
struct hl_build_id hl_store_key_under(const struct hl_build_id *id, const char *name);
struct hl_error *hl_store_key_of_file(int fd, struct hl_build_id *out) HL_MUST_USE;
/* The file's build ID, or else that key. */
struct hl_build_id hl_store_id_of(const struct hl_elf *elf);
/* A key that nothing else has, for a JIT's file, which is still growing when it is noted. */
struct hl_error *hl_store_new_key(struct hl_build_id *out) HL_MUST_USE;

/* Copies the whole of a regular file, by reflink where the file system can. `fd` keeps its position. A
 * binary that no longer has the item's ID, because it was overwritten in place, is refused. */
struct hl_error *hl_store_add_file(const struct hl_store *store, const struct hl_store_item *item, int fd)
	HL_MUST_USE;
struct hl_error *hl_store_add_path(const struct hl_store *store, const struct hl_store_item *item,
				   const char *path) HL_MUST_USE;
struct hl_error *hl_store_add_bytes(const struct hl_store *store, const struct hl_store_item *item,
				    struct hl_bytes contents) HL_MUST_USE;
/* Adds the debug file that lies beside the binary `fd`, if there is one: a rebuild replaces that too. */
void hl_store_add_linked_debug_file(const struct hl_store *store, const struct hl_store_item *binary, int fd);
/* Keeps this machine's /proc/kallsyms under its kernel's build ID. That takes some 60 ms once for each
 * kernel. It does nothing where the kernel hides its addresses or has no ID. */
struct hl_error *hl_store_add_kallsyms(const struct hl_store *store) HL_MUST_USE;

/* What the build from `path` is kept under: `id`, unless a twin took that. */
struct hl_build_id hl_store_id_at(const struct hl_store *store, const struct hl_build_id *id,
				  const char *path);
/* Whether other code is kept for this file's build ID and `path`. */
bool hl_store_has_twin(const struct hl_store *store, struct hl_elf *elf, const char *path);
/* Where a kept binary came from, to free; or NULL. */
char *hl_store_original_path(const struct hl_store *store, const struct hl_build_id *id) HL_MUST_USE;
/* perf gives twins a folder each, but only one has the link. The binary in that of `path`, to free; or NULL.
 */
char *hl_store_find_unlinked(const struct hl_store *store, const struct hl_build_id *id, const char *path)
	HL_MUST_USE;
/* The path of a kept file, to free; or NULL. The caller checks the file's identity. */
char *hl_store_find(const struct hl_store *store, enum hl_store_kind kind, const struct hl_build_id *id)
	HL_MUST_USE;

/* One build in the store. */
struct hl_store_entry {
	struct hl_build_id id;
	const char *path;  /* where it came from, or "[kernel.kallsyms]" */
	int64_t last_used; /* when it was last added, in seconds since 1970 */
};

/* Visits the entries in the order of their IDs, until `visit` fails. It may remove them. */
struct hl_error *hl_store_each(const struct hl_store *store,
			       struct hl_error *(*visit)(void *context, const struct hl_store_entry *entry),
			       void *context) HL_MUST_USE;
/* Removes all that is kept under `id`. HL_NOT_FOUND if that is nothing. */
struct hl_error *hl_store_remove(const struct hl_store *store, const struct hl_build_id *id) HL_MUST_USE;

/* What a file of this kind is called in its folder: "elf", "debug". */
const char *hl_store_kind_name(enum hl_store_kind kind);
