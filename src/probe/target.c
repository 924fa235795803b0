#include "probe/target.h"

#include <errno.h>
#include <sys/utsname.h>

#include "base/text.h"
#include "binary/kernel/modules.h"
#include "binary/kernel/running.h"

static struct hl_error *open_program(struct hl_probe_target *target, const char *path)
{
	target->kind = HL_PROBE_PROGRAM;
	HL_TRY(hl_images_open(target->images, path, &target->image));
	target->name = hl_image_info(target->image)->path;
	struct hl_elf *elf = hl_image_elf(target->image);
	if (!elf || (hl_elf_info(elf)->type != ET_EXEC && hl_elf_info(elf)->type != ET_DYN))
		return hl_error_new(HL_UNSUPPORTED, "%s is neither a program nor a shared library", path);
	if (hl_elf_is_debug_only(elf))
		return hl_error_new(HL_UNSUPPORTED, "%s holds no code; give the program that it describes",
				    path);
	return NULL;
}

static struct hl_image_spec running_spec(enum hl_image_kind kind, const struct utsname *host)
{
	return (struct hl_image_spec){ .kind = kind,
				       .hostname = host->nodename,
				       .os_release = host->release };
}

/* A probe is defined from a symbol, so where this boot has put the kernel does not matter. */
static struct hl_error *open_kernel(struct hl_probe_target *target, const struct utsname *host,
				    const char *vmlinux)
{
	target->kind = HL_PROBE_KERNEL;
	target->name = "the kernel";
	struct hl_image_spec spec = running_spec(HL_IMAGE_KERNEL, host);
	spec.path = HL_KERNEL_NAME;
	spec.build_id = hl_running_kernel_id();
	if (!vmlinux) {
		HL_TRY(hl_images_get(target->images, &spec, &target->image));
		struct hl_elf *found = hl_image_elf(target->image);
		if (!found)
			return NULL;
		vmlinux = hl_elf_info(found)->path;
	}
	HL_TRY(hl_images_open(target->images, vmlinux, &target->image));
	target->is_foreign = !hl_build_id_matches(&spec.build_id, &hl_image_info(target->image)->build_id);
	return NULL;
}

static struct hl_error *locate_module(struct hl_probe_target *target, struct hl_image_spec *spec)
{
	HL_AUTO_VEC struct hl_loaded_modules modules = { 0 };
	HL_TRY(hl_loaded_modules_read("", &target->arena, &modules));
	hl_vec_foreach (module, &modules.all) {
		if (!hl_equal(module->name, target->name))
			continue;
		spec->path = module->path;
		spec->address = module->address;
		spec->size = module->size;
		return NULL;
	}
	return hl_error_new(HL_NOT_FOUND,
			    "the module %s is not loaded; load it, or give the path of its file",
			    target->name);
}

static struct hl_error *open_module(struct hl_probe_target *target, const struct utsname *host,
				    const char *module)
{
	target->kind = HL_PROBE_MODULE;
	HL_TRY_ALLOC(target->name = hl_module_name(&target->arena, module));
	struct hl_image_spec spec = running_spec(HL_IMAGE_MODULE, host);
	spec.build_id = hl_running_module_id(target->name);
	spec.kernel_id = hl_running_kernel_id();
	if (strpbrk(module, "/.")) {
		HL_TRY(hl_images_open(target->images, module, &target->image));
		target->is_foreign =
			spec.build_id.size &&
			!hl_build_id_matches(&spec.build_id, &hl_image_info(target->image)->build_id);
		return NULL;
	}
	HL_TRY(locate_module(target, &spec));
	return hl_images_get(target->images, &spec, &target->image);
}

static struct hl_error *open_image(struct hl_probe_target *target, const struct hl_probe_target_spec *spec)
{
	struct utsname host;
	if (uname(&host) != 0)
		return hl_error_os(errno, "asking for the kernel's release");
	if (spec->binary && spec->module)
		return hl_error_new(HL_USAGE, "-x and -m each name what to probe; give one");
	if (spec->binary)
		return open_program(target, spec->binary);
	return spec->module ? open_module(target, &host, spec->module)
			    : open_kernel(target, &host, spec->images.vmlinux);
}

struct hl_error *hl_probe_target_create(const struct hl_probe_target_spec *spec, struct hl_probe_target **out)
{
	HL_OWNED(hl_probe_target) *target = calloc(1, sizeof *target);
	HL_TRY_ALLOC(target);
	target->notifier = spec->images.notifier;
	HL_TRY(hl_images_create(&spec->images, &target->images));
	HL_TRY(open_image(target, spec));
	target->elf = hl_image_elf(target->image);
	target->dwarf = hl_image_dwarf(target->image);

	const struct hl_elf_info *info = target->elf ? hl_elf_info(target->elf) : NULL;
	target->arch = info ? hl_arch_by_elf_machine(info->machine, info->word_size) : hl_arch_host();
	target->big_endian = info ? info->big_endian : HL_HOST_BIG_ENDIAN;
	if (!target->arch)
		return hl_error_new(HL_UNSUPPORTED, "%s is for a CPU that hotline does not know",
				    target->name);
	if (target->elf)
		target->eh_frame = dwarf_getcfi_elf(hl_elf_handle(target->elf));
	*out = HL_TAKE(target);
	return NULL;
}

void hl_probe_target_destroy(struct hl_probe_target *target)
{
	if (!target)
		return;
	dwarf_cfi_end(target->eh_frame);
	hl_images_destroy(target->images);
	hl_arena_deinit(&target->arena);
	free(target);
}

struct hl_error *hl_probe_target_lacks_dwarf(const struct hl_probe_target *target, const char *purpose)
{
	const struct hl_error *problem = target->dwarf ? hl_dwarf_problem(target->dwarf) : NULL;
	const char *cure = target->kind == HL_PROBE_PROGRAM
				   ? "build it with -g, or install its debug package"
				   : "install the kernel's debug package, or name the file with -k or -m";
	return hl_error_new(HL_NOT_FOUND, "%s needs debug information, which %s lacks%s: %s", purpose,
			    target->name, target->dwarf ? " for this code" : "",
			    problem ? problem->message : cure);
}

Dwarf_Frame *hl_probe_target_frame(struct hl_probe_target *target, struct hl_elf_vaddr vaddr)
{
	Dwarf_Frame *frame;
	if (dwarf_cfi_addrframe(target->eh_frame, vaddr.v, &frame) == 0 ||
	    dwarf_cfi_addrframe(dwarf_getcfi(hl_dwarf_handle(target->dwarf)), vaddr.v, &frame) == 0)
		return frame;
	return NULL;
}
