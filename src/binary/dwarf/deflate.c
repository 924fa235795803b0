#include "binary/dwarf/deflate.h"

#include <stdlib.h>

#ifdef HL_HAVE_ISAL
#include <isa-l/igzip_lib.h>

struct hl_deflate {
	struct inflate_state stream;
};

static bool start(struct hl_deflate *decoder, struct hl_deflate *original)
{
	if (original)
		*decoder = *original;
	else
		isal_inflate_init(&decoder->stream);
	return true;
}

static bool step(struct hl_deflate *decoder)
{
	return isal_inflate(&decoder->stream) == ISAL_DECOMP_OK;
}

static void finish(struct hl_deflate *decoder)
{
}
#else
#include <zlib.h>

struct hl_deflate {
	z_stream stream;
};

static bool start(struct hl_deflate *decoder, struct hl_deflate *original)
{
	if (original)
		return inflateCopy(&decoder->stream, &original->stream) == Z_OK;
	return inflateInit2(&decoder->stream, -MAX_WBITS) == Z_OK;
}

static bool step(struct hl_deflate *decoder)
{
	int result = inflate(&decoder->stream, Z_NO_FLUSH);
	return result == Z_OK || result == Z_STREAM_END;
}

static void finish(struct hl_deflate *decoder)
{
	inflateEnd(&decoder->stream);
}
#endif

static struct hl_deflate *create(struct hl_deflate *original)
{
	HL_AUTO_FREE struct hl_deflate *decoder = calloc(1, sizeof *decoder);
	return decoder && start(decoder, original) ? HL_TAKE(decoder) : NULL;
}

struct hl_deflate *hl_deflate_create(void)
{
	return create(NULL);
}

struct hl_deflate *hl_deflate_copy(struct hl_deflate *decoder)
{
	return create(decoder);
}

void hl_deflate_destroy(struct hl_deflate *decoder)
{
	if (decoder)
		finish(decoder);
	free(decoder);
}

bool hl_deflate_decode(struct hl_deflate *decoder, struct hl_deflate_buffers *buffers)
{
	/* The two libraries give these fields the same names. */
	__typeof__(decoder->stream) *stream = &decoder->stream;
	stream->next_in = buffers->in;
	stream->avail_in = buffers->in_left;
	stream->next_out = buffers->out;
	stream->avail_out = buffers->out_left;
	bool is_sound = step(decoder);
	*buffers = (struct hl_deflate_buffers){ stream->next_in, stream->next_out, stream->avail_in,
						stream->avail_out };
	return is_sound;
}
