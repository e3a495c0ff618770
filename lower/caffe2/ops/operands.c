#include "lower/caffe2/ops/operands.h"

#include <inttypes.h>

Integers step_constant_ints(Step *step, size_t index)
{
    Blob blob = step_blob(step, index);
    if (!step_expect_rank(step, index, 1))
        return (Integers){0};
    if (blob.is_quantized || type_of(blob.value) != DTYPE_INT32 || !is_constant(blob.value)) {
        lowering_fail(step->lowering, STATUS_UNSUPPORTED, "blob '%s' must hold constant integers",
                      step->op->inputs.items[index]);
        return (Integers){0};
    }
    size_t count = (size_t)tensor_count(&blob.value->tensor);
    int64_t *items = lowering_allocate(step->lowering, count, sizeof *items);
    if (!items)
        return (Integers){0};
    for (size_t i = 0; i < count; i++)
        items[i] = tensor_int(&blob.value->tensor, (Dim)i);
    return (Integers){items, count};
}

bool step_expect_least_rank(Step *step, size_t index, int rank)
{
    const Shape *shape = shape_of(step_blob(step, index).value);
    if (!lowering_failed(step->lowering) && shape->rank < rank)
        lowering_fail(step->lowering, STATUS_BAD_INPUT,
                      "blob '%s' has shape %s, but needs at least %d axes",
                      step->op->inputs.items[index], shape_text(shape).text, rank);
    return !lowering_failed(step->lowering);
}

int step_channel_axis(Step *step, const Shape *shape)
{
    return step_is_channels_last(step) ? shape->rank - 1 : 1;
}

Dim step_groups(Step *step, size_t index, Dim channels)
{
    Dim groups = step_int(step, "group", 1);
    if (!lowering_failed(step->lowering) && (groups < 1 || channels % groups != 0))
        lowering_fail(step->lowering, STATUS_BAD_INPUT,
                      "'group' is %" PRId64 ", which does not divide the %" PRId64
                      " channels of blob '%s'",
                      groups, channels, step->op->inputs.items[index]);
    return lowering_failed(step->lowering) ? 1 : groups;
}

bool step_expect_filter(Step *step, Dim first, const Window *window, Dim channels)
{
    const Dim *kernel = window->kernel;
    return step_expect_shape(step, 1,
                             step_is_channels_last(step)
                                 ? &SHAPE(first, kernel[0], kernel[1], channels)
                                 : &SHAPE(first, channels, kernel[0], kernel[1]));
}

void step_append_sizes(Step *step, Shape *shape, Integers sizes)
{
    if (sizes.count > (size_t)(MAX_RANK - shape->rank)) {
        lowering_fail(step->lowering, STATUS_UNSUPPORTED, "the shape has more than %d axes",
                      MAX_RANK);
        return;
    }
    for (size_t i = 0; i < sizes.count; i++)
        shape->dims[shape->rank++] = sizes.items[i];
}

Value *step_insert_axes(Step *step, Value *input, uint32_t axes)
{
    const Shape *old = shape_of(input);
    Shape shape = {.rank = old->rank + __builtin_popcount(axes)};
    if (shape.rank > MAX_RANK)
        return lowering_fail(step->lowering, STATUS_UNSUPPORTED, "the shape has more than %d axes",
                             MAX_RANK);
    for (int axis = 0, next = 0; axis < shape.rank; axis++)
        shape.dims[axis] = axes >> axis & 1 || next == old->rank ? 1 : old->dims[next++];
    return emit_reshape(step->lowering, input, &shape);
}

Value *emit_as_matrix(Lowering *lowering, Value *input, int axis)
{
    const Shape *shape = shape_of(input);
    return emit_reshape(lowering, input,
                        &SHAPE(axes_size(shape, 0, axis), axes_size(shape, axis, shape->rank)));
}

Value *emit_along_axis(Lowering *lowering, Value *vector, int axis, int rank)
{
    Shape shape = {.rank = rank};
    for (int i = 0; i < rank; i++)
        shape.dims[i] = i == axis ? tensor_count(&vector->tensor) : 1;
    return emit_reshape(lowering, vector, &shape);
}
