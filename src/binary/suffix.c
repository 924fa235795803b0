#include "binary/suffix.h"

#include "base/text.h"

/* Most need their number: Go has functions like `main.part`. */
bool hl_is_compiler_suffix(const char *rest)
{
	static const char *const numbered[] = { ".isra.",	 ".constprop.", ".part.",     ".cold.",
						".llvm.",	 ".__uniq.",	".lto_priv.", ".localalias.",
						".specialized.", ".__part." };
	for (size_t i = 0; i < HL_COUNT_OF(numbered); i++) {
		if (!hl_starts_with(rest, numbered[i]))
			continue;
		const char *number = rest + strlen(numbered[i]);
		const char *end = number + strspn(number, "0123456789abcdefABCDEF");
		return end > number && (!*end || *end == '.');
	}
	return hl_equal(rest, ".cold") || hl_equal(rest, ".localalias") ||
	       hl_starts_with(rest, " [clone .") || hl_starts_with(rest, "@@");
}
