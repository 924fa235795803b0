/* Says what a file is, when it is not a recording. */
#include "perfdata/read/layout.h"

#include <ctype.h>

#define SIGNATURE(bytes, description)                 \
	{                                             \
		bytes, sizeof(bytes) - 1, description \
	}

static const struct {
	const char *bytes;
	size_t size;
	const char *description;
} signatures[] = {
	SIGNATURE("\177ELF", "an ELF file"),
	SIGNATURE("\x1f\x8b", "gzip data (unpack it first)"),
	SIGNATURE("\x28\xb5\x2f\xfd", "zstd data (unpack it first)"),
	SIGNATURE("\3757zXZ", "xz data (unpack it first)"),
	SIGNATURE("\xff\xfe", "UTF-16 text (convert it to UTF-8 first)"),
	SIGNATURE("BZh", "bzip2 data (unpack it first)"),
	SIGNATURE("PK\3\4", "a zip archive"),
	SIGNATURE("DTiJ", "a jitdump file"),
	SIGNATURE("JiTD", "a jitdump file"),
	SIGNATURE("SIMPLEPERF", "a report from simpleperf"),
	SIGNATURE("\x17\x08\x44tracing", "a trace from trace-cmd"),
	SIGNATURE("version https://git-lfs", "a Git LFS pointer (fetch the file with `git lfs pull`)"),
};

enum { TAR_MAGIC_OFFSET = 257 };

static bool has_at(struct hl_bytes start, size_t offset, const char *bytes, size_t size)
{
	return offset + size <= start.size && memcmp(start.data + offset, bytes, size) == 0;
}

static bool is_text(struct hl_bytes start)
{
	for (size_t i = 0; i < start.size; i++) {
		if (start.data[i] < ' ' && !isspace(start.data[i]))
			return false;
	}
	return true;
}

/* `script` prints times as "123.456789: ". */
static bool has_timestamp(struct hl_bytes start)
{
	size_t digits = 0;
	for (size_t i = 0; i < start.size; digits = isdigit(start.data[i++]) ? digits + 1 : 0) {
		if (start.data[i] == ':' && digits >= 6 && digits < i && start.data[i - digits - 1] == '.')
			return true;
	}
	return false;
}

static const char *describe(struct hl_bytes start)
{
	for (size_t i = 0; i < HL_COUNT_OF(signatures); i++) {
		if (has_at(start, 0, signatures[i].bytes, signatures[i].size))
			return signatures[i].description;
	}
	if (has_at(start, TAR_MAGIC_OFFSET, "ustar", strlen("ustar")))
		return "a tar archive";
	if (!is_text(start))
		return "data of an unknown kind";
	return has_timestamp(start) ? "text from `perf script`" : "text";
}

struct hl_error *hl_not_a_recording(struct hl_bytes start)
{
	if (!start.size)
		return hl_error_new(HL_CORRUPT, "it is empty");
	size_t known = HL_MIN(start.size, strlen("PERF"));
	if (start.size < HL_PIPE_HEADER_SIZE &&
	    (has_at(start, 0, "PERF", known) || has_at(start, 0, "2ELI", known)))
		return hl_error_new(HL_CORRUPT, "it is cut short at byte %zu, within its header", start.size);
	return hl_error_new(HL_CORRUPT, "it is %s, not a perf.data recording", describe(start));
}
