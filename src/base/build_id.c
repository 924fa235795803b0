#include "base/build_id.h"

#include <string.h>

#include "base/compiler.h"

struct hl_build_id hl_build_id_from(const void *bytes, size_t size)
{
	struct hl_build_id id = { .size = (uint8_t)HL_MIN(size, HL_BUILD_ID_MAX) };
	if (size)
		memcpy(id.bytes, bytes, id.size);
	return id;
}

bool hl_build_id_matches(const struct hl_build_id *a, const struct hl_build_id *b)
{
	bool may_be_cut = a->size == HL_BUILD_ID_RECORDED_MAX || b->size == HL_BUILD_ID_RECORDED_MAX;
	size_t compared = may_be_cut ? HL_BUILD_ID_RECORDED_MAX : HL_BUILD_ID_MAX;
	return a->size && b->size && memcmp(a->bytes, b->bytes, compared) == 0;
}

bool hl_build_id_drop_padding(struct hl_build_id *id)
{
	enum { MD5_SIZE = 16, FAST_SIZE = 8 };
	static const uint8_t zeros[HL_BUILD_ID_MAX];
	uint8_t shorter = id->size > MD5_SIZE ? MD5_SIZE : FAST_SIZE;
	if (id->size <= shorter || memcmp(id->bytes + shorter, zeros, id->size - shorter) != 0)
		return false;
	id->size = shorter;
	return true;
}

struct hl_build_id_text hl_build_id_format(const struct hl_build_id *id)
{
	static const char digits[] = "0123456789abcdef";
	struct hl_build_id_text hex = { 0 };
	for (size_t i = 0; i < id->size; i++) {
		hex.text[2 * i] = digits[id->bytes[i] >> 4];
		hex.text[2 * i + 1] = digits[id->bytes[i] & 0xf];
	}
	return hex;
}

bool hl_build_id_parse(const char *hex, struct hl_build_id *out)
{
	size_t digits = strspn(hex, "0123456789abcdefABCDEF");
	if (!digits || hex[digits] || digits % 2 || digits / 2 > HL_BUILD_ID_MAX)
		return false;
	*out = (struct hl_build_id){ .size = (uint8_t)(digits / 2) };
	for (size_t i = 0; i < out->size; i++) {
		const char pair[] = { hex[2 * i], hex[2 * i + 1], '\0' };
		out->bytes[i] = (uint8_t)strtoul(pair, NULL, 16);
	}
	return true;
}
