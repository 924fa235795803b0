#include "binary/demangle.h"

#include <libiberty/demangle.h>

#include "base/text.h"

/* A name can refer back to its own parts, and so double in size with every few bytes. */
enum { MAX_DEMANGLED_SIZE = 1 << 20 };

struct sink {
	struct hl_out *out;
	size_t size;
};

static void append(const char *piece, size_t size, void *context)
{
	struct sink *sink = context;
	sink->size += size;
	if (sink->size <= MAX_DEMANGLED_SIZE)
		hl_out_bytes(sink->out, piece, size);
}

/* A demangler may fail half-way. */
static bool run_demangler(int (*demangler)(const char *, int, demangle_callbackref, void *), const char *name,
			  struct hl_out *out)
{
	struct sink sink = { out };
	size_t start = out->size;
	if (demangler(name, DMGL_NO_OPTS, append, &sink) && sink.size <= MAX_DEMANGLED_SIZE && !out->os_error)
		return true;
	out->size = start;
	return false;
}

/* Rust goes first, as its older names are valid C++ ones too. Those end in a hash, which "17h" begins. */
static bool demangle_whole(const char *name, struct hl_out *out)
{
	bool may_be_rust = name[1] == 'R' || strstr(name, "17h");
	return (may_be_rust && run_demangler(rust_demangle_callback, name, out)) ||
	       run_demangler(cplus_demangle_v3_callback, name, out);
}

bool hl_demangle(const char *name, struct hl_out *out)
{
	if (!hl_starts_with(name, "_Z") && !hl_starts_with(name, "_R") && !hl_starts_with(name, "_GLOBAL_"))
		return false;
	const char *suffix = strchr(name, '@');
	if (!suffix)
		return demangle_whole(name, out);
	HL_AUTO_FREE char *bare = strndup(name, (size_t)(suffix - name));
	if (!bare || !demangle_whole(bare, out))
		return false;
	if (hl_equal(suffix, "@plt"))
		hl_out_str(out, suffix);
	return true;
}
