/* Gathers whose indices are tensors, and the search for the largest elements. */
#include <math.h>

#include "lower/blocks.h"

enum { MAX_TOP_COUNT = 4096 }; /* each takes seven operators */

Value *emit_steps(Lowering *lowering, Dim count, Dim step)
{
    Value *steps = emit_constant(lowering, DTYPE_INT32, &SHAPE(count));
    if (lowering_failed(lowering))
        return steps;
    if (step < -INT32_MAX / count || step > INT32_MAX / count)
        return lowering_fail(lowering, STATUS_LIMIT, "%ld steps of %ld do not fit an int32 index",
                             count, step);
    for (Dim i = 0; i < count; i++)
        tensor_set_int(&steps->tensor, i, i * step);
    return steps;
}

Value *emit_gather(Lowering *lowering, Value *input, int axis, Value *indices, int batch_axes)
{
    const Shape *from = shape_of(input), *by = shape_of(indices);
    bool fits =
        0 <= batch_axes && batch_axes <= axis && axis < from->rank && batch_axes <= by->rank;
    for (int i = 0; fits && i < batch_axes; i++)
        fits = from->dims[i] == by->dims[i];
    if (!fits)
        return lowering_fail(lowering, STATUS_BAD_INPUT,
                             "indices %s do not suit axis %d of %s with %d batch axes",
                             shape_text(by).text, axis, shape_text(from).text, batch_axes);
    Shape shape = {0};
    append_axes(lowering, &shape, from, 0, axis);
    append_axes(lowering, &shape, by, batch_axes, by->rank);
    append_axes(lowering, &shape, from, axis + 1, from->rank);

    const Dim batches = axes_size(from, 0, batch_axes), outer = axes_size(from, batch_axes, axis);
    const Dim count = axes_size(by, batch_axes, by->rank);
    Value *rows = emit_reshape(lowering, indices, &SHAPE(batches, 1, count));
    rows = emit_broadcast_to(lowering, rows, &SHAPE(batches, outer, count));
    rows = emit_reshape(lowering, rows, &SHAPE(batches * outer, count));
    Value *values = emit_reshape(
        lowering, input,
        &SHAPE(batches * outer, from->dims[axis], axes_size(from, axis + 1, from->rank)));
    return emit_reshape(lowering, emit_gather_rows(lowering, values, rows), &shape);
}

Value *emit_gather_along(Lowering *lowering, Value *input, int axis, Value *indices)
{
    const Shape *from = shape_of(input), *by = shape_of(indices);
    bool fits = from->rank == by->rank;
    for (int i = 0; fits && i < from->rank; i++)
        fits = i == axis || from->dims[i] == by->dims[i];
    if (!fits)
        return lowering_fail(lowering, STATUS_BAD_INPUT,
                             "indices %s may differ from %s in axis %d alone", shape_text(by).text,
                             shape_text(from).text, axis);
    const int last = from->rank - 1;
    input = emit_move_axis(lowering, input, axis, last);
    indices = emit_move_axis(lowering, indices, axis, last);
    return emit_move_axis(lowering, emit_gather(lowering, input, last, indices, last), last, axis);
}

/* Each round takes the best key, and among its holders the least ticket. A ticket is the index,
 * plus the size for a NaN, and twice the size once taken. So the key that NaN and taken elements
 * get, the worst, can be told from an element that really has it. */
static Value *top_of_rows(Lowering *lowering, Value *keys, Dim count, bool smallest)
{
    Value **chosen = lowering_allocate(lowering, (size_t)count, sizeof(Value *));
    if (!chosen)
        return &lowering->placeholder;
    const DType type = type_of(keys);
    const double size = (double)shape_of(keys)->dims[1];
    const double low = dtype_is_float(type) ? -INFINITY : (double)DTYPES[type].min;
    const double high = dtype_is_float(type) ? INFINITY : (double)DTYPES[type].max;
    Value *worst = emit_scalar(lowering, type, smallest ? high : low);
    Value *taken = emit_scalar(lowering, DTYPE_INT32, 2 * size);
    Value *tickets = emit_steps(lowering, (Dim)size, 1);
    if (dtype_is_float(type)) {
        Value *is_number = emit_binary(lowering, OP_EQUAL, keys, keys);
        keys = emit_select(lowering, is_number, keys, worst);
        tickets = emit_select(lowering, is_number, tickets,
                              emit_with_scalar(lowering, OP_ADD, tickets, size));
    }
    for (Dim i = 0; i < count; i++) {
        Value *best = emit_reduce(lowering, smallest ? OP_REDUCE_MIN : OP_REDUCE_MAX, keys, 1 << 1);
        Value *holders =
            emit_select(lowering, emit_binary(lowering, OP_EQUAL, keys, best), tickets, taken);
        chosen[i] = emit_reduce(lowering, OP_REDUCE_MIN, holders, 1 << 1);
        Value *is_chosen = emit_binary(lowering, OP_EQUAL, tickets, chosen[i]);
        keys = emit_select(lowering, is_chosen, worst, keys);
        tickets = emit_select(lowering, is_chosen, taken, tickets);
    }
    tickets = emit_concat(lowering, (Operands){chosen, (size_t)count}, 1);
    return emit_select(lowering, emit_with_scalar(lowering, OP_GREATER_EQUAL, tickets, size),
                       emit_with_scalar(lowering, OP_SUB, tickets, size), tickets);
}

Value *emit_top_indices(Lowering *lowering, Value *input, int axis, Dim count, bool smallest)
{
    const int last = shape_of(input)->rank - 1;
    input = emit_move_axis(lowering, input, axis, last);
    if (lowering_failed(lowering))
        return input;
    Shape shape = *shape_of(input);
    const Dim size = shape.dims[last];
    if (count < 1 || count > size)
        return lowering_fail(lowering, STATUS_BAD_INPUT, "cannot choose %ld of %ld elements", count,
                             size);
    if (count > MAX_TOP_COUNT)
        return lowering_fail(lowering, STATUS_LIMIT,
                             "choosing %ld elements is past the limit of %d", count, MAX_TOP_COUNT);
    Value *rows = emit_reshape(lowering, input, &SHAPE(axes_size(&shape, 0, last), size));
    rows = emit_cast(lowering, rows, dtype_is_float(type_of(rows)) ? DTYPE_FP32 : DTYPE_INT32);
    shape.dims[last] = count;
    Value *indices = emit_reshape(lowering, top_of_rows(lowering, rows, count, smallest), &shape);
    return emit_move_axis(lowering, indices, last, axis);
}
