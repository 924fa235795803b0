#pragma once

#include "view/tui/canvas.h"

/* Draws a function's name. One that does not fit first loses its template arguments, and then its
 * outermost namespaces, as its own name is at the end: "…Parser<…>::next" and not "v8::internal::Json…". */
void hl_pen_function_name(struct hl_pen *pen, const char *name);
