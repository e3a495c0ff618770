#include "runtime/buffers.h"

#include <stdlib.h>
#include <string.h>

void *buffer_memory(Arena *arena, size_t bytes, Error *error)
{
    uint8_t *memory = memory_zeroed(1, bytes + BUFFER_ALIGNMENT - 1, error);
    if (!memory || !arena_defer(arena, free, memory, error))
        return NULL;
    return memory + -(uintptr_t)memory % BUFFER_ALIGNMENT;
}

static size_t end_of(const Buffer *buffer)
{
    return (buffer->offset + buffer->bytes + BUFFER_ALIGNMENT - 1) / BUFFER_ALIGNMENT *
           BUFFER_ALIGNMENT;
}

static void drop_finished(BufferList *live, size_t step)
{
    size_t kept = 0;
    for (size_t i = 0; i < live->count; i++)
        if (live->items[i]->last_step >= step)
            live->items[kept++] = live->items[i];
    live->count = kept;
}

/* `live` is in order of offset, and has room for one more. */
static void place_in_first_gap(BufferList *live, Buffer *buffer)
{
    size_t at = 0;
    buffer->offset = 0;
    while (at < live->count && end_of(buffer) > live->items[at]->offset)
        buffer->offset = end_of(live->items[at++]);
    memmove(live->items + at + 1, live->items + at, (live->count++ - at) * sizeof(Buffer *));
    live->items[at] = buffer;
}

bool buffers_plan(Arena *arena, const BufferList *buffers, Error *error)
{
    BufferList live = {.items = memory_zeroed(buffers->count, sizeof(Buffer *), error)};
    if (!live.items)
        return false;
    size_t total = 0;
    for (size_t i = 0; i < buffers->count; i++) {
        Buffer *buffer = buffers->items[i];
        drop_finished(&live, buffer->first_step);
        place_in_first_gap(&live, buffer);
        total = end_of(buffer) > total ? end_of(buffer) : total;
    }
    free(live.items);

    uint8_t *workspace = buffer_memory(arena, total, error);
    for (size_t i = 0; workspace && i < buffers->count; i++)
        buffers->items[i]->data = workspace + buffers->items[i]->offset;
    return workspace != NULL;
}
