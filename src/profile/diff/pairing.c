#include "profile/diff/pairing.h"

#include "base/text.h"
#include "binary/suffix.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"

enum { RUST_HASH_SIZE = 16, SHORTEST_CRATE_HASH = 8 };

/* The size of the Rust hash that starts here, or 0: "::h0123456789abcdef", or a crate's "[0123456789abcdef]".
 */
static size_t hash_size(const char *at)
{
	if (hl_starts_with(at, "::h") && strspn(at + strlen("::h"), HEX_DIGITS) == RUST_HASH_SIZE)
		return strlen("::h") + RUST_HASH_SIZE;
	size_t digits = *at == '[' ? strspn(at + 1, HEX_DIGITS) : 0;
	return digits >= SHORTEST_CRATE_HASH && hl_starts_with(at + 1 + digits, "]::") ? digits + strlen("[]")
										       : 0;
}

void hl_pairing_name(const struct hl_function *function, struct hl_out *out)
{
	if (!function->is_named) {
		/* The name of JIT code's image holds the process's ID. */
		const char *dso = hl_starts_with(function->dso, "[JIT]") ? "[JIT]" : function->dso;
		hl_out_printf(out, *dso == '[' ? "%s" : "[%s]", dso);
		return;
	}
	for (const char *at = function->name; *at && (at == function->name || !hl_is_compiler_suffix(at));) {
		size_t hash = hash_size(at);
		if (hash)
			at += hash;
		else
			hl_out_char(out, *at++);
	}
}
