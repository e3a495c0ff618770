/* The memory that steps read and write. */
#pragma once

#include "base/memory.h"

enum { BUFFER_ALIGNMENT = 64 };

/* Steps hold buffers and not addresses, which are known only after planning, or at each run. */
typedef struct {
    void *data;
    size_t bytes;
    bool is_constant;
    size_t first_step, last_step; /* when it is in use */
    size_t offset;                /* in the shared workspace */
} Buffer;

typedef LIST(Buffer *) BufferList;

/* Zeroed and aligned memory that ends with the arena. */
void *buffer_memory(Arena *arena, size_t bytes, Error *error);

typedef struct {
    size_t bytes;
    size_t reused; /* buffers that have memory which an earlier one had */
} Workspace;

/* Gives data to `buffers`, which are in order of `first_step`. Those that are never in use
 * together may share memory. */
bool buffers_plan(Arena *arena, const BufferList *buffers, Workspace *workspace, Error *error);

/* Gives each an allocation of its own instead. */
bool buffers_separate(Arena *arena, const BufferList *buffers, Workspace *workspace, Error *error);

/* Copies the data of each pair that does not already share it. */
void buffers_copy(Buffer *const *to, Buffer *const *from, size_t count);

/* `count` buffers, for the caller to give data to. */
Buffer **buffers_empty(Arena *arena, size_t count, Error *error);
