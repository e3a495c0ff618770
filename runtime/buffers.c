#include "runtime/buffers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 1 << 21 };

/* Large tensors then cost fewer page faults and address translations. A refusal does no harm. */
static void ask_for_huge_pages(uint8_t *memory, size_t bytes)
{
    const size_t skipped = -(uintptr_t)memory % HUGE_PAGE_BYTES;
    if (bytes >= skipped + HUGE_PAGE_BYTES)
        (void)madvise(memory + skipped, (bytes - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES,
                      MADV_HUGEPAGE);
}

void *buffer_memory(Arena *arena, size_t bytes, Error *error)
{
    uint8_t *memory = memory_zeroed(1, bytes + BUFFER_ALIGNMENT - 1, error);
    if (!memory || !arena_defer(arena, free, memory, error))
        return NULL;
    ask_for_huge_pages(memory, bytes);
    return memory + -(uintptr_t)memory % BUFFER_ALIGNMENT;
}

typedef struct {
    size_t begin, end;
} Gap;

enum { MAX_GAPS = 256 }; /* which bounds the time that a buffer takes to place */

/* Free parts of the workspace, in order and never touching. The last has no end. */
typedef struct {
    Gap items[MAX_GAPS];
    size_t count;
} Gaps;

static size_t gap_size(Gap gap)
{
    return gap.end - gap.begin;
}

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
    while (gap_size(gaps->items[at]) < room_for(buffer))
        at++;
    buffer->offset = gaps->items[at].begin;
    replace_gaps(gaps, at, at + 1, (Gap){buffer->offset + room_for(buffer), gaps->items[at].end});
}

static void forget_smallest_gap(Gaps *gaps)
{
    size_t smallest = 0;
    for (size_t i = 1; i < gaps->count; i++)
        if (gap_size(gaps->items[i]) < gap_size(gaps->items[smallest]))
            smallest = i;
    replace_gaps(gaps, smallest, smallest + 1, (Gap){0});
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
    if (gaps->count == MAX_GAPS)
        forget_smallest_gap(gaps);
}

static int by_last_step(const void *a, const void *b)
{
    const Buffer *first = *(Buffer *const *)a, *second = *(Buffer *const *)b;
    return (first->last_step > second->last_step) - (first->last_step < second->last_step);
}

/* `ending` has the buffers in order of their last steps. */
static Workspace place_all(const BufferList *buffers, Buffer *const *ending)
{
    Workspace workspace = {0};
    Gaps gaps = {{{0, SIZE_MAX}}, 1};
    for (size_t i = 0; i < buffers->count; i++) {
        Buffer *buffer = buffers->items[i];
        while ((*ending)->last_step < buffer->first_step)
            vacate(&gaps, *ending++);
        place_in_first_gap(&gaps, buffer);
        const size_t end = buffer->offset + room_for(buffer);
        workspace.reused += buffer->offset < workspace.bytes;
        workspace.bytes = end > workspace.bytes ? end : workspace.bytes;
    }
    return workspace;
}

bool buffers_plan(Arena *arena, const BufferList *buffers, Workspace *workspace, Error *error)
{
    Buffer **ending = arena_copy(arena, buffers->items, buffers->count, sizeof(Buffer *), error);
    if (!ending)
        return false;
    qsort(ending, buffers->count, sizeof(Buffer *), by_last_step);

    *workspace = place_all(buffers, ending);
    uint8_t *memory = buffer_memory(arena, workspace->bytes, error);
    for (size_t i = 0; memory && i < buffers->count; i++)
        buffers->items[i]->data = memory + buffers->items[i]->offset;
    return memory != NULL;
}

bool buffers_separate(Arena *arena, const BufferList *buffers, Workspace *workspace, Error *error)
{
    *workspace = (Workspace){0};
    for (size_t i = 0; i < buffers->count; i++) {
        Buffer *buffer = buffers->items[i];
        buffer->data = buffer_memory(arena, buffer->bytes, error);
        if (!buffer->data)
            return false;
        workspace->bytes += room_for(buffer);
    }
    return true;
}

void buffers_copy(Buffer *const *to, Buffer *const *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (to[i]->data != from[i]->data && from[i]->bytes > 0)
            memcpy(to[i]->data, from[i]->data, from[i]->bytes);
}

Buffer **buffers_empty(Arena *arena, size_t count, Error *error)
{
    Buffer *buffers = arena_allocate(arena, count, sizeof *buffers, error);
    Buffer **list = buffers ? arena_allocate(arena, count, sizeof(Buffer *), error) : NULL;
    for (size_t i = 0; list && i < count; i++)
        list[i] = &buffers[i];
    return list;
}
