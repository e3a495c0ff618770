#include <string.h>

#include "runtime/chain/stage.h"

Dim chain_pitch(const Chain *chain)
{
    return chain->pitch;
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
    }
}

void *chain_head(const Chain *chain, int worker)
{
    uint8_t *room = buffer_at(chain->rooms, worker, chain->room_bytes);
    return room + chain->stages.items[0].slot;
}

static const Stride ONE_ROW = {.size = 1};

/* Returns the piece of a tensor: in `slot`, unless it already lies together. */
static const void *fetch(const Chain *chain, const Stage *stage, const Piece *piece, uint8_t *slot)
{
    const Walk *walk = &stage->walk;
    const Stride *inner = &walk->axes[walk->rank - 1];
    uint8_t *to = slot;
    for (Dim row = 0; row < piece->rows; row++) {
        const Dim first = piece->starts[row] + piece->first, end = first + piece->length;
        for (Dim at = first; at < end;) {
            const Dim left = inner->size - (walk->rank > 1 ? at % inner->size : at);
            const Stride run = {min_dim(end - at, left), inner->from, 1};
            const void *from = buffer_at(
                stage->tensor, walk_offsets(walk->axes, walk->rank, at).from, stage->size);
            if (run.from == 1 && run.size == piece->rows * piece->length)
                return from;
            chain->kernels->copy[stage->size](to, from, &ONE_ROW, &run);
            to += run.size * stage->size;
            at += run.size;
        }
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

void chain_run(const Chain *chain, const Piece *piece)
{
    uint8_t *room = buffer_at(chain->rooms, piece->worker, chain->room_bytes);
    const void **results = (void *)room;
    const Dim count = piece->rows * piece->length;
    const Stage *stage = chain->stages.items;
    for (size_t i = 0; i < chain->stages.count - 1; i++, stage++) {
        if (stage->is_steady && piece->continues)
            continue;
        uint8_t *slot = room + stage->slot;
        if (stage->map)
            apply(stage, results, slot, count);
        results[i] = stage->tensor ? fetch(chain, stage, piece, slot) : slot;
    }

    uint8_t *output = buffer_at(chain->output, piece->first, stage->size);
    if (piece->rows == 1) {
        apply(stage, results, output + piece->starts[0] * stage->size, count);
        return;
    }
    apply(stage, results, room + stage->slot, count);
    const Dim row_bytes = piece->length * stage->size;
    for (Dim row = 0; row < piece->rows; row++)
        memcpy(output + piece->starts[row] * stage->size, room + stage->slot + row * row_bytes,
               (size_t)row_bytes);
}
