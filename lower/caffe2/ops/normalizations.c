/* Float operators that scale each element by statistics. */
#include <inttypes.h>

#include "lower/caffe2/operators.h"
#include "lower/caffe2/ops/operands.h"

static Value *per_channel(Step *step, size_t index, const Shape *shape)
{
    int axis = step_channel_axis(step, shape);
    Value *vector = step_float(step, index);
    step_expect_shape(step, index, &SHAPE(shape->dims[axis]));
    return emit_along_axis(step->lowering, vector, axis, shape->rank);
}

void caffe2_spatial_bn(Step *step)
{
    if (!step_int(step, "is_test", 0))
        lowering_fail(step->lowering, STATUS_UNSUPPORTED,
                      "training is not supported: 'is_test' must be 1");
    Value *input = step_float(step, 0);
    if (!step_expect_least_rank(step, 0, 2))
        return;
    Normalization normalization = {.epsilon = step_real(step, "epsilon", 1e-5F),
                                   .folds_mean = true};
    normalization.scale = per_channel(step, 1, shape_of(input));
    normalization.offset = per_channel(step, 2, shape_of(input));
    normalization.mean = per_channel(step, 3, shape_of(input));
    normalization.variance = per_channel(step, 4, shape_of(input));
    step_define_float(step, emit_normalization(step->lowering, input, &normalization));
}

void caffe2_lrn(Step *step)
{
    Lowering *lowering = step->lowering;
    Value *input = step_float(step, 0);
    int64_t size = step_int(step, "size", 0);
    if (size < 1 || size % 2 == 0)
        lowering_fail(lowering, STATUS_BAD_INPUT,
                      "'size' is %" PRId64 ", but must be odd and positive", size);
    if (!step_expect_rank(step, 0, 4))
        return;
    LocalResponse response = {.axis = step_channel_axis(step, shape_of(input)), .size = size};
    response.weight = step_real(step, "alpha", 0) / (float)size;
    response.bias = step_real(step, "bias", 1);
    response.beta = step_real(step, "beta", 0);
    step_define_float(step, emit_local_response(lowering, input, &response));
    step_define(step, 1, (Blob){.value = response.base});
}

void caffe2_softmax(Step *step)
{
    Lowering *lowering = step->lowering;
    Value *input = step_float(step, 0);
    Value *rows =
        emit_as_matrix(lowering, input, step_axis(step, "axis", 1, shape_of(input)->rank));
    step_define_float(step,
                      emit_reshape(lowering, emit_softmax(lowering, rows, 1), shape_of(input)));
}
