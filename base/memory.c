#include "base/memory.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "base/memory_cap.h"

enum { CACHE_LINE = 64, CHUNK_BYTES = 32 << 10, ALIGNMENT = alignof(max_align_t) };

/* Heads a chunk of the arena when `release` is free and `resource` is the cleanup itself. */
typedef struct ArenaCleanup {
    alignas(max_align_t) struct ArenaCleanup *older;
    void (*release)(void *);
    void *resource;
} ArenaCleanup;

/* At least 1, so that success is never NULL. */
static bool total_bytes(size_t count, size_t size, size_t *bytes, Error *error)
{
    if (__builtin_mul_overflow(count, size, bytes) || !limit_admits(LIMIT_TENSOR_BYTES, *bytes))
        return FAIL(error, STATUS_LIMIT, "%zu x %zu bytes are %s", count, size,
                    past_limit(LIMIT_TENSOR_BYTES).text);
    *bytes += *bytes == 0;
    return true;
}

static void *report_if_null(void *memory, size_t bytes, Error *error)
{
    if (!memory)
        memory_explain_failure(bytes, error);
    return memory;
}

void *memory_zeroed(size_t count, size_t size, Error *error)
{
    size_t bytes;
    if (!total_bytes(count, size, &bytes, error))
        return NULL;
    return report_if_null(calloc(1, bytes), bytes, error);
}

void *memory_aligned(size_t count, size_t size, Error *error)
{
    size_t bytes;
    if (!total_bytes(count, size, &bytes, error))
        return NULL;
    void *memory;
    return report_if_null(posix_memalign(&memory, CACHE_LINE, bytes) ? NULL : memory, bytes, error);
}

void *memory_resize(void *memory, size_t count, size_t size, Error *error)
{
    size_t bytes;
    if (!total_bytes(count, size, &bytes, error))
        return NULL;
    return report_if_null(realloc(memory, bytes), bytes, error);
}

static uint8_t *add_chunk(Arena *arena, size_t bytes, Error *error)
{
    ArenaCleanup *chunk = report_if_null(calloc(1, sizeof *chunk + bytes), bytes, error);
    if (!chunk)
        return NULL;
    *chunk = (ArenaCleanup){arena->cleanups, free, chunk};
    arena->cleanups = chunk;
    return (uint8_t *)(chunk + 1);
}

#ifndef __has_feature
#define __has_feature(feature) 0 // NOLINT(readability-identifier-naming)
#endif

/* Under AddressSanitizer each allocation gets its own chunk, so that overruns are seen. */
static bool gets_own_chunk(size_t bytes)
{
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
    return bytes > 0;
#else
    return bytes > CHUNK_BYTES / 4;
#endif
}

void *arena_allocate(Arena *arena, size_t count, size_t size, Error *error)
{
    size_t bytes;
    if (!total_bytes(count, size, &bytes, error))
        return NULL;
    if (gets_own_chunk(bytes))
        return add_chunk(arena, bytes, error);

    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (bytes > arena->room) {
        uint8_t *chunk = add_chunk(arena, CHUNK_BYTES, error);
        if (!chunk)
            return NULL;
        arena->next = chunk;
        arena->room = CHUNK_BYTES;
    }
    void *memory = arena->next;
    arena->next += bytes;
    arena->room -= bytes;
    return memory;
}

void *arena_copy(Arena *arena, const void *items, size_t count, size_t size, Error *error)
{
    void *copy = arena_allocate(arena, count, size, error);
    if (copy && count > 0)
        memcpy(copy, items, count * size);
    return copy;
}

char *arena_printf(Arena *arena, Error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);

    char *text = arena_allocate(arena, size, 1, error);
    if (!text)
        return NULL;
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

bool arena_defer(Arena *arena, void (*release)(void *), void *resource, Error *error)
{
    ArenaCleanup *cleanup = arena_allocate(arena, 1, sizeof *cleanup, error);
    if (!cleanup) {
        release(resource);
        return false;
    }
    *cleanup = (ArenaCleanup){arena->cleanups, release, resource};
    arena->cleanups = cleanup;
    return true;
}

void arena_release(Arena *arena)
{
    /* The arena may itself live in one of its chunks. */
    ArenaCleanup *cleanup = arena->cleanups;
    *arena = (Arena){0};
    while (cleanup) {
        ArenaCleanup *older = cleanup->older;
        cleanup->release(cleanup->resource);
        cleanup = older;
    }
}

bool list_make_room(Arena *arena, void *items_pointer, size_t count, size_t *capacity, size_t size,
                    Error *error)
{
    if (count < *capacity)
        return true;
    const size_t grown = count < 2 ? 4 : 2 * count;
    void *items = arena_allocate(arena, grown, size, error);
    if (!items)
        return false;
    const void *old_items;
    memcpy(&old_items, items_pointer, sizeof old_items);
    if (count > 0)
        memcpy(items, old_items, count * size);
    memcpy(items_pointer, &items, sizeof items);
    *capacity = grown;
    return true;
}
