/* Users' text inside other formats. Each of these first applies hl_out_text(), so what it writes is one line
 * of valid UTF-8 whatever it is given. */
#pragma once

#include "base/out.h"

/* A JSON string with its quotes, or `null` for NULL. It is also safe inside an HTML script element. */
void hl_out_json(struct hl_out *out, const char *text);
/* For XML's text and for its attributes. */
void hl_out_xml(struct hl_out *out, const char *text);
/* For a format with no quoting of its own: the ASCII characters in `reserved` are spelt \xNN too. */
void hl_out_text_without(struct hl_out *out, const char *text, const char *reserved);
