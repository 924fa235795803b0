#include "record/files/keeper.h"

#include <sys/sysmacros.h>

#include "base/file.h"
#include "base/intern.h"
#include "base/text.h"
#include "binary/elf/twins.h"
#include "binary/kernel/running.h"
#include "process/catalog.h"
#include "record/files/holder.h"
#include "record/files/jit.h"
#include "record/thread_state.h"

/* The first file that was seen with some build ID. Stripping leaves the size of the code as it is. */
struct id_bearer {
	const char *path;
	uint64_t code_size;
};

struct hl_keeper {
	struct hl_recording *recording;
	const struct hl_notifier *notifier;
	struct hl_holder *holder;
	struct hl_saver *saver; /* NULL if nothing is stored */
	struct hl_jit_files jit;
	struct hl_interner paths;
	struct hl_interner uses;	  /* of struct use */
	HL_MAP(struct id_bearer) bearers; /* by a hash of the ID */
	bool has_vdso, has_compat_vdso;
};

/* Every process that maps a file has its first use of it, but only the first of those is news. */
struct use {
	uint64_t file_key;
	uint32_t path, image;
};

struct hl_error *hl_keeper_create(const struct hl_keeper_options *options, struct hl_keeper **out)
{
	HL_OWNED(hl_keeper) *keeper = calloc(1, sizeof *keeper);
	HL_TRY_ALLOC(keeper);
	keeper->recording = options->recording;
	keeper->notifier = options->notifier;
	HL_TRY(hl_holder_create(options->max_open_files, &keeper->holder));
	if (options->stores_files)
		hl_warn_error(
			options->notifier,
			hl_error_wrap(hl_saver_create(options->store, options->notifier, &keeper->saver),
				      "no files are kept in the store"));
	keeper->jit = (struct hl_jit_files){ options->recording, keeper->saver };
	*out = HL_TAKE(keeper);
	return NULL;
}

void hl_keeper_destroy(struct hl_keeper *keeper)
{
	if (!keeper)
		return;
	hl_jit_files_save(&keeper->jit);
	hl_jit_files_deinit(&keeper->jit);
	hl_saver_destroy(keeper->saver);
	hl_holder_destroy(keeper->holder);
	hl_interner_deinit(&keeper->paths);
	hl_interner_deinit(&keeper->uses);
	hl_map_deinit(&keeper->bearers);
	free(keeper);
}

void hl_keeper_use_jitdump(struct hl_keeper *keeper, uint32_t pid, struct hl_jitdump *dump)
{
	hl_warn_error(keeper->notifier, hl_jit_files_use_dump(&keeper->jit, pid, dump));
}

void hl_keeper_tend(struct hl_keeper *keeper)
{
	hl_warn_error(keeper->notifier, hl_jit_files_tend(&keeper->jit));
}

void hl_keeper_save_growing_files(struct hl_keeper *keeper)
{
	hl_jit_files_save(&keeper->jit);
}

static struct hl_error *note_vdso(struct hl_keeper *keeper, const char *name, struct hl_bytes contents)
{
	HL_OWNED(hl_elf) *elf = NULL;
	HL_TRY(hl_elf_open_memory(contents, name, &elf));
	struct hl_recorded_file file = { name, PERF_RECORD_MISC_USER, hl_elf_info(elf)->build_id,
					 .contents = contents };
	return hl_recording_add_file(keeper->recording, &file);
}

/* On a 64-bit system, a 32-bit program has another vDSO, which only its own memory can show. */
static bool is_like_ours(const struct hl_mmap_record *vdso)
{
	return sizeof(void *) == sizeof(uint32_t) || vdso->start > UINT32_MAX;
}

static struct hl_error *see_vdso(struct hl_keeper *keeper, const struct hl_mmap_record *mapping)
{
	if (is_like_ours(mapping)) {
		bool is_news = !keeper->has_vdso && hl_running_vdso().size;
		keeper->has_vdso = true;
		return is_news ? note_vdso(keeper, HL_VDSO_NAME, hl_running_vdso()) : NULL;
	}
	if (keeper->has_compat_vdso)
		return NULL;
	size_t size = (size_t)mapping->size;
	HL_AUTO_FREE uint8_t *contents = malloc(size);
	HL_TRY_ALLOC(contents);
	keeper->has_compat_vdso = hl_thread_read((pid_t)mapping->tid, (struct hl_addr){ mapping->start },
						 contents, size) == size;
	return keeper->has_compat_vdso
		       ? note_vdso(keeper, HL_VDSO32_NAME, (struct hl_bytes){ contents, size })
		       : NULL;
}

/* An ID that was chosen by hand outlives a rebuild, so the record is given the file's inode in its place. */
static void identify_by_inode(struct hl_mmap_record *mapping, struct hl_record *record, uint8_t *record_bytes)
{
	enum { IDENTITY_OFFSET = 40 };
	HL_AUTO_CLOSE int fd = hl_open_mapped_file(mapping);
	struct stat status;
	if (fd < 0 || fstat(fd, &status) < 0)
		return;
	struct {
		uint32_t major, minor;
		uint64_t inode, generation;
	} identity = { major(status.st_dev), minor(status.st_dev), status.st_ino };
	memcpy(record_bytes + IDENTITY_OFFSET, &identity, sizeof identity);
	record->misc &= (uint16_t)~PERF_RECORD_MISC_MMAP_BUILD_ID;
	memcpy(record_bytes + offsetof(struct perf_event_header, misc), &record->misc, sizeof record->misc);
	mapping->build_id = (struct hl_build_id){ 0 };
	mapping->major = identity.major;
	mapping->minor = identity.minor;
	mapping->inode = identity.inode;
}

/* A file with no build ID that is overwritten in place looks the same in the kernel's records. The upper
 * half of the inode's generation is free, so that is where we tell the two apart. */
static void see_file(struct hl_keeper *keeper, struct hl_mmap_record *mapping, uint8_t *record_bytes)
{
	enum { GENERATION_OFFSET = 56 };
	if (!mapping->build_id.size) {
		mapping->generation |= hl_pair_key(hl_holder_revision(keeper->holder, mapping), 0);
		memcpy(record_bytes + GENERATION_OFFSET, &mapping->generation, sizeof mapping->generation);
	}
	hl_holder_get(keeper->holder, mapping);
}

static struct hl_error *see_mapping(struct hl_keeper *keeper, struct hl_record *record, uint8_t *bytes)
{
	struct hl_mmap_record mapping;
	HL_TRY(hl_decode_mmap(record, &mapping));
	if (!mapping.is_executable)
		return NULL;
	switch (hl_mapping_kind(&mapping)) {
	case HL_IMAGE_FILE:
		if (hl_is_jitdump_path(mapping.path))
			return hl_jit_files_hold_dump(&keeper->jit, &mapping);
		if (mapping.build_id.size && !hl_build_id_may_be_hash(&mapping.build_id))
			identify_by_inode(&mapping, record, bytes);
		see_file(keeper, &mapping, bytes);
		return NULL;
	case HL_IMAGE_ANONYMOUS:
		return hl_jit_files_expect_map(&keeper->jit, mapping.pid);
	case HL_IMAGE_VDSO:
		return see_vdso(keeper, &mapping);
	default:
		return NULL;
	}
}

void hl_keeper_see(struct hl_keeper *keeper, struct hl_record *record, uint8_t *bytes)
{
	if (record->type == PERF_RECORD_MMAP2)
		hl_warn_error(keeper->notifier, see_mapping(keeper, record, bytes));
}

static void store(struct hl_keeper *keeper, enum hl_store_kind kind, const char *path, struct hl_build_id id,
		  int fd)
{
	if (keeper->saver && id.size)
		hl_saver_add(keeper->saver, &(struct hl_store_item){ kind, path, id }, fd);
}

/* A constant --build-id gives every file of a project one ID. Only their mappings then tell them apart. */
static struct hl_error *check_id_is_its_own(struct hl_keeper *keeper, const struct hl_mmap_record *mapping)
{
	HL_AUTO_CLOSE int fd = hl_open_mapped_file(mapping);
	HL_OWNED(hl_elf) *elf = NULL;
	hl_error_destroy(fd < 0 ? NULL : hl_elf_open_fd(fd, mapping->path, &elf));
	const struct hl_elf_section_header *code = elf ? hl_elf_header_named(elf, ".text") : NULL;
	if (!code)
		return NULL;
	const struct hl_build_id *id = &hl_elf_info(elf)->build_id;
	struct id_bearer *first =
		hl_map_insert(&keeper->bearers,
			      hl_mapped_file_key(&(struct hl_mmap_record){ .path = "", .build_id = *id }));
	HL_TRY_ALLOC(first);
	if (!first->path)
		*first = (struct id_bearer){ hl_intern_string(&keeper->paths, mapping->path), code->size };
	if (first->code_size != code->size)
		hl_warn(keeper->notifier,
			"%s and %s differ but have one build ID, so --buildid-offset and `inject -S` would "
			"mix them up; link them with -Wl,--build-id=sha1",
			first->path, mapping->path);
	return NULL;
}

/* Whether the file's build ID is not enough to find it again. */
static bool needs_store_key(const struct hl_keeper *keeper, struct hl_image *image)
{
	const struct hl_image_info *info = hl_image_info(image);
	return !hl_build_id_may_be_hash(&info->build_id) ||
	       (keeper->saver &&
		hl_store_has_twin(hl_saver_store(keeper->saver), hl_image_elf(image), info->path));
}

static struct hl_error *use_file(struct hl_keeper *keeper, const struct hl_mmap_record *mapping,
				 struct hl_image *image)
{
	struct hl_recorded_file file = { mapping->path, mapping->cpu_mode, mapping->build_id };
	int fd = hl_holder_get(keeper->holder, mapping);
	/* Not all that is mapped to run is ELF: some runtimes keep their code in a file. */
	HL_OWNED(hl_error) *not_elf = fd < 0 ? NULL : hl_image_attach_file(image, fd);
	if (fd < 0 || not_elf)
		return file.build_id.size ? hl_recording_add_file(keeper->recording, &file) : NULL;

	if (!file.build_id.size) {
		file.inode = mapping->inode;
		file.generation = mapping->generation;
		file.device = makedev(mapping->major, mapping->minor);
	}
	file.build_id = hl_image_info(image)->build_id;
	if (hl_build_id_may_be_hash(&file.build_id))
		HL_TRY(check_id_is_its_own(keeper, mapping));
	if (needs_store_key(keeper, image))
		HL_TRY(hl_store_key_of_file(fd, &file.store_key));
	store(keeper, HL_STORE_ELF, file.path, file.store_key.size ? file.store_key : file.build_id, fd);
	return hl_recording_add_file(keeper->recording, &file);
}

static struct hl_error *use_kernel_code(struct hl_keeper *keeper, const struct hl_mmap_record *mapping,
					const struct hl_image_info *info)
{
	const char *path = info->kind == HL_IMAGE_KERNEL ? HL_KERNEL_NAME : mapping->path;
	struct hl_recorded_file file = { path, PERF_RECORD_MISC_KERNEL, mapping->build_id };
	if (info->kind == HL_IMAGE_KERNEL && mapping->start) /* or else the addresses are hidden from us */
		store(keeper, HL_STORE_KALLSYMS, path, file.build_id, -1);
	HL_AUTO_CLOSE int fd = -1;
	if (info->kind == HL_IMAGE_MODULE && path[0] == '/')
		hl_error_destroy(hl_open_regular(path, NULL, &fd));
	if (fd >= 0)
		store(keeper, HL_STORE_ELF, path, file.build_id, fd);
	return file.build_id.size ? hl_recording_add_file(keeper->recording, &file) : NULL;
}

static struct hl_error *use(struct hl_keeper *keeper, const struct hl_mmap_record *mapping,
			    struct hl_image *image)
{
	const struct hl_image_info *info = hl_image_info(image);
	if (info->kind == HL_IMAGE_ANONYMOUS)
		return hl_jit_files_use_map(&keeper->jit, mapping->pid, image);

	struct use use = { hl_mapped_file_key(mapping),
			   hl_intern(&keeper->paths, mapping->path, strlen(mapping->path)), info->index };
	uint32_t known = hl_interner_count(&keeper->uses);
	uint32_t number = hl_intern(&keeper->uses, &use, sizeof use);
	HL_TRY_ALLOC(use.path != HL_NO_ID && number != HL_NO_ID);
	if (number < known)
		return NULL;
	if (info->kind == HL_IMAGE_KERNEL || info->kind == HL_IMAGE_MODULE)
		return use_kernel_code(keeper, mapping, info);
	if (info->kind == HL_IMAGE_VDSO && is_like_ours(mapping))
		store(keeper, HL_STORE_VDSO, HL_VDSO_NAME, info->build_id, -1);
	return info->kind == HL_IMAGE_FILE ? use_file(keeper, mapping, image) : NULL;
}

void hl_keeper_use(struct hl_keeper *keeper, const struct hl_mmap_record *mapping, struct hl_image *image)
{
	hl_warn_error(keeper->notifier, use(keeper, mapping, image));
}
