/* Memory for many small objects that all die together. Zero-initialised is empty. Nothing moves. */
#pragma once

#include <stddef.h>

#include "base/compiler.h"

struct hl_arena {
	struct hl_arena_block *blocks;
	char *at;
	size_t left, next_block_size;
};

/* Uninitialised and aligned to 8. These return NULL if memory runs out. */
void *hl_arena_alloc(struct hl_arena *arena, size_t size) HL_MUST_USE;
void *hl_arena_calloc(struct hl_arena *arena, size_t count, size_t size) HL_MUST_USE;
/* The copy is followed by a NUL, so this also copies a string of known length. */
void *hl_arena_copy(struct hl_arena *arena, const void *data, size_t size) HL_MUST_USE;
char *hl_arena_strdup(struct hl_arena *arena, const char *text) HL_MUST_USE;
char *hl_arena_printf(struct hl_arena *arena, const char *format, ...) HL_PRINTF(2, 3) HL_MUST_USE;
/* Leaves the arena empty and usable. */
void hl_arena_deinit(struct hl_arena *arena);

#define hl_arena_new(arena, type) ((type *)hl_arena_calloc(arena, 1, sizeof(type)))
