/* The memory that steps read and write. */
#pragma once

#include "base/memory.h"

enum { BUFFER_ALIGNMENT = 64 };

/* Steps hold buffers and not addresses, which are known only after planning, or at each run. */
typedef struct {
    void *data;
    size_t bytes;
    size_t first_step, last_step; /* when it is in use */
    size_t offset;                /* in the shared workspace */
} Buffer;

typedef LIST(Buffer *) BufferList;

/* Zeroed and aligned memory that ends with the arena. */
void *buffer_memory(Arena *arena, size_t bytes, Error *error);

/* Gives data to `buffers`, which are in order of `first_step`. Those that are never in use
 * together may share memory. */
bool buffers_plan(Arena *arena, const BufferList *buffers, Error *error);
