#include "base/arena.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { ALIGNMENT = 8, FIRST_BLOCK_SIZE = 1024, LAST_BLOCK_SIZE = 64 << 10 };

/* The address sanitizer sees an overrun only at the end of a block, so under it nothing shares one. */
#ifdef __has_feature
enum { SHARES_BLOCKS = !__has_feature(address_sanitizer) };
#else
enum { SHARES_BLOCKS = true };
#endif

struct hl_arena_block {
	_Alignas(ALIGNMENT) struct hl_arena_block *previous;
};

static bool add_block(struct hl_arena *arena, size_t wanted)
{
	size_t usual_size = SHARES_BLOCKS ? HL_MAX(arena->next_block_size, FIRST_BLOCK_SIZE) : 0;
	size_t size = HL_MAX(usual_size, wanted + sizeof(struct hl_arena_block));
	struct hl_arena_block *block = malloc(size);
	if (!block)
		return false;
	block->previous = arena->blocks;
	*arena = (struct hl_arena){
		.blocks = block,
		.at = (char *)(block + 1),
		.left = size - sizeof *block,
		.next_block_size = HL_MIN(usual_size * 2, LAST_BLOCK_SIZE),
	};
	return true;
}

void *hl_arena_alloc(struct hl_arena *arena, size_t size)
{
	if (size > SIZE_MAX / 2)
		return NULL;
	if (SHARES_BLOCKS)
		size = HL_ALIGN_UP(size, ALIGNMENT);
	if ((size > arena->left || !arena->at) && !add_block(arena, size))
		return NULL;
	void *memory = arena->at;
	arena->at += size;
	arena->left -= size;
	return memory;
}

void *hl_arena_calloc(struct hl_arena *arena, size_t count, size_t size)
{
	size_t total;
	if (__builtin_mul_overflow(count, size, &total))
		return NULL;
	void *memory = hl_arena_alloc(arena, total);
	return memory ? memset(memory, 0, total) : NULL;
}

void *hl_arena_copy(struct hl_arena *arena, const void *data, size_t size)
{
	char *copy = size < SIZE_MAX ? hl_arena_alloc(arena, size + 1) : NULL;
	if (!copy)
		return NULL;
	if (size)
		memcpy(copy, data, size);
	copy[size] = '\0';
	return copy;
}

char *hl_arena_strdup(struct hl_arena *arena, const char *text)
{
	return hl_arena_copy(arena, text, strlen(text));
}

char *hl_arena_printf(struct hl_arena *arena, const char *format, ...)
{
	char *text;
	va_list arguments;
	va_start(arguments, format);
	int length = vasprintf(&text, format, arguments);
	va_end(arguments);
	if (length < 0)
		return NULL;
	char *copy = hl_arena_copy(arena, text, (size_t)length);
	free(text);
	return copy;
}

void hl_arena_deinit(struct hl_arena *arena)
{
	while (arena->blocks) {
		struct hl_arena_block *block = arena->blocks;
		arena->blocks = block->previous;
		free(block);
	}
	*arena = (struct hl_arena){ 0 };
}
