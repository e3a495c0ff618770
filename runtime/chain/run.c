#include <string.h>

#include "runtime/chain/stage.h"

Dim chain_pitch(const Chain *chain)
{
    return chain->pitch;
}

void *chain_head(const Chain *chain, int worker)
{
    uint8_t *room = buffer_at(chain->rooms, worker, chain->room_bytes);
    return room + chain->stages.items[0].slot;
}

/* Copies elements `at` up to `end` of a broadcast, as many whole rows at a time as it can. */
static void expand(const Chain *chain, const Stage *stage, Dim at, Dim end, uint8_t *to)
{
    const Walk *walk = &stage->walk;
    const Stride *inner = &walk->axes[walk->rank - 1];
    while (at < end) {
        const Dim left = inner->size - (walk->rank > 1 ? at % inner->size : at);
        const Stride run = {min_dim(end - at, left), inner->from, 1};
        Stride rows = {.size = 1};
        if (walk->rank > 1 && run.size == inner->size && end - at >= 2 * run.size) {
            const Stride *outer = inner - 1;
            const Dim rows_left = outer->size - at / run.size % outer->size;
            rows = (Stride){min_dim((end - at) / run.size, rows_left), outer->from, run.size};
        }
        const Dim first = walk_offsets(walk->axes, walk->rank, at).from;
        chain->kernels->copy[stage->size](to, buffer_at(stage->tensor, first, stage->size), &rows,
                                          &run);
        to += rows.size * run.size * stage->size;
        at += rows.size * run.size;
    }
}

/* Returns the piece of a tensor: in `slot`, unless it already lies together. */
static const void *fetch(const Chain *chain, const Stage *stage, const Piece *piece, uint8_t *slot)
{
    const Walk *walk = &stage->walk;
    const Stride *inner = &walk->axes[walk->rank - 1];
    const Dim row_bytes = piece->length * stage->size;
    for (Dim row = 0; row < piece->rows; row++) {
        const Dim at = piece->starts[row] + piece->first;
        if (inner->from != 1 ||
            (walk->rank > 1 && at % inner->size + piece->length > inner->size)) {
            expand(chain, stage, at, at + piece->length, slot + row * row_bytes);
            continue;
        }
        const void *from =
            buffer_at(stage->tensor, walk_offsets(walk->axes, walk->rank, at).from, stage->size);
        if (piece->rows == 1)
            return from;
        memcpy(slot + row * row_bytes, from, (size_t)row_bytes);
    }
    return slot;
}

static void apply(const Stage *stage, const void *const *results, void *to, Dim count)
{
    const void *operands[MAX_MAP_OPERANDS] = {0};
    for (int i = 0; i < stage->operand_count; i++)
        operands[i] = results[stage->operands[i]];
    stage->map(to, operands, &stage->setting, count);
}

/* A worker's room starts with where each stage's piece is. */
static inline void run_stage(const Chain *chain, size_t index, const Piece *piece, uint8_t *room)
{
    const Stage *stage = &chain->stages.items[index];
    const void **results = (void *)room;
    uint8_t *slot = room + stage->slot;
    if (stage->map)
        apply(stage, results, slot, piece->rows * piece->length);
    results[index] = stage->tensor ? fetch(chain, stage, piece, slot) : slot;
}

static void share_uniform_stage(const Chain *chain, size_t index)
{
    const Piece whole = {&(Dim){0}, .rows = 1, .length = chain->largest_piece};
    run_stage(chain, index, &whole, chain->rooms->data);
    const void *const *shared = chain->rooms->data;
    for (int worker = 1; worker < chain->workers; worker++)
        ((const void **)buffer_at(chain->rooms, worker, chain->room_bytes))[index] = shared[index];
}

void chain_read_parameters(Chain *chain)
{
    for (size_t i = 0; i < chain->stages.count; i++) {
        Stage *stage = &chain->stages.items[i];
        if (stage->table)
            stage->setting.table = stage->table->data;
        for (size_t k = 0; k < COUNT_OF(stage->parameters) && stage->parameters[k].buffer; k++)
            stage->setting.parameters[k] =
                (int32_t)buffer_int(stage->parameters[k].buffer, stage->parameters[k].type, 0);
        if (stage->is_uniform && i < chain->stages.count - 1)
            share_uniform_stage(chain, i);
    }
}

static void prefetch_piece(const Buffer *buffer, Dim first, Dim length, Dim size)
{
    const uint8_t *bytes = buffer_at(buffer, first, size);
    for (Dim at = 0; at < length * size; at += CACHE_LINE)
        __builtin_prefetch(bytes + at);
}

void chain_prefetch(const Chain *chain, Dim first, Dim length)
{
    if (!chain->prefetches)
        return;
    const Stage *last = &chain->stages.items[chain->stages.count - 1];
    for (const Stage *stage = chain->stages.items; stage < last; stage++)
        if (stage->tensor && stage->walk.rank == 1 && stage->walk.axes[0].from == 1)
            prefetch_piece(stage->tensor, first, length, stage->size);
    prefetch_piece(chain->output, first, length, last->size);
}

static bool rows_follow_on(const Piece *piece)
{
    bool follow = true;
    for (Dim row = 1; follow && row < piece->rows; row++)
        follow = piece->starts[row] == piece->starts[row - 1] + piece->length;
    return follow;
}

void chain_run(const Chain *chain, const Piece *piece)
{
    const Dim count = piece->rows * piece->length;
    Piece joined;
    if (piece->rows > 1 && rows_follow_on(piece)) {
        joined = (Piece){piece->starts, 1, piece->first, count, piece->worker, piece->continues};
        piece = &joined;
    }
    uint8_t *room = buffer_at(chain->rooms, piece->worker, chain->room_bytes);
    const Stage *stage = chain->stages.items;
    for (size_t i = 0; i < chain->stages.count - 1; i++, stage++)
        if (!stage->is_uniform && !(stage->is_steady && piece->continues))
            run_stage(chain, i, piece, room);

    uint8_t *output = buffer_at(chain->output, piece->first, stage->size);
    if (piece->rows == 1) {
        apply(stage, (void *)room, output + piece->starts[0] * stage->size, count);
        return;
    }
    apply(stage, (void *)room, room + stage->slot, count);
    const Dim row_bytes = piece->length * stage->size;
    for (Dim row = 0; row < piece->rows; row++)
        memcpy(output + piece->starts[row] * stage->size, room + stage->slot + row * row_bytes,
               (size_t)row_bytes);
}
