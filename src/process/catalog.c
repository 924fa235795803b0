#include "process/catalog.h"

#include <fnmatch.h>
#include <sys/sysmacros.h>

#include "arch/arch.h"
#include "base/intern.h"
#include "base/text.h"

/* Where x86 kernels with page-table isolation run a copy of their own entry code. */
#define ENTRY_TRAMPOLINE_NAME "__entry_SYSCALL_64_trampoline"

/* What an entry of the recording is about. Zero stands for any file of that path, or any process. */
struct subject {
	uint64_t file; /* see file_number() */
	uint32_t path, pid;
};

struct subject_facts {
	const struct hl_recorded_file *file; /* the latest entry, or NULL */
	HL_VEC(struct hl_image *) unidentified;
};

struct id_owner {
	struct hl_mapping *mapping;
	bool has_several_paths;
	uint32_t entries; /* each may give this ID to mappings that had none */
};

struct hl_catalog {
	const struct hl_recording *recording;
	struct hl_images *images;
	bool is_live;
	size_t files_seen;

	struct hl_interner paths, subjects, ids;
	HL_VEC(struct subject_facts) facts; /* by subject */
	HL_VEC(struct id_owner) owners;	    /* by ID */
	const char *kernel_path;	    /* as the build-ID table has it */
	struct hl_build_id kernel_id;
	struct hl_arena arena;
};

struct hl_error *hl_catalog_create(const struct hl_recording *recording, struct hl_images *images,
				   bool is_live, struct hl_catalog **out)
{
	HL_OWNED(hl_catalog) *catalog = calloc(1, sizeof *catalog);
	HL_TRY_ALLOC(catalog);
	*catalog = (struct hl_catalog){ recording, images, is_live, .kernel_path = HL_KERNEL_NAME };
	HL_TRY(hl_catalog_update(catalog));
	*out = HL_TAKE(catalog);
	return NULL;
}

void hl_catalog_destroy(struct hl_catalog *catalog)
{
	if (!catalog)
		return;
	hl_vec_foreach (facts, &catalog->facts)
		hl_vec_deinit(&facts->unidentified);
	hl_vec_deinit(&catalog->facts);
	hl_vec_deinit(&catalog->owners);
	hl_interner_deinit(&catalog->paths);
	hl_interner_deinit(&catalog->subjects);
	hl_interner_deinit(&catalog->ids);
	hl_arena_deinit(&catalog->arena);
	free(catalog);
}

static bool starts_with_any(const char *path, const char *const *prefixes)
{
	while (*prefixes && !hl_starts_with(path, *prefixes))
		prefixes++;
	return *prefixes;
}

static bool is_kernel_mode(uint8_t cpu_mode)
{
	return cpu_mode == PERF_RECORD_MISC_KERNEL || cpu_mode == PERF_RECORD_MISC_GUEST_KERNEL;
}

enum hl_image_kind hl_mapping_kind(const struct hl_mmap_record *record)
{
	static const char *const kernels[] = { "[kernel.", HL_GUEST_KERNEL_MAPPING_NAME,
					       ENTRY_TRAMPOLINE_NAME, NULL };
	static const char *const anonymous[] = { "//anon", "/dev/zero", "/anon_hugepage", "/SYSV",
						 "[anon",  "[heap]",	"[stack",	  NULL };
	const char *path = record->path;
	if (is_kernel_mode(record->cpu_mode)) {
		bool is_vmlinux = strstr(hl_base_name(path), "vmlinux") && !strstr(hl_base_name(path), ".ko");
		return is_vmlinux || starts_with_any(path, kernels) ? HL_IMAGE_KERNEL : HL_IMAGE_MODULE;
	}
	if (starts_with_any(path, anonymous))
		return record->is_executable ? HL_IMAGE_ANONYMOUS : HL_IMAGE_OPAQUE;
	if (hl_equal(path, HL_VDSO_NAME) || hl_equal(path, HL_VDSO32_NAME))
		return HL_IMAGE_VDSO;
	return path[0] == '[' ? HL_IMAGE_OPAQUE : HL_IMAGE_FILE;
}

bool hl_is_jitdump_path(const char *path)
{
	return hl_ends_with(path, ".dump") && fnmatch("jit-[0-9]*.dump", hl_base_name(path), 0) == 0;
}

static struct id_owner *owner_of(struct hl_catalog *catalog, const struct hl_build_id *id)
{
	uint32_t number = hl_intern(&catalog->ids, id->bytes, HL_BUILD_ID_RECORDED_MAX);
	if (number == HL_NO_ID || !hl_vec_resize(&catalog->owners, hl_interner_count(&catalog->ids)))
		return NULL;
	return &catalog->owners.items[number];
}

/* Remembers a path for an ID, for samples that give only the ID. */
static struct hl_error *note_owner(struct hl_catalog *catalog, const struct hl_mapping *mapping)
{
	if (!mapping->record.build_id.size)
		return NULL;
	struct id_owner *owner = owner_of(catalog, &mapping->record.build_id);
	HL_TRY_ALLOC(owner);
	if (owner->mapping && owner->mapping->record.path)
		owner->has_several_paths |= owner->mapping->record.path != mapping->record.path;
	else
		HL_TRY_ALLOC(owner->mapping = hl_arena_copy(&catalog->arena, mapping, sizeof *mapping));
	return NULL;
}

struct hl_error *hl_catalog_mapping(struct hl_catalog *catalog, const struct hl_mmap_record *record,
				    struct hl_mapping *out)
{
	*out = (struct hl_mapping){ .record = *record, .kind = hl_mapping_kind(record) };
	HL_TRY_ALLOC(out->record.path = hl_intern_string(&catalog->paths, record->path));
	if (out->kind == HL_IMAGE_KERNEL && record->cpu_mode == PERF_RECORD_MISC_KERNEL &&
	    record->build_id.size)
		catalog->kernel_id = record->build_id;
	return note_owner(catalog, out);
}

/* An inode's number is used again once its file is deleted, but with another generation. */
static uint64_t file_number(uint64_t inode, uint64_t generation)
{
	return inode ? inode ^ hl_hash_u64(generation) : 0;
}

/* The result lasts until the next call. NULL if memory runs out. */
static struct subject_facts *facts_about(struct hl_catalog *catalog, const char *path, uint64_t file,
					 uint32_t pid)
{
	struct subject subject = { file, hl_intern(&catalog->paths, path, strlen(path)), pid };
	uint32_t number = hl_intern(&catalog->subjects, &subject, sizeof subject);
	if (subject.path == HL_NO_ID || number == HL_NO_ID ||
	    !hl_vec_resize(&catalog->facts, hl_interner_count(&catalog->subjects)))
		return NULL;
	return &catalog->facts.items[number];
}

static struct hl_error *add_file(struct hl_catalog *catalog, const struct hl_recorded_file *file)
{
	struct hl_mmap_record record = { .path = file->path,
					 .cpu_mode = file->cpu_mode,
					 .build_id = file->build_id };
	struct hl_mapping mapping;
	HL_TRY(hl_catalog_mapping(catalog, &record, &mapping));
	if (mapping.kind == HL_IMAGE_KERNEL && file->cpu_mode == PERF_RECORD_MISC_KERNEL)
		catalog->kernel_path = mapping.record.path;
	struct id_owner *owner = owner_of(catalog, &file->build_id);
	HL_TRY_ALLOC(owner);
	owner->entries++;
	if (catalog->is_live && mapping.kind == HL_IMAGE_FILE)
		return NULL;

	struct subject_facts *facts =
		facts_about(catalog, file->path, file_number(file->inode, file->generation), file->pid);
	HL_TRY_ALLOC(facts);
	/* perf's own record of a file follows our note, and says less. */
	if (facts->file && facts->file->store_key.size && !file->store_key.size &&
	    hl_build_id_matches(&facts->file->build_id, &file->build_id))
		return NULL;
	HL_TRY_ALLOC(facts->file = hl_arena_copy(&catalog->arena, file, sizeof *file));
	hl_vec_foreach (image, &facts->unidentified)
		hl_image_identify(*image, &file->build_id, &file->store_key);
	hl_vec_deinit(&facts->unidentified);
	return NULL;
}

struct hl_error *hl_catalog_update(struct hl_catalog *catalog)
{
	while (catalog->files_seen < catalog->recording->files.count)
		HL_TRY(add_file(catalog, &catalog->recording->files.items[catalog->files_seen++]));
	return NULL;
}

/* Completes `spec` from the narrowest entry for `path` that does not contradict it. */
static void add_identity(const struct hl_catalog *catalog, const char *path, uint32_t pid,
			 struct hl_image_spec *spec)
{
	uint32_t path_number = hl_interner_find(&catalog->paths, path, strlen(path));
	const struct subject narrowest_first[] = {
		{ file_number(spec->inode, spec->generation), path_number, pid },
		{ file_number(spec->inode, spec->generation), path_number, 0 },
		{ 0, path_number, pid },
		{ 0, path_number, 0 },
	};
	for (size_t i = 0; i < HL_COUNT_OF(narrowest_first); i++) {
		uint32_t number =
			hl_interner_find(&catalog->subjects, &narrowest_first[i], sizeof(struct subject));
		const struct hl_recorded_file *file =
			number == HL_NO_ID ? NULL : catalog->facts.items[number].file;
		if (!file || (spec->build_id.size && !hl_build_id_matches(&spec->build_id, &file->build_id)))
			continue;
		spec->build_id = file->build_id;
		spec->store_key = file->store_key;
		spec->contents = file->contents;
		return;
	}
}

/* In a pipe, a file's entry can come after its first samples. */
static struct hl_error *await_identity(struct hl_catalog *catalog, const char *path, uint64_t file,
				       uint32_t pid, struct hl_image *image)
{
	struct subject_facts *facts = facts_about(catalog, path, file, pid);
	HL_TRY_ALLOC(facts && hl_vec_push(&facts->unidentified, image));
	return file || pid ? await_identity(catalog, path, 0, 0, image) : NULL;
}

static struct hl_image_spec spec_of(const struct hl_catalog *catalog, const struct hl_mapping *mapping)
{
	const struct hl_mmap_record *record = &mapping->record;
	return (struct hl_image_spec){
		.kind = mapping->kind,
		.path = record->path,
		.build_id = record->build_id,
		.device = makedev(record->major, record->minor),
		.inode = record->inode,
		.generation = record->generation,
		.is_guest = record->cpu_mode == PERF_RECORD_MISC_GUEST_KERNEL,
		.hostname = catalog->recording->hostname,
		.os_release = catalog->recording->os_release,
		.recording_directory = catalog->recording->directory,
		.recorded_at = catalog->recording->written_at,
	};
}

/* The mapping is called "[kernel.kallsyms]_text", and its page offset is where that symbol lay. */
static void describe_kernel(const struct hl_catalog *catalog, const struct hl_mmap_record *record,
			    struct hl_image_spec *spec)
{
	const char *bracket = strchr(record->path, ']');
	spec->path = spec->is_guest ? HL_GUEST_KERNEL_MAPPING_NAME "]" : catalog->kernel_path;
	spec->anchor = bracket && bracket[1] ? bracket + 1 : "_text";
	spec->address.v = bracket ? record->page_offset : 0;
}

/* A 64-bit kernel gives 32-bit programs a vDSO of their own, under the same name. */
static bool is_compat_vdso(const struct hl_catalog *catalog, const struct hl_mmap_record *record)
{
	const struct hl_arch *arch =
		catalog->recording->arch ? hl_arch_by_name(catalog->recording->arch) : NULL;
	return hl_equal(record->path, HL_VDSO32_NAME) ||
	       (arch && arch->word_size == 8 && record->size && record->start <= UINT32_MAX);
}

struct hl_error *hl_catalog_find_image(struct hl_catalog *catalog, struct hl_mapping *mapping, uint32_t pid)
{
	HL_TRY(hl_catalog_update(catalog));
	const struct hl_mmap_record *record = &mapping->record;
	struct hl_image_spec spec = spec_of(catalog, mapping);
	HL_AUTO_FREE char *perf_map = NULL;
	const char *listed_path = spec.path;
	switch (mapping->kind) {
	case HL_IMAGE_KERNEL:
		describe_kernel(catalog, record, &spec);
		listed_path = spec.path;
		break;
	case HL_IMAGE_MODULE:
	case HL_IMAGE_KSYMBOL:
		spec.address.v = record->start;
		spec.size = record->size;
		if (!spec.is_guest)
			spec.kernel_id = catalog->kernel_id;
		break;
	case HL_IMAGE_VDSO:
		if (is_compat_vdso(catalog, record)) {
			spec.word_size = 4;
			listed_path = HL_VDSO32_NAME;
		}
		break;
	case HL_IMAGE_ANONYMOUS:
		HL_TRY_ALLOC(perf_map = hl_format("/tmp/perf-%d.map", (int32_t)pid));
		spec.path = listed_path = perf_map;
		spec.pid = pid;
		spec.device = spec.inode = spec.generation = 0;
		break;
	default:
		break;
	}

	if (listed_path)
		add_identity(catalog, listed_path, pid, &spec);
	size_t known_images = hl_images_count(catalog->images);
	HL_TRY(hl_images_get(catalog->images, &spec, &mapping->image));
	mapping->image_pid = pid;
	bool is_new = hl_images_count(catalog->images) > known_images;
	if (is_new && !spec.build_id.size && !spec.store_key.size && !catalog->is_live)
		return await_identity(catalog, listed_path, file_number(spec.inode, spec.generation),
				      spec.pid, mapping->image);
	return NULL;
}

struct hl_error *hl_catalog_find_jitdump(struct hl_catalog *catalog, const struct hl_mapping *mapping,
					 struct hl_jitdump **out)
{
	*out = NULL;
	if (!hl_is_jitdump_path(mapping->record.path))
		return NULL;
	HL_TRY(hl_catalog_update(catalog));
	struct hl_image_spec spec = spec_of(catalog, mapping);
	spec.pid = mapping->record.pid;
	add_identity(catalog, spec.path, spec.pid, &spec);
	return hl_images_get_jitdump(catalog->images, &spec, out);
}

struct id_search {
	struct hl_catalog *catalog;
	const struct hl_build_id *id;
};

static bool has_id(void *context, const struct hl_mapping *mapping)
{
	const struct id_search *search = context;
	struct hl_image_spec spec = spec_of(search->catalog, mapping);
	if (!spec.build_id.size)
		add_identity(search->catalog, spec.path, mapping->record.pid, &spec);
	return hl_build_id_matches(&spec.build_id, search->id);
}

struct hl_error *hl_catalog_mapping_by_id(struct hl_catalog *catalog, struct hl_space *space,
					  const struct hl_build_id *id, struct hl_mapping **out)
{
	struct id_owner *owner = owner_of(catalog, id);
	HL_TRY_ALLOC(owner);
	if (!owner->mapping) {
		struct hl_mapping pathless = { .record.build_id = *id, .kind = HL_IMAGE_FILE };
		HL_TRY_ALLOC(owner->mapping = hl_arena_copy(&catalog->arena, &pathless, sizeof pathless));
	}
	/* A module's own mapping also says where it was loaded, which its names in kallsyms need. */
	bool must_search = owner->has_several_paths || owner->mapping->kind == HL_IMAGE_MODULE;
	struct hl_space_question question = { has_id, &(struct id_search){ catalog, id },
					      (uint32_t)(owner - catalog->owners.items), owner->entries };
	HL_TRY(hl_space_search(must_search ? space : NULL, &question, out));
	if (!*out)
		*out = owner->mapping;
	return NULL;
}
