#include "binary/demangle.h"

#include <libiberty/demangle.h>

#include "base/text.h"

/* A name can refer back to its own parts, and so double in size with every few bytes. */
enum { MAX_DEMANGLED_SIZE = 1 << 20 };

static void append(const char *piece, size_t size, void *context)
{
	struct hl_out *text = context;
	if (text->size <= MAX_DEMANGLED_SIZE)
		hl_out_bytes(text, piece, size);
}

/* Rust goes first, as its older names are valid C++ ones too. A demangler may fail half-way. */
static bool demangle_whole(const char *name, struct hl_out *text)
{
	if (rust_demangle_callback(name, DMGL_NO_OPTS, append, text))
		return true;
	text->size = 0;
	return cplus_demangle_v3_callback(name, DMGL_NO_OPTS, append, text);
}

bool hl_demangle(const char *name, struct hl_out *out)
{
	if (!hl_starts_with(name, "_Z") && !hl_starts_with(name, "_R") && !hl_starts_with(name, "_GLOBAL_"))
		return false;
	const char *suffix = strchrnul(name, '@');
	HL_AUTO_FREE char *bare = strndup(name, (size_t)(suffix - name));
	HL_AUTO_OUT struct hl_out text = { 0 };
	if (!bare || !demangle_whole(bare, &text) || text.os_error || text.size > MAX_DEMANGLED_SIZE)
		return false;
	hl_out_bytes(out, text.data, text.size);
	if (hl_equal(suffix, "@plt"))
		hl_out_str(out, suffix);
	return true;
}
