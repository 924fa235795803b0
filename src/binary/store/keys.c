/* The keys of items that have no build ID, or not one of their own. */
#include <errno.h>
#include <sys/random.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/out.h"
#include "binary/elf/elf.h"
#include "binary/store/layout.h"

struct hl_build_id hl_store_key_of_bytes(struct hl_bytes contents)
{
	XXH128_canonical_t hash;
	XXH128_canonicalFromHash(&hash, XXH3_128bits(contents.data, contents.size));
	return hl_build_id_from(hash.digest, sizeof hash.digest);
}

struct hl_error *hl_store_key_of_file(int fd, struct hl_build_id *out)
{
	HL_OWNED(hl_elf) *elf = NULL;
	HL_TRY(hl_elf_open_fd(fd, "the file", &elf));
	*out = hl_store_key_of_bytes(hl_elf_info(elf)->bytes);
	return NULL;
}

struct hl_build_id hl_store_id_of(const struct hl_elf *elf)
{
	const struct hl_elf_info *info = hl_elf_info(elf);
	return info->build_id.size ? info->build_id : hl_store_key_of_bytes(info->bytes);
}

struct hl_error *hl_store_new_key(struct hl_build_id *out)
{
	*out = (struct hl_build_id){ .size = HL_STORE_KEY_SIZE };
	return getrandom(out->bytes, out->size, 0) < 0 ? hl_error_os(errno, "naming a stored file") : NULL;
}

struct hl_build_id hl_store_key_under(const struct hl_build_id *id, const char *name)
{
	HL_AUTO_OUT struct hl_out both = { 0 };
	hl_out_bytes(&both, id->bytes, HL_BUILD_ID_RECORDED_MAX);
	hl_out_str(&both, name);
	return hl_store_key_of_bytes((struct hl_bytes){ (const uint8_t *)both.data, both.size });
}

struct hl_build_id hl_store_twin_key(const struct hl_build_id *id, const char *path)
{
	return hl_store_key_under(id, path + strspn(path, "/"));
}
