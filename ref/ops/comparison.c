/* Comparisons, which are false for a NaN, and SELECT. */
#include "ref/elementwise.h"
#include "ref/ops/ops.h"
#include "ref/view.h"

ELEMENTWISE(equal)
{
    return integer(dtype_is_float(e->in_t) ? value1.f == value2.f : value1.i == value2.i);
}

ELEMENTWISE(greater)
{
    return integer(dtype_is_float(e->in_t) ? value1.f > value2.f : value1.i > value2.i);
}

ELEMENTWISE(greater_equal)
{
    return integer(dtype_is_float(e->in_t) ? value1.f >= value2.f : value1.i >= value2.i);
}

/* This moves data, so it works on bytes and a NaN keeps its payload. */
static void select_elements(Worker *worker, Dim begin, Dim end)
{
    const View *inputs = worker->context;
    const Tensor *output = worker->op->out[0];
    const int log2_size = __builtin_ctzll(dtype_size(output->type));
    for (Dim first = begin; first < end; first += RUN) {
        const Dim count = min_dim(RUN, end - first);
        uint8_t conditions[RUN], choices[2][RUN * sizeof(Scalar)];
        view_read(&inputs[0], first, count, conditions);
        view_read(&inputs[1], first, count, choices[true]);
        view_read(&inputs[2], first, count, choices[false]);
        uint8_t *result = element_at(output, first);
        for (Dim byte = 0; byte < count << log2_size; byte++)
            result[byte] = choices[conditions[byte >> log2_size] != 0][byte];
    }
}

bool ref_select(const Operation *op)
{
    const Shape *shape = &op->out[0]->shape;
    const View inputs[] = {view_broadcast(op->in[0], shape), view_broadcast(op->in[1], shape),
                           view_broadcast(op->in[2], shape)};
    return for_each_item(op, shape_size(shape), 1, select_elements, inputs);
}
