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

typedef struct {
    size_t begin, end;
} Gap;

/* The free parts of the workspace, in order and never touching. The last has no end. */
typedef struct {
    Gap *items; /* with room for one more than there are buffers */
    size_t count;
} Gaps;

/* Never 0, so that a placed buffer always keeps two gaps apart. */
static size_t room_for(const Buffer *buffer)
{
    const size_t bytes = buffer->bytes ? buffer->bytes : 1;
    return (bytes + BUFFER_ALIGNMENT - 1) / BUFFER_ALIGNMENT * BUFFER_ALIGNMENT;
}

/* Puts `gap`, unless it is empty, in place of those from `first` up to `last`. */
static void replace_gaps(Gaps *gaps, size_t first, size_t last, Gap gap)
{
    const size_t added = gap.begin < gap.end;
    memmove(gaps->items + first + added, gaps->items + last, (gaps->count - last) * sizeof gap);
    gaps->count = gaps->count - (last - first) + added;
    if (added)
        gaps->items[first] = gap;
}

static void place_in_first_gap(Gaps *gaps, Buffer *buffer)
{
    size_t at = 0;
    while (gaps->items[at].end - gaps->items[at].begin < room_for(buffer))
        at++;
    buffer->offset = gaps->items[at].begin;
    replace_gaps(gaps, at, at + 1, (Gap){buffer->offset + room_for(buffer), gaps->items[at].end});
}

static void vacate(Gaps *gaps, const Buffer *buffer)
{
    Gap gap = {buffer->offset, buffer->offset + room_for(buffer)};
    size_t first = 0;
    while (gaps->items[first].end < gap.begin)
        first++;
    size_t last = first;
    if (gaps->items[last].end == gap.begin)
        gap.begin = gaps->items[last++].begin;
    if (gaps->items[last].begin == gap.end)
        gap.end = gaps->items[last++].end;
    replace_gaps(gaps, first, last, gap);
}

static int by_last_step(const void *a, const void *b)
{
    const Buffer *first = *(Buffer *const *)a, *second = *(Buffer *const *)b;
    return (first->last_step > second->last_step) - (first->last_step < second->last_step);
}

/* Returns the size of the workspace. `ending` has the buffers in order of their last steps. */
static size_t place_all(const BufferList *buffers, Buffer *const *ending, Gaps *gaps)
{
    size_t total = 0;
    gaps->items[gaps->count++] = (Gap){0, SIZE_MAX};
    for (size_t i = 0; i < buffers->count; i++) {
        Buffer *buffer = buffers->items[i];
        while ((*ending)->last_step < buffer->first_step)
            vacate(gaps, *ending++);
        place_in_first_gap(gaps, buffer);
        const size_t end = buffer->offset + room_for(buffer);
        total = end > total ? end : total;
    }
    return total;
}

bool buffers_plan(Arena *arena, const BufferList *buffers, Error *error)
{
    Buffer **ending = arena_copy(arena, buffers->items, buffers->count, sizeof(Buffer *), error);
    Gaps gaps = {.items = arena_allocate(arena, buffers->count + 1, sizeof(Gap), error)};
    if (!ending || !gaps.items)
        return false;
    qsort(ending, buffers->count, sizeof(Buffer *), by_last_step);

    uint8_t *workspace = buffer_memory(arena, place_all(buffers, ending, &gaps), error);
    for (size_t i = 0; workspace && i < buffers->count; i++)
        buffers->items[i]->data = workspace + buffers->items[i]->offset;
    return workspace != NULL;
}
