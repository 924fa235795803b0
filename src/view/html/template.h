/* The files in page/, as the build embeds them (cmake/Embed.cmake). */
#pragma once

#include "base/out.h"

extern const char hl_page_template[], hl_svg_template[];

/* Writes a template up to the place for its data, and returns the rest. */
static inline const char *hl_template_begin(const char *template, struct hl_out *out)
{
	static const char marker[] = "<!-- data -->";
	const char *data = strstr(template, marker);
	hl_out_bytes(out, template, (size_t)(data - template));
	return data + strlen(marker);
}
