/* /proc/kcore is an ELF core file that claims to be terabytes long, so it is never mapped, and only its
 * segment headers go through libelf. */
#include "binary/kernel/kcore.h"

#include <errno.h>
#include <gelf.h>

#include "base/file.h"
#include "base/sort.h"
#include "base/text.h"
#include "base/vec.h"
#include "binary/kernel/kallsyms.h"

enum {
	PAGE = 4096,
	MAX_READ_SIZE = 256 << 20,
	/* Code symbols further apart than this have something other than code between them. */
	MAX_FUNCTION_SIZE = 128 << 10,
	LAST_FUNCTION_SIZE = 16 << 10,
};

struct hl_kcore {
	int fd;
	HL_VEC(GElf_Phdr) segments;
};

static void end_elf(Elf **elf)
{
	elf_end(*elf);
}

struct hl_error *hl_kcore_open(const char *path, struct hl_kcore **out)
{
	HL_OWNED(hl_kcore) *kcore = calloc(1, sizeof *kcore);
	HL_TRY_ALLOC(kcore);
	kcore->fd = -1;
	HL_TRY(hl_open_regular(path, NULL, &kcore->fd));
	elf_version(EV_CURRENT);
	HL_CLEANUP(end_elf) Elf *elf = elf_begin(kcore->fd, ELF_C_READ, NULL);
	GElf_Phdr segment;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD)
			HL_TRY_ALLOC(hl_vec_push(&kcore->segments, segment));
	if (!kcore->segments.count)
		return hl_error_new(HL_CORRUPT, "%s: not an image of memory", path);
	*out = HL_TAKE(kcore);
	return NULL;
}

void hl_kcore_destroy(struct hl_kcore *kcore)
{
	if (!kcore)
		return;
	hl_close_fd(&kcore->fd);
	hl_vec_deinit(&kcore->segments);
	free(kcore);
}

void hl_kcore_read(struct hl_kcore *kcore, struct hl_addr address, uint64_t size, struct hl_out *out)
{
	hl_vec_foreach (segment, &kcore->segments) {
		uint64_t skipped = address.v - segment->p_vaddr;
		if (skipped >= segment->p_filesz)
			continue;
		size_t wanted = (size_t)HL_MIN(HL_MIN(size, segment->p_filesz - skipped), MAX_READ_SIZE);
		char *room = hl_out_claim(out, wanted);
		if (!room)
			return;
		ssize_t got = pread(kcore->fd, room, wanted, (off_t)(segment->p_offset + skipped));
		out->size -= wanted - (size_t)HL_MAX(got, 0);
		return;
	}
}

struct range {
	uint64_t start, end;
};

struct ranges {
	HL_VEC(struct range) all;
};

static struct hl_error *add_functions(struct hl_cursor lines, struct ranges *ranges)
{
	for (struct hl_kernel_symbol symbol; hl_kallsyms_next(&lines, &symbol);)
		if (symbol.is_code)
			HL_TRY_ALLOC(hl_vec_push(&ranges->all,
						 (struct range){ symbol.address & -(uint64_t)PAGE,
								 symbol.address + LAST_FUNCTION_SIZE }));
	return NULL;
}

/* Where the kernel, its modules and its BPF programs have code: wherever kallsyms has functions. */
static struct hl_error *find_code(const struct hl_kallsyms *kallsyms, struct ranges *ranges)
{
	HL_TRY(add_functions(hl_kallsyms_core_from(kallsyms, 1), ranges));
	HL_TRY(add_functions(hl_kallsyms_modules(kallsyms), ranges));
	HL_TRY_ALLOC(hl_vec_sort_by_key(&ranges->all));
	size_t joined = 0;
	hl_vec_foreach (range, &ranges->all) {
		struct range *last = joined ? &ranges->all.items[joined - 1] : NULL;
		if (last && range->start - last->start < last->end - last->start + MAX_FUNCTION_SIZE)
			last->end = HL_MAX(last->end, range->end);
		else
			ranges->all.items[joined++] = *range;
	}
	ranges->all.count = joined;
	return NULL;
}

/* The copy is for this machine's kernel, whose word size may not be ours: it is always a 64-bit file. */
static void write_header(size_t segment_count, uint16_t machine, struct hl_out *out)
{
	Elf64_Ehdr header = {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
			     HL_HOST_BIG_ENDIAN ? ELFDATA2MSB : ELFDATA2LSB, EV_CURRENT },
		.e_type = ET_CORE,
		.e_machine = machine,
		.e_version = EV_CURRENT,
		.e_phoff = sizeof header,
		.e_ehsize = sizeof header,
		.e_phentsize = sizeof(Elf64_Phdr),
		.e_phnum = (uint16_t)segment_count,
	};
	hl_out_bytes(out, &header, sizeof header);
}

static struct hl_error *copy_code(struct hl_kcore *kcore, const struct hl_kallsyms *kallsyms,
				  struct hl_out *out)
{
	HL_AUTO_VEC struct ranges ranges = { 0 };
	HL_TRY(find_code(kallsyms, &ranges));
	uint16_t machine = EM_NONE;
	if (pread(kcore->fd, &machine, sizeof machine, offsetof(Elf64_Ehdr, e_machine)) < 0)
		return hl_error_os(errno, "reading kcore");
	write_header(ranges.all.count, machine, out);

	HL_AUTO_OUT struct hl_out code = { 0 };
	hl_vec_foreach (range, &ranges.all) {
		size_t before = code.size;
		hl_kcore_read(kcore, (struct hl_addr){ range->start }, range->end - range->start, &code);
		Elf64_Phdr segment = {
			.p_type = PT_LOAD,
			.p_flags = PF_R | PF_X,
			.p_offset = sizeof(Elf64_Ehdr) + ranges.all.count * sizeof segment + before,
			.p_vaddr = range->start,
			.p_filesz = code.size - before,
			.p_memsz = code.size - before,
		};
		hl_out_bytes(out, &segment, sizeof segment);
	}
	hl_out_bytes(out, code.data, code.size);
	return hl_out_flush(&code) ?: hl_out_flush(out);
}

static struct hl_error *save(const char *folder, const char *name, const void *data, size_t size)
{
	HL_AUTO_FREE char *path = hl_format("%s/%s", folder, name);
	HL_TRY_ALLOC(path);
	HL_OWNED(hl_new_file) *file = NULL;
	HL_TRY(hl_new_file_create(path, S_IRUSR | S_IWUSR, &file));
	hl_out_bytes(&file->out, data, size);
	return hl_new_file_commit(file);
}

struct hl_error *hl_kcore_save(const char *proc, const char *recording_directory)
{
	HL_AUTO_FREE char *kcore_path = hl_format("%s/kcore", proc);
	HL_AUTO_FREE char *kallsyms_path = hl_format("%s/kallsyms", proc);
	HL_AUTO_FREE char *modules_path = hl_format("%s/modules", proc);
	HL_AUTO_FREE char *folder = hl_format("%s/" HL_KCORE_FOLDER, recording_directory);
	HL_TRY_ALLOC(kcore_path && kallsyms_path && modules_path && folder);

	HL_OWNED(hl_kcore) *kcore = NULL;
	HL_OWNED(hl_kallsyms) *kallsyms = NULL;
	HL_TRY(hl_kcore_open(kcore_path, &kcore));
	HL_TRY(hl_kallsyms_read(kallsyms_path, &kallsyms));
	if (hl_kallsyms_is_hidden(kallsyms))
		return hl_error_new(HL_UNSUPPORTED,
				    "%s hides its addresses: set kernel.kptr_restrict to 0 or 1",
				    kallsyms_path);
	HL_AUTO_OUT struct hl_out code = { 0 };
	HL_AUTO_OUT struct hl_out modules = { 0 };
	HL_TRY(copy_code(kcore, kallsyms, &code));
	hl_error_destroy(
		hl_read_file(modules_path, &modules)); /* a kernel without modules has no such file */

	HL_TRY(hl_make_directories(folder, S_IRWXU));
	HL_TRY(save(folder, "kallsyms", hl_kallsyms_text(kallsyms).data, hl_kallsyms_text(kallsyms).size));
	HL_TRY(save(folder, "modules", modules.data, modules.size));
	return save(folder, "kcore", code.data, code.size);
}
