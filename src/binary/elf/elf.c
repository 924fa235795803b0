/* libelf maps the file and decodes its headers, which are copied here once. Contents are then served
 * straight from the mapping, in the file's byte order: libelf would convert and copy whole sections. */
#include "binary/elf/elf.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <zlib.h>
#include <zstd.h>

#include "base/file.h"
#include "base/text.h"
#include "base/vec.h"
#include "binary/elf/relocatable.h"
#include "binary/elf/unpack.h"

enum {
	COMPRESS_ZSTD = 2,    /* ELFCOMPRESS_ZSTD, which older headers lack */
	GNU_HEADER_SIZE = 12, /* of a .zdebug section: "ZLIB" and a big-endian size */
};
#define MAX_SECTION_SIZE UINT32_MAX

struct section {
	struct hl_elf_section_header header;
	bool was_unpacked; /* or tried */
	struct hl_bytes unpacked;
	void *buffer;
};

struct hl_elf {
	struct hl_elf_info info;
	Elf *handle;
	int fd;
	char *path;
	struct hl_out memory; /* the file, if it is not mapped */
	HL_VEC(GElf_Phdr) segments;
	HL_VEC(struct section) sections;
};

/* Empty unless the file holds all of the range. */
static struct hl_bytes file_range(const struct hl_elf *elf, uint64_t offset, uint64_t size)
{
	struct hl_bytes file = elf->info.bytes;
	if (offset > file.size || size > file.size - offset)
		return (struct hl_bytes){ 0 };
	return (struct hl_bytes){ file.data + offset, (size_t)size };
}

static struct hl_cursor read_range(const struct hl_elf *elf, uint64_t offset, uint64_t size)
{
	struct hl_bytes bytes = file_range(elf, offset, size);
	return hl_cursor_over(bytes.data, bytes.size, elf->info.big_endian);
}

/* Sections come first, since a debug file's segments may point at nothing. */
static struct hl_build_id find_build_id(const struct hl_elf *elf)
{
	struct hl_build_id id = { 0 };
	hl_elf_foreach_header (header, elf)
		if (!id.size && header->type == SHT_NOTE)
			id = hl_elf_notes_build_id(read_range(elf, header->offset.v, header->size),
						   header->alignment);
	hl_vec_foreach (segment, &elf->segments)
		if (!id.size && segment->p_type == PT_NOTE)
			id = hl_elf_notes_build_id(read_range(elf, segment->p_offset, segment->p_filesz),
						   segment->p_align);
	return id;
}

/* Headers that cannot be read are left out: the rest of the file may still serve. */
static struct hl_error *read_segments(struct hl_elf *elf)
{
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(elf->handle, i, &segment); i++)
		HL_TRY_ALLOC(hl_vec_push(&elf->segments, segment));
	return NULL;
}

/* For a file with no segments: a module, or JIT code that an older `perf inject` wrapped. */
static struct hl_error *make_segments(struct hl_elf *elf)
{
	hl_elf_foreach_header (header, elf) {
		GElf_Phdr segment = { .p_type = PT_LOAD,
				      .p_offset = header->offset.v,
				      .p_vaddr = header->vaddr.v,
				      .p_filesz = header->size };
		if (header->flags & SHF_EXECINSTR)
			HL_TRY_ALLOC(hl_vec_push(&elf->segments, segment));
	}
	return NULL;
}

static struct hl_error *read_sections(struct hl_elf *elf)
{
	size_t names;
	if (elf_getshdrstrndx(elf->handle, &names) < 0)
		return NULL;
	GElf_Shdr raw;
	struct hl_module_layout layout = { 0 };
	for (uint32_t i = 0; gelf_getshdr(elf_getscn(elf->handle, i), &raw); i++) {
		struct hl_elf_section_header header = {
			.name = elf_strptr(elf->handle, names, raw.sh_name) ?: "",
			.index = i,
			.type = raw.sh_type,
			.link = raw.sh_link,
			.info = raw.sh_info,
			.flags = raw.sh_flags,
			.size = raw.sh_size,
			.alignment = raw.sh_addralign,
			.vaddr = { raw.sh_addr },
			.offset = { raw.sh_offset },
		};
		if (elf->info.type == ET_REL)
			header.vaddr = hl_relocatable_place(&layout, &header);
		HL_TRY_ALLOC(hl_vec_push(&elf->sections, (struct section){ header }));
	}
	return NULL;
}

static struct hl_bytes raw_file(Elf *handle)
{
	struct hl_bytes bytes = { 0 };
	bytes.data = (const uint8_t *)elf_rawfile(handle, &bytes.size);
	return bytes;
}

static struct hl_error *read_headers(struct hl_elf *elf)
{
	GElf_Ehdr header;
	if (!gelf_getehdr(elf->handle, &header))
		return hl_error_new(HL_CORRUPT, "%s: not an ELF file", elf->path);
	elf->info = (struct hl_elf_info){
		.path = elf->path,
		.machine = header.e_machine,
		.type = header.e_type,
		.word_size = header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8,
		.big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB,
		.entry = { header.e_entry },
		.bytes = raw_file(elf->handle),
	};
	HL_TRY(read_segments(elf));
	HL_TRY(read_sections(elf));
	if (!elf->segments.count)
		HL_TRY(make_segments(elf));
	elf->info.build_id = find_build_id(elf);
	return NULL;
}

static struct hl_error *create(const char *path, struct hl_elf **out)
{
	elf_version(EV_CURRENT);
	HL_TRY_ALLOC(*out = calloc(1, sizeof **out));
	(*out)->fd = -1;
	HL_TRY_ALLOC((*out)->path = strdup(path));
	return NULL;
}

/* `bytes` may belong to the handle that this replaces. */
static struct hl_error *begin_in_memory(struct hl_elf *elf, struct hl_bytes bytes)
{
	if (hl_is_packed(bytes))
		HL_TRY(hl_error_wrap(hl_unpack(bytes, &elf->memory), "%s", elf->path));
	else
		hl_out_bytes(&elf->memory, bytes.data, bytes.size);
	HL_TRY_ALLOC(!elf->memory.os_error);
	elf_end(elf->handle);
	elf->handle = elf_memory(elf->memory.data, elf->memory.size);
	return NULL;
}

struct hl_error *hl_elf_open_memory(struct hl_bytes bytes, const char *path, struct hl_elf **out)
{
	HL_OWNED(hl_elf) *elf = NULL;
	HL_TRY(create(path, &elf));
	HL_TRY(begin_in_memory(elf, bytes));
	HL_TRY(read_headers(elf));
	*out = HL_TAKE(elf);
	return NULL;
}

struct hl_error *hl_elf_open_fd(int fd, const char *path, struct hl_elf **out)
{
	HL_OWNED(hl_elf) *elf = NULL;
	HL_TRY(create(path, &elf));
	elf->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (elf->fd < 0)
		return hl_error_os(errno, "%s", path);
	elf->handle = elf_begin(elf->fd, ELF_C_READ_MMAP_PRIVATE, NULL);
	struct hl_bytes bytes = raw_file(elf->handle);
	if (hl_is_packed(bytes))
		HL_TRY(begin_in_memory(elf, bytes));
	HL_TRY(read_headers(elf));

	/* libdw finds split DWARF through the descriptor. Other files give theirs up, as a recording may
	 * name thousands. */
	if (!hl_elf_has_dwarf(elf)) {
		elf_cntl(elf->handle, ELF_C_FDDONE);
		close(elf->fd);
		elf->fd = -1;
	}
	*out = HL_TAKE(elf);
	return NULL;
}

struct hl_error *hl_elf_open(const char *path, struct hl_elf **out)
{
	HL_AUTO_CLOSE int fd = -1;
	HL_TRY(hl_open_regular(path, NULL, &fd));
	return hl_elf_open_fd(fd, path, out);
}

void hl_elf_destroy(struct hl_elf *elf)
{
	if (!elf)
		return;
	elf_end(elf->handle);
	hl_close_fd(&elf->fd);
	hl_vec_foreach (section, &elf->sections)
		free(section->buffer);
	hl_vec_deinit(&elf->sections);
	hl_vec_deinit(&elf->segments);
	hl_out_deinit(&elf->memory);
	free(elf->path);
	free(elf);
}

const struct hl_elf_info *hl_elf_info(const struct hl_elf *elf)
{
	return &elf->info;
}

Elf *hl_elf_handle(const struct hl_elf *elf)
{
	return elf->handle;
}

const struct hl_elf_section_header *hl_elf_header_at(const struct hl_elf *elf, size_t index)
{
	return index < elf->sections.count ? &elf->sections.items[index].header : NULL;
}

static bool is_gnu_compressed(const struct hl_elf_section_header *header)
{
	return hl_starts_with(header->name, ".zdebug_");
}

const struct hl_elf_section_header *hl_elf_header_named(const struct hl_elf *elf, const char *name)
{
	hl_elf_foreach_header (header, elf)
		if (hl_equal(header->name, name) ||
		    (is_gnu_compressed(header) && name[0] == '.' && hl_equal(header->name + 2, name + 1)))
			return header;
	return NULL;
}

bool hl_elf_has_section(const struct hl_elf *elf, const char *name)
{
	const struct hl_elf_section_header *header = hl_elf_header_named(elf, name);
	return header && header->type != SHT_NOBITS && header->size;
}

bool hl_elf_has_dwarf(const struct hl_elf *elf)
{
	return hl_elf_has_section(elf, ".debug_info");
}

bool hl_elf_is_debug_only(const struct hl_elf *elf)
{
	hl_elf_foreach_header (header, elf)
		if (header->flags & SHF_EXECINSTR && header->size)
			return header->type == SHT_NOBITS;
	return false;
}

static bool decompress(uint32_t method, struct hl_cursor packed, void *buffer, size_t size)
{
	if (method == COMPRESS_ZSTD)
		return ZSTD_decompress(buffer, size, packed.at, packed.left) == size;
	uLongf got = size;
	return method == ELFCOMPRESS_ZLIB && uncompress(buffer, &got, packed.at, packed.left) == Z_OK &&
	       got == size;
}

/* Reads a compressed section's own header, and returns the method. A size that cannot be believed is 0. */
static uint32_t read_compression(const struct hl_elf *elf, const struct hl_elf_section_header *header,
				 struct hl_cursor *packed, uint64_t *size)
{
	uint32_t method = ELFCOMPRESS_ZLIB;
	if (is_gnu_compressed(header)) {
		const uint8_t *gnu = hl_read_bytes(packed, GNU_HEADER_SIZE);
		*size = gnu ? hl_load_u64(gnu + strlen("ZLIB"), true) : 0;
	} else {
		method = hl_read_u32(packed);
		hl_read_bytes(packed, elf->info.word_size - sizeof method);
		*size = hl_read_word(packed, elf->info.word_size);
		hl_read_word(packed, elf->info.word_size); /* the alignment */
	}
	if (*size > HL_MIN(MAX_SECTION_SIZE, hl_most_unpacked(packed->left)))
		*size = 0;
	return method;
}

bool hl_elf_zlib_stream(const struct hl_elf *elf, const struct hl_elf_section_header *header,
			struct hl_elf_zlib_stream *out)
{
	if (!header || !(header->flags & SHF_COMPRESSED || is_gnu_compressed(header)))
		return false;
	struct hl_cursor packed = read_range(elf, header->offset.v, header->size);
	uint32_t method = read_compression(elf, header, &packed, &out->size);
	out->offset.v = header->offset.v + header->size - packed.left;
	out->packed_size = packed.left;
	return method == ELFCOMPRESS_ZLIB && out->size;
}

bool hl_elf_copy(const struct hl_elf *elf, struct hl_file_off offset, void *buffer, size_t size)
{
	/* If reading fails, the mapping either serves or fails in a way that is noticed. */
	if (elf->fd >= 0 && !elf->memory.size &&
	    hl_read_up_to(elf->fd, offset.v, buffer, size) == (ssize_t)size)
		return true;
	struct hl_bytes bytes = file_range(elf, offset.v, size);
	if (bytes.size)
		memcpy(buffer, bytes.data, bytes.size);
	return bytes.size == size;
}

/* Not elf_compress(), which knows zstd only from 0.189 on. The result goes into libelf's view of the
 * section, so that it and we hold one copy, whichever of us asks first. */
static struct hl_bytes unpack_section(struct hl_elf *elf, struct section *section)
{
	const struct hl_elf_section_header *header = &section->header;
	Elf_Scn *scn = elf_getscn(elf->handle, header->index);
	Elf_Data *data = elf_getdata(scn, NULL);
	GElf_Shdr current;
	if (!data || !gelf_getshdr(scn, &current))
		return (struct hl_bytes){ 0 };
	if (current.sh_size != header->size || current.sh_flags != header->flags)
		return (struct hl_bytes){ data->d_buf, data->d_size };

	struct hl_cursor packed = read_range(elf, header->offset.v, header->size);
	uint64_t size;
	uint32_t method = read_compression(elf, header, &packed, &size);
	HL_AUTO_FREE void *buffer = size ? malloc((size_t)size) : NULL;
	if (!buffer || !decompress(method, packed, buffer, (size_t)size))
		return (struct hl_bytes){ 0 };

	section->buffer = HL_TAKE(buffer);
	data->d_buf = section->buffer;
	data->d_size = (size_t)size;
	data->d_type = ELF_T_BYTE;
	current.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
	current.sh_size = size;
	gelf_update_shdr(scn, &current);
	return (struct hl_bytes){ section->buffer, (size_t)size };
}

struct hl_bytes hl_elf_section_bytes(struct hl_elf *elf, const struct hl_elf_section_header *header)
{
	if (!header || header->type == SHT_NOBITS)
		return (struct hl_bytes){ 0 };
	if (!(header->flags & SHF_COMPRESSED) && !is_gnu_compressed(header))
		return file_range(elf, header->offset.v, header->size);
	struct section *section = &elf->sections.items[header->index];
	if (!section->was_unpacked)
		section->unpacked = unpack_section(elf, section);
	section->was_unpacked = true;
	return section->unpacked;
}

bool hl_elf_section(struct hl_elf *elf, const char *name, struct hl_elf_section *out)
{
	const struct hl_elf_section_header *header = hl_elf_header_named(elf, name);
	struct hl_bytes bytes = hl_elf_section_bytes(elf, header);
	if (bytes.size)
		*out = (struct hl_elf_section){ bytes, header->vaddr };
	return bytes.size;
}

bool hl_elf_segment(const struct hl_elf *elf, uint32_t type, struct hl_elf_section *out)
{
	hl_vec_foreach (segment, &elf->segments) {
		struct hl_bytes bytes = file_range(elf, segment->p_offset, segment->p_filesz);
		if (segment->p_type == type && bytes.size) {
			*out = (struct hl_elf_section){ bytes, { segment->p_vaddr } };
			return true;
		}
	}
	return false;
}

static const GElf_Phdr *segment_at(const struct hl_elf *elf, struct hl_elf_vaddr vaddr)
{
	hl_vec_foreach (segment, &elf->segments)
		if (segment->p_type == PT_LOAD && vaddr.v - segment->p_vaddr < segment->p_filesz)
			return segment;
	return NULL;
}

struct hl_bytes hl_elf_bytes_at(const struct hl_elf *elf, struct hl_elf_vaddr vaddr)
{
	const GElf_Phdr *segment = segment_at(elf, vaddr);
	if (!segment)
		return (struct hl_bytes){ 0 };
	uint64_t skipped = vaddr.v - segment->p_vaddr;
	return file_range(elf, segment->p_offset + skipped, segment->p_filesz - skipped);
}

bool hl_elf_offset_to_vaddr(const struct hl_elf *elf, struct hl_file_off offset, struct hl_elf_vaddr *out)
{
	hl_vec_foreach (segment, &elf->segments) {
		if (segment->p_type == PT_LOAD && offset.v - segment->p_offset < segment->p_filesz) {
			out->v = offset.v - segment->p_offset + segment->p_vaddr;
			return true;
		}
	}
	return false;
}

bool hl_elf_vaddr_to_offset(const struct hl_elf *elf, struct hl_elf_vaddr vaddr, struct hl_file_off *out)
{
	const GElf_Phdr *segment = segment_at(elf, vaddr);
	if (segment)
		out->v = vaddr.v - segment->p_vaddr + segment->p_offset;
	return segment;
}
