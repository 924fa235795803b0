#pragma once

#include <stddef.h>
#include <stdint.h>

/* One function active at an address, and where in its source. Strings last as long as their image. */
struct hl_source_frame {
	const char *function; /* as linked where the debug information says, so maybe mangled; or NULL */
	const char *file;     /* joined with the compile directory; or NULL */
	uint32_t line;	      /* 0 if unknown */
	uint32_t column;
};

/* Innermost first. All but the last are inlined, each at the place that the next one gives. */
struct hl_source_frames {
	const struct hl_source_frame *items;
	size_t count;
};
