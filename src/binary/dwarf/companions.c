#include "binary/dwarf/companions.h"

#include <limits.h>

#include "base/text.h"

/* The columns of a package's index. Version 2 has the same numbers, but macros in place of range lists. */
enum { COLUMN_INFO = 1, COLUMN_ABBREV = 3, COLUMN_STR_OFFSETS = 6, COLUMN_RNGLISTS = 8 };

/* Takes over `elf`, which may be NULL. */
static struct hl_dwarf_file *adopt(struct hl_dwarf_file *owner, struct hl_elf *elf)
{
	struct hl_dwarf_file *file = elf ? hl_dwarf_file_create(owner->context, elf) : NULL;
	if (file && hl_vec_push(&owner->companions, file)) {
		/* Companions have none of their own, which rules out cycles. */
		file->tried_shared = file->tried_package = true;
		return file;
	}
	hl_dwarf_file_destroy(file);
	hl_elf_destroy(elf);
	return NULL;
}

/* Takes over `path`. NULL if there is no ELF file there. */
static struct hl_elf *try_open(char *path)
{
	struct hl_elf *elf = NULL;
	if (path)
		hl_error_destroy(hl_elf_open(path, &elf));
	free(path);
	return elf;
}

/* Opens `name`, taken from the folder that really holds `neighbour`: debug files are reached by links. */
static struct hl_elf *open_beside(const char *neighbour, const char *name)
{
	if (!neighbour)
		return NULL;
	HL_AUTO_FREE char *real = realpath(neighbour, NULL);
	const char *path = real ?: neighbour;
	return try_open(hl_format("%.*s%s", (int)(hl_base_name(path) - path), path, name));
}

static struct hl_elf *open_absolute(const struct hl_dwarf_file *file, const char *directory, const char *name)
{
	const char *symfs = file->context->search.symfs ?: "";
	if (*name == '/')
		return try_open(hl_format("%s%s", symfs, name));
	return directory && *directory == '/' ? try_open(hl_format("%s%s/%s", symfs, directory, name)) : NULL;
}

/* DWARF 5's .debug_sup has the same shape in the shared file and in those that refer to it. */
static const char *read_sup(struct hl_elf *elf, struct hl_build_id *checksum)
{
	struct hl_elf_section section;
	if (!hl_elf_section(elf, ".debug_sup", &section))
		return NULL;
	struct hl_cursor c =
		hl_cursor_over(section.bytes.data, section.bytes.size, hl_elf_info(elf)->big_endian);
	hl_read_u16(&c); /* the version */
	hl_read_u8(&c);	 /* whether this is the shared file */
	const char *name = hl_read_string(&c);
	struct hl_cursor bytes = hl_read_part(&c, hl_read_uleb(&c));
	if (bytes.left)
		*checksum = hl_build_id_from(bytes.at, bytes.left);
	return name;
}

/* The shared file's name and identity. NULL if the file refers to none. */
static const char *read_shared_link(struct hl_elf *elf, struct hl_build_id *id)
{
	struct hl_elf_section section;
	if (!hl_elf_section(elf, ".gnu_debugaltlink", &section))
		return read_sup(elf, id);
	struct hl_cursor c = hl_cursor_over(section.bytes.data, section.bytes.size, false);
	const char *name = hl_read_string(&c);
	if (c.left)
		*id = hl_build_id_from(c.at, c.left);
	return name;
}

/* Destroys a file that has another identity. */
static struct hl_elf *keep_if_shared(struct hl_elf *elf, const struct hl_build_id *wanted)
{
	if (!elf)
		return NULL;
	struct hl_build_id id = hl_elf_info(elf)->build_id;
	read_sup(elf, &id);
	if (hl_build_id_matches(&id, wanted))
		return elf;
	hl_elf_destroy(elf);
	return NULL;
}

static struct hl_elf *find_shared(struct hl_dwarf_file *file, const char *name, const struct hl_build_id *id)
{
	const struct hl_dwarf_search *search = &file->context->search;
	const char *relative = *name == '/' ? hl_base_name(name) : name;
	struct hl_elf *elf = keep_if_shared(open_absolute(file, NULL, name), id);
	elf = elf ?: keep_if_shared(open_beside(hl_elf_info(file->elf)->path, relative), id);
	elf = elf ?: keep_if_shared(open_beside(search->binary_path, relative), id);
	if (!elf && id->size && search->open_by_build_id)
		elf = keep_if_shared(search->open_by_build_id(search->context, id), id);
	return elf;
}

struct hl_dwarf_file *hl_dwarf_shared_file(struct hl_dwarf_file *file)
{
	if (file->tried_shared)
		return file->shared;
	file->tried_shared = true;
	struct hl_build_id id = { 0 };
	const char *name = read_shared_link(file->elf, &id);
	if (!name)
		return NULL;
	file->shared = adopt(file, find_shared(file, name, &id));
	if (!file->shared)
		hl_dwarf_note(
			file->context,
			hl_error_new(
				HL_NOT_FOUND,
				"the shared debug file %s (build ID %s) is missing, or is from another build",
				name, hl_build_id_format(&id).text));
	return file->shared;
}

static struct hl_elf *open_through_owner(const struct hl_dwarf_file *file, const char *name)
{
	const struct hl_dwarf_search *search = &file->context->search;
	return search->open_split ? search->open_split(search->context, name) : NULL;
}

static struct hl_dwarf_file *find_package(struct hl_dwarf_file *file)
{
	const char *paths[] = { file->context->search.binary_path, hl_elf_info(file->elf)->path };
	for (size_t i = 0; i < HL_COUNT_OF(paths) && !file->tried_package && !file->package; i++)
		if (paths[i])
			file->package = adopt(file, try_open(hl_format("%s.dwp", paths[i])));
	if (!file->tried_package && !file->package)
		file->package = adopt(file, open_through_owner(file, ".dwp"));
	if (file->package)
		file->package->split_name = ".dwp";
	file->tried_package = true;
	return file->package;
}

/* The row, counted from 1, that the index's hash table gives for `id`. 0 if there is none. */
static uint32_t find_row(struct hl_cursor *c, uint32_t slot_count, uint64_t id)
{
	const uint8_t *ids = hl_read_array(c, slot_count, sizeof(uint64_t));
	const uint8_t *rows = hl_read_array(c, slot_count, sizeof(uint32_t));
	uint32_t mask = slot_count - 1;
	uint32_t stride = (uint32_t)(id >> 32) | 1;
	for (uint32_t i = 0; i < slot_count && !c->overrun; i++) {
		size_t slot = ((uint32_t)id + i * stride) & mask;
		uint32_t row = hl_load_u32(rows + slot * sizeof(uint32_t), c->big_endian);
		if (!row || hl_load_u64(ids + slot * sizeof(uint64_t), c->big_endian) == id)
			return row;
	}
	return 0;
}

static struct hl_dwarf_unit *find_in_package(struct hl_dwarf_file *package, struct hl_dwarf_unit *skeleton)
{
	struct hl_cursor c = hl_dwarf_read_from(package, HL_DEBUG_CU_INDEX, 0);
	hl_read_u32(&c); /* the version */
	uint32_t column_count = hl_read_u32(&c);
	hl_read_u32(&c); /* the number of units */
	uint32_t row = find_row(&c, hl_read_u32(&c), skeleton->split_id);
	if (!row)
		return NULL;

	/* The columns' kinds come first, as row 0. */
	struct hl_cursor kinds = c;
	hl_read_array(&c, (uint64_t)row * column_count, sizeof(uint32_t));
	uint64_t offsets[COLUMN_RNGLISTS + 1] = { 0 };
	for (uint32_t i = 0; i < column_count && !c.overrun; i++) {
		uint32_t kind = hl_read_u32(&kinds);
		uint32_t offset = hl_read_u32(&c);
		if (kind < HL_COUNT_OF(offsets))
			offsets[kind] = offset;
	}
	struct hl_dwarf_contributions contributions = {
		.abbrev = offsets[COLUMN_ABBREV],
		.str_offsets = offsets[COLUMN_STR_OFFSETS],
		.rnglists = offsets[COLUMN_RNGLISTS],
	};
	struct hl_dwarf_unit *unit =
		hl_dwarf_split_unit_at(package, offsets[COLUMN_INFO], skeleton, &contributions);
	return unit && unit->skeleton == skeleton && unit->split_id == skeleton->split_id ? unit : NULL;
}

/* Takes over `elf`, which may be NULL. */
static struct hl_dwarf_unit *find_in_dwo(struct hl_elf *elf, struct hl_dwarf_unit *skeleton)
{
	struct hl_dwarf_file *file = adopt(skeleton->file, elf);
	if (!file)
		return NULL;
	hl_dwarf_scan_units(file);
	hl_vec_foreach (slot, &file->units) {
		struct hl_dwarf_unit *unit = hl_dwarf_split_unit_at(file, slot->offset, skeleton,
								    &(struct hl_dwarf_contributions){ 0 });
		if (unit && unit->split_id == skeleton->split_id) {
			file->split_name = skeleton->split_name;
			return unit;
		}
	}
	return NULL;
}

struct hl_dwarf_unit *hl_dwarf_split_unit(struct hl_dwarf_unit *skeleton)
{
	struct hl_dwarf_file *file = skeleton->file;
	const char *name = skeleton->split_name;
	const char *binary = file->context->search.binary_path;
	struct hl_dwarf_file *package = find_package(file);
	struct hl_dwarf_unit *unit = package ? find_in_package(package, skeleton) : NULL;
	unit = unit ?: find_in_dwo(open_absolute(file, skeleton->directory, name), skeleton);
	unit = unit ?: find_in_dwo(open_beside(binary, name), skeleton);
	unit = unit ?: find_in_dwo(open_beside(binary, hl_base_name(name)), skeleton);
	unit = unit ?: find_in_dwo(open_beside(hl_elf_info(file->elf)->path, hl_base_name(name)), skeleton);
	unit = unit ?: find_in_dwo(open_through_owner(file, name), skeleton);
	if (!unit)
		hl_dwarf_note(file->context,
			      hl_error_new(HL_NOT_FOUND,
					   "the split debug file %s is missing, or is from another build",
					   name));
	return unit;
}
