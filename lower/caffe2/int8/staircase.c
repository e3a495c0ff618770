#include "lower/caffe2/int8/staircase.h"

#include <math.h>
#include <string.h>

enum { INFINITY_BITS = 0x7f800000 };

/* Counts floats in order, from 0 at zero. */
static float float_at(int64_t place)
{
    uint32_t bits = (uint32_t)(place < 0 ? -place : place);
    float magnitude = 0;
    memcpy(&magnitude, &bits, sizeof magnitude);
    return place < 0 ? -magnitude : magnitude;
}

double staircase_fused(const Staircase *stairs, float value)
{
    return nearbyintf(fmaf(value, stairs->slope, (float)stairs->zero_point));
}

float staircase_threshold(const Staircase *stairs, double code)
{
    int64_t below = -INFINITY_BITS, reached = INFINITY_BITS;
    while (reached - below > 1) {
        int64_t middle = below + (reached - below) / 2;
        if (stairs->code(stairs, float_at(middle)) >= code)
            reached = middle;
        else
            below = middle;
    }
    return float_at(reached);
}

Value *emit_staircases(Lowering *lowering, Value *values, const Staircase *stairs, size_t count,
                       Value *choice)
{
    Value *slopes = emit_constant(lowering, DTYPE_FP32, &SHAPE((Dim)count));
    Value *thresholds = emit_constant(lowering, DTYPE_FP32, &SHAPE((Dim)count * MAX_CODE));
    if (lowering_failed(lowering))
        return values;
    for (Dim i = 0; i < (Dim)count; i++) {
        tensor_set_real(&slopes->tensor, i, stairs[i].slope);
        for (int code = 0; code < MAX_CODE; code++)
            tensor_set_real(&thresholds->tensor, i * MAX_CODE + code,
                            staircase_threshold(&stairs[i], code + 1));
    }
    if (count > 1)
        slopes = emit_lookup(lowering, slopes, choice);

    /* Half a step low, so that the code is the estimate or the one after it. */
    Value *estimate = emit_binary(lowering, OP_MUL, values, slopes);
    estimate = emit_with_scalar(lowering, OP_ADD, estimate, stairs->zero_point - 0.5);
    estimate = emit_cast(lowering, emit_clamp(lowering, estimate, 0, MAX_CODE - 1), DTYPE_INT32);

    Value *index = estimate;
    if (count > 1)
        index = emit_binary(lowering, OP_ADD, estimate,
                            emit_with_scalar(lowering, OP_MUL, choice, MAX_CODE));
    Value *is_next =
        emit_binary(lowering, OP_GREATER_EQUAL, values, emit_lookup(lowering, thresholds, index));
    Value *codes =
        emit_binary(lowering, OP_ADD, estimate, emit_cast(lowering, is_next, DTYPE_INT32));
    return emit_cast(lowering, emit_with_scalar(lowering, OP_SUB, codes, CODE_OFFSET), DTYPE_INT8);
}
