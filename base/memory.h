/* Checked allocation, arenas and growing lists. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef struct {
    const uint8_t *data;
    size_t size;
} Bytes;

/* Room for `count` items of `size` bytes, zeroed. Release it with free(). */
void *memory_zeroed(size_t count, size_t size, Error *error);

/* The same, not zeroed and aligned to a cache line. */
void *memory_aligned(size_t count, size_t size, Error *error);

/* A checked realloc(). On failure `memory` stays valid. */
void *memory_resize(void *memory, size_t count, size_t size, Error *error);

/* Owns allocations that end together. `Arena arena = {0}` is ready for use. */
typedef struct {
    struct ArenaCleanup *cleanups;
    uint8_t *next;
    size_t room;
} Arena;

/* Zeroed, and aligned for any scalar type. */
void *arena_allocate(Arena *arena, size_t count, size_t size, Error *error);
void *arena_copy(Arena *arena, const void *items, size_t count, size_t size, Error *error);
char *arena_printf(Arena *arena, Error *error, const char *format, ...) PRINTF_LIKE(3);

/* Has arena_release call `release(resource)`, newest first. On failure it is called at once. */
bool arena_defer(Arena *arena, void (*release)(void *), void *resource, Error *error);

void arena_release(Arena *arena);

/* A growing array that lives in an arena. All zeros is the empty list. */
#define LIST(Item)              \
    struct {                    \
        Item *items;            \
        size_t count, capacity; \
    }

/* Appends `item`, or is false if there is no memory. `list` is evaluated several times. */
#define LIST_PUSH(arena, list, item, error)                                  \
    (list_make_room(arena, &(list)->items, (list)->count, &(list)->capacity, \
                    sizeof *(list)->items, error) &&                         \
     ((list)->items[(list)->count] = (item), (list)->count++, true))

bool list_make_room(Arena *arena, void *items_pointer, size_t count, size_t *capacity, size_t size,
                    Error *error);
