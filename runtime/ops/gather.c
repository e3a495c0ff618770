/* GATHER and SCATTER: whole rows of channels, to or from where an index says. */
#include <string.h>

#include "runtime/ops/ops.h"

typedef struct {
    const Buffer *indexed, *indices, *listed; /* [N, K, C], [N, W] and [N, W, C] */
    Dim k, w, row_bytes;
    Map *look_up; /* for rows of this size, or NULL */
} IndexStep;

/* An index that breaks the REQUIRE stands for 0. */
static void *indexed_row(const IndexStep *step, Dim row)
{
    const Dim index = ((const int32_t *)step->indices->data)[row];
    return buffer_at(step->indexed,
                     row / step->w * step->k + (index >= 0 && index < step->k ? index : 0),
                     step->row_bytes);
}

static void gather_rows(void *state, int worker, int64_t begin, int64_t end)
{
    (void)worker;
    const IndexStep *step = state;
    for (Dim row = begin; row < end; row++)
        memcpy(buffer_at(step->listed, row, step->row_bytes), indexed_row(step, row),
               (size_t)step->row_bytes);
}

static void look_up_rows(void *state, int worker, int64_t begin, int64_t end)
{
    (void)worker;
    const IndexStep *step = state;
    for (Dim row = begin, count; row < end; row += count) {
        count = min_dim(end - row, step->w - row % step->w);
        const Setting setting = {
            .table = buffer_at(step->indexed, row / step->w * step->k, step->row_bytes),
            .high = (int32_t)min_dim(step->k - 1, INT32_MAX)};
        const void *indices[MAX_MAP_OPERANDS] = {buffer_at(step->indices, row, sizeof(int32_t))};
        step->look_up(buffer_at(step->listed, row, step->row_bytes), indices, &setting, count);
    }
}

static void scatter_rows(void *state, int worker, int64_t begin, int64_t end)
{
    (void)worker;
    const IndexStep *step = state;
    for (Dim row = begin; row < end; row++)
        memcpy(indexed_row(step, row), buffer_at(step->listed, row, step->row_bytes),
               (size_t)step->row_bytes);
}

static bool emit_indexed(Compiler *compiler, const Node *node, const Value *indexed,
                         const Value *listed)
{
    const Dim *sizes = listed->tensor.shape.dims;
    const Kernels *kernels = &compiler->machine->kernels;
    IndexStep step = {compiler_use(compiler, indexed),
                      compiler_use(compiler, node->inputs.items[1]),
                      compiler_use(compiler, listed),
                      .k = indexed->tensor.shape.dims[1],
                      .w = sizes[1],
                      .row_bytes = sizes[2] * element_size(listed)};
    if (step.row_bytes < (Dim)COUNT_OF(kernels->look_up))
        step.look_up = kernels->look_up[step.row_bytes];
    Work work = {"gather", NULL, step.look_up ? look_up_rows : gather_rows, sizes[0] * step.w,
                 divide_up(GRAIN_ELEMENTS, sizes[2])};
    /* One thread has a whole batch, so that a repeated index is no race. */
    if (node->op == OP_SCATTER)
        work = (Work){"scatter", NULL, scatter_rows, work.count,
                      divide_up(work.grain, step.w) * step.w};
    return compiler_emit(compiler, work, &step, sizeof step);
}

bool lower_gather(Compiler *compiler, const Node *node)
{
    return emit_indexed(compiler, node, node->inputs.items[0], node->outputs.items[0]);
}

bool lower_scatter(Compiler *compiler, const Node *node)
{
    return lower_reshape(compiler, node) &&
           emit_indexed(compiler, node, node->outputs.items[0], node->inputs.items[2]);
}
