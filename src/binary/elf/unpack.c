#include "binary/elf/unpack.h"

#define ZLIB_CONST
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

enum {
	STEP = 256 << 10,
	MAX_UNPACKED_MIB = 1024,
	MAX_EXPANSION = 2000,
	ALWAYS_ALLOWED = 1 << 20,
	MAX_XZ_MEMORY = 256 << 20,
	GZIP_WINDOW_BITS = 16 + MAX_WBITS,
};

uint64_t hl_most_unpacked(uint64_t packed_size)
{
	return ALWAYS_ALLOWED + packed_size * MAX_EXPANSION;
}

/* Room for the next STEP bytes. The caller gives back what it does not fill. */
static struct hl_error *claim_step(struct hl_bytes packed, struct hl_out *out, uint8_t **room)
{
	if (out->size > (size_t)MAX_UNPACKED_MIB << 20)
		return hl_error_new(HL_LIMIT, "it unpacks to more than the limit of %d MiB",
				    MAX_UNPACKED_MIB);
	if (out->size > hl_most_unpacked(packed.size))
		return hl_error_new(HL_LIMIT, "it unpacks to more than the limit of %d times its size",
				    MAX_EXPANSION);
	HL_TRY_ALLOC(*room = (uint8_t *)hl_out_claim(out, STEP));
	return NULL;
}

static struct hl_error *unpack_gzip(struct hl_bytes packed, struct hl_out *out)
{
	HL_CLEANUP(inflateEnd) z_stream stream = { .next_in = packed.data, .avail_in = (uInt)packed.size };
	int status = inflateInit2(&stream, GZIP_WINDOW_BITS);
	while (status == Z_OK) {
		HL_TRY(claim_step(packed, out, &stream.next_out));
		stream.avail_out = STEP;
		status = inflate(&stream, Z_NO_FLUSH);
		out->size -= stream.avail_out;
	}
	return status == Z_STREAM_END ? NULL : hl_error_new(HL_CORRUPT, "damaged gzip data");
}

static struct hl_error *unpack_xz(struct hl_bytes packed, struct hl_out *out)
{
	HL_CLEANUP(lzma_end) lzma_stream stream = { .next_in = packed.data, .avail_in = packed.size };
	lzma_ret status = lzma_stream_decoder(&stream, MAX_XZ_MEMORY, 0);
	while (status == LZMA_OK) {
		HL_TRY(claim_step(packed, out, &stream.next_out));
		stream.avail_out = STEP;
		status = lzma_code(&stream, LZMA_FINISH);
		out->size -= stream.avail_out;
	}
	return status == LZMA_STREAM_END ? NULL : hl_error_new(HL_CORRUPT, "damaged xz data");
}

static void free_zstd(ZSTD_DCtx **context)
{
	ZSTD_freeDCtx(*context);
}

static struct hl_error *unpack_zstd(struct hl_bytes packed, struct hl_out *out)
{
	HL_CLEANUP(free_zstd) ZSTD_DCtx *context = ZSTD_createDCtx();
	HL_TRY_ALLOC(context);
	ZSTD_inBuffer input = { packed.data, packed.size };
	for (;;) {
		uint8_t *room = NULL;
		HL_TRY(claim_step(packed, out, &room));
		ZSTD_outBuffer output = { room, STEP };
		size_t status = ZSTD_decompressStream(context, &output, &input);
		out->size -= STEP - output.pos;
		if (!status)
			return NULL;
		if (ZSTD_isError(status) || (!output.pos && input.pos == input.size))
			return hl_error_new(HL_CORRUPT, "damaged zstd data");
	}
}

static const struct format {
	const char *magic;
	struct hl_error *(*unpack)(struct hl_bytes packed, struct hl_out *out);
} formats[] = {
	{ "\x1f\x8b", unpack_gzip },
	{ "\3757zXZ", unpack_xz },
	{ "\x28\xb5\x2f\xfd", unpack_zstd },
};

static const struct format *format_of(struct hl_bytes bytes)
{
	for (size_t i = 0; i < HL_COUNT_OF(formats); i++) {
		size_t size = strlen(formats[i].magic);
		if (bytes.size >= size && memcmp(bytes.data, formats[i].magic, size) == 0)
			return &formats[i];
	}
	return NULL;
}

bool hl_is_packed(struct hl_bytes bytes)
{
	return format_of(bytes);
}

struct hl_error *hl_unpack(struct hl_bytes packed, struct hl_out *out)
{
	const struct format *format = format_of(packed);
	return format ? format->unpack(packed, out) : hl_error_new(HL_CORRUPT, "not gzip, xz or zstd data");
}
