#pragma once

/* Tunes malloc for a short run that builds many tables. It is the program's choice, never the library's. */
void hl_prepare_heap(void);
